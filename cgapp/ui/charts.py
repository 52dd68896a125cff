"""Charts and tables with their downloads."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from cgapp import formats
from cgapp.drawing.chart_text import legible
from cgapp.ui import downloads, text


def draw(chart: Any, **options: Any) -> Any:
    """An Altair chart or a Vega-Lite specification; `options` and the result are those of `st.vega_lite_chart`.

    `st.altair_chart` would check the chart against its schema, which takes longer than the rest of a page.
    """
    if not isinstance(chart, dict):
        import altair as alt

        alt.data_transformers.disable_max_rows()
        chart = chart.to_dict(validate=False)
        if chart.get("config") == {"view": {"continuousWidth": 300, "continuousHeight": 300}}:
            del chart["config"]  # Altair's default size, where the page's should hold
    options.setdefault("width", "stretch")
    return st.vega_lite_chart(spec=legible(chart), **options)


def show(
    chart: Any,
    *,
    name: str,
    frame: pd.DataFrame | Callable[[], pd.DataFrame] | None = None,
    caption: str = "",
    **options: Any,
) -> Any:
    """`draw`, with a menu to download the chart and the `frame` behind it, which may be made only when asked for.

    The `caption` is plain text.
    """
    with st.container(gap=None, width=options.get("width", "stretch")):
        event = draw(chart, **options)
        with st.container(horizontal=True, horizontal_alignment="right", wrap=False):
            if caption:
                st.caption(text.plain(caption))
            downloads.menu(name, downloads.chart_files(chart, frame))
    return event


def table(frame: pd.DataFrame, *, name: str, full: Callable[[], pd.DataFrame] | None = None, **options: Any) -> Any:
    """A table, with a button to download it, or a `full` version, as CSV that is safe to open in a spreadsheet."""
    with st.container(gap=None):
        event = st.dataframe(frame, **options)
        with st.container(horizontal_alignment="right"):
            csv_button(full or (lambda: frame), name=name)
    return event


def csv_button(make: Callable[[], pd.DataFrame], *, name: str) -> None:
    """The small button below a table."""
    style = {"key": f"download_table_{name}", "type": "tertiary", "size": "small"}
    downloads.button("Download CSV", lambda: formats.safe_csv(make()), f"{name}.csv", **style)
