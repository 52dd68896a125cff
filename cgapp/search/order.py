"""Search over the orders of the variables, with restarts and a tabu finish.

The kernel finds a good order for the families scored so far, and says which of them its best moves would use. Scanning
those adds their neighbours to the lists, and the two steps alternate until nothing new is asked for.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from cgapp.cache import PerTable
from cgapp.graph.space import Dag, Parents, adjacency, reachable
from cgapp.scoring.scorer import toggled
from cgapp.search.families import Explored, Families, Packed, pack
from cgapp.search.greedy import climb
from cgapp.search.insertion import improve
from cgapp.search.problem import Family, Problem, Record

_DRAWS_PER_KICK = 10
_PROMISING = 20  # families for each variable that are considered for scanning, of those that some move would use
_RESTARTS, _PATIENCE = 40, 10  # at most, and in a row without a record
_BEAMS, _BEAM_MARGIN = (3, 30), 20.0
_TABU_PATIENCE = 20
_ALSO_RAN = 8
_SEARCHES = PerTable(keep=1)


class _Half:
    """The search of the discrete variables, or of the continuous ones."""

    def __init__(self, problem: Problem, record: Record, half: range, rng: np.random.Generator) -> None:
        self._problem, self._record, self._half, self._rng = problem, record, half, rng
        self._useful, self._near = Explored(problem, half, 0.0), Explored(problem, half, _BEAM_MARGIN)

    def search(self, until: float, restarts: int | None) -> None:
        problem, idle = self._problem, 0
        late = until - 0.2 * (until - problem.work) if restarts is None else np.inf
        self._settle(self._record.dag, late, _BEAMS[0], "order")
        for _ in range(_RESTARTS if restarts is None else restarts):
            if restarts is None and (problem.work >= late or idle == _PATIENCE):
                break
            idle = 0 if self._settle(problem.space.sparsest, late, _BEAMS[0], "restart") else idle + 1
        self._settle(self._record.dag, until if restarts is None else np.inf, _BEAMS[1], "order")

    def _order_of(self, dag: Dag) -> np.ndarray:
        """A random order of the half in which the DAG's arrows all point forward."""
        part = slice(self._half.start, self._half.stop)
        leads_to = reachable(adjacency(dag)[part, part])
        draws = self._rng.random(len(leads_to))
        return np.lexsort((leads_to.sum(axis=0), np.where(leads_to, draws[:, None], draws).max(axis=0)))

    def _settle(self, start: Dag, until: float, beam: int, stage: str) -> bool:
        """Improve an order of `start` until no scan is wanted or the work reaches `until`. True if it set a record."""
        problem, half, order = self._problem, self._half, self._order_of(start)
        improved, kicks = False, 0
        while True:
            lists = self._useful.lists()
            packed = pack(lists, half)
            flip, own, gains, promise = improve(tuple(packed), order, self._rng.random((kicks, _DRAWS_PER_KICK)))
            problem.spend(4e-5 * len(half) + len(packed.scores) * (1.5e-7 + 2.5e-8 * kicks))
            found = self._parents(lists, packed, flip.diagonal())
            dag, scores = self._record.with_half(half, found), self._record.scores.copy()
            scores[half.start : half.stop] = packed.scores[flip.diagonal()]
            improved |= self._record.visit(dag, scores, stage)
            wanted = [(node, dag[node]) for node in half if (node, dag[node]) not in problem.scans]
            kicks = 0
            if problem.work < until and len(wanted) <= len(half) // 4:
                wanted += self._promising(lists, packed.starts, promise)
                wanted = wanted or self._runners_up(dag, order, beam)
                kicks = len(half)
            if not wanted or problem.work > 1.2 * until:
                for choice in (flip.diagonal(), *_one_move_away(order, flip, own, gains)):
                    self._record.also_ran[half, self._parents(lists, packed, choice)] = packed.scores[choice].sum()
                return improved
            problem.fetch(wanted)

    def _parents(self, lists: Sequence[Families], packed: Packed, choice: np.ndarray) -> tuple[Parents, ...]:
        rows = (choice - packed.starts[:-1]).tolist()
        return tuple(lists[node].at(row) for node, row in zip(self._half, rows, strict=True))

    def _promising(self, lists: Sequence[Families], starts: np.ndarray, promise: np.ndarray) -> list[Family]:
        """The unscanned families of the moves that come closest to a gain."""
        rows = np.flatnonzero(promise > -np.inf)
        rows = rows[np.argsort(-promise[rows].round(4), kind="stable")][: _PROMISING * len(self._half)]
        rows = rows[~np.concatenate(list(self._useful.scanned.values()))[rows]][: 2 * len(self._half)]
        places = np.searchsorted(starts, rows, side="right") - 1
        listed = zip((places + self._half.start).tolist(), (rows - starts[places]).tolist(), strict=True)
        return [(node, lists[node].at(row)) for node, row in listed]

    def _runners_up(self, dag: Dag, order: np.ndarray, beam: int) -> list[Family]:
        """The next best families that fit the order: some parents pay only together, or in place of another."""
        lists, space = self._near.lists(), self._problem.space
        position = np.full(space.size + 1, -1)
        position[order + self._half.start] = np.arange(len(order))
        near = []
        for node in self._half:
            fitting = np.flatnonzero(position[lists[node].parents].max(axis=1) < position[node])[:beam]
            near += [(node, lists[node].at(row)) for row in fitting[~self._near.scanned[node][fitting]].tolist()]
            near += [(node, toggled(dag[node], parent)) for parent in dag[node] if not space.required[parent, node]]
        self._problem.spend(sum(2e-5 + 5e-8 * len(lists[node].scores) for node in self._half))
        return [family for family in near if family not in self._problem.scans][: 4 * len(self._half)]


