"""Every allowed family's score, for exact search.

Scores are differences of one set function, F(S, A) for continuous children and G(A) for discrete ones, so each
set is scored once and serves all of its members.
"""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from cgapp.graph.space import Parents
from cgapp.search.families import Families, stacked
from cgapp.search.pools import Pool, count_subsets, cover, pool_cost
from cgapp.search.problem import Problem
from cgapp.workers import THREADS, parallel_map


class Subsets(NamedTuple):
    """The subsets of range(n) up to some size, smallest first. Those of size k are `starts[k]:starts[k + 1]`."""

    members: np.ndarray  # ascending, filled up with −1
    without: np.ndarray  # the subset that is left without each member
    starts: list[int]


def _subsets(items: int, largest: int) -> Subsets:
    largest = min(largest, items)
    starts = [0, *np.cumsum([math.comb(items, size) for size in range(largest + 1)]).tolist()]
    members = np.full((starts[-1], largest), -1, np.int16)
    without = np.zeros((starts[-1], largest), np.int32)
    for size in range(1, largest + 1):
        for last in range(size - 1, items):  # in this order, the subsets of range(last) come first in each size
            count, row = math.comb(last, size - 1), starts[size] + math.comb(last, size)
            rows, shorter = slice(row, row + count), slice(starts[size - 1], starts[size - 1] + count)
            members[rows], members[rows, size - 1] = members[shorter], last
            if size > 1:
                without[rows, : size - 1] = without[shorter, : size - 1] + (starts[size - 1] - starts[size - 2] + count)
            without[rows, size - 1] = np.arange(shorter.start, shorter.stop)
    return Subsets(members, without, starts)


_small_subsets = lru_cache(maxsize=32)(_subsets)


