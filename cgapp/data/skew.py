"""Which continuous columns get a normalising transform.

Splitting a skewed or heavy-tailed column over many configurations imitates its shape, so the score gives it false
parents. But a column that is Gaussian within the levels of discrete columns is just what the model expects, however
skewed it looks as a whole, and so is a column that inherits its shape from such a one.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from cgapp.data.choices import Choices
from cgapp.data.encoding import Measure
from cgapp.data.kinds import Decision
from cgapp.data.shape import moments
from cgapp.data.transforms import Floats, Transform, logarithm, normalising

SKEWNESS, KURTOSIS = 1.0, 2.0
_FEWEST_ROWS = 20
_SAMPLE = 1500
_MOST_FACTORS = 4
_ROWS_PER_CELL = 8


def with_transforms(
    decisions: dict[str, Decision], used: np.ndarray, choices: Choices, memo: dict[Any, Any]
) -> dict[str, Decision]:
    """The decisions with the transforms that the user chose, or that the columns' shapes call for."""
    factors = [decisions[name] for name in sorted(decisions) if decisions[name].kind == "discrete"]
    result = dict(decisions)
    for name, decision in decisions.items():
        if not isinstance(decision.rule, Measure):
            continue
        chosen, shape = choices.transform.get(name), decision.shape
        transform: Transform | None = None
        if chosen == "log":
            transform, remark = logarithm(decision.cells), "You put it on a log scale."
        elif chosen == "normalise":
            transform, remark = normalising(shape.quantiles), "You chose to normalise it."
        elif chosen or name in choices.continuous or shape.count < _FEWEST_ROWS:
            continue
        elif not _is_misshapen(shape.skewness, shape.kurtosis):
            continue
        elif factors and _is_mixture(decision, factors, used):
            remark = "Not transformed: the discrete columns explain its shape."
        else:
            transform = normalising(shape.quantiles)
            remark = "Normalised, because it " + (
                "is skewed." if abs(shape.skewness) > SKEWNESS else "has heavy tails."
            )
        rule = replace(decision.rule, transform=transform) if transform else decision.rule
        result[name] = replace(decision, rule=rule, reason=f"{decision.reason} {remark}")
    return result


def _is_misshapen(skewness: float, kurtosis: float) -> bool:
    return abs(skewness) > SKEWNESS or kurtosis > KURTOSIS


def _is_mixture(decision: Decision, factors: list[Decision], used: np.ndarray) -> bool:
    """Whether the column looks Gaussian within the configurations of a few discrete columns, chosen greedily."""
    rows = used
    if len(used) > _SAMPLE:
        rows = used[np.argsort(decision.cells[used])[(2 * np.arange(_SAMPLE) + 1) * len(used) // (2 * _SAMPLE)]]
    y = (decision.cells[rows] - decision.shape.mean) / decision.shape.sd
    codes = np.array([factor.cells[rows] for factor in factors], np.intp)
    sizes = np.array([len(factor.counts) for factor in factors])
    cell, cost = np.zeros(len(y), np.intp), _costs(y, np.zeros((1, len(y)), np.intp), np.array([1]))[0]
    for _ in range(_MOST_FACTORS):
        cells = cell * sizes[:, None] + codes
        costs = _costs(y, cells, (cell.max() + 1) * sizes)
        best = int(np.argmax(costs < costs.min() + 1e-3))
        if costs[best] >= cost - 1e-3:
            break
        cell, cost = np.unique(cells[best], return_inverse=True)[1], costs[best]
        residuals = y - (np.bincount(cell, y) / np.bincount(cell))[cell]
        counts, squares = np.bincount(cell), np.bincount(cell, residuals * residuals)
        scales = np.sqrt((squares + squares.sum() / len(y) + 1e-12) / (counts + 1))
        if not _is_misshapen(*(1.5 * np.array(moments(residuals / scales[cell])[:2]))):
            return True
    return False


def _costs(y: Floats, cells: np.ndarray, sizes: np.ndarray) -> Floats:
    """The BIC of a mean and a variance per cell, for each row of `cells`, all in one pass."""
    starts = np.cumsum(sizes) - sizes
    index, weights = (cells + starts[:, None]).ravel(), np.tile(y, len(cells))
    counts, sums, squares = (np.bincount(index, w, sizes.sum()) for w in (None, weights, weights * weights))
    scatter = np.maximum(squares - sums * sums / np.maximum(counts, 1), 0)
    pooled = np.repeat(np.add.reduceat(scatter, starts) / len(y), sizes) + 1e-12
    per_cell = counts * np.log((scatter + pooled) / (counts + 1)) + 2 * np.log(len(y)) * (counts > 0)
    return np.add.reduceat(per_cell, starts)
