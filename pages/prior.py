"""What the visitor believes before seeing the data."""

from cgapp.ui import shell, sizes, widgets
from cgapp.ui.exchange.importing import import_control
from cgapp.ui.prior import choice, network, options, parameters

shell.page(
    "Prior", "Draw what you expect before seeing the data, and say how much that counts. No arrows is a sound start."
)

drawing, beside = shell.drawing_and_words()
with drawing:
    network.editor()
with beside:
    network.live_score()
    sizes.control("prior_size", full=True)
    network.cautions()

PANELS = {
    "List of arrows": network.arrow_list,
    "Why these sizes?": choice.panel,
    "Parameters": parameters.panel,
    "Scale and options": options.scale_panel,
    "Prior over networks": options.dag_panel,
}
chosen, pane = widgets.tabs(list(PANELS), key="prior_tab")
with pane, shell.guard():
    PANELS[chosen]()
import_control("prior")
