"""Arrow probabilities where scoring every family is out of reach.

The families that a search has scored are weighed, by Markov chains or, in small blocks, by exact summation. Those that
turn out to matter get their neighbours scored, and the two steps alternate until the probabilities stop changing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cgapp.graph.space import Dag, Parents, adjacency
from cgapp.search import summing
from cgapp.search.chain import advance
from cgapp.search.families import Explored, Families, arrow_masses, blocks, pack
from cgapp.search.problem import Problem
from cgapp.workers import parallel_map

CHAINS = 4
_MARGIN = 14.0  # a parent that costs more has odds below one in a million
_LEAST_MASS = 0.002
_ROUNDS = 8
_HEATS = (0.1, 0.2, 0.4, 0.7)


class Estimate(NamedTuple):
    """`error` is the largest standard error of an arrow between chains; `drift` the last change from new families."""

    arrows: np.ndarray
    log_total: float | None
    error: float
    drift: float
    families: int


class _Chains:
    """Several chains, whose states outlast the lists that they run on."""

    def __init__(self, problem: Problem, start: Dag, rng: np.random.Generator) -> None:
        self._problem = problem
        self._states: list[list[Parents]] = [list(start) for _ in range(CHAINS)]
        self._rngs = rng.spawn(CHAINS)

    def run(self, lists: Sequence[Families], arrows: np.ndarray, work: float, scatter: bool) -> list[list[np.ndarray]]:
        """Each chain's share of visits to each family. With `scatter`, they first drift apart on flattened scores."""
        masses = [[np.empty(0)] * len(lists) for _ in range(CHAINS)]
        for half in self._problem.space.halves:
            self._run_half(lists, half, arrows, work * len(half) / len(lists), scatter, masses)
        return masses

    def _run_half(
        self, lists: Sequence[Families], half: range, arrows: np.ndarray, work: float, scatter: bool, masses: list
    ) -> None:
        packed = pack(lists, half)
        part = slice(half.start, half.stop)
        affinity = arrows[part, part] + arrows[part, part].T + 0.05 / len(half)
        step_work = CHAINS / 1.8 * (2.5e-5 + 2e-7 * len(half) + 4e-8 * len(packed.scores) / len(half))
        steps = int(np.clip(work / step_work, 10 * len(half), 2000 * len(half)))
        choices = [packed.starts[:-1] + [_row_of(lists[node], state[node]) for node in half] for state in self._states]
        visits = np.zeros((CHAINS, len(packed.scores)))

        def run(heat: float, count: int) -> None:
            heated = (packed.starts, packed.inner, packed.scores * heat)
            parallel_map(
                lambda c: advance(heated, affinity, choices[c], count, visits[c], self._rngs[c]), range(CHAINS)
            )
            self._problem.spend(count * step_work)

        for heat in (*(_HEATS if scatter else ()), 1.0):
            run(heat, steps // 10)
        visits[:] = 0
        pieces = 1 + int(5 * steps * step_work)
        for _ in range(pieces):
            run(1.0, steps // pieces + 1)
        for chain, choice in enumerate(choices):
            for place, node in enumerate(half):
                own = visits[chain, packed.starts[place] : packed.starts[place + 1]]
                masses[chain][node] = own / own.sum()
                self._states[chain][node] = lists[node].at(choice[place] - packed.starts[place])


def _row_of(families: Families, parents: Parents) -> int:
    known = np.isin(families.parents, (*parents, -1)).all(axis=1)
    return int(np.argmax(known & ((families.parents >= 0).sum(axis=1) == len(parents))))


def _widen(problem: Problem, lists: Sequence[Families], masses: Sequence[np.ndarray], work: float) -> bool:
    """Scan the likeliest families that have not been. False if there were none."""
    likely = [
        (-round(float(mass[row]), 6), child, families.at(row))
        for child, (families, mass) in enumerate(zip(lists, masses, strict=True))
        for row in np.flatnonzero(mass >= _LEAST_MASS).tolist()
    ]
    wanted = [(child, parents) for _, child, parents in sorted(likely) if (child, parents) not in problem.scans]
    affordable = np.searchsorted(np.cumsum([problem.scan_work(child) for child, _ in wanted]), work)
    problem.fetch(wanted[: max(affordable, len(lists))])
    return bool(wanted)


def estimate_arrows(
    problem: Problem, best: Dag, rng: np.random.Generator, work: float, always_sample: bool
) -> Estimate:
    """Estimate the probabilities from a problem that has been searched, in about `work` more."""
    explored, chains = Explored(problem, _MARGIN), _Chains(problem, best, rng)
    arrows, drift, until = adjacency(best).astype(float), 1.0, problem.work + work
    problem.fetch(enumerate(best))
    for done in range(_ROUNDS + 1):
        lists = explored.lists()
        last = done == _ROUNDS or drift < 0.005 or problem.work > until - work / 2
        summed = not always_sample and sum(summing.block_seconds(len(block)) for block in blocks(lists)) <= work / 8
        if summed:
            log_total, masses = summing.sum_over_dags(problem, lists)
            by_chain = [masses]
        else:
            by_chain = chains.run(lists, arrows, work / 2 if last else work / 24, scatter=done == 0 or last)
            masses = [np.mean(parts, axis=0) for parts in zip(*by_chain, strict=True)]
        each = np.array([arrow_masses(lists, chain) for chain in by_chain])
        noise = each.std(axis=0) / np.sqrt(max(len(each) - 1, 1))
        change, arrows = np.abs(each.mean(axis=0) - arrows), each.mean(axis=0)
        if summed:
            drift = float(change.max()) if done else 1.0
            last = last or drift < 0.005
        if last:
            break
        if not _widen(problem, lists, masses, work / 10):
            drift = 0.0
            if summed:
                break
    if not summed:
        drift = _unscanned_share(problem, lists, masses)
    return Estimate(arrows, log_total if summed else None, float(noise.max()), drift, sum(len(f.scores) for f in lists))


def _unscanned_share(problem: Problem, lists: Sequence[Families], masses: Sequence[np.ndarray]) -> float:
    """The largest probability of one family whose neighbours were never scored."""
    return max(
        (
            float(mass[row])
            for child, (families, mass) in enumerate(zip(lists, masses, strict=True))
            for row in np.flatnonzero(mass >= 0.01).tolist()
            if (child, families.at(row)) not in problem.scans
        ),
        default=0.0,
    )
