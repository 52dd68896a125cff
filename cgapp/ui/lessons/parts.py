"""What the lessons share: controls that live in the address, and drawing for a projector."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from cgapp.formats.palette import TEXT
from cgapp.ui import charts, widgets

T = TypeVar("T")

FONT = 16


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


def table(columns: Mapping[str, Sequence[object]]) -> None:
    """A small table in the size of the text around it. Its cells are Markdown."""
    st.table(pd.DataFrame(columns).astype(str), border="horizontal", hide_index=True)


def takeaway(words: str) -> None:
    """What the present settings show."""
    with st.container(border=True, key="lesson_takeaway"):
        st.markdown(words)
