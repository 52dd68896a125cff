"""Columns that repeat another: the same grouping under other labels, or the same measurement in other units."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from cgapp.data.choices import Choices
from cgapp.data.parsing.columns import Numbers
from cgapp.data.variables.kinds import Decision, binned
from cgapp.data.variables.linear_pairs import FINELY_GRADED, rows_on_lines
from cgapp.data.variables.rules import Factor
from cgapp.data.variables.ties import forcing_column

# In a table this short, columns agree by chance.
_FEWEST_ROWS = 8
_BINS = 5


def without_copies(decisions: dict[str, Decision], choices: Choices) -> dict[str, Decision]:
    """Leave out exact copies. Bin a measurement that repeats another in many rows: their difference is tied at zero.

    The columns that the user leaves out take part, so that a copy does not come in to take the place of one.
    """

    def precedence(decision: Decision) -> tuple[bool, bool, int, int, int, str]:
        column, name = decision.column, decision.name
        distinct = column.shape.distinct if isinstance(column, Numbers) else len(decision.cells)  # words come first
        # A year says more than its dummies, or than the count 1, 2, 3, … beside it.
        if isinstance(column, Numbers):
            is_derived = column.shape.is_run and column.shape.quantiles[0] in (0, 1)
        else:
            is_derived = isinstance(decision.rule, Factor) and bool(decision.rule.dummies)
        return not choices.insists_on(name), is_derived, decision.gaps, -distinct, len(name), name

    used = sorted((d for d in decisions.values() if d.rule and len(d.cells) >= _FEWEST_ROWS), key=precedence)
    factors = [d for d in used if d.kind == "discrete" and len(d.counts) > 1]
    originals = {copy.name: original.name for original, copy in _same_groups(factors)}
    changed: dict[str, Decision] = {}
    factors = [d for d in factors if d.name not in choices.ignore]
    for original, copy, rows in rows_on_lines([d for d in used if d.kind == "continuous"]):
        pair = {original.name, copy.name}
        if pair & {*originals, *changed}:
            continue
        share = len(rows) / copy.shape.count
        if share == 1:
            originals[copy.name] = original.name
        elif (
            pair.isdisjoint(choices.ignore)
            and min(original.shape.distinct, copy.shape.distinct) > FINELY_GRADED
            and (share > 0.5 or (share > 0.25 and forcing_column(factors, rows)))
        ):
            reason = f"Binned, because it repeats “{original.name}” in {int(100 * share)}% of its rows."
            changed[copy.name] = replace(binned(copy, _BINS, choices), reason=reason, doubtful=True)
    for name, kept in originals.items():
        reason = f"A copy of “{kept}”, which {'you left out' if kept in choices.ignore else 'is kept in its place'}."
        changed[name] = replace(decisions[name].left_out(reason), copy_of=kept)
    return decisions | {name: decision for name, decision in changed.items() if not choices.insists_on(name)}


def _same_groups(decisions: list[Decision]) -> Iterator[tuple[Decision, Decision]]:
    alike: dict[bytes, list[Decision]] = {}
    for decision in decisions:
        alike.setdefault(np.sort(decision.counts).tobytes(), []).append(decision)
    for group in (group for group in alike.values() if len(group) > 1):
        originals: dict[bytes, Decision] = {}
        for decision in group:
            # Numbered in order of appearance, equal groupings become equal arrays.
            grouping = pd.factorize(decision.cells)[0].astype(np.int16).tobytes()
            if originals.setdefault(grouping, decision) is not decision:
                yield originals[grouping], decision
