"""The Sensitivity page: one tab a question."""

import streamlit as st

from cgapp.ui import shell, state
from cgapp.ui.lab.arrow import show_arrow
from cgapp.ui.lab.duel import show_duel
from cgapp.ui.lab.optimum import show_optimum
from cgapp.ui.lab.path import show_path
from cgapp.ui.lab.priors import show_priors

_VIEWS = {
    "Sample size": show_path,
    "Other priors": show_priors,
    "Optimal size": show_optimum,
    "Why this arrow?": show_arrow,
    "Compare networks": show_duel,
}


def show_lab() -> None:
    """Draw the tabs, and compute only the open one."""

    def remember() -> None:
        state.memory()["lab_tab"] = st.session_state["lab_tab"]

    st.session_state["lab_tab"] = state.memory().get("lab_tab", next(iter(_VIEWS)))
    for tab, show in zip(st.tabs(list(_VIEWS), key="lab_tab", on_change=remember), _VIEWS.values(), strict=True):
        if tab.open:
            with tab, shell.guard():
                show()
