"""The parts of the Export page."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cgapp import formats
from cgapp.formats.exports import NETWORK_FORMATS, arrows_csv
from cgapp.formats.names import file_stem, network_file_name
from cgapp.formats.tables import columns_table, used_table
from cgapp.graph import equivalence_class
from cgapp.ui import downloads, graph, jobs, state, text, widgets
from cgapp.ui.ranking import latest_ranking
from cgapp.ui.scheduler import Job
from cgapp.ui.sensitivity.parts import current_sweep


def report() -> None:
    """Build the report in the background, from the ranking and sweep that the visitor has, and offer it."""
    analysis, ranking, sweep = state.current(), latest_ranking(), current_sweep()
    if ranking is None:
        st.caption("It can be built once the search below has a result.")
        return

    def build(job: Job) -> str:
        return formats.html_report(analysis, ranking, sweep, progress=job)

    inputs = (analysis.prior, analysis.rules, analysis.settings, analysis.positions, analysis.question, ranking, sweep)
    stale = "The last report was built before your latest change."
    outcome = jobs.result("report", inputs, build, button="Build the report", auto=False, stale=stale)
    if outcome and outcome.fresh:
        name = _file_name("report.html")
        downloads.button("Download the report", lambda: outcome.value, name, mime="text/html", type="primary")


def network() -> None:
    """One network's picture, beside the files that it can become."""
    analysis = state.current()
    picture, files = st.columns([6, 5], gap="medium")
    with picture:
        label, arrows = widgets.network_box("Network", widgets.known_networks(), key="export_network")
        reversible = equivalence_class(analysis.data, arrows, analysis.rules).reversible
        graph.view(
            arrows, key="export_graph", reversible=reversible, height=280 if len(analysis.data.variables) <= 10 else 440
        )
    placed = replace(analysis, positions=state.positions())
    with files, st.container(gap="xsmall"):
        for suffix, kind in NETWORK_FORMATS.items():
            obstacle, name = kind.obstacle(analysis, arrows), network_file_name(analysis.data, label, suffix)
            _row(kind.name, obstacle or kind.use, partial(kind.write, placed, arrows), name, kind.mime, bool(obstacle))
        name = network_file_name(analysis.data, label, "-arrows.csv")
        _row("Arrows", "A CSV with columns from and to", partial(arrows_csv, analysis, arrows), name, "text/csv")
        st.caption("Drag the variables to arrange the picture.")
        possible = [kind for kind in NETWORK_FORMATS.values() if not kind.obstacle(analysis, arrows)]
        for note in filter(None, (kind.note(analysis) for kind in possible)):
            st.caption(text.plain(note))


def tables() -> None:
    """The tables behind the pages, as far as they have been computed."""
    data, ranking = state.current().data, latest_ranking()
    with st.container(gap="xsmall"):
        _table_row("Data", "The rows and columns in use, as they were analysed", lambda: used_table(data))
        _table_row("Columns", "What became of each column, and why", lambda: columns_table(data))
        if ranking:
            _table_row("Ranking", "Each network with its odds and scores", ranking.table)
    st.caption(
        "Other results have a download button on their own page. Text that a spreadsheet would run as a formula "
        "gets an apostrophe in front."
    )


def script() -> None:
    """The analysis as Python."""
    source = formats.python_script(state.current())
    # Not st.code, whose highlighter takes the browser a third of a second to load.
    st.html(f'<pre class="script" tabindex="0">{html.escape(source)}</pre>')
    downloads.button("Download the script", lambda: source, _file_name("script.py"), mime="text/x-python")


def _table_row(name: str, use: str, table: Callable[[], pd.DataFrame]) -> None:
    _row(name, use, lambda: formats.safe_csv(table()), _file_name(f"{name.lower()}.csv"), "text/csv")


def _row(name: str, use: str, make: Callable[[], Any], file_name: str, mime: str, disabled: bool = False) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        downloads.button(name, make, file_name, mime=mime, width=150, disabled=disabled)
        st.caption(text.plain(use))


def _file_name(ending: str) -> str:
    return f"{file_stem(state.current().data)}-{ending}"
