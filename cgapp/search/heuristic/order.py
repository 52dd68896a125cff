"""Search over the orders of the variables, with restarts and a tabu finish.

The kernel finds a good order for the families scored so far, and says which of them its best moves would use. Expanding
those adds their neighbours to the lists, and the two steps alternate until nothing new is asked for.
"""

from collections.abc import Iterator, Sequence
from copy import copy

import numpy as np

from cgapp import costs
from cgapp.graph.space import Dag, Parents, adjacency, reachable, toggled
from cgapp.search.heuristic.candidates import Candidates
from cgapp.search.heuristic.greedy import climb
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.insertion import Improved, improve
from cgapp.search.lists import FamilyList, FlatLists, flattened
from cgapp.search.problem import Family, Problem

_DRAWS_PER_PERTURBATION = 10
_PROMISING = 20  # families for each variable that are considered for expanding, of those that some move would use
_RESTARTS, _PATIENCE = 40, 10  # at most, and in a row without a better network
_NARROW_BEAM, _WIDE_BEAM, _BEAM_MARGIN = 3, 30, 20.0
_TABU_PATIENCE = 20
_RUNNERS_UP = 8


class _BlockSearch:
    """The search of one block's orders."""

    def __init__(self, problem: Problem, best: Incumbent, block: Parents, rng: np.random.Generator) -> None:
        self._problem, self._best, self._block, self._rng = problem, best, block, rng
        self._useful, self._near = Candidates(problem, block, 0.0), Candidates(problem, block, _BEAM_MARGIN)

    def search(self, until: float, restarts: int | None) -> None:
        """Search until the counted work reaches `until`, or for a given number of `restarts`."""
        problem, idle = self._problem, 0
        late = until - 0.2 * (until - problem.work) if restarts is None else np.inf
        self._settle(self._best.dag, late, _NARROW_BEAM, "order")
        for _ in range(0 if len(self._block) == 1 else _RESTARTS if restarts is None else restarts):
            if restarts is None and (problem.work >= late or idle == _PATIENCE):
                break
            idle = 0 if self._settle(problem.space.sparsest, late, _NARROW_BEAM, "restart") else idle + 1
        self._settle(self._best.dag, until if restarts is None else np.inf, _WIDE_BEAM, "order")

    def _order_of(self, dag: Dag) -> np.ndarray:
        """A random order of the block's positions in which the DAG's arrows all point forward."""
        leads_to = reachable(adjacency(dag)[np.ix_(list(self._block), list(self._block))])
        draws = self._rng.random(len(leads_to))
        return np.lexsort((leads_to.sum(axis=0), np.where(leads_to, draws[:, None], draws).max(axis=0)))

    def _settle(self, start: Dag, until: float, beam: int, stage: str) -> bool:
        """Improve an order of `start` until no family wants expanding or the work reaches `until`.

        True if that gave the best network yet.
        """
        problem, block, order = self._problem, self._block, self._order_of(start)
        improved, perturbations = False, 0
        while True:
            lists = self._useful.lists()
            flat = flattened(lists, block)
            found = improve(flat, order, self._rng.random((perturbations, _DRAWS_PER_PERTURBATION)))
            problem.spend(costs.order_descent(len(block), len(flat.scores), perturbations))
            chosen = found.swapped.diagonal()
            dag, scores = self._best.with_block(block, self._parents(lists, flat, chosen)), self._best.scores.copy()
            scores[list(block)] = flat.scores[chosen]
            for node in problem.score.estimated.intersection(block):
                scores[node] = problem.exact_score(node, dag[node])
            improved |= self._best.visit(dag, scores, stage)
            wanted = [(node, dag[node]) for node in block if (node, dag[node]) not in problem.neighbours]
            perturbations = 0
            if problem.work < until and len(wanted) <= len(block) // 4:
                wanted += self._promising(lists, flat.starts, found.promise)
                wanted = wanted or self._next_best(dag, order, beam)
                perturbations = len(block)
            if not wanted or problem.work > 1.2 * until:
                for choice in (chosen, *_one_move_away(order, found)):
                    self._best.runners_up[block, self._parents(lists, flat, choice)] = flat.scores[choice].sum()
                return improved
            problem.expand(wanted)

    def _parents(self, lists: Sequence[FamilyList], flat: FlatLists, choice: np.ndarray) -> tuple[Parents, ...]:
        rows = (choice - flat.starts[:-1]).tolist()
        return tuple(lists[node].at(row) for node, row in zip(self._block, rows, strict=True))

    def _promising(self, lists: Sequence[FamilyList], starts: np.ndarray, promise: np.ndarray) -> list[Family]:
        """The unexpanded families of the moves that come closest to a gain."""
        rows = np.flatnonzero(promise > -np.inf)
        rows = rows[np.argsort(-promise[rows].round(4), kind="stable")][: _PROMISING * len(self._block)]
        rows = rows[~np.concatenate(list(self._useful.expanded.values()))[rows]][: 2 * len(self._block)]
        places = np.searchsorted(starts, rows, side="right") - 1
        listed = zip(np.array(self._block)[places].tolist(), (rows - starts[places]).tolist(), strict=True)
        return [(node, lists[node].at(row)) for node, row in listed]

    def _next_best(self, dag: Dag, order: np.ndarray, beam: int) -> list[Family]:
        """The next best families that fit the order: some parents pay only together, or in place of another."""
        lists, space, block = self._near.lists(), self._problem.space, self._block
        position = np.full(space.size + 1, -1)
        position[np.array(block)[order]] = np.arange(len(order))
        near = []
        for node in block:
            fitting = np.flatnonzero(position[lists[node].parents].max(axis=1) < position[node])[:beam]
            near += [(node, lists[node].at(row)) for row in fitting[~self._near.expanded[node][fitting]].tolist()]
            near += [(node, toggled(dag[node], parent)) for parent in dag[node] if not space.required[parent, node]]
        self._problem.spend(costs.runners_up(len(block), sum(len(lists[node].scores) for node in block)))
        return [family for family in near if family not in self._problem.neighbours][: 4 * len(block)]


