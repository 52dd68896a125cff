"""All that loading dropped, changed or guessed, each point with the button that settles it."""

from collections.abc import Callable

import streamlit as st

from cgapp.data import Dataset, Provenance
from cgapp.data.notes import Note
from cgapp.ui import shell, state, text, widgets
from cgapp.ui.data.changes import change_column, leave_out, set_kind
from cgapp.ui.data.layout import set_rows, set_time
from cgapp.ui.data.sources import change_reading

TAB_KEY, GAPS_TAB = "data_tab", "Missing values"
_FIRST, _PER_PAGE = 3, 20
# What can change every result comes first.
_ORDER: tuple[str, ...] = (
    "header",
    "sheet",
    "decimal",
    "counted",
    "counts",
    "subjects",
    "subject",
    "timed",
    "time",
    "pairs",
)
_ORDER += ("missing", "day_first", "rows", "marked", "redundant", "type", "gaps", "keep_case")
Buttons = dict[str, Callable[[], None]]


def review(data: Dataset) -> None:
    """The first few points, and the rest folded away."""
    notes = sorted(data.review, key=lambda note: _ORDER.index(note.topic) if note.topic in _ORDER else len(_ORDER))
    if not notes:
        return
    with st.container(border=True, gap="xsmall", key="review"):
        for place, note in enumerate(notes[:_FIRST]):
            _draw(data, note, place)
        if rest := list(enumerate(notes))[_FIRST:]:
            with st.expander(f"{len(rest):,} more", type="compact"), st.container(gap="xsmall"):
                for place, note in rest[widgets.pager("Points", len(rest), _PER_PAGE, key="review_start", width=200)]:
                    _draw(data, note, place)


def _draw(data: Dataset, note: Note, place: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f":material/info: {text.plain(note.text)}", width="stretch")
        for number, (label, action) in enumerate(_buttons(data, note).items()):
            st.button(text.plain(label), key=f"review_{place}_{number}", size="small", on_click=action)


def _buttons(data: Dataset, note: Note) -> Buttons:
    """By their labels, which are not escaped yet."""
    match note.topic, note.columns:
        case "header", _ if state.has_file():
            numbered = data.table.columns[0].startswith("column ")
            label, row = ("It is a header", 1) if numbered else ("It is data", 0)
            return {label: shell.action(change_reading, "header", row)}
        case "decimal", () if state.has_file():
            other = "." if Provenance.of(data.table).decimal == "," else ","
            return {"It separates thousands": shell.action(change_reading, "decimal", other)}
        case "decimal", (_,):
            return {"It is a decimal comma": shell.action(change_reading, "decimal", ",")}
        case "day_first", _:
            return {"The month is first": shell.action(change_reading, "day_first", False)}
        case "missing", (name,):
            return {"It is data": shell.action(change_column, name, missing=[])}
        case "keep_case", (name,):
            return {"Keep them apart": shell.action(change_column, name, keep_case=True)}
        case "redundant", (*_, name):
            return {f"Leave out {name}": shell.action(set_kind, name, "ignored")}
        case "marked", (*names, marker):
            return {f"Leave out {text.listing(each, 3)}": shell.action(leave_out, each) for each in (names, [marker])}
        case "rows" | "gaps", _:
            return {"Show the gaps": lambda: state.memory().update({TAB_KEY: GAPS_TAB})}
        case "type", (name,):
            return _other_type(data, name)
    return _row_buttons(note)


def _row_buttons(note: Note) -> Buttons:
    match note.topic, note.columns:
        case "counts", (name,):
            return {"Use it as counts": shell.action(set_rows, counts=name)}
        case "counted", _:
            return {"They are not counts": shell.action(set_rows)}
        case "subject", (name,):
            return {"It is the subject": shell.action(set_rows, subject=name)}
        case "subjects", _:
            return {"The rows are independent": shell.action(set_rows, subject=False)}
        case "time", (name,):
            return {"One row for each subject": shell.action(set_time, name)}
        case "pairs", (name,):
            return {"Before and after": shell.action(set_time, name, True)}
        case "timed", _:
            return {"Back to the rows of the file": shell.action(set_time, None)}
    return {}


def _other_type(data: Dataset, name: str) -> Buttons:
    decision = data.decisions[name]
    if decision.kind == "discrete" and (dummies := data.encoding.factors[name].dummies):
        return {"Keep them apart": shell.action(change_column, dummies[0], discrete=True)}
    if kind := decision.other_kind:
        label = "Use it" if decision.rule is None else f"Make it {kind}"
        if kind == "discrete":  # each value as a level, where the type's own switch would bin many
            return {label: shell.action(change_column, name, discrete=True, ignore=False)}
        return {label: shell.action(set_kind, name, kind)}
    return {}
