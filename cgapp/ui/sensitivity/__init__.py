"""The Sensitivity page: one tab a question."""

import streamlit as st

from cgapp.ui import sizes, widgets
from cgapp.ui.sensitivity.arrow import show_arrow
from cgapp.ui.sensitivity.comparing import show_comparison
from cgapp.ui.sensitivity.optimum import show_optimum
from cgapp.ui.sensitivity.path import show_path
from cgapp.ui.sensitivity.priors import show_priors

_VIEWS = {
    "Sample size": show_path,
    "Other priors": show_priors,
    "Optimal size": show_optimum,
    "Why this arrow?": show_arrow,
    "Compare networks": show_comparison,
}
# On a tablet, columns wrap before their charts become too narrow.
_STYLE = "<style>@media (max-width: 1000px) { .st-key-sensitivity [data-testid=stColumn] { min-width: 45%; } }</style>"


def show_sensitivity() -> None:
    """Draw the tabs, and compute only the open one."""
    st.html(_STYLE)
    chosen, pane = widgets.tabs(list(_VIEWS), key="sensitivity_tab")
    with pane, st.container(key="sensitivity"):
        if sizes.ready():
            _VIEWS[chosen]()
