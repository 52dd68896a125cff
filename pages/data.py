"""Open a table, and check what was decided about it."""

from cgapp.ui import shell

shell.page(
    "Data", "Open a table. Every column gets a type and a reason, and you can change any of them.", summary=False
)

# Imported only now, so that the heading is on its way to the browser while pandas loads.
from cgapp.ui import state, widgets  # noqa: E402
from cgapp.ui.data import cards, gaps, layout, overview, review, rows, sources  # noqa: E402

sources.choose_source()
analysis = state.current()
overview.overview(analysis.data)
review.review(analysis.data)

views = {
    "Columns": cards.column_cards,
    "Preview": rows.preview,
    layout.TAB: layout.row_options,
    review.GAPS_TAB: gaps.missing_values,
    "File": sources.reading_options,
}
if state.TRUE_NETWORK in analysis.named:
    views[state.TRUE_NETWORK] = lambda data: overview.true_network()
chosen, pane = widgets.tabs(list(views), key=review.TAB_KEY)
with pane:
    views[chosen](analysis.data)
