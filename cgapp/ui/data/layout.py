"""What a row stands for: one case, a count of cases, or one visit of a subject."""

from typing import Any

import streamlit as st

from cgapp.data import Dataset, rearranged
from cgapp.data.parsing.columns import Numbers
from cgapp.data.variables.dummies import without_combined
from cgapp.ui import shell, state, text, widgets

TAB = "Rows"
_AT, _SHAPE = "layout", "layout_pairs"
_SHAPES = {False: "A variable for each time", True: "Pairs of before and after"}


def set_rows(**rows: Any) -> None:
    """Replace all choices about rows, as `rearranged` takes them."""
    state.update(data=rearranged(state.current().data, **rows))


def set_time(time: str | None, pairs: bool = False) -> None:
    """Put each subject's rows side by side, or with None go back to the rows of the file."""
    data = state.current().data
    set_rows(
        subject=data.layout.subject if time else data.choices.get("subject"), time=time, pairs=pairs and bool(time)
    )


def row_options(data: Dataset) -> None:
    """The counts, or the subject and the time."""
    layout, names = data.layout, without_combined(data.as_read).columns.tolist()

    def box(label: str, value: str | None, change: Any, options: list[str], **more: Any) -> None:
        shown: dict[str, Any] = {"placeholder": "None", "width": 240, "optional": True, "at": _AT}
        widgets.bound(
            st.selectbox, label, key=f"layout_{label}", value=value, change=change, options=options, **shown, **more
        )

    st.markdown("**Repeated measurements**")
    st.caption(
        "Several rows of one subject are not several pieces of evidence. With a **subject**, each counts once. With a "
        "**time** too, a subject's rows are put side by side, and the tiers are set: no arrow points back in time."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        box("Subject", layout.subject, lambda name: set_rows(subject=name or False), names)
        others = [name for name in names if name != layout.subject]
        pairs = layout.pairs if layout.time else bool(state.memory().get(_SHAPE))
        box("Time", layout.time, lambda name: set_time(name, pairs), others, disabled=not layout.subject)
        widgets.bound(
            st.segmented_control,
            "Side by side as",
            key=_SHAPE,
            value=pairs,
            change=lambda new: set_time(layout.time, new) if layout.time else state.memory().update({_SHAPE: new}),
            at=_AT,
            options=list(_SHAPES),
            format_func=_SHAPES.get,
            required=True,
            disabled=not layout.subject,
        )
    if tiers := data.tiers:
        st.caption("In order of time: " + text.plain(" → ".join(text.listing(tier, 3) for tier in tiers)) + ".")
    st.markdown("**Counts**")
    st.caption("Where a row stands for several alike cases, the results are those of the rows written out in full.")
    numeric = [name for name in names if name not in data.decisions or isinstance(data.decisions[name].column, Numbers)]
    box("Counts", layout.counts, lambda name: set_rows(counts=name), numeric)
    shell.messages(_AT)
