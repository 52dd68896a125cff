"""What the visitor believes before seeing the data."""

from cgapp.ui import shell, widgets
from cgapp.ui.exchange.importing import import_control
from cgapp.ui.prior import network, options, parameters

shell.page(
    "Prior", "Draw what you expect before seeing the data, and say how much that counts. No arrows is a sound start."
)

drawing, beside = shell.drawing_and_words()
with drawing:
    network.editor()
with beside:
    network.live_score()
    network.sample_size()
    network.cautions()

PANELS = {
    "List of arrows": network.arrow_list,
    "Parameters": parameters.panel,
    "Scale and options": options.scale_panel,
    "Prior over networks": options.dag_panel,
}
chosen, pane = widgets.tabs(list(PANELS), key="prior_tab")
with pane, shell.guard():
    PANELS[chosen]()
import_control("prior")