def _one_move_away(order: np.ndarray, flip: np.ndarray, own: np.ndarray, gains: np.ndarray) -> Iterator[np.ndarray]:
    """The families after each of the moves that lose least. They can change several arrows at once."""
    position = np.argsort(order)
    losses, first = np.unique(-gains.round(4), return_index=True)
    for index in first[(losses > 0) & (losses < _BEAM_MARGIN)][:_ALSO_RAN].tolist():
        node, place = divmod(index, len(order))
        choice = flip.diagonal().copy()
        passed = order[min(place, position[node]) : max(place, position[node]) + 1]
        choice[passed], choice[node] = flip[passed, node], own[node, place]
        yield choice


def heuristic_budget(problem: Problem, effort: float) -> float:
    """Enough work for some tens of scans of each variable, and never so little that a small table is cut short."""
    one_each = sum(len(half) * problem.scan_work(half.start) for half in problem.space.halves)
    return max(effort * 2.0, (4 + 36 * effort) * min(one_each, 0.5), 4 * one_each)


def search_orders(problem: Problem, record: Record, start: Dag, seed: int, effort: float, restarts: int | None) -> None:
    """Fill a new record, with the work that `effort` allows or for a given number of `restarts`.

    A ranking and the probabilities that go with it begin with the same search, so the last few are remembered.
    """

    def search() -> tuple[Record, dict[Family, np.ndarray], float]:
        budget, rng = problem.work + heuristic_budget(problem, effort), np.random.default_rng(seed)
        climb(problem, record, start, "greedy")
        problem.fetch(enumerate(problem.space.sparsest))  # so that every order has a family for every node
        halves = problem.space.halves
        needs = [len(half) * problem.scan_work(half.start) for half in halves]
        for done, half in enumerate(halves):
            until = problem.work + (0.9 * budget - problem.work) * needs[done] / sum(needs[done:])
            _Half(problem, record, half, rng).search(until, restarts)
        climb(problem, record, record.dag, "tabu", _TABU_PATIENCE)
        return record, dict(problem.scans), problem.work

    found, scans, problem.work = _SEARCHES(
        problem.scorer, (problem.choices, start, seed, effort, restarts, problem.work), search
    )
    problem.scans = dict(scans)
    vars(record).update(vars(found))
