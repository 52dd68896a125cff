"""The Sensitivity page: one tab a question."""

import streamlit as st

from cgapp.ui import sizes, widgets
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
# On a tablet, columns wrap before their charts become too narrow.
_STYLE = "<style>@media (max-width: 1000px) { .st-key-lab [data-testid=stColumn] { min-width: 45%; } }</style>"


def show_lab() -> None:
    """Draw the tabs, and compute only the open one."""
    st.html(_STYLE)
    chosen, pane = widgets.tabs(list(_VIEWS), key="lab_tab")
    with pane, st.container(key="lab"):
        if sizes.ready():
            _VIEWS[chosen]()
