"""Single changes to a DAG: add, remove or reverse one arrow (Bøttcher §8.3)."""

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.graph.space import Dag, toggled

Move = tuple[int, int, int]
"""(1 to reverse or 0 to add or remove, child, parent): an index into `move_gains`."""


@inner_kernel
def _ancestors(has_parent: np.ndarray) -> np.ndarray:
    size = len(has_parent)
    ancestors = has_parent.copy()
    for middle in range(size):
        for child in range(size):
            if ancestors[child, middle]:
                for other in range(size):
                    ancestors[child, other] |= ancestors[middle, other]
    return ancestors


@kernel
def move_gains(has_parent: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """What each move adds to the score, −inf where it makes a cycle or breaks a rule. Matrices are [child, parent]."""
    size = len(neighbours)
    ancestors = _ancestors(has_parent)
    gains = np.full((2, size, size), -np.inf)
    for child in range(size):
        for other in range(size):
            if other != child and not ancestors[other, child]:
                gains[0, child, other] = neighbours[child, other] - neighbours[child, child]
            if has_parent[child, other]:
                detour = False
                for parent in range(size):
                    detour |= has_parent[child, parent] & ancestors[parent, other]
                if not detour:
                    gains[1, child, other] = (
                        gains[0, child, other] + neighbours[other, child] - neighbours[other, other]
                    )
    return gains


def as_move(flat_index: np.intp, size: int) -> Move:
    rest, parent = divmod(int(flat_index), size)
    return (*divmod(rest, size), parent)


def touched(move: Move) -> list[tuple[int, int]]:
    """The (child, parent) entries that a move toggles."""
    reverse, child, parent = move
    return [(child, parent), (parent, child)] if reverse else [(child, parent)]


def moved(dag: Dag, move: Move) -> Dag:
    parents = list(dag)
    for child, parent in touched(move):
        parents[child] = toggled(dag[child], parent)
    return tuple(parents)
