"""A discrete variable: a table of probabilities for each configuration of its parents (Bøttcher §4.3)."""

import numpy as np
import pandas as pd
from scipy import special

from cgapp.cache import cached_property
from cgapp.compiled import plain_kernel
from cgapp.data.configurations import configuration_numbers
from cgapp.local.configured import ByConfiguration
from cgapp.local.conjugate import Dirichlet
from cgapp.local.family import densities
from cgapp.local.ways_back import WaysBack
from cgapp.prior import Table, local_master
from cgapp.statistics.sums import Statistics

LOG_PROBABILITIES = 1
"""Where they begin in a record. It starts with its rows, and ends with the cumulative probabilities."""


class ProbabilityTable(ByConfiguration):
    """A `LocalDistribution`. Its `sums` are counts, [level, configuration]."""

    form = "table"

    def _observed(self, statistics: Statistics) -> tuple[np.ndarray, np.ndarray]:
        family = sorted((*self.factors, self.node))
        counts, codes = statistics.counts(tuple(family))
        levels = dict(zip(family, codes, strict=True))
        numbers = configuration_numbers((levels[factor] for factor in self.factors), self.shape, len(counts))
        keys, places = np.unique(numbers, return_inverse=True)
        sums = np.zeros((len(self.terms), len(keys)))
        sums[levels[self.node], places] = counts
        return keys, sums

    @cached_property
    def rows(self) -> np.ndarray:  # type: ignore[override]
        return self.sums.sum(axis=0)

    @property
    def terms(self) -> list[str]:
        return list(self.data.levels[self.child])

    @cached_property
    def local_prior(self) -> Dirichlet:
        levels, listed = self.sums.shape
        cells = np.column_stack([np.repeat(self.configurations, levels, axis=0), np.tile(np.arange(levels), listed)])
        alpha = local_master(self.data, self.prior, (*self.parents, self.child), (), cells).alpha
        return Dirichlet(alpha.reshape(listed, levels))

    @cached_property
    def posterior(self) -> Dirichlet:
        return Dirichlet(self.local_prior.alpha + self.sums.T)

    @cached_property
    def records(self) -> np.ndarray:
        """What the kernels read, [configuration, entry].

        One more stands for all that are not listed: an equal share of the prior without the parents.
        """
        alpha, rows = self.posterior.alpha, self.rows
        if not self.lists_all:
            unlisted = local_master(self.data, self.prior, (self.child,), ()).alpha / self.size
            alpha, rows = np.vstack([alpha, unlisted]), np.append(rows, 0)
        probabilities = np.maximum(Dirichlet(alpha).probabilities, 1e-300)
        return np.ascontiguousarray(np.column_stack([rows, np.log(probabilities), probabilities.cumsum(axis=1)]))

    def chances(self, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The probability of each level in some encoded rows, [level, row]."""
        listed = self.listing(keys := self.keys_of(codes))
        return listed.posterior.probabilities[listed.positions(keys)].T

    def add_log_density(self, codes: np.ndarray, values: np.ndarray, start: int, total: np.ndarray) -> None:
        keys = self.keys_of(codes[:, start : start + len(total)])
        listed = self.listing(keys)
        _add_levels(listed.records, listed.positions(keys).view(np.uint64), codes[self.node, start:], total)

    def draw(self, codes: np.ndarray, values: np.ndarray, start: int, rows: int, random: np.random.Generator) -> None:
        places = self.positions(self.keys_of(codes[:, start : start + rows])).view(np.uint64)
        _draw_levels(self.records, places, random.random(rows), codes[self.node, start:])

    @property
    def _limits(self) -> np.ndarray:
        return np.outer([0, 1], np.ones(len(self.terms)))

    def _intervals(self, level: float, units: WaysBack, positions: np.ndarray) -> pd.DataFrame:
        beliefs = self.posterior.take(positions), self.local_prior.take(positions)
        return self._summary(positions, *([belief.probabilities, *belief.interval(level)] for belief in beliefs))

    def _curves(self, units: WaysBack, position: int, term: int, points: int) -> pd.DataFrame:
        lower, upper = (end[0, term] for end in self.posterior.take(np.array([position])).interval(0.9))
        edges = np.linspace(max(0, 2 * lower - upper), min(1, 2 * upper - lower), points + 1)
        alphas = self.local_prior.alpha[position], self.posterior.alpha[position]
        return densities(edges, *(special.betainc(a[term], np.delete(a, term).sum() + 1e-300, edges) for a in alphas))

    def plug_in(self) -> Table:
        return Table(self.parents, self._in_full().posterior.probabilities)


# `places` are each row's record. They are unsigned, which spares every look-up a test for a negative index.


@plain_kernel
def _draw_levels(records: np.ndarray, places: np.ndarray, uniform: np.ndarray, out: np.ndarray) -> None:
    levels = records.shape[1] // 2
    for i in range(len(places)):
        out[i] = 0
    for level in range(levels - 1):
        cumulative = np.uint64(LOG_PROBABILITIES + levels + level)
        for i, at in enumerate(places):
            out[i] += uniform[i] >= records[at, cumulative]


@plain_kernel
def _add_levels(records: np.ndarray, places: np.ndarray, codes: np.ndarray, total: np.ndarray) -> None:
    for i, at in enumerate(places):
        total[i] += records[at, np.uint64(LOG_PROBABILITIES + codes[i])]
