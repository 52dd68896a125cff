"""Measurements with a heap of rows on one value, which are binned by default.

A configuration that holds only that value has no variance, so the score rewards splitting such a column without end.
"""

from dataclasses import replace

import numpy as np

from cgapp.data.cells import FEW_VALUES, numeral
from cgapp.data.choices import Choices
from cgapp.data.variables.bins import has_spike
from cgapp.data.variables.kinds import Decision, as_levels, binned

_LEAST_SHARE, _LEAST_ROWS = 0.03, 20
# So few values that follow the levels of another column are codes, or settings of an experiment.
_MOST_FORCED_LEVELS = 12


def with_ties_binned(decisions: dict[str, Decision], choices: Choices) -> dict[str, Decision]:
    """Bin where one value fills most rows, or fills many and some level of a discrete column holds no other."""
    factors = [
        decision
        for decision in decisions.values()
        if decision.kind == "discrete" and decision.name not in choices.ignore
    ]
    result = dict(decisions)
    for name, decision in decisions.items():
        if decision.kind != "continuous" or any(
            name in c for c in (choices.continuous, choices.transform, choices.dates)
        ):
            continue
        shape = decision.shape
        share = shape.mode_count / shape.count
        forcing = None
        if not has_spike(shape):
            if share < _LEAST_SHARE or shape.mode_count < _LEAST_ROWS:
                continue
            forcing = forcing_column(factors, np.flatnonzero(decision.cells == shape.mode))
            if forcing is None:
                continue
        reason = f"because {numeral(shape.mode)} fills {min(share, 0.99):.0%} of the rows"
        reason += f", and whole levels of “{forcing}”." if forcing else "."
        if shape.distinct <= min(_MOST_FORCED_LEVELS if forcing else FEW_VALUES, shape.count / 2):
            result[name] = as_levels(decision, f"Each value is a level, {reason}", choices)
        else:
            result[name] = replace(binned(decision, None, choices), reason=f"Binned, {reason}", doubtful=True)
    return result


def forcing_column(factors: list[Decision], tied: np.ndarray) -> str | None:
    """A discrete column with levels, or gaps, that hold most of the `tied` rows and hardly any other."""
    return min((factor.name for factor in factors if _forces(factor, tied)), default=None)


def _forces(factor: Decision, tied: np.ndarray) -> bool:
    within = np.bincount(factor.cells[tied] + 1, minlength=len(factor.counts) + 1)
    return bool(within[within >= 0.95 * np.append(factor.gaps, factor.counts)].sum() > len(tied) / 2)
