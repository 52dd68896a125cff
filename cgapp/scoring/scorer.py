"""The score of Bøttcher's conditional Gaussian model (§5.2): a table for each factor, regressions for the rest."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from cgapp import costs
from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.space import Parents, toggled
from cgapp.prior import Prior
from cgapp.prior.imaginary import imaginary_database
from cgapp.scoring.formulas import log_rising, neighbour_shares, nested_regressions
from cgapp.scoring.pools import ScoredPool, cheapest_pools
from cgapp.scoring.protocol import Cost, SubsetScores
from cgapp.statistics.neighbours import NeighbourSums
from cgapp.statistics.sums import Statistics, leading_entries

_MOST_PRIOR_SECONDS = 12.0


class ConditionalGaussianScore:
    """A `LocalScore`, in the data's own units.

    A factor's score is G(family) − G(parents), where G(S) = Σ lnΓ(α + n) − lnΓ(α) over the configurations of S. Inside,
    a measurement is a column of z = (1, the measurements).
    """

    def __init__(self, data: Dataset, prior: Prior) -> None:
        self.statistics, self.imaginary = Statistics(data), imaginary_database(data, prior)
        self.table = self.statistics.table
        self.memo = data.cache.memo(prior.without_dag_prior())
        self._alpha, self._nu, self._rho = prior.sizes

    def family(self, child: int, parents: Parents) -> float:
        return self.memo(self._family, child, parents)

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        if child < self.table.discrete:
            return self._set_at_sizes(toggled(parents, child), sizes) - self._set_at_sizes(parents, sizes)
        factors, columns = self.table.split((*parents, child))
        depth = len(columns) - 1
        sums, codes = self.statistics.products(factors, columns, depth)
        master = self.imaginary.moments(factors, codes, *leading_entries(columns, depth))
        master = np.tile(master, len(sizes)) if master.shape[2] > 1 else np.ascontiguousarray(master)
        nu = np.outer(sizes, self.imaginary.shares(factors, codes)).ravel()
        starts = codes.shape[1] * np.arange(len(sizes) + 1)
        return nested_regressions(np.tile(sums, len(sizes)), master, nu, nu, _one_regression(depth), starts)[-1]

    def neighbours(self, child: int, parents: Parents) -> np.ndarray:
        return self.memo(self._neighbours, child, parents)

    def neighbours_cost(self, child: int) -> float:
        return self._neighbour_costs[child >= self.table.discrete]

    def all_subsets(
        self, allowed: np.ndarray, limit: int, spend: Callable[[float], None]
    ) -> Callable[[int], SubsetScores]:
        scored = [ScoredPool(self, pool, limit, spend) for pool in cheapest_pools(self, allowed, limit)[0]]
        homes = {child: home for home in scored for child in home.pool.children}
        return lambda child: homes[child].scores_of(child)

    def all_subsets_cost(self, allowed: np.ndarray, limit: int) -> Cost:
        return cheapest_pools(self, allowed, limit)[1]

    def check_searchable(self) -> None:
        linked = len(self.imaginary.linked)
        if len(self.table.source) * linked * self.imaginary.seconds_for_moments > _MOST_PRIOR_SECONDS:
            raise InputError(
                f"The prior network ties {linked} discrete variables to the measurements so closely "
                "that a search with it would take too long. Remove arrows that start at discrete variables from it."
            )

    def discrete_set(self, factors: Parents) -> float:
        """G(`factors`)."""
        return float(self._set_at_sizes(factors, np.array([self._alpha]))[0])

    def neighbour_sets(self, factors: Parents) -> np.ndarray:
        """G of `factors` with each discrete variable added or dropped."""
        return self.memo(self._neighbour_sets, factors)

    def regressions(self, factors: Parents, columns: Parents, depth: int, tree: np.ndarray) -> np.ndarray:
        """The scores in standard units of a `tree` of positions in `columns`, as in `nested_regressions`.

        `columns` starts with 0, and only its first `depth` may be regressors.
        """
        sums, codes = self.statistics.products(factors, columns, depth)
        shares = self.imaginary.shares(factors, codes)
        master = self.imaginary.moments(factors, codes, *leading_entries(columns, depth))
        return self._regressions(sums, master, shares, tree, np.array([0, len(shares)]))[:, 0]

    @cached_property
    def _neighbour_costs(self) -> tuple[float, float]:
        """For a discrete child, and for a continuous one."""
        variables, linked = len(self.table.names), len(self.imaginary.linked)
        overhead = costs.neighbour_overhead(variables, linked, self.imaginary.seconds_for_shares)
        rows = self.statistics.product_rows if len(self.table.source) else 0
        return (
            overhead + costs.counting_pass(self.statistics.distinct_rows, self.table.discrete),
            overhead + costs.products_pass(rows, variables, linked, self.imaginary.seconds_for_moments),
        )

    def _set_at_sizes(self, factors: Parents, sizes: np.ndarray) -> np.ndarray:
        counts, codes = self.statistics.counts(factors)
        alpha = np.outer(sizes, self.imaginary.shares(factors, codes)).ravel()
        return log_rising(alpha, np.tile(counts, len(sizes)), 1.0, len(counts) * np.arange(len(sizes) + 1))

    def _regressions(
        self, sums: np.ndarray, master: np.ndarray, shares: np.ndarray, tree: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        return nested_regressions(
            sums, np.ascontiguousarray(master), self._nu * shares, self._rho * shares, tree, starts
        )

    def _family(self, child: int, parents: Parents) -> float:
        if child < self.table.discrete:
            return self.discrete_set(toggled(parents, child)) - self.discrete_set(parents)
        factors, columns = self.table.split((*parents, child))
        score = self.regressions(factors, columns, len(columns) - 1, _one_regression(len(columns) - 1))[-1]
        return float(score + self.table.log_jacobian[columns[-1] - 1])

    def _neighbours(self, child: int, parents: Parents) -> np.ndarray:
        discrete = self.table.discrete
        scores = np.full(len(self.table.names), -np.inf)
        if child < discrete:
            scores[:discrete] = self.neighbour_sets(toggled(parents, child)) - self.neighbour_sets(parents)
            scores[child] *= -1  # toggling the child itself swaps the two sets
            return scores
        factors, columns = self.table.split((*parents, child))
        k, width = len(columns) - 2, len(scores) - discrete + 1
        others = [column for column in range(width) if column not in columns]
        found = self.regressions(factors, (*columns, *others), k + 2, _neighbour_tree(k, width))
        added = len(others)
        given_parents, own, given_family = (
            found[k : k + added],
            found[k + added],
            found[k + added + 1 : k + 2 * added + 1],
        )
        # With the new parent u last, score(child | A, u) = score(child | A) + score(u | A, child) − score(u | A).
        by_column = scores[discrete:]
        by_column[np.array(others, int) - 1] = own + given_family - given_parents
        by_column[columns[-1] - 1] = own
        for count, dropped in enumerate(columns[k:0:-1], 1):
            by_column[dropped - 1] = found[k + 2 * added + count * (count + 1) // 2]
        if discrete:
            scores[:discrete] = self._with_each_factor(factors, columns)
        return scores + self.table.log_jacobian[columns[-1] - 1]

    def _neighbour_sets(self, factors: Parents) -> np.ndarray:
        found = self.statistics.neighbour_counts(factors)
        return log_rising(self._alpha * self._shares(factors, found), found.values[0, 0], 1.0, found.starts)

    def _with_each_factor(self, factors: Parents, columns: Parents) -> np.ndarray:
        found, depth = self.statistics.neighbour_products(factors, columns), len(columns) - 1
        entries = leading_entries(columns, depth)
        master = self.imaginary.moments(factors, found.codes, *entries)
        if self.imaginary.moments_vary:
            master = np.broadcast_to(master, (*master.shape[:2], found.codes.shape[1])).take(found.origin, axis=2)
            for stretch, changed, codes in self._linked_neighbours(factors, found):
                master[:, :, stretch] = self.imaginary.moments(changed, codes, *entries)
        shares = self._shares(factors, found)
        return self._regressions(found.values, master, shares, _one_regression(depth), found.starts)[-1]

    def _shares(self, factors: Parents, found: NeighbourSums) -> np.ndarray:
        """The prior probability of each neighbouring configuration."""
        own = self.imaginary.shares(factors, found.codes)
        shares = neighbour_shares(own, self.imaginary.marginals, np.array(factors, np.int64), found)
        for stretch, changed, codes in self._linked_neighbours(factors, found):
            shares[stretch] = self.imaginary.shares(changed, codes)
        return shares

    def _linked_neighbours(self, factors: Parents, found: NeighbourSums) -> Iterator[tuple[slice, Parents, np.ndarray]]:
        """For each factor that the prior network links: its stretch of configurations, their factors and levels."""
        for variable in self.imaginary.linked:
            stretch = slice(found.starts[variable], found.starts[variable + 1])
            held = zip(factors, found.codes[:, found.origin[stretch]], strict=True)
            levels, changed = {variable: found.level[stretch]} | dict(held), toggled(factors, variable)
            codes = np.array([levels[factor] for factor in changed], np.uint8)
            yield stretch, changed, codes.reshape(len(changed), stretch.stop - stretch.start)


@lru_cache(maxsize=64)
def _one_regression(columns: int) -> np.ndarray:
    """The tree for the last of so many columns on all the others."""
    return np.array([(k, k + 1, k == columns - 1) for k in range(columns)], np.int32)


@lru_cache(maxsize=256)
def _neighbour_tree(k: int, width: int) -> np.ndarray:
    """The tree for a family's neighbours, with its k regressors at positions 1 to k, the child next, then the rest.

    After the k regressors, it scores in turn: each other column given them; the child given them; each other column
    given them and the child; and the child without its last regressor, without the one before, and so on. Leaving out
    the j-th from the end takes j entries, of which the child is the last.
    """
    others = range(k + 2, width)
    tree = [(depth, depth + 1, 0) for depth in range(k)]
    tree += [(k, other, 1) for other in others] + [(k, k + 1, 1)] + [(k + 1, other, 1) for other in others]
    for dropped in range(k, 0, -1):
        tree += [(position - 2, position, position == k + 1) for position in range(dropped + 1, k + 2)]
    return np.array(tree, np.int32)
