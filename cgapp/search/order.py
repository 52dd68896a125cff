"""Search over the orders of the variables, with restarts and a tabu finish.

The kernel finds a good order for the families scored so far, and says which of them its best moves would use. Scanning
those adds their neighbours to the lists, and the two steps alternate until nothing new is asked for.
"""

from itertools import islice

import numpy as np

from cgapp.graph.space import TOLERANCE, Dag, adjacency, reachable
from cgapp.search.families import Explored, pack
from cgapp.search.greedy import climb
from cgapp.search.insertion import improve
from cgapp.search.problem import Family, Problem, Record

_DRAWS_PER_KICK = 10
_RESTARTS = 12
_PATIENCE = 4  # restarts in a row that find nothing better


class _Half:
    def __init__(
        self, problem: Problem, record: Record, explored: Explored, half: range, rng: np.random.Generator
    ) -> None:
        self._problem, self._record, self._explored, self._half, self._rng = problem, record, explored, half, rng

    def order_of(self, dag: Dag) -> np.ndarray:
        """A random order of the half in which the DAG's arrows all point forward."""
        part = slice(self._half.start, self._half.stop)
        leads_to = reachable(adjacency(dag)[part, part])
        draws = self._rng.random(len(leads_to))
        latest_ancestor = np.where(leads_to, draws[:, None], draws).max(axis=0, initial=0)
        return np.lexsort((leads_to.sum(axis=0), np.maximum(latest_ancestor, draws)))

    def settle(self, order: np.ndarray, until: float, kicks: int, stage: str) -> bool:
        """Improve an order until no scan is wanted or the work reaches `until`. True if it set a record."""
        problem, half = self._problem, self._half
        improved, kicked = False, 0
        while True:
            lists = self._explored.lists()
            packed = pack(lists, half)
            choice, promise = improve(tuple(packed), order, self._rng.random((kicked, _DRAWS_PER_KICK)))
            problem.spend(4e-5 * len(half) + len(packed.scores) * (1.5e-7 + 2.5e-8 * kicked))
            dag, scores = list(self._record.parents), self._record.scores.copy()
            for node, row in zip(half, (choice - packed.starts[:-1]).tolist(), strict=True):
                dag[node], scores[node] = lists[node].at(row), lists[node].scores[row]
            improved |= self._record.visit(tuple(dag), scores, stage)
            wanted = [(node, dag[node]) for node in half if (node, dag[node]) not in problem.scans]
            kicked = 0
            if problem.work < until and len(wanted) < len(half) // 4 + 1:
                wanted += self._promising(lists, packed.starts, promise)
                kicked = kicks
            if not wanted or problem.work > 1.2 * until:
                self._record.optima.append(tuple(dag))
                return improved
            problem.fetch(wanted)

    def _promising(self, lists: list, starts: np.ndarray, promise: np.ndarray) -> list[Family]:
        """The unscanned families of the moves that come closest to a gain."""
        rows = np.flatnonzero(promise > -np.inf)
        rows = rows[np.argsort(-(promise[rows] / TOLERANCE / 100).round(), kind="stable")][: _WIDTH * len(self._half)]
        places = np.searchsorted(starts, rows, side="right") - 1
        families = (
            (self._half[place], row)
            for place, row in zip(places.tolist(), (rows - starts[places]).tolist(), strict=True)
        )
        unscanned = (
            family for node, row in families if (family := (node, lists[node].at(row))) not in self._problem.scans
        )
        return list(islice(unscanned, 2 * len(self._half)))

    def search(self, until: float, restarts: int | None) -> None:
        kicks = _KICKS * len(self._half)
        self.settle(self.order_of(self._record.dag), until, kicks, "order")
        idle = 0
        for _ in range(_RESTARTS if restarts is None else restarts):
            if restarts is None and (self._problem.work >= until or idle == _PATIENCE):
                break
            start = self.order_of(self._problem.space.sparsest)
            idle = 0 if self.settle(start, until if restarts is None else np.inf, kicks, "restart") else idle + 1


_WIDTH = 8
_KICKS = 1


def search_orders(
    problem: Problem, record: Record, rng: np.random.Generator, budget: float, restarts: int | None
) -> None:
    """Improve the record until the work reaches `budget`, or for a given number of `restarts`."""
    problem.fetch(enumerate(problem.space.sparsest))  # so that every order has a family for every node
    explored = Explored(problem, 0.0)
    halves = [half for half in problem.space.halves if len(half) > 1]
    needs = [len(half) * problem.scan_work(half.start) for half in halves]
    for done, half in enumerate(halves):
        until = problem.work + (0.9 * budget - problem.work) * needs[done] / sum(needs[done:])
        _Half(problem, record, explored, half, rng).search(until, restarts)
    climb(problem, record, record.dag, "tabu", patience=20)
