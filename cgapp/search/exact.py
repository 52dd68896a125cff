"""The k best equivalence classes that lists of families allow, by dynamic programming (after Chen and Tian 2014)."""

import heapq
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cgapp.compiled import kernel
from cgapp.errors import InputError
from cgapp.graph.space import TOLERANCE, Dag, adjacency, reachable
from cgapp.search.families import Families, Packed, blocks, family_hashes, pack
from cgapp.search.lattice import chains, fill_table
from cgapp.search.problem import Problem
from cgapp.workers import parallel_map

LARGEST_BLOCK = 23
"""Its tables take 0.9 GB."""
_MOST_ENTRIES = 20_000_000
_FIRST_MARGIN = 12.0


class Found(NamedTuple):
    score: float
    dag: Dag


class TooLarge(InputError):
    """Exact search would not fit."""


def block_seconds(size: int) -> float:
    return 2e-8 * size * 2.0 ** min(size, 100)


def block_tables(problem: Problem, packed: Packed, masks: np.ndarray, summed: bool) -> np.ndarray:
    """[node, set of others]: the best, or the sum, of the node's families within the set."""
    size = len(packed.starts) - 1
    tables = np.empty((size, 1 << (size - 1)))

    def fill(node: int) -> None:
        own = slice(packed.starts[node], packed.starts[node + 1])
        fill_table(tables[node], node, masks[own], packed.scores[own], summed)

    for first in range(0, size, 4):
        parallel_map(fill, range(first, min(first + 4, size)), small=size < 13)
        problem.spend(0)
    return tables


class _Block:
    """One block's lists, with the best score of every subset before and after the others."""

    def __init__(self, problem: Problem, lists: Sequence[Families], nodes: list[int]) -> None:
        if len(nodes) > LARGEST_BLOCK:
            raise TooLarge(f"{len(nodes)} variables of one type can all be each other's ancestors.")
        self.nodes, self._lists, self._problem = nodes, lists, problem
        self._packed = pack(lists, nodes)
        self._masks = self._packed.masks
        self._tables = block_tables(problem, self._packed, self._masks, summed=False)
        self._before, self._after = parallel_map(
            lambda backward: chains(self._tables, False, backward), [False, True], small=len(nodes) < 13
        )
        problem.spend(block_seconds(len(nodes)) / 2)

    def classes(self, top: int, reach: float) -> tuple[np.ndarray, Callable[[int], dict[int, tuple[int, ...]]]]:
        """The scores of the best classes within `reach` of the best, and how to read off one's families."""
        keys = np.concatenate([family_hashes(len(self._lists), node, self._lists[node].parents) for node in self.nodes])
        ends = np.ones(len(self._before) + 1, np.int32)
        ends[0] = 0
        entries = np.zeros(1024 + top, _ENTRY)
        floor, mask = self._before[-1] - reach - TOLERANCE, 1
        while mask < len(self._before):
            if ends[mask] + top > len(entries):
                if len(entries) > _MOST_ENTRIES:
                    raise TooLarge("Too many networks are nearly tied. Ask for fewer.")
                entries = np.concatenate([entries, np.zeros_like(entries)])
            arrays = (
                self._packed.starts,
                self._masks,
                self._packed.scores,
                keys,
                self._tables,
                self._before,
                self._after,
            )
            mask = _best_per_subset(*arrays, floor, top, mask, ends, entries)
            self._problem.spend(0)
        self._problem.spend(block_seconds(len(self.nodes)) / 2)
        paths = []
        at = np.arange(ends[-2], ends[-1])
        scores = entries["score"][at]
        for _ in self.nodes:
            paths.append(entries["family"][at])
            at = entries["rest"][at]
        chosen = np.sort(np.array(paths), axis=0) - self._packed.starts[:-1, None]
        lists, nodes = self._lists, self.nodes
        return scores, lambda rank: {
            node: lists[node].at(row) for node, row in zip(nodes, chosen[:, rank], strict=True)
        }


_ENTRY = np.dtype([("score", np.float64), ("key", np.uint64), ("family", np.int32), ("rest", np.int32)])


