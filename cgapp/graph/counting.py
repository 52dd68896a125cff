"""How many DAGs there are: Robinson's recursion (Bøttcher §8), and the same under rules."""

import decimal
import itertools
import math
import threading
from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.constraints import Constraints, Forms
from cgapp.graph.space import Space, blocks_of

_MOST_TERMS = 60_000
_MOST_VARIABLES = 150  # beyond this the count has thousands of digits and is slow to reach


@lru_cache(maxsize=64)
def _robinson(nodes: int) -> int:
    counts = [1]
    for n in range(1, nodes + 1):
        counts.append(sum((-1) ** (i + 1) * math.comb(n, i) * counts[n - i] << i * (n - i) for i in range(1, n + 1)))
    return counts[nodes]


@checked
def count_dags(discrete: int, continuous: int) -> int:
    """The number of DAGs in which no discrete variable has a continuous parent.

    >>> count_dags(2, 2)
    144
    """
    if min(discrete, continuous) < 0:
        raise InputError("The numbers of discrete and continuous variables cannot be negative.")
    return _robinson(discrete) * _robinson(continuous) << discrete * continuous


def count_allowed(data: Dataset, rules: Constraints | None = None, prior: Forms | None = None) -> int | None:
    """The number of DAGs that keep the rules; None where the rules are too irregular or the table too wide."""
    space = (rules or Constraints()).space(data, prior)
    return _total_weight(space, space.allowed.astype(int), [1] * (space.limit + 1))


@cached(
    LRUCache(8),  # every point of a sweep asks for the same
    key=lambda space, *arrays: (space.limit, space.required.tobytes(), *(array.tobytes() for array in arrays)),
    lock=threading.Lock(),
)
def log_total_weight(space: Space, log_weights: np.ndarray, log_sizes: np.ndarray) -> float | None:
    """The log of the sum, over all allowed DAGs, of the product of their arrows' and family sizes' weights."""
    # The sum alternates, and cancels up to one binary digit for each variable.
    with decimal.localcontext(prec=30 + space.size):
        by_size = [decimal.Decimal(weight).exp() for weight in log_sizes[: space.limit + 1].tolist()]
        total = _total_weight(space, np.exp(log_weights), by_size)
        return None if total is None else float(decimal.Decimal(total).ln())


def _total_weight(space: Space, weights: np.ndarray, by_size: list[Any]) -> Any:
    """`by_size` weighs families up to the parent limit. Its type, int or Decimal, is that of the arithmetic."""
    blocks = blocks_of(space.allowed)
    if max(map(len, blocks)) > _MOST_VARIABLES:
        return None
    signed = np.where(space.required, -weights, weights)
    grouped = [_interchangeable(signed, block) for block in blocks]
    if sum(math.prod(math.comb(len(kind) + 2, 2) for kind in kinds) for kinds in grouped) > _MOST_TERMS:
        return None
    return math.prod(_block_weight(signed, kinds, by_size) for kinds in grouped)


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


def _block_weight(signed: np.ndarray, kinds: list[list[int]], by_size: list[Any]) -> Any:
    """Inclusion and exclusion over the set of sinks, counting only how many of each kind it holds."""
    outside = np.ones(len(signed), bool)
    outside[[node for kind in kinds for node in kind]] = False
    sizes = [len(kind) for kind in kinds]
    sums: dict[tuple[int, ...], Any] = {(0,) * len(kinds): 1}
    for placed in itertools.product(*(range(size + 1) for size in sizes)):
        available = outside.copy()
        for kind, count in zip(kinds, placed, strict=True):
            available[kind[:count]] = True
        terms: list[tuple[tuple[int, ...], Any]] = [((), -sums[placed])]
        for kind, count in zip(kinds, placed, strict=True):
            each = -_parent_sets(signed[:, kind[-1]], available, by_size) if count < len(kind) else 0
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


def _parent_sets(signed: np.ndarray, available: np.ndarray, by_size: list[Any]) -> Any:
    """The summed weight of one variable's parent sets among the available variables. Required ones are negative."""
    required = signed < 0
    if (required & ~available).any():
        return 0
    number, weights = type(by_size[0]), by_size[int(required.sum()) :]
    sets = np.array([math.prod(number(-weight) for weight in signed[required].tolist())], object)
    for weight, count in Counter(signed[available & (signed > 0)].tolist()).items():
        choices = [math.comb(count, size) * number(weight) ** size for size in range(min(count + 1, len(weights)))]
        sets = np.convolve(sets, np.array(choices, object))[: len(weights)]
    return np.dot(sets, np.array(weights[: len(sets)], object))
