"""Gaps in a category that mean "does not apply", as for the type of garage of a house without one."""

from collections.abc import Iterable

import numpy as np

from cgapp.data.variables.kinds import Decision

_FEWEST_ROWS, _MOST_EXCEPTIONS = 3, 0.1
"""The rows on the smaller side, with or without a gap; and the share of their number that may be exceptions."""
_MOST_LEVELS = 10
_SCREEN_ROWS = 24
_FEWEST_EXAMPLES = 3


def not_applicable(decisions: Iterable[Decision]) -> dict[str, str]:
    """The discrete columns whose gaps mean that, each with the reason."""
    used = sorted((decision for decision in decisions if decision.rule), key=lambda decision: decision.name)
    holed, reasons = [decision for decision in used if decision.kind == "discrete" and decision.gaps], {}
    examples = 0
    for decision in holed:
        gaps = decision.cells < 0
        if len(decision.counts) == 1 and decision.gaps >= _FEWEST_ROWS:
            reasons[decision.name] = "it has one value otherwise, like a box that is ticked or not"
        elif min(decision.gaps, len(gaps) - decision.gaps) >= _FEWEST_ROWS:
            sides = [rows[:: max(1, len(rows) // _SCREEN_ROWS)] for rows in map(np.flatnonzero, (gaps, ~gaps))]
            markers = (other for other in used if other is not decision and _may_mark(other, *sides))
            if marker := next((other for other in markers if _marks(other, gaps)), None):
                reasons[decision.name] = f"“{marker.name}” tells which rows have one"
                examples += 1
    if examples >= _FEWEST_EXAMPLES:
        mostly_empty = (decision.name for decision in holed if decision.gaps > len(decision.cells) / 2)
        return dict.fromkeys(mostly_empty, "most rows have one, and other columns use gaps that way") | reasons
    return reasons


def _may_mark(other: Decision, with_gap: np.ndarray, without: np.ndarray) -> bool:
    """A quick look at a few rows of each side."""
    inside = other.cells[with_gap].tolist()
    usual = max(set(inside), key=inside.count)
    is_common = inside.count(usual) > (len(inside) / 2 if other.kind == "continuous" else 0)
    return is_common and other.cells[without].tolist().count(usual) < len(without) / 2


def _marks(other: Decision, gaps: np.ndarray) -> bool:
    """Whether the gaps are in the rows that have certain levels of `other`, or one value of a measurement."""
    if other.kind == "continuous":
        marked = other.cells == np.sort(other.cells[gaps])[gaps.sum() // 2]
    elif len(other.counts) <= _MOST_LEVELS:
        mostly = 2 * np.bincount(other.cells[gaps] + 1, minlength=len(other.counts) + 1)[1:] > other.counts
        marked = np.append(mostly, False)[other.cells]
    else:
        return False
    return bool(np.count_nonzero(marked != gaps) <= _MOST_EXCEPTIONS * min(gaps.sum(), (~gaps).sum()))
