"""Arrow probabilities where scoring every family is out of reach.

The families that a search has scored are weighed, by Markov chains or, in a small half, by exact summation. Those that
turn out to matter get their neighbours scored, and the two steps alternate until no likely family is left unexplored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cgapp.graph.space import Dag, Parents, adjacency
from cgapp.search import summing
from cgapp.search.chain import advance
from cgapp.search.families import Explored, Families, arrow_masses, blocks, pack
from cgapp.search.problem import Family, Problem
from cgapp.workers import parallel_map

CHAINS = 4
_MARGIN = 11.5  # a parent that costs more has odds below one in 100,000
_WORTH_SCANNING, _SETTLED = 0.002, 0.01  # probabilities of a family
_ROUNDS = 10
_HEATS = (0.1, 0.2, 0.4, 0.7)


class Weighed(NamedTuple):
    """One half's arrows, as [parent, child].

    `error` is the largest standard error of an arrow between chains, `unexplored` the largest probability of a family
    whose neighbours were never scored, and `log_total` None where the DAGs were sampled.
    """

    arrows: np.ndarray
    log_total: float | None
    error: float
    unexplored: float


class _Chains:
    """Several chains on one half, whose states outlast the lists that they run on."""

    def __init__(self, problem: Problem, half: range, start: Dag, rng: np.random.Generator) -> None:
        self._problem, self._half = problem, half
        self._states = [[start[node] for node in half] for _ in range(CHAINS)]
        self._rngs = rng.spawn(CHAINS)

    def run(
        self, lists: Sequence[Families], arrows: np.ndarray, work: float, scatter: bool
    ) -> list[dict[int, np.ndarray]]:
        """Each chain's share of visits to each family. With `scatter`, they first drift apart on flattened scores."""
        half, packed = self._half, pack(lists, self._half)
        within = arrows[half.start : half.stop, half.start : half.stop]
        affinity = within + within.T + 0.05 / len(half)
        step_work = CHAINS / 1.8 * (1.5e-5 + 1e-7 * len(half) + 7e-8 * len(packed.scores) / len(half))
        steps = int(np.clip(work / step_work, 10 * len(half), 20_000 + 2000 * len(half)))
        choices = [
            packed.starts[:-1] + [_row_of(lists[node], parents) for node, parents in zip(half, state, strict=True)]
            for state in self._states
        ]
        visits = np.zeros((CHAINS, len(packed.scores)))

        def run(heat: float, count: int) -> None:
            heated = (packed.starts, packed.inner, packed.scores * heat)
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
            [lists[node].at(row) for node, row in zip(half, choice - packed.starts[:-1], strict=True)]
            for choice in choices
        ]
        shares = visits * len(half) / visits.sum(axis=1, keepdims=True)
        return [dict(zip(half, np.split(own, packed.starts[1:-1]), strict=True)) for own in shares]


def _row_of(families: Families, parents: Parents) -> int:
    known = np.isin(families.parents, (*parents, -1)).all(axis=1)
    return int(np.argmax(known & ((families.parents >= 0).sum(axis=1) == len(parents))))


def _unexplored(
    problem: Problem, lists: Sequence[Families], masses: dict[int, np.ndarray]
) -> list[tuple[float, Family]]:
    """The families worth a scan that have had none, likeliest first."""
    likely = [
        (round(float(mass[row]), 6), (child, lists[child].at(row)))
        for child, mass in masses.items()
        for row in np.flatnonzero(mass >= _WORTH_SCANNING).tolist()
    ]
    return sorted((entry for entry in likely if entry[1] not in problem.scans), reverse=True)


def weigh(
    problem: Problem, half: range, best: Dag, rng: np.random.Generator, work: float, always_sample: bool
) -> Weighed:
    """Estimate one half's probabilities, in about `work`, in a problem that has been searched."""
    explored, chains = Explored(problem, half, _MARGIN), _Chains(problem, half, best, rng)
    arrows, late, last = adjacency(best).astype(float), problem.work + work / 2, False
    for done in range(_ROUNDS + 1):
        lists = explored.lists()
        last = last or done == _ROUNDS or problem.work > late
        log_total = None
        if always_sample or sum(summing.block_seconds(len(block)) for block in blocks(lists, half)) > work / 6:
            by_chain = chains.run(lists, arrows, work / 2 if last else work / 30, scatter=done == 0 or last)
        else:
            log_total, masses = summing.sum_over_dags(problem, lists, half)
            by_chain = [masses]
        each = np.array([arrow_masses(lists, masses) for masses in by_chain])
        arrows = each.mean(axis=0)
        wanted = _unexplored(problem, lists, {node: np.mean([own[node] for own in by_chain], axis=0) for node in half})
        largest = wanted[0][0] if wanted else 0.0
        if last or (log_total is not None and largest < _SETTLED and done):
            break
        last = largest < _SETTLED
        problem.fetch(family for _, family in wanted[: len(half) + int(work / 8 / problem.scan_work(half.start))])
    return Weighed(arrows, log_total, float(each.std(axis=0).max() / np.sqrt(CHAINS - 1)), largest)
