"""The score of a measurement with a regression in each configuration of its discrete parents (Bøttcher §5.2)."""

from functools import lru_cache

import numpy as np

from cgapp.graph.space import Parents, toggled
from cgapp.prior import Prior
from cgapp.prior.imaginary import ImaginaryDatabase
from cgapp.scoring.formulas import nested_regressions
from cgapp.scoring.tables import linked_neighbours, shares_of_neighbours
from cgapp.statistics.sums import Statistics, leading_entries

_HOPELESS, _MANY_CONFIGURATIONS, _FEW_ROWS, _HARDLY_ANY_ROWS = 40.0, 32, 30, 3
"""Regressions that are so many log units behind another form, in so many configurations with so few rows each, cannot
catch up by being split again; nor by a merger that leaves them hardly any. Those would take most of a search."""


class SeparateRegressions:
    """A `RegressionForm`. Inside, a measurement is a column of z = (1, the measurements)."""

    def __init__(self, statistics: Statistics, imaginary: ImaginaryDatabase, prior: Prior) -> None:
        self._statistics, self._imaginary, self._table = statistics, imaginary, statistics.table
        _, self._nu, self._rho = prior.sizes

    def family(self, child: int, parents: Parents) -> float:
        factors, columns = self._table.split((*parents, child))
        return float(self.nested(factors, columns, len(columns) - 1, _one_regression(len(columns) - 1))[-1])

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        factors, columns = self._table.split((*parents, child))
        depth = len(columns) - 1
        sums, codes = self._statistics.products(factors, columns, depth)
        master = self._imaginary.moments(factors, codes, *leading_entries(columns, depth))
        master = np.tile(master, len(sizes)) if master.shape[2] > 1 else np.ascontiguousarray(master)
        nu = np.outer(sizes, self._imaginary.shares(factors, codes)).ravel()
        starts = codes.shape[1] * np.arange(len(sizes) + 1)
        return nested_regressions(np.tile(sums, len(sizes)), master, nu, nu, _one_regression(depth), starts)[-1]

    def neighbours(self, child: int, parents: Parents, rival: np.ndarray | None) -> np.ndarray:
        discrete, scores = self._table.discrete, np.empty(len(self._table.names))
        factors, columns = self._table.split((*parents, child))
        k, width = len(columns) - 2, len(scores) - discrete + 1
        others = [column for column in range(width) if column not in columns]
        found = self.nested(factors, (*columns, *others), k + 2, _neighbour_tree(k, width))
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
        if rival is not None and own < rival[child] - _HOPELESS and self._is_starved(factors, _FEW_ROWS):
            scores[:discrete] = -np.inf
            for factor in factors:
                if own > rival[factor] - _HOPELESS or not self._is_starved(toggled(factors, factor), _HARDLY_ANY_ROWS):
                    scores[factor] = self.family(child, toggled(parents, factor))
        elif discrete:
            scores[:discrete] = self._with_each_factor(factors, columns)
        return scores

    def nested(self, factors: Parents, columns: Parents, depth: int, tree: np.ndarray) -> np.ndarray:
        sums, codes = self._statistics.products(factors, columns, depth)
        shares = self._imaginary.shares(factors, codes)
        master = self._imaginary.moments(factors, codes, *leading_entries(columns, depth))
        return self._scores(sums, master, shares, tree, np.array([0, len(shares)]))[:, 0]

    def _is_starved(self, factors: Parents, rows: float) -> bool:
        configurations = len(self._statistics.counts(factors).values)
        return configurations >= max(_MANY_CONFIGURATIONS, self._table.total_weight / rows)

    def _scores(
        self, sums: np.ndarray, master: np.ndarray, shares: np.ndarray, tree: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        return nested_regressions(
            sums, np.ascontiguousarray(master), self._nu * shares, self._rho * shares, tree, starts
        )

    def _with_each_factor(self, factors: Parents, columns: Parents) -> np.ndarray:
        imaginary, found = self._imaginary, self._statistics.neighbour_products(factors, columns)
        entries = leading_entries(columns, len(columns) - 1)
        master = imaginary.moments(factors, found.codes, *entries)
        if imaginary.moments_vary:
            master = np.broadcast_to(master, (*master.shape[:2], found.codes.shape[1])).take(found.origin, axis=2)
            for stretch, changed, codes in linked_neighbours(imaginary, factors, found):
                master[:, :, stretch] = imaginary.moments(changed, codes, *entries)
        shares = shares_of_neighbours(imaginary, factors, found)
        return self._scores(found.values, master, shares, _one_regression(len(columns) - 1), found.starts)[-1]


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
