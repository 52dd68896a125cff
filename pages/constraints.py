"""What the visitor rules in or out."""

from cgapp.ui import shell, state, widgets
from cgapp.ui.constraints import allowed, rules
from cgapp.ui.exchange.importing import import_control

shell.page(
    "Constraints", "Rule out the arrows that cannot be, require those that must be, and say what came first in time."
)

drawing, beside = shell.drawing_and_words()
with drawing:
    rules.editor()
    allowed.unexaminable(state.current().rules.unexaminable(state.current().data), key="constraints_binning")
with beside:
    allowed.remaining()
    rules.tiers()
    shell.link("networks", "Find the networks", primary=True)

PANELS = {"What is still allowed": allowed.allowed_matrix, "List of arrows": rules.arrow_lists}
chosen, pane = widgets.tabs(list(PANELS), key="constraints_tab")
with pane, shell.guard():
    PANELS[chosen]()
import_control("constraints")
