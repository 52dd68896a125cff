"""The score of every allowed table and regression, and what that will cost.

Scores are differences of one set function, F(S, A) for continuous children and G(A) for discrete ones. So children with
the same candidate parents form a pool, in which each set is scored once and serves all of its members.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np

from cgapp import costs
from cgapp.graph.space import Parents
from cgapp.prior.imaginary import ImaginaryDatabase
from cgapp.scoring.formulas import log_mean
from cgapp.scoring.protocol import Cost, RegressionForm, SubsetScores
from cgapp.scoring.subsets import chosen, count_subsets, subsets
from cgapp.scoring.tables import Tables
from cgapp.statistics.standard import StandardTable
from cgapp.statistics.sums import Statistics
from cgapp.workers import THREADS, parallel_map


class SetScores(Protocol):
    """What a pool needs of `FamilyScore`, which documents each."""

    table: StandardTable
    statistics: Statistics
    imaginary: ImaginaryDatabase
    tables: Tables

    @property
    def regressions(self) -> Mapping[str, RegressionForm]: ...
    @property
    def plain_costs(self) -> tuple[float, float]: ...


class Pool(NamedTuple):
    """Children whose parents all come from the same variables: `inner` of their own type, and discrete `outer` ones."""

    children: Parents
    inner: Parents
    outer: Parents


def cheapest_pools(score: SetScores, allowed: np.ndarray, limit: int) -> tuple[list[Pool], Cost]:
    """The cheaper way to score all families of up to `limit` parents: pool by pool, or each type in one."""
    cheapest: list[tuple[list[Pool], Cost]] = []
    for kind in filter(None, (range(score.table.discrete), range(score.table.discrete, len(allowed)))):
        apart = _pools(allowed, kind)
        together = [_pool(kind, list(kind), frozenset().union(*(pool.inner + pool.outer for pool in apart)))]
        costed = [(pools, _total([_cost(score, pool, limit) for pool in pools])) for pools in (together, apart)]
        cheapest.append(min(costed, key=lambda option: option[1].seconds))
    return [pool for pools, _ in cheapest for pool in pools], _total([cost for _, cost in cheapest])


def _pools(allowed: np.ndarray, kind: range) -> list[Pool]:
    """One pool for each set of candidates that no other contains."""
    groups: dict[frozenset[int], list[int]] = {}
    # Tables have no measurements among their candidates, which come after all factors.
    candidates = {child: frozenset([child, *np.flatnonzero(allowed[: kind.stop, child]).tolist()]) for child in kind}
    for child in sorted(kind, key=lambda child: -len(candidates[child])):
        home = next((group for group in groups if candidates[child] <= group), candidates[child])
        groups.setdefault(home, []).append(child)
    return [_pool(kind, children, group) for group, children in groups.items()]


def _pool(kind: range, children: list[int], candidates: frozenset[int]) -> Pool:
    return Pool(
        tuple(children), tuple(sorted(candidates.intersection(kind))), tuple(sorted(candidates.difference(kind)))
    )


def _sets_per_request(items: int) -> int:
    """How many subsets of that many items one request for neighbours accounts for, when all are wanted."""
    return 1 << (items.bit_length() - 1)


def _cost(score: SetScores, pool: Pool, limit: int) -> Cost:
    inner, discrete = len(pool.inner), pool.inner[0] < score.table.discrete
    levels = score.table.levels[list(pool.inner if discrete else pool.outer)]
    typical = float(np.exp(np.log(levels).mean())) if len(levels) else 1.0
    occurring = score.statistics.distinct_rows

    def configurations(factors: int) -> float:
        return occurring / (1 + occurring / typical**factors)

    sets = count_subsets(inner, limit + 1)
    seconds = families = 0.0
    if discrete:
        for size in range(min(limit, inner - 1, 60) + 1):
            each = costs.discrete_subset(score.plain_costs[0], score.table.discrete, configurations(size + 1))
            seconds += math.comb(inner - 1, size) * each
        seconds *= 2 / _sets_per_request(inner) if limit + 1 >= inner else 1
        families = sets
    else:
        for size in range(min(limit, len(pool.outer), 60) + 1):
            below = count_subsets(inner, limit + 1 - size)
            depth = min(limit + 1 - size, inner / 2)
            by_form = {
                "separate": costs.regression_subsets(
                    rows=score.statistics.product_rows,
                    columns=inner,
                    passes=inner if size < limit else 2,
                    sets=below,
                    depth=depth,
                    configurations=configurations(size),
                    prior_seconds=score.imaginary.seconds_for_shares + score.imaginary.seconds_for_moments,
                ),
                "additive": costs.additive_subsets(below, depth + size * (typical - 1)),
            }
            seconds += math.comb(len(pool.outer), size) * sum(by_form[name] for name in score.regressions)
            families += math.comb(len(pool.outer), size) * below
    width = min(limit + 1, inner)
    seconds += costs.listing_families(families, sets * width, len(pool.children) * width / inner)
    return Cost(seconds, costs.listing_bytes(families, sets * width))


def _total(parts: list[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in parts), sum(cost.memory for cost in parts))


class ScoredPool:
    """The set function on one pool: for each size of the outer set and each form, a table [outer set, inner set]."""

    def __init__(self, score: SetScores, pool: Pool, limit: int, spend: Callable[[float], None]) -> None:
        self.pool, self._score, self._limit, self._spend = pool, score, limit, spend
        self._inner, self._outer = subsets(len(pool.inner), limit + 1), subsets(len(pool.outer), limit)
        self._seconds = _cost(score, pool, limit).seconds
        if pool.inner[0] < score.table.discrete:
            self._tables = [[self._discrete()[None]]]
        else:
            forms = list(score.regressions.values())
            sizes = range(len(self._outer.starts) - 1)
            self._tables = [self._continuous(size, forms if size else forms[:1]) for size in sizes]

    def scores_of(self, child: int) -> SubsetScores:
        """Each family is a set with the child, less the same set without."""
        with_child, place = np.nonzero(self._inner.members == self.pool.inner.index(child))
        without, scores = self._inner.without[with_child, place], []
        for by_form in self._tables:
            fitting = slice(np.searchsorted(with_child, by_form[0].shape[1]))
            scores.append(log_mean([table[:, with_child[fitting]] - table[:, without[fitting]] for table in by_form]))
            if (measure := child - self._score.table.discrete) >= 0:
                scores[-1] += self._score.table.log_jacobian[measure]
        return SubsetScores(self.pool.inner, self.pool.outer, self._inner, self._outer, without, scores)

    def _map(self, function: Callable[[int], Any], rows: np.ndarray, share: float) -> Iterator[Any]:
        """`function` of each row, in batches of about a tenth of a second. The rows are that `share` of all work."""
        for batch in np.array_split(rows, max(1, min(len(rows) // THREADS, int(10 * self._seconds * share)))):
            yield from parallel_map(function, batch.tolist(), small=self._seconds < 0.02)
            self._spend(self._seconds * share * len(batch) / len(rows))

    def _discrete(self) -> np.ndarray:
        members, without, starts = self._inner
        nodes = np.array(self.pool.inner)
        if len(members) <= 16:  # as quick one by one, and a first result need not wait for more kernels to compile
            return np.array([self._score.tables.of_set(chosen(self.pool.inner, row)) for row in members])
        if len(starts) - 2 == len(nodes):
            # All subsets are wanted. Each is one step from a word of a Hamming code, whose neighbours give them all.
            labels = np.append(np.arange(len(nodes)) % _sets_per_request(len(nodes)), 0)
            step = np.bitwise_xor.reduce(labels[members], axis=1)
            masks = np.append(1 << np.arange(len(nodes)), 0)[members].sum(axis=1)
            source = np.argsort(masks)[masks ^ 1 << step]
        else:
            rows, last = np.arange(starts[-1]), np.maximum((members >= 0).sum(axis=1) - 1, 0)
            source, step = without[rows, last], members[rows, last]
            source[0], step[0] = 1, 0  # the empty set is the first variable's, less that variable
        sources, which = np.unique(source, return_inverse=True)
        tables = self._score.tables
        around = self._map(lambda row: tables.neighbour_sets(chosen(self.pool.inner, members[row])), sources, 1)
        return np.array(list(around))[which, nodes[step]]

    def _continuous(self, outer_size: int, forms: list[RegressionForm]) -> list[np.ndarray]:
        largest = min(self._limit + 1 - outer_size, len(self.pool.inner))
        starts = self._inner.starts
        members = self._inner.members[1 : starts[largest + 1], :largest]
        depth_first = np.lexsort(members.T[::-1])
        above = (members[depth_first] >= 0).sum(axis=1) - 1
        tree = np.column_stack([above, members[depth_first, above] + 1, np.ones_like(above)]).astype(np.int32)
        columns = self._score.table.split(self.pool.inner)[1]
        depth = len(columns) - 1 if largest > 1 else 1
        first, stop = self._outer.starts[outer_size : outer_size + 2]
        tables = np.zeros((len(forms), stop - first, len(members) + 1))

        def fill(row: int) -> None:
            factors = chosen(self.pool.outer, self._outer.members[row])
            for table, form in zip(tables, forms, strict=True):
                table[row - first, depth_first + 1] = form.nested(factors, columns, depth, tree)

        list(self._map(fill, np.arange(first, stop), (stop - first) / self._outer.starts[-1]))
        for size in range(2, largest + 1):  # from each set's last column given the others, to the whole set
            rows = slice(starts[size], starts[size + 1])
            tables[:, :, rows] += tables[:, :, self._inner.without[rows, size - 1]]
        return list(tables)