def _one_move_away(order: np.ndarray, found: Improved) -> Iterator[np.ndarray]:
    """The families after each of the moves that lose least. They can change several arrows at once."""
    position = np.argsort(order)
    losses, first = np.unique(-found.gains.round(4), return_index=True)
    for index in first[(losses > 0) & (losses < _BEAM_MARGIN)][:_RUNNERS_UP].tolist():
        node, place = divmod(index, len(order))
        choice = found.swapped.diagonal().copy()
        passed = order[min(place, position[node]) : max(place, position[node]) + 1]
        choice[passed], choice[node] = found.swapped[passed, node], found.families[node, place]
        yield choice


def heuristic_budget(problem: Problem, effort: float) -> float:
    """Enough work to expand some tens of families of each variable, and to finish a small table."""
    one_each = sum(map(problem.expansion_cost, problem.space.blocks))
    return max(effort * 2.0, (4 + 36 * effort) * min(one_each, 0.5), 4 * one_each)


def search_orders(
    problem: Problem, best: Incumbent, start: Dag, seed: int, effort: float, restarts: int | None
) -> None:
    """Fill a new incumbent, with the work that `effort` allows or for a given number of `restarts`.

    A ranking and the probabilities that go with it begin with the same search, so its result is kept.
    """

    def order_search(*_key: object) -> tuple[Incumbent, dict[Family, np.ndarray], float]:
        budget, rng = problem.work + heuristic_budget(problem, effort), np.random.default_rng(seed)
        climb(problem, best, start, "greedy")
        problem.expand(enumerate(problem.space.sparsest))  # so that every order has a family for every node
        needs = list(map(problem.expansion_cost, problem.space.blocks))
        for done, block in enumerate(problem.space.blocks):
            until = problem.work + (0.9 * budget - problem.work) * needs[done] / sum(needs[done:])
            _BlockSearch(problem, best, block, rng).search(until, restarts)
        climb(problem, best, best.dag, "tabu", _TABU_PATIENCE)
        return copy(best), dict(problem.neighbours), problem.work

    key = problem.prior, problem.rules, start, seed, effort, restarts, problem.work
    found, neighbours, problem.work = problem.score.memo(order_search, *key)
    problem.neighbours = dict(neighbours)
    best.become(found)
