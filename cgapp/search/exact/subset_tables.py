"""Tables over all subsets of one block of variables, as bit masks. Each either maximises or, in logs, sums."""

from typing import Any

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.search.lists import FlatLists
from cgapp.search.problem import Problem
from cgapp.workers import parallel_map

Flag = bool | np.bool_
"""Kernels pass np.bool_, because numba would compile once more for each literal."""

NEGLIGIBLE = 37.0
"""exp(−37) is below the last digit of a double."""


@inner_kernel
def combine(a: float, b: float, summed: Flag) -> float:
    """The larger of two logarithms or, if `summed`, the logarithm of their sum."""
    high, low = max(a, b), min(a, b)
    return high + np.log1p(np.exp(low - high)) if summed and low > high - NEGLIGIBLE else high


@kernel
def without_bit(mask: Any, node: int) -> Any:
    """A mask, or an array of them, without the bit of `node`, which a node's own table has no use for."""
    return (mask & ((1 << node) - 1)) | (mask >> (node + 1) << node)


@kernel
def over_subsets(table: np.ndarray, summed: Flag) -> None:
    """Combine each entry, in place, with those of all its subsets."""
    bit = 1
    while bit < len(table):
        for base in range(0, len(table), 2 * bit):
            for mask in range(base, base + bit):
                table[mask + bit] = combine(table[mask + bit], table[mask], summed)
        bit *= 2


@kernel
def fill_table(table: np.ndarray, node: int, masks: np.ndarray, scores: np.ndarray, summed: Flag) -> None:
    """For each set of other nodes, the node's families (best first) with all parents in it. A mask of −1 is skipped."""
    for mask in range(len(table)):
        table[mask] = -np.inf
    lesser = np.zeros(len(table) if summed else 0)
    for family in range(len(masks)):
        if masks[family] >= 0:
            at = without_bit(masks[family], node)
            if table[at] == -np.inf:
                table[at] = scores[family]
            elif summed and scores[family] > table[at] - NEGLIGIBLE:
                lesser[at] += np.exp(scores[family] - table[at])
    for mask in range(len(lesser)):
        if lesser[mask]:
            table[mask] += np.log1p(lesser[mask])
    over_subsets(table, summed)


@kernel
def over_orders(tables: np.ndarray, summed: Flag, backward: Flag) -> np.ndarray:
    """Over all orders, the score of each set as the first nodes; or, `backward`, of all others after it."""
    full = (1 << len(tables)) - 1
    totals = np.full(full + 1, -np.inf)
    totals[full if backward else 0] = 0.0
    for step in range(1, full + 1):
        mask = full - step if backward else step
        total = -np.inf
        for node in range(len(tables)):
            if step >> node & 1:
                total = combine(total, totals[mask ^ (1 << node)] + tables[node, without_bit(mask, node)], summed)
        totals[mask] = total
    return totals


def block_tables(problem: Problem, flat: FlatLists, masks: np.ndarray, summed: bool) -> np.ndarray:
    """[node, set of others]: the best, or the sum, of the node's families within the set."""
    size = len(flat.starts) - 1
    tables = np.empty((size, 1 << (size - 1)))

    def fill(node: int) -> None:
        own = slice(flat.starts[node], flat.starts[node + 1])
        fill_table(tables[node], node, masks[own], flat.scores[own], summed)

    for first in range(0, size, 4):
        parallel_map(fill, range(first, min(first + 4, size)), small=size < 13)
        problem.spend(0)
    return tables
