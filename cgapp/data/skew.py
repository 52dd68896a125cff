"""Which continuous columns get a normalising transform.

Splitting a skewed or heavy-tailed column over many configurations imitates its shape, so the score gives it false
parents. But a column that is Gaussian within the levels of discrete columns is just what the model expects, however
skewed it looks as a whole. So a misshapen column is transformed unless it fits better as it is, given the few
discrete columns that explain it best.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from cgapp.data.choices import Choices
from cgapp.data.encoding import Measure
from cgapp.data.kinds import Decision
from cgapp.data.transforms import IDENTITY, Floats, Transform, logarithm, normalising

_SKEWNESS, _KURTOSIS = 1.0, 2.0
_FEWEST_ROWS = 20
_SAMPLE = 1500
_MOST_FACTORS = 4
_TIE = 1e-3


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
        skewed, heavy = abs(shape.skewness) > _SKEWNESS, shape.kurtosis > _KURTOSIS
        if chosen == "log":
            transform, remark = logarithm(decision.cells), "You put it on a log scale."
        elif chosen == "normalise":
            transform, remark = normalising(shape.quantiles), "You chose to normalise it."
        elif chosen or name in choices.continuous or shape.count < _FEWEST_ROWS or not (skewed or heavy):
            continue
        else:
            transform = normalising(shape.quantiles)
            remark = f"Normalised, because it {'is skewed' if skewed else 'has heavy tails'}."
            if factors and _is_mixture(decision, transform, factors, _sample(decision, factors, used, memo)):
                transform, remark = IDENTITY, "Not transformed: the discrete columns explain its shape."
        rule = replace(decision.rule, transform=transform)
        result[name] = replace(decision, rule=rule, reason=f"{decision.reason} {remark}")
    return result


def _sample(decision: Decision, factors: list[Decision], used: np.ndarray, memo: dict[Any, Any]) -> np.ndarray:
    """Rows at evenly spaced ranks of the column, so that the sample does not depend on the order of rows."""
    if len(used) <= _SAMPLE:
        return used
    cells, order = memo.get((decision.name, "order"), (None, None))
    if cells is not decision.cells:
        cells, order = memo[decision.name, "order"] = decision.cells, np.argsort(decision.cells).astype(np.int32)
    if len(used) < len(cells):
        complete = np.zeros(len(cells), bool)
        complete[used] = True
        order = order[complete[order]]
    ranks = (2 * np.arange(_SAMPLE) + 1) * len(used) // (2 * _SAMPLE)
    if decision.shape.distinct < decision.shape.count:
        # Tied values stand in the order of their levels. Only runs that the sample falls into need sorting.
        ordered = cells[order]
        firsts = np.searchsorted(ordered, ordered[ranks])
        lengths = np.searchsorted(ordered, ordered[ranks], side="right") - firsts
        starts, run = np.unique(firsts, return_index=True)
        lengths = lengths[run]
        places = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
        rows, order = order[places], order.copy()
        key = np.zeros(len(rows), np.uint32)
        for factor in factors:
            key = (key + factor.cells[rows].astype(np.uint32)) * np.uint32(2654435761)
        order[places] = rows[np.argsort(np.repeat(starts, lengths) << 32 | key)]
    return order[ranks]


def _is_mixture(decision: Decision, transform: Transform, factors: list[Decision], rows: np.ndarray) -> bool:
    x, sd = decision.cells[rows], decision.shape.sd
    codes = np.array([factor.cells[rows] for factor in factors], np.intp)
    sizes = np.array([len(factor.counts) for factor in factors])
    plain, is_split = _best_cost((x - transform.anchor) / sd, codes, sizes)
    if not is_split:
        return False
    bent = _best_cost((transform.forward(x) - transform.anchor) / sd, codes, sizes)[0]
    return plain < bent - 2 * transform.log_derivative(x).sum() + 2 * np.log(len(x))


def _best_cost(y: Floats, codes: np.ndarray, sizes: np.ndarray) -> tuple[float, bool]:
    """The BIC of `y` given a few discrete columns, chosen greedily, and whether any was chosen."""
    cell = np.zeros(len(y), np.intp)
    cost = _costs(y, cell[None], np.array([1]))[0]
    for _ in range(_MOST_FACTORS):
        cells = cell * sizes[:, None] + codes
        costs = _costs(y, cells, (cell.max() + 1) * sizes)
        best = int(np.argmax(costs < costs.min() + _TIE))
        if costs[best] >= cost - _TIE:
            break
        cell, cost = np.unique(cells[best], return_inverse=True)[1], costs[best]
    return float(cost), bool(cell.any())


def _costs(y: Floats, cells: np.ndarray, sizes: np.ndarray) -> Floats:
    """The BIC of a mean and a variance per cell, for each row of `cells`, all in one pass."""
    starts = np.cumsum(sizes) - sizes
    index, weights = (cells + starts[:, None]).ravel(), np.tile(y, len(cells))
    counts, sums, squares = (np.bincount(index, w, sizes.sum()) for w in (None, weights, weights * weights))
    scatter = np.maximum(squares - sums * sums / np.maximum(counts, 1), 0)
    # One row's worth of the pooled variance keeps a cell of one row, or of ties, from fitting perfectly.
    pooled = np.repeat(np.add.reduceat(scatter, starts) / len(y), sizes) + 1e-12
    per_cell = counts * np.log((scatter + pooled) / (counts + 1)) + 2 * np.log(len(y)) * (counts > 0)
    return np.add.reduceat(per_cell, starts)
