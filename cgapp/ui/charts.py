"""Charts and tables with their downloads."""

from typing import Any

import pandas as pd
import streamlit as st

from cgapp import formats

# Mid tones that read on both themes; the same as the theme's own list in .streamlit/config.toml.
CATEGORIES = (
    "#3b7dd8",
    "#e08a1e",
    "#1f9e7a",
    "#d1495b",
    "#8e6fd1",
    "#4fb3d9",
    "#b5892f",
    "#d277b0",
    "#7d8896",
    "#7fa83b",
)
BLUE, ORANGE, GREEN, RED = CATEGORIES[:4]
GREY = CATEGORIES[8]


def show(chart: Any, *, name: str, frame: pd.DataFrame | None = None, **options: Any) -> Any:
    """An Altair chart or a Vega-Lite specification, with a menu to download it and the `frame` behind it."""
    with st.container(gap=None):
        options = {"width": "stretch"} | options
        event = (
            st.vega_lite_chart(spec=chart, **options) if isinstance(chart, dict) else st.altair_chart(chart, **options)
        )
        with (
            st.container(horizontal_alignment="right"),
            st.popover("Download", type="tertiary", icon=":material/download:", size="small", key=f"downloads_{name}"),
        ):
            _download("PNG picture", lambda: formats.chart_png(chart), f"{name}.png", "image/png")
            _download("SVG picture", lambda: formats.chart_svg(chart), f"{name}.svg", "image/svg+xml")
            if frame is not None:
                _download("CSV table", lambda: formats.safe_csv(frame), f"{name}.csv", "text/csv")
    return event


def table(frame: pd.DataFrame, *, name: str, **options: Any) -> Any:
    """A table, with a button to download it as CSV that is safe to open in a spreadsheet."""
    with st.container(gap=None):
        event = st.dataframe(frame, **options)
        with st.container(horizontal_alignment="right"):
            _download("Download CSV", lambda: formats.safe_csv(frame), f"{name}.csv", "text/csv", size="small")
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
