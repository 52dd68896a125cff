"""One node given its parents: the statistics of the rows seen so far, the local prior and the posterior."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from cgapp.cache import cached_property
from cgapp.compiled import kernel
from cgapp.errors import InputError
from cgapp.model.conjugate import Dirichlet, NormalInverseGamma
from cgapp.prior import local_master

if TYPE_CHECKING:
    from collections.abc import Sequence

    from cgapp.data import Dataset
    from cgapp.prior import Prior

MOST_LISTED = 2**14
"""A family with more configurations than this lists only those that have rows."""


@dataclass(frozen=True, eq=False)
class _Family:
    """What the two kinds of family share.

    Attributes:
        parents: The discrete parents, sorted by name.
        regressors: The continuous parents, sorted by name.
        keys: The listed configurations, as increasing positions in C order among all of them.
        statistics: Arrays with one entry for each listed configuration. The first counts its rows.
    """

    data: Dataset
    prior: Prior
    child: str
    parents: tuple[str, ...]
    regressors: tuple[str, ...]
    keys: np.ndarray
    statistics: tuple[np.ndarray, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of levels of each discrete parent."""
        return tuple(len(self.data.levels[name]) for name in self.parents)

    @property
    def size(self) -> int:
        """The number of configurations, listed or not."""
        return math.prod(self.shape)

    @property
    def rows(self) -> np.ndarray:
        """The rows behind each listed configuration."""
        return self.statistics[0]

    @cached_property
    def configurations(self) -> np.ndarray:
        """The parents' level codes, [configuration, parent]."""
        if not self.parents:
            return np.zeros((1, 0), np.int64)
        return np.stack(np.unravel_index(self.keys, self.shape), axis=1)

    def keys_of(self, codes: np.ndarray) -> np.ndarray:
        """The configuration of each row, from the codes of all discrete variables."""
        keys = np.zeros(codes.shape[1], np.int64)
        for name, levels in zip(self.parents, self.shape, strict=True):
            keys *= levels
            keys += codes[self.data.discrete.index(name)]
        return keys

    def positions(self, keys: np.ndarray) -> np.ndarray:
        """Where listed configurations stand in the list."""
        return keys if len(self.keys) == self.size else np.searchsorted(self.keys, keys)

    def listing(self, keys: np.ndarray) -> Self:
        """A copy that lists these configurations too."""
        merged = self.keys if len(self.keys) == self.size else np.union1d(self.keys, keys)
        statistics = tuple(np.zeros((len(merged), *part.shape[1:]), part.dtype) for part in self.statistics)
        for new, old in zip(statistics, self.statistics, strict=True):
            new[np.searchsorted(merged, self.keys)] = old
        return replace(self, keys=merged, statistics=statistics)

    def updated(self, codes: np.ndarray, values: np.ndarray) -> Self:
        """The family after more rows, which have no gaps."""
        keys = self.keys_of(codes)
        family = self.listing(keys)
        family._absorb(family.positions(keys), codes, values)
        return family

    def _absorb(self, positions: np.ndarray, codes: np.ndarray, values: np.ndarray) -> None:
        raise NotImplementedError


class DiscreteFamily(_Family):
    """A probability table. Its statistics are the rows of each configuration, and their counts by level."""

    @cached_property
    def before(self) -> Dirichlet:
        """The local prior."""
        listed, levels = self.statistics[1].shape
        cells = np.column_stack([np.repeat(self.configurations, levels, axis=0), np.tile(np.arange(levels), listed)])
        alpha = local_master(self.data, self.prior, (*self.parents, self.child), (), cells).alpha
        return Dirichlet(alpha.reshape(listed, levels))

    @cached_property
    def after(self) -> Dirichlet:
        """The posterior."""
        return Dirichlet(self.before.alpha + self.statistics[1])

    @cached_property
    def unlisted(self) -> Dirichlet:
        """Stands for every configuration that is not listed: an equal share of the prior without the parents."""
        return Dirichlet(local_master(self.data, self.prior, (self.child,), ()).alpha[None] / self.size)

    def _absorb(self, positions: np.ndarray, codes: np.ndarray, values: np.ndarray) -> None:
        rows, counts = self.statistics
        cells = positions * counts.shape[1] + codes[self.data.discrete.index(self.child)]
        counts += np.bincount(cells, minlength=counts.size).reshape(counts.shape)
        rows[:] = counts.sum(axis=1)


