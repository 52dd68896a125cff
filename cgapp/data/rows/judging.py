"""The table on which columns are judged: with counted rows repeated, and without the columns that describe rows."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cgapp.data.choices import MAP_OPTIONS, Choices
from cgapp.data.parsing.columns import Hints, parse_column
from cgapp.data.reading.provenance import Provenance
from cgapp.data.rows.counts import read_counts, repeated_lines, thinning
from cgapp.data.rows.layout import Layout
from cgapp.data.rows.names import is_row_label
from cgapp.data.variables.decisions import Decisions
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.roles import DECLARED

_TYPES = ("discrete", "continuous", "ignore", "bins", "dates")


@dataclass(frozen=True, eq=False)
class Judged:
    """`table` and `choices` for `decide`. With counts, `lines` has each of its rows' places in the `whole` table.

    `reasons` say why the other columns of the whole table are no variables.
    """

    table: pd.DataFrame
    choices: Choices
    lines: np.ndarray | None
    whole: pd.DataFrame
    layout: Layout
    reasons: dict[str, str]

    def completed(self, decisions: Decisions) -> Decisions:
        """With a decision for every column of the whole table."""
        if not self.reasons:
            return decisions
        hints = Hints(self.choices.decimal, Provenance.of(self.whole).decimal, missing=())
        result = {
            name: decisions.get(name) or Decision(name, self.reasons[name], parse_column("", self.whole[name], hints))
            for name in self.whole.columns
        }
        for name, origin in self.layout.origins.items():
            reason = result[name].reason.replace(DECLARED, f"A measurement, as “{origin}” is")
            result[name] = replace(result[name], reason=reason)
        return result

    def one_of_each(self, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the `used` rows of `table`, one for each row of the whole table; and their places there."""
        if self.lines is None:
            return used, used
        picked = used[np.diff(self.lines[used], prepend=-1) > 0]
        return picked, self.lines[picked]


def judged(table: pd.DataFrame, layout: Layout, choices: Choices) -> Judged:
    """What to decide on, for a table that has been arranged."""
    reasons, lines, choices = {}, None, inherited(choices, layout)
    if layout.subject:
        reasons[layout.subject] = "It names the subject of each row."
    if layout.counts:
        reasons[layout.counts] = "It says how many cases each row stands for."
        for name in table.columns:  # once repeated, row numbers would pass for levels
            is_free = name != layout.counts and not choices.insists_on(name)
            if is_free and is_row_label(name, len(table), len(table)) and table[name].is_unique:
                reasons[name] = "It only labels the rows of the file."
        counts = read_counts(table, layout.counts, choices.decimal)
        lines, step = repeated_lines(counts, table.shape[1]), thinning(counts, table.shape[1])
        choices = replace(choices, merge={name: math.ceil(rows / step) for name, rows in choices.merge.items()})
    if not reasons:
        return Judged(table, choices, lines, table, layout, reasons)
    rest = table.drop(columns=list(reasons))
    rest = rest if lines is None else rest.take(lines).reset_index(drop=True)
    choices = replace(choices, ignore=[name for name in choices.ignore if name in rest.columns])
    return Judged(rest, choices, lines, table, layout, reasons)


def inherited(choices: Choices, layout: Layout) -> Choices:
    """What was chosen for a column of the file holds at each time, but for those with a choice of their own."""
    if not layout.origins:
        return choices
    typed = {name for option in _TYPES for name in getattr(choices, option)}
    changes: dict[str, Any] = {}
    for option in ("discrete", "continuous", "keep_case", *MAP_OPTIONS):
        own = getattr(choices, option)
        heirs = {
            name: origin
            for name, origin in layout.origins.items()
            if origin in own and name not in own and not (option in _TYPES and name in typed)
        }
        changes[option] = [*own, *heirs] if isinstance(own, list) else own | {n: own[o] for n, o in heirs.items()}
    return replace(choices, **changes)
