"""What was ambiguous or deserves a second look, each point with the button that settles it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import streamlit as st

from cgapp.cache import PerTable
from cgapp.data import Dataset
from cgapp.data.cells import listed
from cgapp.data.findings import collinear_sets, determined_columns, missing_codes
from cgapp.data.notes import collinear_note, determined_note, lost_levels_note, missing_code_note
from cgapp.data.parsing.columns import Numbers, Words
from cgapp.data.reading.provenance import Provenance
from cgapp.ui import shell, state, text
from cgapp.ui.data.changes import change_column, set_kind
from cgapp.ui.data.sources import change_reading

TAB_KEY, GAPS_TAB = "data_tab", "Missing values"
_FIRST, _MOST = 3, 30
_POINTS = PerTable(1)


@dataclass(frozen=True)
class _Point:
    """A sentence, and buttons by their labels. Neither is escaped yet."""

    sentence: str
    buttons: dict[str, Callable[[], None]] = field(default_factory=dict)


def review(data: Dataset) -> None:
    """The first few points, and the rest folded away."""
    points = _POINTS(data, "points", lambda: list(_points(data)))
    if not points:
        return
    with st.container(border=True, gap="xsmall", key="review"):
        for place, point in enumerate(points[:_FIRST]):
            _draw(point, place)
        if len(points) > _FIRST:
            with st.expander(f"{len(points) - _FIRST:,} more", type="compact"):
                for place, point in enumerate(points[_FIRST:_MOST], _FIRST):
                    _draw(point, place)
                if len(points) > _MOST:
                    st.caption("The others appear as these are settled.")


def _draw(point: _Point, place: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f":material/info: {text.plain(point.sentence)}", width="stretch")
        for number, (label, action) in enumerate(point.buttons.items()):
            st.button(text.plain(label), key=f"review_{place}_{number}", size="small", on_click=action)


def _points(data: Dataset) -> Iterator[_Point]:
    provenance = Provenance.of(data.table)
    if "file" in state.memory():
        if doubt := provenance.doubts.get("header"):
            numbered = data.table.columns[0].startswith("column ")
            label, row = ("It is a header", 1) if numbered else ("It is data", 0)
            yield _Point(doubt, {label: shell.action(change_reading, "header", row)})
        if doubt := provenance.doubts.get("decimal"):
            other = "." if provenance.decimal == "," else ","
            yield _Point(doubt, {"It separates thousands": shell.action(change_reading, "decimal", other)})
    for found in determined_columns(data):
        yield _Point(determined_note(found.name, found.by), _leave_out(found.name))
    for names in collinear_sets(data):
        yield _Point(collinear_note(names), _leave_out(names[-1]))
    for name, code in missing_codes(data).items():
        declare = shell.action(change_column, name, missing=[*data.choices.get("missing", {}).get(name, ()), code])
        yield _Point(missing_code_note(name, code), {"It means missing": declare})
    yield from _column_points(data)


def _leave_out(name: str) -> dict[str, Callable[[], None]]:
    return {f"Leave out {name}": shell.action(set_kind, name, "ignored")}


def _column_points(data: Dataset) -> Iterator[_Point]:
    with_na: dict[bool, list[str]] = {True: [], False: []}
    for name, decision in data.decisions.items():
        if decision.rule is None:
            continue
        column = decision.column
        for remark in column.remarks if isinstance(column, Numbers) and not column.missing else ():
            yield _Point(f"“{name}”: {remark}")
        for option, doubt in column.doubts.items():
            if option == "gaps":
                with_na[isinstance(column, Words) and column.has_na].append(name)
            else:
                yield _Point(f"“{name}”: {doubt}", _settling(name, option))
    show = {"Show the gaps": lambda: state.memory().update({TAB_KEY: GAPS_TAB})}
    if note := lost_levels_note(data):
        yield _Point(note, show)
    if with_na[True]:
        yield _Point(f"“NA” was kept as a level in {listed(with_na[True], 3)}; it could mean missing.", show)
    if with_na[False]:
        yield _Point(f"“NA” was read as missing in {listed(with_na[False], 3)}; it could be a level.", show)


def _settling(name: str, option: str) -> dict[str, Callable[[], None]]:
    label, action = {
        "keep_case": ("Keep them apart", shell.action(change_column, name, keep_case=True)),
        "decimal": ("It is a decimal comma", shell.action(change_reading, "decimal", ",")),
        "day_first": ("The month is first", shell.action(change_reading, "day_first", False)),
    }[option]
    return {label: action}