@kernel
def _best_per_subset(
    starts: np.ndarray,
    masks: np.ndarray,
    scores: np.ndarray,
    keys: np.ndarray,
    tables: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    floor: float,
    top: int,
    first: int,
    ends: np.ndarray,
    entries: np.ndarray,
) -> int:
    """List the `top` best classes on each subset from `first` on, as entries `ends[mask]:ends[mask + 1]`.

    A class on a subset is a family for its last node and a class on the rest. Only those that can still reach `floor`
    are kept. Returns the subset at which it stopped, for room or to give a chance to cancel.
    """
    slots = 4 * top + 1
    seen_key, seen_for = np.zeros(slots, np.uint64), np.zeros(slots, np.int64)
    heap = [(0.0, 0, np.int64(0), np.int64(0))]
    for mask in range(first, min(first + 65536, len(before))):
        used = np.int64(ends[mask])
        if used + top > len(entries):
            return mask
        need = floor - after[mask]
        heap.clear()
        for node in range(len(tables) if before[mask] >= need else 0):
            rest = mask & ~(1 << node)
            if rest == mask or ends[rest] == ends[rest + 1]:
                continue
            head, taken = entries[ends[rest]].score, 0
            for family in range(starts[node], starts[node + 1]):
                if head + scores[family] < need or taken == top:
                    break
                if masks[family] & ~rest == 0:
                    taken += 1
                    heapq.heappush(
                        heap, (-head - scores[family], family, np.int64(ends[rest]), np.int64(ends[rest + 1]))
                    )
        while len(heap) and used < ends[mask] + top:
            loss, family, at, stop = heapq.heappop(heap)
            key = entries[at].key + keys[family]
            slot = np.int64(key % np.uint64(slots))
            while seen_for[slot] == mask and seen_key[slot] != key:
                slot = (slot + 1) % slots
            if seen_for[slot] != mask:
                seen_for[slot], seen_key[slot] = mask, key
                entry = entries[used]
                entry.score, entry.key, entry.family, entry.rest = -loss, key, family, at
                used += 1
            if at + 1 < stop and entries[at + 1].score + scores[family] >= need:
                heapq.heappush(heap, (-entries[at + 1].score - scores[family], family, at + 1, stop))
        ends[mask + 1] = used
    return min(first + 65536, len(before))


def _smallest_sums(first: np.ndarray, second: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `top` smallest sums of one entry from each of two ascending lists, and the positions of the two."""
    # The pair (i, j) has (i + 1)(j + 1) − 1 pairs ahead of it.
    partners = np.minimum(top // np.arange(1, len(first) + 1), len(second))
    left = np.arange(len(first)).repeat(partners)
    right = np.arange(len(left)) - (partners.cumsum() - partners).repeat(partners)
    order = np.argsort(first[left] + second[right], kind="stable")[:top]
    return first[left[order]] + second[right[order]], left[order], right[order]


def best_classes(problem: Problem, lists: Sequence[Families], top: int, reach: float) -> list[Found]:
    """The best member of each of the `top` best classes, leaving out those that lose more than `reach`.

    Arrows between blocks cannot turn, so a class of the whole is one class from each block.
    """
    losses, best, ranks, readers = np.zeros(1), 0.0, np.zeros((1, 0), int), []
    for nodes in sorted(blocks(lists, range(len(lists))), key=len):
        scores, reader = _Block(problem, lists, nodes).classes(top, reach)
        losses, left, right = _smallest_sums(losses, scores[0] - scores, top)
        best, ranks = best + scores[0], np.column_stack([ranks[left], right])
        readers.append(cache(reader))
        if len(losses) == top:
            reach = min(reach, losses[-1])
    found = []
    for loss, row in zip(losses.tolist(), ranks.tolist(), strict=True):
        if loss <= reach + TOLERANCE:
            parents = {node: own for read, rank in zip(readers, row, strict=True) for node, own in read(rank).items()}
            found.append(Found(best - loss, tuple(parents[node] for node in range(len(lists)))))
    return found


def _last_loss(lists: Sequence[Families], best: Dag, top: int) -> float:
    """A bound on what the last of the `top` classes loses to `best`, from the DAGs that share an order with it.

    No two DAGs in one order are equivalent.
    """
    position = np.append(np.argsort(np.argsort(reachable(adjacency(best)).sum(axis=0), kind="stable")), -1)
    losses = np.zeros(1)
    for node, families in enumerate(lists):
        scores = families.scores[position[families.parents].max(axis=1) < position[node]][:top]
        losses = _smallest_sums(losses, scores[0] - scores, top)[0]
    return losses[-1] if len(losses) == top else np.inf


def proven_best(problem: Problem, lists_within: Callable[[float], list[Families]], top: int) -> list[Found]:
    """The `top` best classes of all.

    Lists pruned by a margin hold every network that loses no more than it, and the smaller it is, the smaller the
    blocks. So the optimum comes first, and from it the margin.
    """
    margin = _FIRST_MARGIN if top > 1 else TOLERANCE
    lists = lists_within(margin)  # first, since narrower lists are cut from it
    optimum = best_classes(problem, lists_within(TOLERANCE), 1, 0.0)
    if top == 1:
        return optimum
    reach = _last_loss(lists, optimum[0].dag, top)
    while reach > margin:
        margin = min(reach, 4 * margin if margin < 200 else np.inf)
        reach = _last_loss(lists_within(margin), optimum[0].dag, top)
    return best_classes(problem, lists_within(reach + TOLERANCE), top, reach)
