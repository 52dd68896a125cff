"""The parts of the Export page."""

import html
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cgapp import formats
from cgapp.formats import Analysis
from cgapp.formats.exports import NETWORK_FORMATS
from cgapp.formats.graphs import model_string_names
from cgapp.formats.script import file_stem
from cgapp.formats.tables import arrows_table, columns_table
from cgapp.graph import Arrows, equivalence_class, parents_of
from cgapp.model.posterior import MOST_CONFIGURATIONS
from cgapp.ui import downloads, graph, jobs, state, text, widgets
from cgapp.ui.lab.parts import current_sweep
from cgapp.ui.ranking import latest_ranking
from cgapp.ui.scheduler import Job


def report() -> None:
    """Build the report in the background, from the ranking and sweep that the visitor has, and offer it."""
    analysis, ranking, sweep = state.current(), latest_ranking(), current_sweep()
    if ranking is None:
        st.caption("It can be built once the search below has a result.")
        return

    def build(job: Job) -> str:
        return formats.html_report(analysis, ranking, sweep, progress=job)

    inputs = (analysis.prior, analysis.rules, analysis.settings, analysis.positions, ranking, sweep)
    outcome = jobs.result("report", inputs, build, button="Build the report", auto=False)
    if outcome and outcome.fresh:
        _download("Download the report", lambda: outcome.value, "-report.html", "text/html", type="primary")


def network() -> None:
    """One network's picture, beside the files that it can become."""
    analysis = state.current()
    picture, files = st.columns([6, 5], gap="medium")
    with picture:
        arrows = widgets.choose_network("Network", widgets.known_networks(), key="export_network")
        reversible = equivalence_class(analysis.data, arrows, analysis.rules).reversible
        graph.view(
            arrows, key="export_graph", reversible=reversible, height=280 if len(analysis.data.variables) <= 10 else 440
        )
    placed = replace(analysis, positions=state.positions())
    with files, st.container(gap="xsmall"):
        for suffix, kind in NETWORK_FORMATS.items():
            obstacle = _hugin_obstacle(analysis, arrows) if suffix == ".net" else ""
            _row(
                kind.name, obstacle or kind.use, partial(kind.write, placed, arrows), suffix, kind.mime, bool(obstacle)
            )
        _table_row("Arrows", "A CSV with columns from and to", lambda: arrows_table(arrows))
        st.caption("Drag the variables to arrange the picture.")
        for note in _notes(analysis):
            st.caption(text.plain(note))


def tables() -> None:
    """The tables behind the pages, as far as they have been computed."""
    data, ranking = state.current().data, latest_ranking()
    with st.container(gap="xsmall"):
        _table_row("Data", "The rows and columns in use, as they were analysed", lambda: data.frame)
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
    _download("Download the script", lambda: source, "-script.py", "text/x-python")


def _hugin_obstacle(analysis: Analysis, arrows: Arrows) -> str:
    levels = analysis.data.levels
    for child, parents in parents_of(analysis.data.variables, arrows).items():
        if math.prod(len(levels[parent]) for parent in parents if parent in levels) > MOST_CONFIGURATIONS:
            return f"The parents of {child} have too many combinations to write out"
    return ""


def _notes(analysis: Analysis) -> list[str]:
    data, notes = analysis.data, []
    if renamed := [f"{name} is {alias}" for name, alias in model_string_names(data.variables).items() if name != alias]:
        notes.append(f"In the model string, {text.listing(renamed, 3)}.")
    if curved := [name for name, transform in data.encoding.transforms.items() if not transform.is_identity]:
        notes.append(f"The NET file has {text.listing(curved, 3)} on the transformed scale.")
    return notes


def _table_row(name: str, use: str, table: Callable[[], pd.DataFrame]) -> None:
    _row(name, use, lambda: formats.safe_csv(table()), f"-{name.lower()}.csv", "text/csv")


def _row(name: str, use: str, make: Callable[[], Any], ending: str, mime: str, disabled: bool = False) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        _download(
            name, make, ending if ending.startswith("-") else f"-network{ending}", mime, width=150, disabled=disabled
        )
        st.caption(text.plain(use))


def _download(label: str, make: Callable[[], Any], ending: str, mime: str, **options: Any) -> None:
    downloads.button(label, make, file_stem(state.current().data) + ending, mime=mime, **options)
