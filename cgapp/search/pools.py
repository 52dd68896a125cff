"""Which sets of variables exact search must score, and what that will cost."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgapp.graph.space import Parents, Space
from cgapp.search.problem import Problem


class Cost(NamedTuple):
    seconds: float
    memory: float


@dataclass(frozen=True)
class Pool:
    """Children whose families all come from the same variables: `inner` of their own half, and discrete `outer`."""

    children: Parents
    inner: Parents
    outer: Parents


def _pools(space: Space, half: range) -> list[Pool]:
    """One pool for each set of candidates that no other contains."""
    groups: dict[frozenset[int], list[int]] = {}
    candidates = {child: frozenset([child, *np.flatnonzero(space.allowed[:, child]).tolist()]) for child in half}
    for child in sorted(half, key=lambda child: -len(candidates[child])):
        home = next((group for group in groups if candidates[child] <= group), candidates[child])
        groups.setdefault(home, []).append(child)
    return [_pool(half, children, group) for group, children in groups.items()]


def _pool(half: range, children: list[int], candidates: frozenset[int]) -> Pool:
    return Pool(
        tuple(children), tuple(sorted(candidates.intersection(half))), tuple(sorted(candidates.difference(half)))
    )


def count_subsets(items: int, largest: int) -> float:
    return float(min(sum(math.comb(items, size) for size in range(min(largest, items, 60) + 1)), 10**30))


def cover(items: int) -> int:
    """How many subsets of that many items one scan accounts for, when all are wanted."""
    return 1 << (items.bit_length() - 1)


def pool_cost(problem: Problem, pool: Pool, limit: int) -> Cost:
    scorer, inner = problem.scorer, len(pool.inner)
    discrete = pool.inner[0] < problem.space.discrete
    levels = scorer.table.levels[list(pool.inner if discrete else pool.outer)]
    typical = float(np.exp(np.log(levels).mean())) if len(levels) else 1.0
    per_call = 6e-5 + 3 * (scorer.imaginary.seconds_for_shares + scorer.imaginary.seconds_for_moments)
    occurring = len(scorer.statistics.counts)

    def configurations(size: int) -> float:
        return occurring / (1 + occurring / typical**size)

    sets = count_subsets(inner, limit + 1)
    seconds = families = 0.0
    if discrete:
        for size in range(min(limit, inner - 1, 60) + 1):
            each = problem.scan_work(pool.inner[0]) / 2 + 3e-8 * scorer.table.discrete * configurations(size + 1)
            seconds += math.comb(inner - 1, size) * each
        seconds *= 2 / cover(inner) if limit + 1 >= inner else 1
        families = sets
    else:
        for size in range(min(limit, len(pool.outer), 60) + 1):
            below, depth = count_subsets(inner, limit + 1 - size), min(limit + 1 - size, inner / 2)
            passing = 3e-10 * len(scorer.statistics.sums) * (inner + 8) * (inner if size < limit else 2)
            each = below * (configurations(size) + 12) * (6e-9 + 2e-10 * depth**2)
            seconds += math.comb(len(pool.outer), size) * (per_call + (passing + each) / 1.8)
            families += math.comb(len(pool.outer), size) * below
    width = min(limit + 1, inner)
    seconds += (2e-8 * families + 6e-9 * sets * width) * len(pool.children) * min(
        1, width / inner
    ) + 2e-8 * sets * width
    return Cost(seconds, 30 * families + 16 * sets * width)


def plan(problem: Problem, limit: int) -> tuple[list[Pool], Cost]:
    """The cheaper way to score all families of up to `limit` parents: pool by pool, or each half in one."""
    chosen: list[tuple[list[Pool], Cost]] = []
    for half in problem.space.halves:
        apart = _pools(problem.space, half)
        together = [_pool(half, list(half), frozenset().union(*(pool.inner + pool.outer for pool in apart)))]
        costed = [(pools, _total([pool_cost(problem, pool, limit) for pool in pools])) for pools in (together, apart)]
        chosen.append(min(costed, key=lambda option: option[1].seconds))
    return [pool for pools, _ in chosen for pool in pools], _total([cost for _, cost in chosen])


def _total(costs: list[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), sum(cost.memory for cost in costs))
