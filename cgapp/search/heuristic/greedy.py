"""Greedy search with random restarts (Bøttcher §8.3), and its tabu variant."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from cgapp import costs
from cgapp.graph.space import TOLERANCE, Dag, adjacency, pairs_of, reachable, toggled
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.moves import Move, as_move, move_gains, moved, touched
from cgapp.search.problem import Family, Problem

_TABU_LENGTH = 12
_LOOK_AHEAD = 12


class Walk:
    """A DAG that changes one move at a time, with the scores of all its neighbours."""

    def __init__(self, problem: Problem, dag: Dag) -> None:
        self.problem, self.dag = problem, dag
        self.has_parent = adjacency(dag).T.copy()
        self.neighbours = problem.neighbours_in(dag)

    @property
    def scores(self) -> np.ndarray:
        return self.neighbours.diagonal()

    def gains(self) -> np.ndarray:
        return move_gains(self.has_parent, self.neighbours)

    def take(self, move: Move, gains: np.ndarray) -> None:
        self.dag = moved(self.dag, move)
        families = [(child, self.dag[child]) for child, _ in touched(move)]
        if any(family not in self.problem.neighbours for family in families):
            self.problem.expand(families + self._likely_next(move, gains))
        for (child, parent), family in zip(touched(move), families, strict=True):
            self.has_parent[child, parent] ^= True
            self.neighbours[child] = self.problem.neighbours[family]

    def _likely_next(self, move: Move, gains: np.ndarray) -> list[Family]:
        """Families that the next moves will probably need. Expanding them now keeps the other cores busy."""
        best = gains[0].max(axis=1).round(4)
        likely: list[Family] = []
        changing = {move[1]}
        children = np.argsort(-best, kind="stable")[: min(2 * _LOOK_AHEAD, int((best > 0).sum()))]
        for child, parent in zip(children.tolist(), gains[0, children].argmax(axis=1).tolist(), strict=True):
            if changing.isdisjoint((child, parent)):  # a change at either end may make the other direction better
                changing.add(child)
                if (family := (child, toggled(self.dag[child], parent))) not in self.problem.neighbours:
                    likely.append(family)
        return [family for family in likely[:_LOOK_AHEAD] if self.problem.can_score(*family)]


def climb(problem: Problem, incumbent: Incumbent, dag: Dag, stage: str, patience: int = 0) -> None:
    """Take the best move until none gains. With `patience`, go on for that many moves past the best network yet."""
    walk = Walk(problem, dag)
    incumbent.visit(dag, walk.scores, stage)
    recent: deque[Move] = deque(maxlen=_TABU_LENGTH if patience else 0)
    idle = 0
    while True:
        gains = walk.gains()
        for _, child, parent in recent:
            gains[:, child, parent] = gains[:, parent, child] = -np.inf
        best = gains.max()
        if best == -np.inf or (best <= TOLERANCE and idle >= patience):
            break
        move = as_move(np.argmax(gains >= best - TOLERANCE), len(dag))
        walk.take(move, gains)
        recent.append(move)
        idle = 0 if incumbent.visit(walk.dag, walk.scores, stage) else idle + 1
        problem.spend(costs.greedy_step(len(dag)))
        if idle > 2 * patience > 0:  # gains that only win back what was given up
            break
    for block in incumbent.blocks:
        incumbent.runners_up[block, tuple(walk.dag[node] for node in block)] = walk.scores[list(block)].sum()


def polish(problem: Problem, incumbent: Incumbent) -> None:
    """Where equivalent DAGs do not tie, climb on from the best member of the incumbent's class until that is itself."""
    while not problem.score.ties_classes:
        reached, members = incumbent.scores.sum(), problem.classes.members(incumbent.dag)
        if members.log_best > sum(problem.log_weights[pair] for pair in pairs_of(incumbent.dag)) + TOLERANCE:
            climb(problem, incumbent, problem.space.dag(problem.space.arrows(members.best)), "greedy")
        if incumbent.scores.sum() <= reached + TOLERANCE:
            break


def repaired(problem: Problem, pairs: Iterable[tuple[int, int]]) -> Dag:
    """The required arrows, and as many of `pairs`, in their order, as the rules then allow."""
    space, parents = problem.space, list(problem.space.sparsest)
    leads_to = reachable(space.required) | np.eye(space.size, dtype=bool)
    for parent, child in pairs:
        room = parent not in parents[child] and len(parents[child]) < space.limit
        room = room and problem.can_score(child, toggled(parents[child], parent))
        if room and space.allowed[parent, child] and not leads_to[child, parent]:
            parents[child] = toggled(parents[child], parent)
            leads_to[leads_to[:, parent]] |= leads_to[child]
    return tuple(parents)


def restart(problem: Problem, incumbent: Incumbent, rng: np.random.Generator) -> None:
    """Climb again from the best network, with some arrows turned round, some removed and a few added."""
    size = problem.space.size
    pairs = pairs_of(incumbent.dag)
    share = min(0.5, 12 / max(len(pairs), 1))
    turned, kept = [], []
    for pair, draw in zip(pairs, rng.random(len(pairs)), strict=True):
        if draw < share:
            turned.append(pair[::-1])
        if not share <= draw < 1.5 * share:
            kept.append(pair)
    added = [(int(parent), int(child)) for parent, child in rng.integers(size, size=(3, 2))]
    climb(problem, incumbent, repaired(problem, turned + added + kept), "restart")
