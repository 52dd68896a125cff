"""What the visitor rules in or out."""

import streamlit as st

from cgapp.ui import shell, widgets
from cgapp.ui.constraints import allowed, directions, rules, tiers
from cgapp.ui.exchange.importing import import_control
from cgapp.ui.prior.options import belief_notes

shell.page(
    "Constraints", "Rule out the arrows that cannot be, require those that must be, and say what came first in time."
)

drawing, beside = shell.drawing_and_words()
with drawing:
    rules.editor()
    allowed.unexaminable(key="constraints_binning")
    belief_notes()
with beside:
    allowed.remaining()
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"):
        rules.parent_limit()
        shell.link("networks", "Find the networks", primary=True)
    shell.messages("max_parents")
    directions.controls()
    tiers.boxes()

PANELS = {"What is still allowed": allowed.allowed_matrix, "List of arrows": rules.arrow_lists}
chosen, pane = widgets.tabs(list(PANELS), key="constraints_tab")
with pane, shell.guard():
    PANELS[chosen]()
import_control("constraints")
