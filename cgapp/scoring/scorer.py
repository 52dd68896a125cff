"""The one cached scorer: every search and every page gets its family scores here."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from cgapp.cache import Memo, PerTable
from cgapp.compiled import brief_kernel
from cgapp.data import Dataset
from cgapp.graph.space import Parents
from cgapp.prior import Prior
from cgapp.prior.imaginary import imaginary
from cgapp.prior.standard import standardised
from cgapp.scoring.formulas import gaussian, log_rising
from cgapp.scoring.statistics import Neighbours, panel_entries, statistics_of

_SCORERS = PerTable(keep=4)


def toggled(parents: Parents, other: int) -> Parents:
    """The set with `other` added, or dropped if it was there."""
    return tuple(node for node in parents if node != other) if other in parents else tuple(sorted((*parents, other)))


class Scorer:
    """Log marginal likelihoods of families, by index, in the data's own units.

    Inside, a measurement is a column of z = (1, the measurements).
    """

    def __init__(self, data: Dataset, prior: Prior) -> None:
        self.table = standardised(data)
        self.statistics = statistics_of(data)
        self.imaginary = imaginary(data, prior)
        self._alpha, self._nu, self._rho = prior.sizes
        self._memo = Memo()

    def family(self, child: int, parents: Parents) -> float:
        """The score of one family."""
        return self._memo(self._family, child, parents)

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        """The family's score, up to a constant, with α = ν = ρ at each of `sizes`, under the proportional scale."""
        if child < self.table.discrete:
            return self._discrete_set(toggled(parents, child), sizes) - self._discrete_set(parents, sizes)
        factors, columns = self._split(child, parents)
        depth = len(columns) - 1
        sums, codes = self.statistics.sums.panel(factors, columns, depth)
        master = self.imaginary.moments(factors, codes, *panel_entries(columns, depth))
        master = np.tile(master, len(sizes)) if master.shape[2] > 1 else np.ascontiguousarray(master)
        nu = np.outer(sizes, self.imaginary.shares(factors, codes)).ravel()
        starts = codes.shape[1] * np.arange(len(sizes) + 1)
        return gaussian(np.tile(sums, len(sizes)), master, nu, nu, _path(depth), starts)[-1]

    def scan(self, child: int, parents: Parents) -> np.ndarray:
        """For every variable, the family's score with that parent added or dropped; at `child`, as it stands.

        This costs little more than one family does. A parent that the model cannot have gets −inf.
        """
        return self._memo(self._scan, child, parents)

    def discrete_sets(self, factors: Parents) -> np.ndarray:
        """G(S) = Σ lnΓ(α + n) − lnΓ(α), for each S that is `factors` with one variable added or dropped."""
        return self._memo(self._discrete_sets, factors)

    def discrete_set(self, factors: Parents) -> float:
        """G(`factors`)."""
        counts, codes = self.statistics.counts.of(factors)
        alpha = self._alpha * self.imaginary.shares(factors, codes)
        return float(log_rising(alpha, counts, 1.0, np.array([0, len(alpha)]))[0])

    def _discrete_set(self, factors: Parents, sizes: np.ndarray) -> np.ndarray:
        """G(`factors`) at each of these values of α."""
        counts, codes = self.statistics.counts.of(factors)
        alpha = np.outer(sizes, self.imaginary.shares(factors, codes)).ravel()
        return log_rising(alpha, np.tile(counts, len(sizes)), 1.0, len(counts) * np.arange(len(sizes) + 1))

    def along(self, factors: Parents, columns: Parents, depth: int, tree: np.ndarray) -> np.ndarray:
        """The scores, in standard units, of a tree of positions in `columns`; see `formulas.gaussian`.

        `columns` starts with 0, and only its first `depth` may have others below them.
        """
        sums, codes = self.statistics.sums.panel(factors, columns, depth)
        shares = self.imaginary.shares(factors, codes)
        master = self.imaginary.moments(factors, codes, *panel_entries(columns, depth))
        return self._gaussian(sums, master, shares, tree, np.array([0, len(shares)]))[:, 0]

    def _gaussian(
        self, sums: np.ndarray, master: np.ndarray, shares: np.ndarray, tree: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        return gaussian(sums, np.ascontiguousarray(master), self._nu * shares, self._rho * shares, tree, starts)

    def _split(self, child: int, parents: Parents) -> tuple[Parents, Parents]:
        """The discrete parents, and the columns of the constant, the continuous parents and the child."""
        discrete = self.table.discrete
        columns = (0, *(node - discrete + 1 for node in (*parents, child) if node >= discrete))
        return parents[: len(parents) - len(columns) + 2], columns

    def _family(self, child: int, parents: Parents) -> float:
        if child < self.table.discrete:
            return self.discrete_set(toggled(parents, child)) - self.discrete_set(parents)
        factors, columns = self._split(child, parents)
        score = self.along(factors, columns, len(columns) - 1, _path(len(columns) - 1))[-1]
        return float(score + self.table.log_jacobian[columns[-1] - 1])

    def _scan(self, child: int, parents: Parents) -> np.ndarray:
        discrete = self.table.discrete
        scores = np.full(len(self.table.names), -np.inf)
        if child < discrete:
            scores[:discrete] = self.discrete_sets(toggled(parents, child)) - self.discrete_sets(parents)
            scores[child] *= -1  # toggling the child itself swaps the two sets
            return scores
        factors, columns = self._split(child, parents)
        k, width = len(columns) - 2, len(scores) - discrete + 1
        others = [column for column in range(width) if column not in columns]
        gains = self.along(factors, (*columns, *others), k + 2, _scan_tree(k, width))
        own, added = gains[k + len(others)], len(others)
        # With the new parent u last, score(child | A, u) = score(child | A) + score(u | A, child) − score(u | A).
        by_column = scores[discrete:]
        by_column[np.array(others, int) - 1] = own + gains[k + added + 1 : k + 2 * added + 1] - gains[k : k + added]
        by_column[columns[-1] - 1] = own
        for dropped, position in zip(columns[k:0:-1], _dropped_positions(k, width), strict=True):
            by_column[dropped - 1] = gains[position]
        if discrete:
            scores[:discrete] = self._with_each_factor(factors, columns)
        return scores + self.table.log_jacobian[columns[-1] - 1]

    def _discrete_sets(self, factors: Parents) -> np.ndarray:
        found = self.statistics.counts.neighbours(factors)
        return log_rising(self._alpha * self._shares(factors, found), found.sums[0, 0], 1.0, found.starts)

    def _with_each_factor(self, factors: Parents, columns: Parents) -> np.ndarray:
        found = self.statistics.sums.neighbours(factors, columns)
        entries = panel_entries(columns, len(columns) - 1)
        master = self.imaginary.moments(factors, found.codes, *entries)
        if self.imaginary.mixed:
            master = np.broadcast_to(master, (*master.shape[:2], found.codes.shape[1])).take(found.origin, axis=2)
            for stretch, changed, codes in self._tied_neighbours(factors, found):
                master[:, :, stretch] = self.imaginary.moments(changed, codes, *entries)
        return self._gaussian(found.sums, master, self._shares(factors, found), _path(len(columns) - 1), found.starts)[
            -1
        ]

    def _shares(self, factors: Parents, found: Neighbours) -> np.ndarray:
        """The prior probability of each neighbouring configuration."""
        own = self.imaginary.shares(factors, found.codes)
        shares = _untied_shares(
            own, self.imaginary.marginals, np.array(factors, np.int64), found.starts, found.origin, found.level
        )
        for stretch, changed, codes in self._tied_neighbours(factors, found):
            shares[stretch] = self.imaginary.shares(changed, codes)
        return shares

    def _tied_neighbours(self, factors: Parents, found: Neighbours) -> Iterator[tuple[slice, Parents, np.ndarray]]:
        """For each variable without a closed form: its stretch of configurations, their factors and their levels."""
        for variable in self.imaginary.tied:
            stretch = slice(found.starts[variable], found.starts[variable + 1])
            levels = {variable: found.level[stretch]} | dict(
                zip(factors, found.codes[:, found.origin[stretch]], strict=True)
            )
            changed = toggled(factors, variable)
            codes = np.array([levels[factor] for factor in changed], np.uint8)
            yield stretch, changed, codes.reshape(len(changed), stretch.stop - stretch.start)


@brief_kernel
def _untied_shares(
    own: np.ndarray,
    marginals: np.ndarray,
    factors: np.ndarray,
    starts: np.ndarray,
    origin: np.ndarray,
    level: np.ndarray,
) -> np.ndarray:
    """Each configuration's share when an independent variable joins the `own` configurations, or leaves them."""
    shares, dropped = np.empty(len(origin)), 0
    for variable in range(len(marginals)):
        drop = dropped < len(factors) and factors[dropped] == variable
        for c in range(starts[variable], starts[variable + 1]):
            shares[c] = own[origin[c]] * (1 / marginals[variable, level[c]] if drop else marginals[variable, level[c]])
        dropped += drop
    return shares


@lru_cache(maxsize=64)
def _path(length: int) -> np.ndarray:
    return np.array([(k, k + 1, k == length - 1) for k in range(length)], np.int32)


@lru_cache(maxsize=256)
def _scan_tree(k: int, width: int) -> np.ndarray:
    """For parents at positions 1..k and the child next: the others, the child, the others below it, then the drops."""
    others = range(k + 2, width)
    tree = [(depth, depth + 1, 0) for depth in range(k)]
    tree += [(k, other, 1) for other in others] + [(k, k + 1, 1)] + [(k + 1, other, 1) for other in others]
    for dropped in range(k, 0, -1):
        tree += [(position - 2, position, position == k + 1) for position in range(dropped + 1, k + 2)]
    return np.array(tree, np.int32)


def _dropped_positions(k: int, width: int) -> list[int]:
    """Where in `_scan_tree` the child stands without its last parent, without the one before, and so on."""
    return [k + 2 * (width - k - 2) + count * (count + 1) // 2 for count in range(1, k + 1)]


def scorer_for(data: Dataset, prior: Prior) -> Scorer:
    """The scorer of a table (already `aligned` with the prior). The DAG prior has no part in it."""
    return _SCORERS(data, prior.without_dag_prior(), lambda: Scorer(data, prior))
