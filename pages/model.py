"""Use a fitted network: read its parameters, ask what if, predict, check it, and simulate."""

from cgapp.ui import shell

shell.page("Model")

from cgapp.ui import widgets  # noqa: E402 - the title appears while the engine loads
from cgapp.ui.model import checks, choosing, parameters, predicting, simulating, what_if  # noqa: E402

TABS = {
    "Parameters": parameters.show,
    "What if": what_if.show,
    "Predict": predicting.show,
    "Checks": checks.show,
    "Simulate": simulating.show,
}

if choice := choosing.choose():
    label, pane = widgets.tabs(list(TABS), key="model_tab")
    with pane, shell.guard():
        TABS[label](choice)
