"""The prior network's probabilities and first two moments given some discrete variables, without the joint table.

Nodes join one at a time. The state is E[z zᵀ; cell] for z = (1, the continuous nodes so far), in each cell of the
discrete nodes that are still needed. A node's mean is linear in z given its discrete parents, so adding it and
summing out a discrete node that has no children left are both exact.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from cgapp.errors import InputError
from cgapp.graph.space import Parents
from cgapp.prior.network import Node

MOST_ENTRIES = 40_000_000


class Moments:
    """Inference in one prior network. `levels` has an entry for each discrete node; those come first."""

    def __init__(self, nodes: Sequence[Node], levels: np.ndarray) -> None:
        self._nodes = nodes
        self._levels: list[int] = levels.tolist()
        self._measures = range(len(levels), len(nodes))
        self._order = self._narrow_order()

    def _with_ancestors(self, wanted: Iterable[int]) -> set[int]:
        found: set[int] = set()
        waiting = list(wanted)
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += self._nodes[node].factors + self._nodes[node].regressors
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
            for parent in self._nodes[node].regressors + self._nodes[node].factors:
                if parent not in placed:
                    place(parent)
            placed[node] = None

        while waiting := linked.difference(placed):
            ready = (c for c in waiting if waiting.isdisjoint(self._nodes[c].factors + self._nodes[c].regressors))
            place(min(ready, key=cells_after))
        return [*placed, *(node for node in range(len(self._nodes)) if node not in placed)]

    def _steps(self, given: Parents, measures: bool) -> list[tuple[int, list[int]]]:
        """The nodes to add, each with the discrete nodes that can be summed out after it."""
        needed = self._with_ancestors([*given, *self._measures] if measures else given)
        uses = Counter([*given, *(factor for node in needed for factor in self._nodes[node].factors)])
        steps = []
        for node in filter(needed.__contains__, self._order):
            uses.subtract(self._nodes[node].factors)
            steps.append((node, [factor for factor in self._nodes[node].factors if not uses[factor]]))
        return steps

    def entries(self, given: Parents, measures: bool) -> list[int]:
        """The size of the state at each step of `given`."""
        cells, side, sizes = 1, 1, [1]
        for node, finished in self._steps(given, measures):
            if node in self._measures:
                side += 1
            else:
                cells *= self._levels[node]
            sizes.append(cells * side**2)
            cells //= math.prod(self._levels[factor] for factor in finished)
        return sizes

    def given(self, given: Parents, measures: bool) -> np.ndarray:
        """E[z zᵀ; cell] as [z, z, cell] over the cells of `given` in C order; z is (1,) without `measures`."""
        if max(self.entries(given, measures)) > MOST_ENTRIES:
            raise InputError(
                "The prior network ties too many discrete variables together for its local masters to be computed "
                "exactly. Remove arrows that start at discrete variables from it, or set a parent limit."
            )
        state = np.ones((1, 1))
        alive: list[int] = []
        slots: dict[int, int] = {}
        for child, finished in self._steps(given, measures):
            node = self._nodes[child]
            by_position = np.argsort([alive.index(factor) for factor in node.factors])
            shape = [self._levels[factor] if factor in node.factors else 1 for factor in alive]
            table = node.table.transpose(*by_position, -1).reshape(*shape, -1)
            if child in self._measures:
                state = _with_measure(state, [0, *(slots[regressor] for regressor in node.regressors)], table)
                slots[child] = len(slots) + 1
            else:
                state = state[..., None] * table
                alive.append(child)
            if finished:
                state = state.sum(axis=tuple(2 + alive.index(factor) for factor in finished))
                alive = [factor for factor in alive if factor not in finished]
        order = [0, *(slots[node] for node in sorted(slots))]
        state = state[np.ix_(order, order)].transpose(0, 1, *(2 + alive.index(factor) for factor in given))
        return state.reshape(len(order), len(order), -1)


def _with_measure(state: np.ndarray, terms: list[int], table: np.ndarray) -> np.ndarray:
    """The state with one more continuous node, a regression on the entries `terms` of z."""
    grown = np.empty((len(state) + 1, len(state) + 1, *state.shape[2:]))
    grown[:-1, :-1] = state
    grown[-1, :-1] = grown[:-1, -1] = sum(table[..., k] * state[term] for k, term in enumerate(terms))
    grown[-1, -1] = table[..., -1] * state[0, 0] + sum(table[..., k] * grown[-1, term] for k, term in enumerate(terms))
    return grown
