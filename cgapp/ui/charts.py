"""Charts and tables with their downloads."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from cgapp import formats
from cgapp.formats.palette import BLUE, CATEGORIES, GREEN, GREY, ORANGE, RED

__all__ = ["BLUE", "CATEGORIES", "GREEN", "GREY", "ORANGE", "RED", "draw", "show", "table"]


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
    return st.vega_lite_chart(spec=chart, **options)


def show(
    chart: Any, *, name: str, frame: pd.DataFrame | Callable[[], pd.DataFrame] | None = None, **options: Any
) -> Any:
    """`draw`, with a menu to download the chart and the `frame` behind it, which may be made only when asked for."""
    with st.container(gap=None, width=options.get("width", "stretch")):
        event = draw(chart, **options)
        with (
            st.container(horizontal_alignment="right"),
            st.popover("Download", type="tertiary", icon=":material/download:", size="small", key=f"downloads_{name}"),
        ):
            _download("PNG picture", lambda: formats.chart_png(chart), f"{name}.png", "image/png")
            _download("SVG picture", lambda: formats.chart_svg(chart), f"{name}.svg", "image/svg+xml")
            if frame is not None:
                make = frame if callable(frame) else lambda: frame
                _download("CSV table", lambda: formats.safe_csv(make()), f"{name}.csv", "text/csv")
    return event


def table(frame: pd.DataFrame, *, name: str, full: Callable[[], pd.DataFrame] | None = None, **options: Any) -> Any:
    """A table, with a button to download it, or a `full` version, as CSV that is safe to open in a spreadsheet."""
    with st.container(gap=None):
        event = st.dataframe(frame, **options)
        with st.container(horizontal_alignment="right"):
            _download(
                "Download CSV",
                lambda: formats.safe_csv(full() if full else frame),
                f"{name}.csv",
                "text/csv",
                size="small",
            )
    return event


def _download(label: str, make: Any, file_name: str, mime: str, **options: Any) -> None:
    st.download_button(
        label,
        make,
        file_name,
        mime,
        key=f"download_{label}_{file_name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
        **options,
    )
