"""The best network that a heuristic search has met so far."""

from copy import copy
from typing import Self

import numpy as np

from cgapp.graph.space import TOLERANCE, Dag, Parents, Space


class Incumbent:
    """Blocks are independent, so the best of each is kept, whichever networks they were met in.

    Attributes:
        parents, scores: Each variable's best family so far, and its score.
        runners_up: The score of other good choices for one block, by the block and its variables' parents.
        trace: The stage and the score of each network that was visited.
    """

    def __init__(self, space: Space) -> None:
        self.blocks = space.blocks
        self.parents, self.scores = list(space.sparsest), np.full(space.size, -np.inf)
        self.runners_up: dict[tuple[Parents, tuple[Parents, ...]], float] = {}
        self.trace: list[tuple[str, float]] = []
        self._block_of = np.array(space.block_of)

    @property
    def dag(self) -> Dag:
        return tuple(self.parents)

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it takes."""
        return 100 * len(self.trace) + 100 * sum(len(block) for block, _ in self.runners_up)

    def with_block(self, block: Parents, parents: tuple[Parents, ...]) -> Dag:
        """The best network, with these parents for the variables of one block."""
        changed = self.parents.copy()
        for node, own in zip(block, parents, strict=True):
            changed[node] = own
        return tuple(changed)

    def visit(self, dag: Dag, scores: np.ndarray, stage: str) -> bool:
        """Note a network and its families' scores. True if any of its blocks is the best yet."""
        self.trace.append((stage, float(scores.sum())))
        better = np.bincount(self._block_of, scores) > np.bincount(self._block_of, self.scores) + TOLERANCE
        nodes = np.flatnonzero(better[self._block_of])
        self.scores[nodes] = scores[nodes]
        for node in nodes.tolist():
            self.parents[node] = dag[node]
        return bool(len(nodes))

    def become(self, other: Self) -> None:
        """Take over the state of a finished search."""
        vars(self).update({name: copy(value) for name, value in vars(other).items()})
