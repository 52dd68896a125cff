"""What the visitor believes before seeing the data."""

from cgapp.ui import shell, sizes, widgets
from cgapp.ui.exchange.importing import import_control
from cgapp.ui.prior import choice, model, network, options, parameters

shell.page(
    "Prior", "Draw what you expect before seeing the data, and say how much that counts. No arrows is a sound start."
)

drawing, beside = shell.drawing_and_words()
with drawing:
    network.editor()
with beside:
    network.live_score()
    sizes.control("prior_size", full=True)
    model.control()
    network.cautions()

PANELS = {
    "List of arrows": network.arrow_list,
    "Why these sizes?": choice.show,
    "Parameters": parameters.show,
    "Scale and options": options.show_scale,
    "Prior over networks": options.show_dag_prior,
}
chosen, pane = widgets.tabs(list(PANELS), key="prior_tab")
with pane, shell.guard():
    PANELS[chosen]()
import_control("prior")
