"""How many DAGs there are: Robinson's recursion (Bøttcher §8), and the same under rules."""

import decimal
import itertools
import math
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.constraints import Constraints
from cgapp.graph.space import Space, blocks_of

_MOST_TERMS = 60_000
_MOST_VARIABLES = 150  # beyond this the count has thousands of digits and is slow to reach


@lru_cache(maxsize=64)
def _robinson(nodes: int) -> int:
    counts = [1]
    for n in range(1, nodes + 1):
        counts.append(sum((-1) ** (i + 1) * math.comb(n, i) * counts[n - i] << i * (n - i) for i in range(1, n + 1)))
    return counts[nodes]


def count_dags(discrete: int, continuous: int) -> int:
    """The number of DAGs in which no discrete variable has a continuous parent.

    >>> count_dags(2, 2)
    144
    """
    if min(discrete, continuous) < 0:
        raise InputError("The numbers of discrete and continuous variables cannot be negative.")
    return _robinson(discrete) * _robinson(continuous) << discrete * continuous


def count_allowed(data: Dataset, rules: Constraints | None = None) -> int | None:
    """The number of DAGs that keep the rules; None where the rules are too irregular or the table too wide."""
    space = (rules or Constraints()).space(data)
    return _total_weight(space, space.allowed.astype(int), int)


def log_total_weight(space: Space, log_weights: np.ndarray) -> float | None:
    """The log of the sum, over all allowed DAGs, of the product of their arrows' weights."""
    # The sum alternates, and cancels up to one binary digit for each variable.
    with decimal.localcontext(prec=30 + space.size):
        total = _total_weight(space, np.exp(log_weights), decimal.Decimal)
        return None if total is None else float(decimal.Decimal(total).ln())


def _total_weight(space: Space, weights: np.ndarray, number: Callable[[Any], Any]) -> Any:
    blocks = blocks_of(space.allowed)
    if max(map(len, blocks)) > _MOST_VARIABLES:
        return None
    signed = np.where(space.required, -weights, weights)
    grouped = [_interchangeable(signed, block) for block in blocks]
    if sum(math.prod(math.comb(len(kind) + 2, 2) for kind in kinds) for kinds in grouped) > _MOST_TERMS:
        return None
    return math.prod(_block_weight(signed, kinds, space.limit, number) for kinds in grouped)


def _interchangeable(signed: np.ndarray, block: np.ndarray) -> list[list[int]]:
    """The block's variables, in kinds whose members the rules treat alike."""
    kinds: list[list[int]] = []
    for node in block:
        for kind in kinds:
            swap = np.arange(len(signed))
            swap[[node, kind[0]]] = kind[0], node
            same_parents = np.array_equal(signed[swap, node], signed[:, kind[0]])
            if same_parents and np.array_equal(signed[node, swap[block]], signed[kind[0], block]):
                kind.append(node)
                break
        else:
            kinds.append([node])
    return kinds


def _block_weight(signed: np.ndarray, kinds: list[list[int]], limit: int, number: Callable[[Any], Any]) -> Any:
    """Inclusion and exclusion over the set of sinks, counting only how many of each kind it holds."""
    outside = np.ones(len(signed), bool)
    outside[[node for kind in kinds for node in kind]] = False
    sizes = [len(kind) for kind in kinds]
    sums: dict[tuple[int, ...], Any] = {(0,) * len(kinds): number(1)}
    for placed in itertools.product(*(range(size + 1) for size in sizes)):
        available = outside.copy()
        for kind, count in zip(kinds, placed, strict=True):
            available[kind[:count]] = True
        terms: list[tuple[tuple[int, ...], Any]] = [((), -sums[placed])]
        for kind, count in zip(kinds, placed, strict=True):
            each = -_parent_sets(signed[:, kind[-1]], available, limit, number)
            powers = itertools.accumulate([each] * (len(kind) - count), lambda a, b: a * b, initial=1)
            factors = [math.comb(count + sinks, sinks) * power for sinks, power in enumerate(powers)]
            terms = [
                ((*state, count + sinks), term * factor)
                for state, term in terms
                for sinks, factor in enumerate(factors)
            ]
        for state, term in terms[1:]:
            sums[state] = sums.get(state, 0) + term
    return sums[tuple(sizes)]


def _parent_sets(signed: np.ndarray, available: np.ndarray, limit: int, number: Callable[[Any], Any]) -> Any:
    """The summed weight of one variable's parent sets among the available variables. Required ones are negative."""
    required = signed < 0
    if (required & ~available).any():
        return 0
    optional = Counter(signed[available & (signed > 0)].tolist())
    room = limit - int(required.sum())
    fixed = math.prod(number(-weight) for weight in signed[required].tolist())
    if room >= optional.total():
        return fixed * math.prod((1 + number(weight)) ** count for weight, count in optional.items())
    by_size = np.array([1], object)
    for weight, count in optional.items():
        choices = [math.comb(count, size) * number(weight) ** size for size in range(min(count, room) + 1)]
        by_size = np.convolve(by_size, np.array(choices, object))[: room + 1]
    return fixed * sum(by_size)
