"""The k best equivalence classes that lists of families allow, by dynamic programming (after Chen and Tian 2014)."""

import heapq
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cgapp import costs
from cgapp.compiled import kernel
from cgapp.graph.space import TOLERANCE, Dag, adjacency, reachable
from cgapp.search.exact.feasibility import Task, TooLarge
from cgapp.search.exact.subset_tables import block_tables, over_orders
from cgapp.search.hashing import family_hashes
from cgapp.search.lists import FamilyList, flattened, listed_blocks
from cgapp.search.problem import Problem, ScoredDag
from cgapp.workers import parallel_map

RANKING = Task("An exact search", "order", 23, costs.best_classes)
"""The tables of the largest block take 0.9 GB."""
_MOST_ENTRIES = 20_000_000
_FIRST_MARGIN = 12.0


class _Bounds(NamedTuple):
    """One block's families, and the most that any subset of it can score.

    Attributes:
        starts, scores: As in `FlatLists`.
        masks, hashes: Each family's parents as bits, and its share of a class's hash.
        heads: For each subset, its best score as the first variables of an order.
        tails: For each subset, the best score of all other variables after it.
    """

    starts: np.ndarray
    masks: np.ndarray
    scores: np.ndarray
    hashes: np.ndarray
    heads: np.ndarray
    tails: np.ndarray


class _Block:
    """The best classes of one block."""

    def __init__(self, problem: Problem, lists: Sequence[FamilyList], nodes: list[int]) -> None:
        if len(nodes) > RANKING.largest_block:
            raise TooLarge(f"{len(nodes)} variables can all be each other's ancestors.")
        self.nodes, self._lists, self._problem = nodes, lists, problem
        self._flat = flattened(lists, nodes)
        masks = self._flat.masks
        tables = block_tables(problem, self._flat, masks, summed=False)
        heads, tails = parallel_map(lambda last: over_orders(tables, False, last), [False, True], small=len(nodes) < 13)
        hashes = np.concatenate([family_hashes(len(lists), node, lists[node].parents) for node in nodes])
        self._bounds = _Bounds(self._flat.starts, masks, self._flat.scores, hashes, heads, tails)
        problem.spend(costs.best_classes(len(nodes)) / 2)

    def classes(self, top: int, reach: float) -> tuple[np.ndarray, Callable[[int], dict[int, tuple[int, ...]]]]:
        """The scores of the best classes within `reach` of the best, and how to read off one's families."""
        heads = self._bounds.heads
        ends = np.ones(len(heads) + 1, np.int32)
        ends[0] = 0
        entries = np.zeros(1024 + top, _ENTRY)
        floor, mask = heads[-1] - reach - TOLERANCE, 1
        while mask < len(heads):
            if ends[mask] + top > len(entries):
                if len(entries) > _MOST_ENTRIES:
                    raise TooLarge("Too many networks are nearly tied. Ask for fewer.")
                entries = np.concatenate([entries, np.zeros_like(entries)])
            mask = _best_per_subset(self._bounds, floor, top, mask, ends, entries)
            self._problem.spend(0)
        self._problem.spend(costs.best_classes(len(self.nodes)) / 2)
        paths = []
        at = np.arange(ends[-2], ends[-1])
        scores = entries["score"][at]
        for _ in self.nodes:
            paths.append(entries["family"][at])
            at = entries["rest"][at]
        chosen = np.sort(np.array(paths), axis=0) - self._flat.starts[:-1, None]
        lists, nodes = self._lists, self.nodes
        return scores, lambda rank: {
            node: lists[node].at(row) for node, row in zip(nodes, chosen[:, rank], strict=True)
        }


_ENTRY = np.dtype([("score", np.float64), ("key", np.uint64), ("family", np.int32), ("rest", np.int32)])
"""One class on a subset: its score and hash, the family of its last variable, and the entry for the other variables."""


@kernel
def _best_per_subset(bounds: _Bounds, floor: float, top: int, first: int, ends: np.ndarray, entries: np.ndarray) -> int:
    """List the `top` best classes on each subset from `first` on, as entries `ends[mask]:ends[mask + 1]`.

    A class on a subset is a family for its last node and a class on the rest. Only those that can still reach `floor`
    are kept. Returns the subset at which it stopped, for room or to give a chance to cancel.
    """
    starts, masks, scores, hashes, heads, tails = bounds
    slots = 4 * top + 1
    seen_key, seen_for = np.zeros(slots, np.uint64), np.zeros(slots, np.int64)
    heap = [(0.0, 0, np.int64(0), np.int64(0))]
    for mask in range(first, min(first + 65536, len(heads))):
        used = np.int64(ends[mask])
        if used + top > len(entries):
            return mask
        need = floor - tails[mask]
        heap.clear()
        for node in range(len(starts) - 1 if heads[mask] >= need else 0):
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
            key = entries[at].key + hashes[family]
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
    return min(first + 65536, len(heads))


def _smallest_sums(first: np.ndarray, second: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `top` smallest sums of one entry from each of two ascending lists, and the positions of the two."""
    # The pair (i, j) has (i + 1)(j + 1) − 1 pairs ahead of it.
    partners = np.minimum(top // np.arange(1, len(first) + 1), len(second))
    left = np.arange(len(first)).repeat(partners)
    right = np.arange(len(left)) - (partners.cumsum() - partners).repeat(partners)
    order = np.argsort(first[left] + second[right], kind="stable")[:top]
    return first[left[order]] + second[right[order]], left[order], right[order]


def best_classes(problem: Problem, lists: Sequence[FamilyList], top: int, reach: float) -> list[ScoredDag]:
    """The best member of each of the `top` best classes, leaving out those that lose more than `reach`.

    Arrows between blocks cannot turn, so a class of the whole is one class from each block.
    """
    losses, best, ranks, readers = np.zeros(1), 0.0, np.zeros((1, 0), int), []
    for nodes in sorted(listed_blocks(lists, range(len(lists))), key=len):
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
            found.append(ScoredDag(best - loss, tuple(parents[node] for node in range(len(lists)))))
    return found


def _last_loss(lists: Sequence[FamilyList], best: Dag, top: int) -> float:
    """A bound on what the last of the `top` classes loses to `best`, from the DAGs that share an order with it.

    No two DAGs in one order are equivalent.
    """
    position = np.append(np.argsort(np.argsort(reachable(adjacency(best)).sum(axis=0), kind="stable")), -1)
    losses = np.zeros(1)
    for node, families in enumerate(lists):
        scores = families.scores[position[families.parents].max(axis=1) < position[node]][:top]
        losses = _smallest_sums(losses, scores[0] - scores, top)[0]
    return losses[-1] if len(losses) == top else np.inf


def proven_best(problem: Problem, lists_within: Callable[[float], list[FamilyList]], top: int) -> list[ScoredDag]:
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
