"""What the lessons share: controls that live in the address, and drawing for a projector."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from zipfile import ZipFile

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cgapp.drawing.layout import Variables
from cgapp.drawing.palette import TEXT
from cgapp.formats import safe_csv
from cgapp.graph import Arrows
from cgapp.prior import Prior
from cgapp.ui import charts, downloads, graph, widgets

T = TypeVar("T")

FONT = 16
PRIOR = Prior(iss=4, regression="separate")
"""Bøttcher's model at a fixed size, so that a control changes nothing but what it names."""
# What stands for bold type and for a matrix in a spreadsheet's cell.
_MARKUP = {r"\*\*|\$?\\(begin|end)\{pmatrix\}\$?": "", " & ": ", ", r"\\\\": "; "}


def control(
    label: str,
    name: str,
    options: Sequence[T],
    default: T,
    *,
    widget: Callable[..., Any] = st.select_slider,
    shown: Callable[[T], str] = "{:,}".format,
) -> T:
    """A choice that is the parameter `name` of the address. A value that is not on offer counts as the default."""
    value = {str(option): option for option in options}.get(st.query_params.get(name, ""), default)
    extra: dict[str, Any] = {"required": True} if widget is st.segmented_control else {}
    return widgets.bound(
        widget,
        label,
        key=f"lesson_{st.session_state['lesson_choice']}_{name}",
        value=value,
        change=lambda new: st.query_params.update({"lesson": st.session_state["lesson_choice"], name: str(new)}),
        options=options,
        format_func=shown,
        **extra,
    )


def chart(picture: Any, name: str, frame: pd.DataFrame) -> None:
    """A chart with large labels, and its downloads."""
    text = {"labelFontSize": FONT - 1, "titleFontSize": FONT, "labelColor": TEXT, "titleColor": TEXT}
    picture.config = {"axis": text, "legend": text}
    charts.show(picture, name=name, frame=frame, alt=name)
    _offer(name, downloads.chart_files(picture, frame))


def table(columns: Mapping[str, Sequence[object]], name: str) -> None:
    """A small table in the size of the text around it. Its cells are Markdown."""
    frame = pd.DataFrame(columns).astype(str)
    st.table(frame, border="horizontal", hide_index=True)
    _offer(name, {"csv": lambda: safe_csv(frame.replace(_MARKUP, regex=True))})


def network(
    arrows: Arrows, name: str, *, data: Variables, positions: Mapping[str, tuple[float, float]], **marks: Any
) -> None:
    """A drawing of one of the lesson's own networks."""
    graph.picture(arrows, data=data, positions=positions, **marks)
    _offer(name, downloads.network_files(data, arrows, positions, **marks))


@contextmanager
def downloadable(place: DeltaGenerator, name: str) -> Iterator[None]:
    """Put a button in `place` that downloads every chart, table and network drawn in the block, as one archive."""
    shown = st.session_state["lesson_files"] = dict[str, downloads.Files]()
    yield

    def archive() -> bytes:
        content = io.BytesIO()
        with ZipFile(content, "w") as target:
            for stem, files in shown.items():
                for ending, make in files.items():
                    target.writestr(f"{stem}.{ending}", make())
        return content.getvalue()

    with place:
        about = "Every chart, network and table on this screen, as pictures and CSV."
        downloads.button("Download all", archive, f"{name}.zip", help=about)


def _offer(name: str, files: downloads.Files) -> None:
    st.session_state["lesson_files"][name] = files


def takeaway(words: str) -> None:
    """What the present settings show."""
    with st.container(border=True, key="lesson_takeaway"):
        st.markdown(words)
