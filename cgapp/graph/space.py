"""Networks as the engine sees them: variables by index, and the arrows that the rules leave."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.graph.arrows import Arrow, Arrows

Parents = tuple[int, ...]
Dag = tuple[Parents, ...]
"""Each variable's parents, ascending."""

TOLERANCE = 1e-6
"""Log scores closer than this are tied, so that rounding never decides a ranking."""


def engine_order(data: Dataset) -> tuple[str, ...]:
    """Discrete variables, then continuous ones, each by name: the order of the file's columns changes nothing."""
    return (*sorted(data.discrete), *sorted(data.continuous))


def reachable(adjacent: np.ndarray) -> np.ndarray:
    """`[i, j]` is true where a path of one or more arrows leads from i to j."""
    reach = adjacent.copy()
    for middle in np.flatnonzero(adjacent.any(axis=0) & adjacent.any(axis=1)):
        reach[reach[:, middle]] |= reach[middle]
    return reach


def blocks_of(adjacent: np.ndarray) -> list[np.ndarray]:
    """The strongly connected components. No cycle spans two, so each is a search problem of its own."""
    reach = reachable(adjacent)
    leader = ((reach & reach.T) | np.eye(len(reach), dtype=bool)).argmax(axis=1)
    return [np.flatnonzero(leader == first) for first in sorted(set(leader.tolist()))]


@dataclass(frozen=True, eq=False)
class Space:
    """The DAGs that a table and its rules allow. Matrices are indexed [parent, child]."""

    names: tuple[str, ...]
    discrete: int
    allowed: np.ndarray
    required: np.ndarray
    limit: int

    @property
    def size(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def blocks(self) -> list[Parents]:
        """The groups of variables that can be each other's ancestors. Each is a search problem of its own."""
        return [tuple(block.tolist()) for block in blocks_of(self.allowed)]

    @cached_property
    def block_of(self) -> list[int]:
        """The number of each variable's block."""
        numbers = {node: number for number, block in enumerate(self.blocks) for node in block}
        return [numbers[node] for node in range(self.size)]

    @cached_property
    def sparsest(self) -> Dag:
        """The network of the required arrows alone."""
        return tuple(tuple(np.flatnonzero(column).tolist()) for column in self.required.T)

    def dag(self, arrows: Iterable[Arrow]) -> Dag:
        parents: list[list[int]] = [[] for _ in self.names]
        for parent, child in arrows:
            parents[self.index[child]].append(self.index[parent])
        return tuple(tuple(sorted(found)) for found in parents)

    def arrows(self, pairs: Iterable[tuple[int, int]]) -> Arrows:
        return tuple(sorted((self.names[parent], self.names[child]) for parent, child in pairs))


def toggled(parents: Parents, other: int) -> Parents:
    """The set with `other` added, or dropped if it was there."""
    return tuple(node for node in parents if node != other) if other in parents else tuple(sorted((*parents, other)))


def pairs_of(dag: Dag) -> list[tuple[int, int]]:
    return [(parent, child) for child, parents in enumerate(dag) for parent in parents]


def adjacency(dag: Dag) -> np.ndarray:
    matrix = np.zeros((len(dag), len(dag)), bool)
    if pairs := pairs_of(dag):
        matrix[tuple(zip(*pairs, strict=True))] = True
    return matrix
