"""Gaps that mean "does not apply", as for the type of garage of a house without one."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from cgapp.data.parsing.words import Words
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.rules import Factor

_FEWEST_ROWS, _MOST_EXCEPTIONS = 3, 0.1
"""The rows on the smaller side, with or without a gap; and the share of their number that may be exceptions."""
_MOST_LEVELS = 10
_SCREEN_ROWS = 24
_FEWEST_EXAMPLES, _MOSTLY_EMPTY = 3, 0.75
"""Where so many columns of a table use gaps that way, so does any that is emptier than this."""


class _Marker(NamedTuple):
    """A column that may tell where another has gaps: level numbers and their `counts`, or else measurements."""

    name: str
    cells: np.ndarray
    counts: np.ndarray | None


def not_applicable(decisions: Collection[Decision], ignored: Collection[str] = ()) -> dict[str, str]:
    """The discrete columns whose gaps mean that, each with the reason.

    Columns that the user has `ignored` still count as evidence, so that leaving one out changes no other.
    """
    holed = [decision for decision in decisions if decision.kind == "discrete" and decision.gaps]
    marked = marked_gaps(holed, (each for each in decisions if each.rule or each.name in ignored))
    reasons = {name: f"“{marker}” tells which rows have a gap" for name, marker in marked.items()}
    for decision in holed:
        if len(decision.counts) == 1 and decision.gaps >= _FEWEST_ROWS:
            reasons[decision.name] = "it has one value otherwise, like a box that is ticked or not"
        elif len(marked) >= _FEWEST_EXAMPLES and decision.gaps > _MOSTLY_EMPTY * len(decision.cells):
            reasons.setdefault(decision.name, "it is mostly empty, and other columns use gaps that way")
    return reasons


def marked_gaps(holed: Collection[Decision], others: Iterable[Decision]) -> dict[str, str]:
    """Those `holed` columns whose gaps one of the `others` foretells, each with the name of that one."""
    markers = [_as_marker(other) for other in sorted(others, key=lambda other: other.name)] if holed else []
    markers = [other for other in markers if other.counts is None or len(other.counts) <= _MOST_LEVELS]
    found = {}
    for decision in holed:
        if min(decision.gaps, len(decision.cells) - decision.gaps) < _FEWEST_ROWS:
            continue
        gaps = decision.open_gaps()
        sides = [rows[:: max(1, len(rows) // _SCREEN_ROWS)] for rows in map(np.flatnonzero, (gaps, ~gaps))]
        likely = (other for other in markers if other.name != decision.name and _may_mark(other, *sides))
        if marker := next((other for other in likely if _marks(other, gaps)), None):
            found[decision.name] = marker.name
    return found


def _as_marker(decision: Decision) -> _Marker:
    """A binned column counts by its numbers, because a bin would mix the zeros with small values."""
    rule, column = decision.rule, decision.column
    if isinstance(rule, Factor) and not rule.cuts:
        return _Marker(decision.name, decision.cells, decision.counts)
    if isinstance(column, Words):
        return _Marker(decision.name, column.codes, column.counts)
    return _Marker(decision.name, column.numbers, None)


def _may_mark(other: _Marker, with_gap: np.ndarray, without: np.ndarray) -> bool:
    """A quick look at a few rows of each side."""
    inside = other.cells[with_gap].tolist()
    if other.counts is None:
        usual = sorted(inside)[len(inside) // 2]
        if inside.count(usual) <= len(inside) / 2:
            return False
    else:
        usual = max(set(inside), key=inside.count)
    return other.cells[without].tolist().count(usual) < len(without) / 2


def _marks(other: _Marker, gaps: np.ndarray) -> bool:
    """Whether the gaps are in the rows that have certain levels of `other`, or one value of a measurement."""
    if other.counts is None:
        marked = other.cells == np.sort(other.cells[gaps])[gaps.sum() // 2]
    else:
        mostly = 2 * np.bincount(other.cells[gaps] + 1, minlength=len(other.counts) + 1)[1:] > other.counts
        marked = np.append(mostly, False)[other.cells]
    return bool(np.count_nonzero(marked != gaps) <= _MOST_EXCEPTIONS * min(gaps.sum(), (~gaps).sum()))
