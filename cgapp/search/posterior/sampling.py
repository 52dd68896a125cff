"""Arrow probabilities where scoring every family is out of reach.

The families that a search has scored are weighed, by Markov chains or, in a small block, by exact summation. Those that
turn out to matter get their neighbours scored, and the two steps alternate until no likely family is left unexplored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cgapp import costs
from cgapp.graph.space import Dag, Parents, adjacency
from cgapp.search.heuristic.candidates import Candidates
from cgapp.search.lists import FamilyList, arrow_masses, flattened, listed_blocks
from cgapp.search.posterior import summing
from cgapp.search.posterior.chain import advance
from cgapp.search.problem import Family, Problem
from cgapp.workers import parallel_map

CHAINS = 4
_MARGIN = 11.5  # a parent that costs more has odds below one in 100,000
_WORTH_EXPANDING, _SETTLED = 0.002, 0.01  # probabilities of a family
_ROUNDS = 10
_HEATS = (0.1, 0.2, 0.4, 0.7)


class Weighed(NamedTuple):
    """The arrows into one block, as [parent, child's position in the block].

    `error` is the largest standard error of an arrow between chains, `unexplored` the largest probability of a family
    whose neighbours were never scored, and `log_total` None where the DAGs were sampled.
    """

    arrows: np.ndarray
    log_total: float | None
    error: float
    unexplored: float


class _Chains:
    """Several chains on one block, whose states outlast the lists that they run on."""

    def __init__(self, problem: Problem, block: Parents, start: Dag, rng: np.random.Generator) -> None:
        self._problem, self._block = problem, block
        self._states = [[start[node] for node in block] for _ in range(CHAINS)]
        self._rngs = rng.spawn(CHAINS)

    def run(
        self, lists: Sequence[FamilyList], arrows: np.ndarray, work: float, scatter: bool
    ) -> list[dict[int, np.ndarray]]:
        """Each chain's share of visits to each family. With `scatter`, they first drift apart on flattened scores."""
        block, flat = self._block, flattened(lists, self._block)
        within = arrows[list(block)]
        affinity = within + within.T + 0.05 / len(block)
        step_work = costs.markov_step(CHAINS, len(block), len(flat.scores))
        steps = int(np.clip(work / step_work, 10 * len(block), 20_000 + 2000 * len(block)))
        choices = [
            flat.starts[:-1] + [_row_of(lists[node], parents) for node, parents in zip(block, state, strict=True)]
            for state in self._states
        ]
        visits = np.zeros((CHAINS, len(flat.scores)))

        def run(heat: float, count: int) -> None:
            heated = flat._replace(scores=flat.scores * heat)
            parallel_map(
                lambda c: advance(heated, affinity, choices[c], count, visits[c], self._rngs[c]), range(CHAINS)
            )
            self._problem.spend(count * step_work)

        for heat in (*(_HEATS if scatter else ()), 1.0):
            run(heat, steps // 16)
        visits[:] = 0
        pieces = 1 + int(5 * steps * step_work)
        for _ in range(pieces):
            run(1.0, steps // pieces + 1)
        self._states = [
            [lists[node].at(row) for node, row in zip(block, choice - flat.starts[:-1], strict=True)]
            for choice in choices
        ]
        shares = visits * len(block) / visits.sum(axis=1, keepdims=True)
        return [dict(zip(block, np.split(own, flat.starts[1:-1]), strict=True)) for own in shares]


def _row_of(families: FamilyList, parents: Parents) -> int:
    known = np.isin(families.parents, (*parents, -1)).all(axis=1)
    return int(np.argmax(known & ((families.parents >= 0).sum(axis=1) == len(parents))))


def _unexplored(
    problem: Problem, lists: Sequence[FamilyList], masses: dict[int, np.ndarray]
) -> list[tuple[float, Family]]:
    """The families worth expanding that have not been, likeliest first."""
    likely = [
        (round(float(mass[row]), 6), (child, lists[child].at(row)))
        for child, mass in masses.items()
        for row in np.flatnonzero(mass >= _WORTH_EXPANDING).tolist()
    ]
    return sorted((entry for entry in likely if entry[1] not in problem.neighbours), reverse=True)


def weigh(
    problem: Problem, block: Parents, best: Dag, rng: np.random.Generator, work: float, always_sample: bool
) -> Weighed:
    """Estimate one block's probabilities, in about `work`, in a problem that has been searched."""
    candidates, chains = Candidates(problem, block, _MARGIN), _Chains(problem, block, best, rng)
    arrows, late, last = adjacency(best)[:, list(block)].astype(float), problem.work + work / 2, False
    for done in range(_ROUNDS + 1):
        lists = candidates.lists()
        last = last or done == _ROUNDS or problem.work > late
        log_total = None
        if always_sample or sum(costs.sum_over_dags(len(part)) for part in listed_blocks(lists, block)) > work / 6:
            by_chain = chains.run(lists, arrows, work / 2 if last else work / 30, scatter=done == 0 or last)
        else:
            log_total, masses = summing.sum_over_dags(problem, lists, block)
            by_chain = [masses]
        each = np.array([arrow_masses(lists, masses) for masses in by_chain])
        arrows = each.mean(axis=0)
        wanted = _unexplored(problem, lists, {node: np.mean([own[node] for own in by_chain], axis=0) for node in block})
        largest = wanted[0][0] if wanted else 0.0
        if last or (log_total is not None and largest < _SETTLED and done):
            break
        last = largest < _SETTLED
        problem.expand(
            family for _, family in wanted[: len(block) + int(work / 8 / problem.score.neighbours_cost(block[0]))]
        )
    return Weighed(arrows, log_total, float(each.std(axis=0).max() / np.sqrt(CHAINS - 1)), largest)
