"""The Sensitivity page: one tab a question."""

from cgapp.ui import widgets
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
    chosen, pane = widgets.tabs(list(_VIEWS), key="lab_tab")
    with pane:
        _VIEWS[chosen]()
