"""The table in one sentence, with the way on."""

import streamlit as st

from cgapp.data import Dataset
from cgapp.ui import graph, shell, state, text
from cgapp.ui.data.sources import sheet_picker


def overview(data: Dataset) -> None:
    """Rows and columns in use, the sheet, and the button that leads to a result."""
    read, layout = len(data.table), data.layout
    left_out = data.table.shape[1] - len(data.variables) - bool(layout.counts or layout.subject)
    if data.weights is None:
        rows = (
            data.extent
            if data.rows == read
            else f"{data.rows:,} of {text.count(read, 'subject' if layout.is_wide else 'row')}"
        )
    else:
        rows = data.extent + f" · {text.count(read - data.rows, 'row')} not used" * (data.rows < read)
    if data.gaps is not None:
        rows += f" · {data.gaps.any(axis=0).sum():,} with gaps"
    columns = f"{len(data.discrete)} discrete and {len(data.continuous)} continuous variables"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None):
            st.subheader(text.plain(data.name), anchor=False)
            st.markdown(f"{rows} · {columns}" + (f" · {text.count(left_out, 'column')} left out" if left_out else ""))
        sheet_picker(data)
        shell.link("networks", "Find the networks", primary=True)


def true_network() -> None:
    """The network that a simulated table was drawn from."""
    arrows = state.current().named[state.TRUE_NETWORK]
    st.caption(f"The table was drawn from these {len(arrows)} arrows. The Networks page compares its result with them.")
    graph.view(arrows, key="true_network")