class _ScoredPool:
    """The set function on one pool: for each size of the outer set, a table [outer set, inner set]."""

    def __init__(self, problem: Problem, pool: Pool) -> None:
        self._problem, self.pool = problem, pool
        limit = problem.space.limit
        self._inner, self._outer = (
            (_small_subsets if count_subsets(len(items), size) < 10_000 else _subsets)(len(items), size)
            for items, size in ((pool.inner, limit + 1), (pool.outer, limit))
        )
        self._work = pool_cost(problem, pool, limit).seconds
        if pool.inner[0] < problem.space.discrete:
            self._tables = [self._discrete()[None]]
        else:
            self._tables = [self._continuous(size) for size in range(len(self._outer.starts) - 1)]

    def _batches(self, rows: np.ndarray, share: float) -> Iterator[list[int]]:
        """The rows in pieces of about a tenth of a second, with the work counted after each."""
        for batch in np.array_split(rows, max(1, min(len(rows) // THREADS, int(10 * self._work * share)))):
            yield batch.tolist()
            self._problem.spend(self._work * share * len(batch) / len(rows))

    def _discrete(self) -> np.ndarray:
        members, without, starts = self._inner
        scorer, nodes = self._problem.scorer, np.array(self.pool.inner)
        if len(members) <= 16:  # as quick one by one, and a first result need not wait for the scan to compile
            return np.array([scorer.discrete_set(_named(self.pool.inner, row)) for row in members])
        if len(starts) - 2 == len(nodes):
            # All subsets are wanted. Each is one step from a word of a Hamming code, so only those words are scanned.
            labels = np.append(np.arange(len(nodes)) % cover(len(nodes)), 0)
            step = np.bitwise_xor.reduce(labels[members], axis=1)
            masks = np.append(1 << np.arange(len(nodes)), 0)[members].sum(axis=1)
            source = np.argsort(masks)[masks ^ 1 << step]
        else:
            rows, last = np.arange(starts[-1]), np.maximum((members >= 0).sum(axis=1) - 1, 0)
            source, step = without[rows, last], members[rows, last]
            source[0], step[0] = 1, 0  # the empty set is the first variable's, less that variable
        scanned, which = np.unique(source, return_inverse=True)

        def around(row: int) -> np.ndarray:
            return scorer.discrete_sets(_named(self.pool.inner, members[row]))

        sets = np.array([values for batch in self._batches(scanned, 1) for values in self._map(around, batch)])
        return sets[which, nodes[step]]

    def _map(self, function: Callable[[int], Any], rows: list[int]) -> list[Any]:
        return parallel_map(function, rows, small=self._work < 0.02)

    def _continuous(self, outer_size: int) -> np.ndarray:
        scorer, space = self._problem.scorer, self._problem.space
        largest = min(space.limit + 1 - outer_size, len(self.pool.inner))
        starts = self._inner.starts
        members = self._inner.members[1 : starts[largest + 1], :largest]
        depth_first = np.lexsort(members.T[::-1])
        above = (members[depth_first] >= 0).sum(axis=1) - 1
        tree = np.column_stack([above, members[depth_first, above] + 1, np.ones_like(above)]).astype(np.int32)
        columns = (0, *(node - space.discrete + 1 for node in self.pool.inner))
        first, stop = self._outer.starts[outer_size : outer_size + 2]
        table = np.zeros((stop - first, len(members) + 1))

        def fill(row: int) -> None:
            factors = _named(self.pool.outer, self._outer.members[row])
            table[row - first, depth_first + 1] = scorer.along(
                factors, columns, len(columns) - 1 if largest > 1 else 1, tree
            )

        for batch in self._batches(np.arange(first, stop), (stop - first) / self._outer.starts[-1]):
            self._map(fill, batch)
        for size in range(2, largest + 1):
            rows = slice(starts[size], starts[size + 1])
            table[:, rows] += table[:, self._inner.without[rows, size - 1]]
        return table

    def families(self, child: int, margin: float) -> tuple[Families, np.ndarray]:
        """The child's families that lose at most `margin` to the best with no other inner parents, and those losses."""
        members, without, starts = self._inner
        with_child, place = np.nonzero(members == self.pool.inner.index(child))
        own = without[with_child, place]
        inner_parents = np.array([*self.pool.inner, -1], np.int16)[members[own, :-1]]
        outer_parents = np.array([*self.pool.outer, -1], np.int16)[self._outer.members]
        inner_prior, outer_prior = (
            self._log_prior(child, inner_parents, self.pool.inner),
            self._log_prior(child, outer_parents, self.pool.outer),
        )
        if (measure := child - self._problem.space.discrete) >= 0:
            inner_prior += self._problem.scorer.table.log_jacobian[measure]
        inner_sizes = np.searchsorted(starts, own, side="right") - 1
        best, candidates = np.full(starts[-1], -np.inf), []
        for size, table in enumerate(self._tables):
            fit = slice(np.searchsorted(with_child, table.shape[1]))
            scores = table[:, with_child[fit]] - table[:, own[fit]]
            scores += inner_prior[fit] + self._problem.log_sizes[size + inner_sizes[fit]]
            scores += outer_prior[self._outer.starts[size] : self._outer.starts[size + 1], None]
            best[own[fit]] = np.maximum(best[own[fit]], scores.max(axis=0))
            candidates.append(scores)
        edges = np.searchsorted(own, starts)
        for size in range(1, members.shape[1]):
            rows = own[edges[size] : edges[size + 1]]
            best[rows] = np.maximum(best[rows], best[without[rows, :size]].max(axis=1))
        parents, values, rivals = [], [], []
        for size, scores in enumerate(candidates):
            outer, inner = np.nonzero((scores >= best[own[: scores.shape[1]]] - margin) & (scores > -np.inf))
            parents.append(np.hstack([outer_parents[self._outer.starts[size] + outer, :size], inner_parents[inner]]))
            values.append(scores[outer, inner])
            rivals.append(best[own[inner]])
        listed, kept = stacked(parents), np.concatenate(values)
        order, width = np.argsort(-kept, kind="stable"), 1 + np.flatnonzero(listed.max(axis=0) >= 0).max(initial=0)
        return Families(listed[order, :width], kept[order]), (np.concatenate(rivals) - kept)[order]

    def _log_prior(self, child: int, parents: np.ndarray, among: Parents) -> np.ndarray:
        required = np.append(self._problem.space.required[:, child], False)
        weights = np.append(self._problem.log_weights[:, child], 0.0)[parents].sum(axis=1)
        if needed := required[list(among)].sum():
            weights[required[parents].sum(axis=1) < needed] = -np.inf
        return weights


def _named(items: Parents, members: np.ndarray) -> Parents:
    return tuple(items[member] for member in members.tolist() if member >= 0)


class AllFamilies:
    """Scores every family that the rules allow."""

    def __init__(self, problem: Problem, pools: list[Pool]) -> None:
        scored = [_ScoredPool(problem, pool) for pool in pools]
        self._homes = sorted((child, home) for home in scored for child in home.pool.children)
        self._problem = problem
        self._margin = -1.0
        self._widest: list[tuple[Families, np.ndarray]] = []

    def lists(self, margin: float) -> list[Families]:
        """Safely pruned lists: a DAG with a family that is left out loses over `margin` to one without."""
        if margin > self._margin:
            self._widest, self._margin = [], -1.0
            for child, home in self._homes:
                self._widest.append(home.families(child, margin))
                self._problem.spend(0)
            self._margin = margin
        return [Families(*(part[losses <= margin] for part in families)) for families, losses in self._widest]
