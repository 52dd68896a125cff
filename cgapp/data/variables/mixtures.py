"""Whether a misshapen column is only a mixture of Gaussians that discrete columns explain."""

from collections.abc import Iterable, Mapping

import numpy as np

from cgapp.data.cells import FEW_VALUES
from cgapp.data.parsing.columns import Column
from cgapp.data.parsing.words import Words
from cgapp.data.reading.limits import MAX_ROWS
from cgapp.data.transforms import Floats, Transform
from cgapp.data.variables.kinds import Decision

_SAMPLE = 1500
_MOST_FACTORS = 4
_SHORTLIST = 5
_TIE = 1e-3
_HASH_BITS, _ROW_BITS = 12, MAX_ROWS.bit_length()


class MixtureTest:
    """The test for one column. It remembers its work, so that a change to another column costs little."""

    def __init__(self, decision: Decision, transform: Transform, tie_breaks: np.ndarray) -> None:
        self._rows = _sample(decision, tie_breaks)
        x = decision.cells[self._rows]
        self._scales = [(y - transform.anchor) / decision.shape.sd for y in (x, transform.forward(x))]
        # The transform's Jacobian, and the BIC's price for its two parameters.
        self._handicap = 2 * np.log(len(x)) - 2 * transform.log_derivative(x).sum()
        self._alone: dict[int, Floats] = {}
        self._verdicts: dict[tuple[int, ...], bool] = {}

    def passes(self, factors: Mapping[int, Decision]) -> bool:
        """Whether the column fits better untransformed, given the best few of these discrete columns.

        `factors` are in the order of their names, each under a number that changes when its rule does.
        """
        if new := [key for key in factors if key not in self._alone]:
            codes, sizes = self._coded(factors[key] for key in new)
            self._alone |= zip(new, np.transpose([_costs(y, codes, sizes) for y in self._scales]), strict=True)
        keys = np.array(list(factors))
        best = np.argsort(np.round([self._alone[key] for key in factors], 2), axis=0, kind="stable")[:_SHORTLIST]
        shortlist = tuple(keys[np.unique(best)].tolist())
        if shortlist not in self._verdicts:
            codes, sizes = self._coded(factors[key] for key in shortlist)
            # Both scales are judged on both groupings, so that neither loses by a greedy choice.
            cells = np.array([_best_cells(y, codes, sizes) for y in self._scales])
            plain, bent = (_costs(y, cells, cells.max(axis=1) + 1).min() for y in self._scales)
            self._verdicts[shortlist] = bool(cells.any() and plain < bent + self._handicap)
        return self._verdicts[shortlist]

    def _coded(self, factors: Iterable[Decision]) -> tuple[np.ndarray, np.ndarray]:
        codes = np.array([factor.cells[self._rows] for factor in factors], np.intp) + 1  # a gap is one more level
        return codes, codes.max(axis=1) + 1


def row_keys(columns: Iterable[Column], rows: int) -> np.ndarray:
    """For each row, a hash of its words and codes above its place in the table."""
    hashes = np.zeros(rows, np.uint16)
    for column in columns if rows > _SAMPLE else ():
        if isinstance(column, Words):
            hashes = (hashes + column.codes.astype(np.uint16)) * 40503 if len(column.labels) <= 256 else hashes
        elif column.shape.distinct <= FEW_VALUES:
            hashes = (hashes + np.searchsorted(column.shape.quantiles, column.numbers).astype(np.uint16)) * 40503
    return (hashes >> (16 - _HASH_BITS)).astype(np.int64) << _ROW_BITS | np.arange(rows)


def _sample(decision: Decision, tie_breaks: np.ndarray) -> np.ndarray:
    """Rows at evenly spaced ranks of the column, so that the sample does not depend on the order of rows.

    Value, levels and row are packed into one integer, because sorting those is several times faster than argsort.
    """
    count, (low, high) = decision.shape.count, decision.shape.quantiles[[0, -1]]
    if count <= _SAMPLE:
        return np.flatnonzero(~np.isnan(decision.cells))
    grades = 2.0 ** (61 - _HASH_BITS - _ROW_BITS)
    keys = np.fmin((decision.cells - low) * (grades / (high - low)), 2 * grades).astype(np.int64)  # gaps sort last
    keys <<= _HASH_BITS + _ROW_BITS
    keys |= tie_breaks
    keys.sort()
    return keys[(2 * np.arange(_SAMPLE) + 1) * count // (2 * _SAMPLE)] & (2**_ROW_BITS - 1)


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
