"""Lists of scored parent sets: what dynamic programming, order search and sampling all work on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cgapp.graph.space import Parents, blocks_of


class FamilyList(NamedTuple):
    """One variable's parent sets, best first. Rows of `parents` are filled up with −1."""

    parents: np.ndarray
    scores: np.ndarray

    def at(self, row: int) -> Parents:
        return tuple(sorted([parent for parent in self.parents[row].tolist() if parent >= 0]))


class FlatLists(NamedTuple):
    """The lists of some variables, end to end, for a kernel.

    Attributes:
        starts: Where each variable's families begin, [variable + 1].
        parents: Each family's parents among those variables, by their position, filled up with −1: [family, parent].
        scores: Each family's score. A variable's best comes first.
    """

    starts: np.ndarray
    parents: np.ndarray
    scores: np.ndarray

    @property
    def masks(self) -> np.ndarray:
        """Each family's `parents` as bits."""
        return np.append(1 << np.arange(len(self.starts) - 1), 0)[self.parents].sum(axis=1)


def stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Tables of parents of different widths, one below the other."""
    result = np.full((sum(map(len, parts)), max(1, *(part.shape[1] for part in parts))), -1, np.int16)
    row = 0
    for part in parts:
        result[row : row + len(part), : part.shape[1]] = part
        row += len(part)
    return result


def flattened(lists: Sequence[FamilyList], nodes: Sequence[int]) -> FlatLists:
    """The lists of `nodes`."""
    position = np.full(len(lists) + 1, -1, np.int16)
    position[list(nodes)] = np.arange(len(nodes))
    inner = position[stacked([lists[node].parents for node in nodes])]
    inner.sort(axis=1)
    starts = np.cumsum([0, *(len(lists[node].scores) for node in nodes)])
    widest = max(1, int((inner.max(axis=0) >= 0).sum()))
    return FlatLists(
        starts, inner[:, : -widest - 1 : -1].copy(), np.concatenate([lists[node].scores for node in nodes])
    )


def listed_blocks(lists: Sequence[FamilyList], nodes: Sequence[int]) -> list[list[int]]:
    """`nodes` in groups such that no cycle of listed parents spans two."""
    possible = np.zeros((len(lists) + 1, len(nodes)), bool)
    for place, child in enumerate(nodes):
        possible[lists[child].parents, place] = True
    return [np.array(nodes)[block].tolist() for block in blocks_of(possible[list(nodes)])]


def arrow_masses(lists: Sequence[FamilyList], masses: Mapping[int, np.ndarray]) -> np.ndarray:
    """From a number for each family of some children, the sum over the families with each arrow.

    The result is [parent, child], for the children in the order of `masses`.
    """
    totals = np.zeros((len(lists), len(masses)))
    for place, (child, mass) in enumerate(masses.items()):
        parents = lists[child].parents
        totals[:, place] = np.bincount(parents.ravel() + 1, mass.repeat(parents.shape[1]), len(lists) + 1)[1:]
    return totals
