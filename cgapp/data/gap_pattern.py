"""Which columns of a table are missing together, and how often."""

from typing import NamedTuple

import numpy as np

from cgapp.data.dataset import Dataset
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.rules import Factor


class GapLine(NamedTuple):
    """Columns with gaps in the very same rows, and the same `treatment`: "keep", "drop" or "level".

    `runs` is [run, 2]: where each stretch of their gaps starts and ends among the sorted rows.
    """

    columns: tuple[str, ...]
    treatment: str
    gaps: int
    runs: np.ndarray


class GapPattern(NamedTuple):
    """The `lines`, emptiest first, over `rows` that are sorted by their gaps in those. Counted rows are repeated.

    `complete` rows have no gap but those that are a level, and `hidden` columns with gaps have no line.
    """

    lines: tuple[GapLine, ...]
    rows: int
    complete: int
    hidden: int


def treatment(decision: Decision) -> str:
    """What becomes of a column's gaps: "keep", "drop", "level", or "ignored" with the column."""
    rule = decision.rule
    if rule is None:
        return "ignored"
    if isinstance(rule, Factor) and (rule.gap_level or not decision.gaps):
        return "level"
    return "keep" if decision.keeps_gaps else "drop"


def gap_pattern(data: Dataset, most_lines: int = 20, steps: int = 500) -> GapPattern:
    """The gaps of the columns in use, in all rows of the table. Runs are exact up to so many rows as `steps`."""
    rows = len(data.decisions[data.variables[0]].cells)
    alike: dict[tuple[bytes, str], list[Decision]] = {}
    holed = np.zeros(rows, bool)
    for decision in data.decisions.values():
        if decision.rule and decision.gaps:
            gaps, holed = _gaps(decision), holed | decision.open_gaps()
            alike.setdefault((np.packbits(gaps).tobytes(), treatment(decision)), []).append(decision)
    # Open gaps come first, because levels cost nothing.
    groups = sorted(alike.values(), key=lambda group: (treatment(group[0]) == "level", -group[0].gaps))
    shown = sorted(groups[:most_lines], key=lambda group: -group[0].gaps)
    keys = np.zeros(rows, np.int64)
    for group in shown:
        keys = keys << 1 | _gaps(group[0])
    edges = np.linspace(0, rows, min(rows, steps) + 1).round().astype(int)
    sample = np.sort(keys)[::-1][(edges[:-1] + edges[1:]) // 2]
    lines = []
    for place, group in enumerate(shown, 1):
        changes = np.flatnonzero(np.diff(sample >> (len(shown) - place) & 1, prepend=0, append=0))
        names = tuple(decision.name for decision in group)
        lines.append(GapLine(names, treatment(group[0]), group[0].gaps, edges[changes].reshape(-1, 2)))
    return GapPattern(tuple(lines), rows, rows - int(holed.sum()), sum(map(len, groups[most_lines:])))


def _gaps(decision: Decision) -> np.ndarray:
    rule = decision.rule
    if isinstance(rule, Factor) and rule.gap_level:
        return decision.cells == rule.levels.index(rule.gap_level)
    return decision.open_gaps()
