"""The subsets of some items, up to a size, as arrays."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np


class Subsets(NamedTuple):
    """The subsets of range(n) up to some size, smallest first. Those of size k are `starts[k]:starts[k + 1]`."""

    members: np.ndarray  # ascending, filled up with −1
    without: np.ndarray  # the subset that is left without each member
    starts: list[int]


def _listed(items: int, largest: int) -> Subsets:
    largest = min(largest, items)
    starts = [0, *np.cumsum([math.comb(items, size) for size in range(largest + 1)]).tolist()]
    members = np.full((starts[-1], largest), -1, np.int16)
    without = np.zeros((starts[-1], largest), np.int32)
    for size in range(1, largest + 1):
        for last in range(size - 1, items):  # in this order, the subsets of range(last) come first in each size
            count, row = math.comb(last, size - 1), starts[size] + math.comb(last, size)
            rows, shorter = slice(row, row + count), slice(starts[size - 1], starts[size - 1] + count)
            members[rows], members[rows, size - 1] = members[shorter], last
            if size > 1:
                without[rows, : size - 1] = without[shorter, : size - 1] + (starts[size - 1] - starts[size - 2] + count)
            without[rows, size - 1] = np.arange(shorter.start, shorter.stop)
    return Subsets(members, without, starts)


_remembered = lru_cache(maxsize=32)(_listed)


def subsets(items: int, largest: int) -> Subsets:
    """Those of at most `largest` members."""
    return (_remembered if count_subsets(items, largest) < 10_000 else _listed)(items, largest)


def chosen(items: tuple[int, ...], members: np.ndarray) -> tuple[int, ...]:
    """The items in one row of `members`."""
    return tuple(items[member] for member in members.tolist() if member >= 0)


def count_subsets(items: int, largest: int) -> float:
    """How many there are, but at most 10³⁰."""
    return float(min(sum(math.comb(items, size) for size in range(min(largest, items, 60) + 1)), 10**30))
