"""Comparing the levels of one discrete parent, like with like: within each configuration of the other parents."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from cgapp.local.configured import ByConfiguration

SIGNIFICANCE = 0.01
Pair = tuple[int, int]


class Contrast(NamedTuple):
    """A quantity at level `second`, less the same at level `first`.

    Attributes:
        reach: Its uncertainty, in the terms that the quantity's was given in: a standard deviation or a half width.
        middle: The quantity half way between the two.
        both_signs: Whether the difference clearly has both signs, in different strata.
    """

    first: int
    second: int
    size: float
    reach: float
    middle: float
    both_signs: bool

    @property
    def clarity(self) -> float:
        """How large the difference is, at the least."""
        return abs(self.size) - 2 * self.reach


def pooled(estimates: np.ndarray, reaches: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The weighted mean of independent estimates, and its uncertainty. For half widths of t's this is Banerjee's."""
    shares = weights / weights.sum()
    return float((shares * estimates).sum()), float(np.sqrt(((shares * reaches) ** 2).sum()))


class Strata:
    """A family's configurations that have rows, grouped by all discrete parents but one."""

    def __init__(self, family: ByConfiguration, parent: str) -> None:
        column = family.parents.index(parent)
        self.rows, self.levels = family.rows, family.shape[column]
        self.level = family.configurations[:, column]
        stride = np.prod(family.shape[column + 1 :], dtype=np.int64)
        self.stratum = np.unique(family.keys - self.level * stride, return_inverse=True)[1]
        self.comparable = bool(np.bincount(self.stratum, self.rows > 0).max() > 1)

    def mean(self, quantity: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each configuration, the weighted mean over its stratum."""
        totals = np.maximum(np.bincount(self.stratum, weights), 1e-300)
        return (np.bincount(self.stratum, weights * quantity) / totals)[self.stratum]

    def centres(self, means: np.ndarray) -> np.ndarray:
        """The stratum's mean of each column of [configuration, column]: the fairest place to compare regressions."""
        return np.array([self.mean(column, self.rows) for column in means.T]).T.reshape(means.shape)

    def clearest(self, quantity: np.ndarray, reach: np.ndarray, pair: Pair | None = None) -> Contrast:
        """The two levels that differ most once uncertainty is taken off, or `pair`, over the strata that have both."""
        seen = self.rows > 0
        totals = np.bincount(self.stratum, self.rows)[self.stratum[seen]]

        def by_pair(one: np.ndarray, other: np.ndarray) -> np.ndarray:
            """[a, b]: the sum over strata of `one` at level a times `other` at level b."""
            shape, places = (self.stratum.max() + 1, self.levels), (self.stratum[seen], self.level[seen])
            left, right = (sparse.csr_array((part, places), shape) for part in (one, other))
            return (left.T @ right).toarray()

        # Mantel and Haenszel's weights, n_a·n_b/n, which factorise over the two levels.
        weight = self.rows[seen] / np.sqrt(totals)
        total = np.maximum(by_pair(weight, weight), 1e-300)
        heights = by_pair(weight * quantity[seen], weight) / total
        variances = by_pair((weight * reach[seen]) ** 2, weight**2) / total / total
        sizes, reaches = heights.T - heights, np.sqrt(variances + variances.T)
        clarity = np.where(np.triu(total > 1e-300, 1), np.abs(sizes) - 2 * reaches, -np.inf)
        first, second = pair = pair or divmod(int(np.argmax(clarity)), self.levels)
        middle = (heights[first, second] + heights[second, first]) / 2
        both_signs = self._has_both_signs(quantity, reach, int(first), int(second))
        return Contrast(int(first), int(second), float(sizes[pair]), float(reaches[pair]), float(middle), both_signs)

    def _has_both_signs(self, quantity: np.ndarray, reach: np.ndarray, first: int, second: int) -> bool:
        one, other = (np.flatnonzero((self.level == level) & (self.rows > 0)) for level in (first, second))
        _, left, right = np.intersect1d(self.stratum[one], self.stratum[other], return_indices=True)
        one, other = one[left], other[right]
        differences = quantity[other] - quantity[one]
        clear = np.abs(differences) > 2 * np.hypot(reach[one], reach[other])
        return len(set(np.sign(differences[clear]))) > 1


def differ(strata: Strata, quantity: np.ndarray, sds: np.ndarray, tests: int = 1) -> bool:
    """Whether a quantity differs between levels within strata, by Cochran's Q, as one of several such `tests`."""
    seen = strata.rows > 0
    precision = seen / np.maximum(sds, 1e-150) ** 2
    statistic = (precision * (quantity - strata.mean(quantity, precision)) ** 2).sum()
    degrees = seen.sum() - len(np.unique(strata.stratum[seen]))
    return bool(special.chdtrc(degrees, statistic) < SIGNIFICANCE / tests)
