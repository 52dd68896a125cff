"""A ranking for a heuristic search: the best classes around the networks that it found."""

import heapq
from collections import Counter

import numpy as np

from cgapp import costs
from cgapp.graph.space import TOLERANCE, Dag
from cgapp.search.hashing import class_hash
from cgapp.search.heuristic.greedy import Walk
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.moves import as_move, moved
from cgapp.search.problem import Problem, ScoredDag

# A class's members have different neighbours, so several are looked at: many of the best class, a few of the others.
_MEMBERS_OF_BEST, _MEMBERS_OF_OTHERS = 24, 3


def rank_nearby(problem: Problem, incumbent: Incumbent, top: int, found: dict[int, ScoredDag]) -> None:
    """Fill `found`, by class, best first from the incumbent, until the `top` best have had their neighbours seen."""
    heap: list[tuple[float, Dag, float]] = []
    queued: set[Dag] = set()
    visits: Counter[int] = Counter()

    def offer(dag: Dag, score: float) -> None:
        if dag not in queued:
            queued.add(dag)
            heapq.heappush(heap, (-round(score, 4), dag, score))

    best = incumbent.scores.sum()
    offer(incumbent.dag, best)
    for (block, parents), score in incumbent.runners_up.items():
        offer(incumbent.with_block(block, parents), best + score - incumbent.scores[list(block)].sum())
    leaders: list[float] = []
    while heap and (len(leaders) < top or heap[0][2] > leaders[0] + TOLERANCE):
        _, dag, score = heapq.heappop(heap)
        if problem.score.estimated:
            estimate, score = score, sum(problem.exact_score(*family) for family in enumerate(dag))
            if score < estimate - TOLERANCE:  # it must wait its turn again
                heapq.heappush(heap, (-round(score, 4), dag, score))
                continue
        key = class_hash(dag)
        if key not in visits:
            (heapq.heappush if len(leaders) < top else heapq.heappushpop)(leaders, score)
        if key not in found or score > found[key].score + TOLERANCE:
            found[key] = ScoredDag(score, dag)
        visits[key] += 1
        if visits[key] > (_MEMBERS_OF_BEST if score >= max(leaders) - TOLERANCE else _MEMBERS_OF_OTHERS):
            continue
        gains = Walk(problem, dag).gains().ravel()
        wanted = min(2 * top + int((gains > -TOLERANCE).sum()), len(gains))
        for index in np.flatnonzero((gains >= np.partition(gains, -wanted)[-wanted] - TOLERANCE) & (gains > -np.inf)):
            offer(moved(dag, as_move(index, len(dag))), score + gains[index])
        problem.spend(costs.ranking_step(len(dag)))
