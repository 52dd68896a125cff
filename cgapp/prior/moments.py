"""The prior network's probabilities and first two moments given some discrete variables, without the joint table.

Nodes join one at a time. The state is E[z zᵀ; cell] for z = (1, the continuous nodes still needed), in each
cell of the discrete nodes still needed. A node's mean is linear in z given its discrete parents, so adding it
and summing out a discrete node that has no children left are both exact.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from cgapp import costs
from cgapp.errors import InputError
from cgapp.graph.space import Parents
from cgapp.prior.network import Node

MOST_ENTRIES = 40_000_000


class Moments:
    """Inference in one prior network. `levels` has an entry for each discrete node; those come first."""

    def __init__(self, nodes: Sequence[Node], levels: np.ndarray) -> None:
        self._nodes = nodes
        self._parents = [node.regressors + node.factors for node in nodes]
        self._levels: list[int] = levels.tolist()
        self._measures = range(len(levels), len(nodes))
        self._order = self._narrow_order()

    def _with_ancestors(self, wanted: Iterable[int]) -> set[int]:
        found: set[int] = set()
        waiting = list(wanted)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += self._parents[node]
        return found

    def _narrow_order(self) -> list[int]:
        """A topological order that keeps few discrete nodes alive: take next whichever leaves the smallest table."""
        linked = {child for child, node in enumerate(self._nodes) if node.factors or node.regressors}
        ancestors = {child: self._with_ancestors([child]) for child in linked}
        children: dict[int, set[int]] = {}
        for child in linked:
            for factor in self._nodes[child].factors:
                children.setdefault(factor, set()).add(child)
        placed: dict[int, None] = {}

        def cells_after(target: int) -> tuple[int, int, int]:
            done = ancestors[target].union(placed)
            alive = (factor for factor in children if factor in done and not children[factor] <= done)
            return math.prod(self._levels[factor] for factor in alive), len(done), target

        def place(node: int) -> None:
            for parent in self._parents[node]:
                if parent not in placed:
                    place(parent)
            placed[node] = None

        while waiting := linked.difference(placed):
            ready = (c for c in waiting if waiting.isdisjoint(self._parents[c]))
            place(min(ready, key=cells_after))
        return [*placed, *(node for node in range(len(self._nodes)) if node not in placed)]

    def _steps(self, wanted: Parents) -> list[tuple[int, list[int]]]:
        """The nodes to add, each with the parents that are no longer needed after it."""
        needed = self._with_ancestors(wanted)
        uses = Counter([*wanted, *(parent for node in needed for parent in self._parents[node])])
        steps = []
        for node in filter(needed.__contains__, self._order):
            for parent in self._parents[node]:
                uses[parent] -= 1
            steps.append((node, [parent for parent in self._parents[node] if not uses[parent]]))
        return steps

    def _entries(self, steps: list[tuple[int, list[int]]]) -> list[int]:
        """The size of the state at each step."""
        cells, side, sizes = 1, 1, [1]
        for node, finished in steps:
            cells, side = (cells, side + 1) if node in self._measures else (cells * self._levels[node], side)
            sizes.append(cells * side**2)
            for parent in finished:
                cells, side = (cells, side - 1) if parent in self._measures else (cells // self._levels[parent], side)
        return sizes

    def seconds(self, wanted: Parents) -> float:
        """The counted work of `given`."""
        return costs.prior_moments([min(size, MOST_ENTRIES) for size in self._entries(self._steps(wanted))])

    def given(self, factors: Parents, measures: Parents = ()) -> np.ndarray:
        """E[z zᵀ; cell] for z = (1, `measures`), as [z, z, cell] over the cells of `factors` in C order."""
        steps = self._steps(factors + measures)
        if max(self._entries(steps)) > MOST_ENTRIES:
            raise InputError(
                "The prior network ties too many discrete variables together for its local masters to be computed "
                "exactly. Remove arrows that start at discrete variables from it, or set a parent limit."
            )
        state = np.ones((1, 1))
        alive: list[int] = []
        z = [-1]
        for child, finished in steps:
            node = self._nodes[child]
            by_position = sorted(range(len(node.factors)), key=lambda axis: alive.index(node.factors[axis]))
            shape = [self._levels[factor] if factor in node.factors else 1 for factor in alive]
            table = node.table.transpose(*by_position, -1).reshape(*shape, -1)
            if child in self._measures:
                kept = [place for place, measure in enumerate(z) if measure not in finished]
                state = _with_measure(state, [0, *map(z.index, node.regressors)], table, kept)
                z = [*(z[place] for place in kept), child]
            else:
                state = state[..., None] * table
                alive.append(child)
            if axes := tuple(2 + axis for axis, factor in enumerate(alive) if factor in finished):
                state = state.sum(axis=axes)
                alive = [factor for factor in alive if factor not in finished]
        order = [0, *map(z.index, measures)]
        state = state[order][:, order].transpose(0, 1, *(2 + alive.index(factor) for factor in factors))
        return state.reshape(len(order), len(order), -1)


def _with_measure(state: np.ndarray, terms: list[int], table: np.ndarray, kept: list[int]) -> np.ndarray:
    """The `kept` entries of z and one more continuous node, which is a regression on the entries `terms`."""
    cross = table[..., 0] * state[0]
    for k, term in enumerate(terms[1:], 1):
        cross += table[..., k] * state[term]
    grown = np.empty((len(kept) + 1, len(kept) + 1, *state.shape[2:]))
    grown[:-1, :-1] = state if len(kept) == len(state) else state[kept][:, kept]
    grown[-1, :-1] = grown[:-1, -1] = cross[kept]
    grown[-1, -1] = table[..., -1] * state[0, 0] + sum(table[..., k] * cross[term] for k, term in enumerate(terms))
    return grown
