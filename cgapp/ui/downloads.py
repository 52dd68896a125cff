"""Download buttons. Every file is made when its button is clicked, so that the page itself stays quick."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cgapp import formats
from cgapp.drawing.layout import Variables
from cgapp.formats.tables import arrows_table
from cgapp.graph import Arrows
from cgapp.ui.delivery import deliver_downloads

Files = Mapping[str, Callable[[], str | bytes]]
"""What makes the same thing as each kind of file, by the file's ending."""

_LABELS = {"png": "PNG picture", "svg": "SVG picture", "csv": "CSV table"}


def button(label: str, make: Callable[[], Any], file_name: str, **options: Any) -> None:
    """A button for one file. `options` are those of `st.download_button`, which takes the type from the name."""
    options.setdefault("icon", ":material/download:")
    deliver_downloads()
    st.download_button(label, make, file_name, on_click="ignore", **options)


def menu(name: str, files: Files, *, key: str = "", small: bool = True) -> None:
    """A menu with a button for each kind of file."""
    key = key or f"downloads_{name}"
    style: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:", "size": "small"} if small else {}
    with st.popover("Download", key=key, **style):
        for ending, make in files.items():
            button(_LABELS[ending], make, f"{name}.{ending}", key=f"{key}_{ending}", type="tertiary")


def chart_files(chart: Any, frame: pd.DataFrame | Callable[[], pd.DataFrame] | None) -> Files:
    """A chart as pictures, and the `frame` behind it, if there is one, as a table."""
    pictures: Files = {"png": lambda: formats.chart_png(chart), "svg": lambda: formats.chart_svg(chart)}
    if frame is None:
        return pictures
    return {**pictures, "csv": lambda: formats.safe_csv(frame() if callable(frame) else frame)}


def network_files(data: Variables, arrows: Arrows, positions: Mapping[str, tuple[float, float]], **marks: Any) -> Files:
    """A network as it is drawn on the page, and its arrows as a table. `marks` go to `network_svg`."""
    svg = partial(formats.network_svg, data, arrows, positions, background="white", **marks)
    return {
        "png": lambda: formats.svg_to_png(svg(), scale=3),
        "svg": svg,
        "csv": lambda: formats.safe_csv(arrows_table(arrows)),
    }
