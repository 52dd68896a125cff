"""Which continuous columns get a normalising transform.

Splitting a skewed or heavy-tailed column over many configurations imitates its shape, so the score gives it false
parents. But a column that is Gaussian within the levels of discrete columns is just what the model expects, however
skewed it looks as a whole. So a misshapen column is transformed unless it fits better as it is, given the few
discrete columns that explain it best.
"""

from dataclasses import replace

import numpy as np

from cgapp.data.choices import Choices
from cgapp.data.columns import for_columns
from cgapp.data.encoding import Measure
from cgapp.data.kinds import Decision
from cgapp.data.limits import MAX_ROWS
from cgapp.data.transforms import IDENTITY, Floats, Transform, logarithm, normalising

_SKEWNESS, _KURTOSIS = 1.0, 2.0
_FEWEST_ROWS = 20
_SAMPLE = 1500
_MOST_FACTORS = 4
_TIE = 1e-3
_HASH_BITS, _ROW_BITS = 12, MAX_ROWS.bit_length()


def with_transforms(decisions: dict[str, Decision], used: np.ndarray, choices: Choices) -> dict[str, Decision]:
    """The decisions with the transforms that the user chose, or that the columns' shapes call for."""
    factors = [decisions[name] for name in sorted(decisions) if decisions[name].kind == "discrete"]
    wanted = [d for d in decisions.values() if isinstance(d.rule, Measure) and _wants_transform(d, choices)]
    tie_breaks = _tie_breaks(factors, used) if wanted and factors and len(used) > _SAMPLE else None

    def transformed(decision: Decision) -> Decision:
        assert isinstance(decision.rule, Measure)
        chosen, shape = choices.transform.get(decision.name), decision.shape
        transform = logarithm(decision.cells) if chosen == "log" else normalising(shape.quantiles)
        if chosen:
            remark = "You put it on a log scale." if chosen == "log" else "You chose to normalise it."
        elif factors and _is_mixture(decision, transform, factors, _sample(decision, used, tie_breaks)):
            transform, remark = IDENTITY, "Not transformed: the discrete columns explain its shape."
        else:
            remark = f"Normalised, because it {'is skewed' if abs(shape.skewness) > _SKEWNESS else 'has heavy tails'}."
        return replace(decision, rule=replace(decision.rule, transform=transform), reason=f"{decision.reason} {remark}")

    return decisions | {decision.name: decision for decision in for_columns(transformed, wanted, len(used))}


def _wants_transform(decision: Decision, choices: Choices) -> bool:
    if decision.name in choices.transform or decision.name in choices.continuous:
        return choices.transform.get(decision.name, "none") != "none"
    shape = decision.shape
    return shape.count >= _FEWEST_ROWS and (abs(shape.skewness) > _SKEWNESS or shape.kurtosis > _KURTOSIS)


def _tie_breaks(factors: list[Decision], used: np.ndarray) -> np.ndarray:
    """For each used row, a hash of its levels above its place in the table."""
    mixed = np.zeros(len(factors[0].cells), np.uint16)
    for factor in factors:
        mixed += factor.cells.astype(np.uint16)
        mixed *= 40503
    return (mixed[used] >> (16 - _HASH_BITS)).astype(np.int64) << _ROW_BITS | used


def _sample(decision: Decision, used: np.ndarray, tie_breaks: np.ndarray | None) -> np.ndarray:
    """Rows at evenly spaced ranks of the column, so that the sample does not depend on the order of rows.

    Value, levels and row are packed into one integer, because sorting those is several times faster than argsort.
    """
    if tie_breaks is None:
        return used
    low, high = decision.shape.quantiles[[0, -1]]
    keys = ((decision.cells[used] - low) * (2.0 ** (62 - _HASH_BITS - _ROW_BITS) / (high - low))).astype(np.int64)
    keys <<= _HASH_BITS + _ROW_BITS
    keys |= tie_breaks
    keys.sort()
    return keys[(2 * np.arange(_SAMPLE) + 1) * len(used) // (2 * _SAMPLE)] & (2**_ROW_BITS - 1)


def _is_mixture(decision: Decision, transform: Transform, factors: list[Decision], rows: np.ndarray) -> bool:
    x, sd = decision.cells[rows], decision.shape.sd
    codes = np.array([factor.cells[rows] for factor in factors], np.intp)
    sizes = np.array([len(factor.counts) for factor in factors])
    plain, bent = ((y - transform.anchor) / sd for y in (x, transform.forward(x)))
    # Both scales are judged on both groupings, so that neither loses by a greedy choice.
    cells = np.array([_best_cells(y, codes, sizes) for y in (plain, bent)])
    plain_cost, bent_cost = (_costs(y, cells, cells.max(axis=1) + 1).min() for y in (plain, bent))
    return bool(cells.any() and plain_cost < bent_cost - 2 * transform.log_derivative(x).sum() + 2 * np.log(len(x)))


def _best_cells(y: Floats, codes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each row's configuration of the few discrete columns that explain `y` best, chosen greedily by BIC."""
    cell = np.zeros(len(y), np.intp)
    cost = _costs(y, cell[None], np.array([1]))[0]
    for _ in range(_MOST_FACTORS):
        cells = cell * sizes[:, None] + codes
        costs = _costs(y, cells, (cell.max() + 1) * sizes)
        best = int(np.argmax(costs < costs.min() + _TIE))
        if costs[best] >= cost - _TIE:
            break
        cell, cost = np.unique(cells[best], return_inverse=True)[1], costs[best]
    return cell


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