class ContinuousFamily(_Family):
    """A regression. Its statistics are the rows, means and scatter matrix of each configuration."""

    @cached_property
    def columns(self) -> np.ndarray:
        """Where the regressors, and then the child, stand among the continuous variables."""
        return np.array([self.data.continuous.index(name) for name in (*self.regressors, self.child)])

    @cached_property
    def before(self) -> NormalInverseGamma:
        """The local prior."""
        master = local_master(self.data, self.prior, self.parents, (*self.regressors, self.child), self.configurations)
        return NormalInverseGamma(master.nu, master.rho, master.mu, master.phi)

    @cached_property
    def after(self) -> NormalInverseGamma:
        """The posterior."""
        return self.before.updated(*self.statistics)

    @cached_property
    def unlisted(self) -> NormalInverseGamma:
        """Stands for every configuration that is not listed: an equal share of the prior without the parents."""
        master = local_master(self.data, self.prior, (), (*self.regressors, self.child))
        return NormalInverseGamma(master.nu / self.size, master.rho / self.size, master.mu, master.phi / self.size)

    @cached_property
    def centre(self) -> np.ndarray:
        """The means over all rows of the regressors, and then of the child."""
        return np.average(self.statistics[1], axis=0, weights=self.rows)

    @cached_property
    def spread(self) -> np.ndarray:
        """The variances over all rows, likewise."""
        rows, means, scatter = self.statistics
        return (np.einsum("qii->i", scatter) + rows @ (means - self.centre) ** 2) / rows.sum()

    def _absorb(self, positions: np.ndarray, codes: np.ndarray, values: np.ndarray) -> None:
        rows, means, scatter = self.statistics
        _accumulate(positions, values[self.columns], rows, means, scatter)


Family = DiscreteFamily | ContinuousFamily


def fit_family(data: Dataset, prior: Prior, child: str, parents: Sequence[str]) -> Family:
    """The family after all the rows of `data`, which are in the prior's encoding. Later rows leave the prior alone."""
    discrete = tuple(sorted(name for name in parents if name in data.levels))
    regressors = tuple(sorted(name for name in parents if name not in data.levels))
    size = math.prod(len(data.levels[name]) for name in discrete)
    if size >= 2**62:
        raise InputError(f"The discrete parents of {child} have too many combinations to count. Remove some of them.")
    keys = np.arange(size if size <= MOST_LISTED else 0)
    rows, width = np.zeros(len(keys), np.int64), len(regressors) + 1
    empty: Family
    if child in data.levels:
        counts = np.zeros((len(keys), len(data.levels[child])), np.int64)
        empty = DiscreteFamily(data, prior, child, discrete, (), keys, (rows, counts))
    else:
        moments = np.zeros((len(keys), width)), np.zeros((len(keys), width, width))
        empty = ContinuousFamily(data, prior, child, discrete, regressors, keys, (rows, *moments))
    return empty.updated(data.codes, data.values)


@kernel
def _accumulate(
    positions: np.ndarray, columns: np.ndarray, rows: np.ndarray, means: np.ndarray, scatter: np.ndarray
) -> None:
    """Welford's update, row by row, so that it is the same in one batch or many, and safe far from the origin."""
    width = len(columns)
    shift = np.empty(width)
    for row, at in enumerate(positions):
        rows[at] += 1
        share = 1.0 / rows[at]
        for i in range(width):
            shift[i] = columns[i, row] - means[at, i]
            means[at, i] += share * shift[i]
        for i in range(width):
            for j in range(width):
                scatter[at, i, j] += (1.0 - share) * shift[i] * shift[j]
