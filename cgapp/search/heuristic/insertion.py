"""The compiled part of order search: move one variable at a time to its best place, on lists of families.

In an order, each variable takes its best family among those before it. Moving v past u changes only whether u may have
v as a parent, so u's best family with v on the other side prices every place for v at once. Variables go by their
position in the block, and families by their row in the `FlatLists`.
"""

from typing import NamedTuple

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.graph.space import TOLERANCE
from cgapp.search.lists import FlatLists


class Improved(NamedTuple):
    """What `improve` knows of the order that it ends on.

    Attributes:
        swapped: [u, v]: u's best family if v were on its other side, −1 if v is a required parent. The diagonal holds
            each variable's own family.
        families, gains: [variable, place]: its best family at that place, and the gain of moving it there.
        promise: For each family, the best gain of a move that would use it.
    """

    swapped: np.ndarray
    families: np.ndarray
    gains: np.ndarray
    promise: np.ndarray


class _Order(NamedTuple):
    """The variable at each place, the place of each variable, and `swapped` as in `Improved`."""

    variables: np.ndarray
    position: np.ndarray
    swapped: np.ndarray


@inner_kernel
def _refresh(lists: FlatLists, order: _Order, node: int | np.int64) -> None:
    """Fill in row `node` of `swapped`."""
    starts, inner, position, row = lists.starts, lists.parents, order.position, order.swapped[node]
    for other in range(len(row)):
        row[other] = -1
    choice, unmet = -1, 0
    for family in range(starts[node], starts[node + 1]):
        late, culprit = 0, -1
        for k in range(inner.shape[1]):
            parent = inner[family, k]
            if parent < 0 or late > 1:
                break
            if position[parent] > position[node]:
                late, culprit = late + 1, parent
        if choice < 0 and late == 1 and row[culprit] < 0:
            row[culprit] = family
        if late:
            continue
        if choice < 0:
            choice = family
            for other in range(len(row)):
                if row[other] < 0:
                    row[other] = family
            for parent in inner[choice]:
                if parent >= 0:
                    row[parent], unmet = -1, unmet + 1
        else:
            for k in range(inner.shape[1]):
                parent = inner[choice, k]
                if parent >= 0 and row[parent] < 0:
                    needed = False
                    for h in range(inner.shape[1]):
                        needed |= inner[family, h] == parent
                    if not needed:
                        row[parent], unmet = family, unmet - 1
        if unmet == 0:
            break


@inner_kernel
def _price_places(lists: FlatLists, state: _Order, node: int | np.int64, own: np.ndarray, gains: np.ndarray) -> None:
    """For each place that the node could move to, its own family there and the gain to the whole order."""
    (starts, inner, scores), (order, position, swapped) = lists, state
    here, open_below = position[node], len(order)
    for family in range(starts[node], starts[node + 1]):
        earliest = 0
        for k in range(inner.shape[1]):
            parent = inner[family, k]
            if parent < 0 or earliest >= open_below:
                break
            earliest = max(earliest, position[parent] + (position[parent] < here))
        for place in range(earliest, open_below):
            own[place] = family
        open_below = min(open_below, earliest)
        if open_below == 0:
            break
    gains[here] = 0.0
    for step in (-1, 1):
        passed = -scores[swapped[node, node]]
        for place in range(here + step, len(order) if step > 0 else -1, step):
            other = order[place]
            if swapped[other, node] < 0 or place < open_below:
                passed = -np.inf
            if passed > -np.inf:
                passed += scores[swapped[other, node]] - scores[swapped[other, other]]
            gains[place] = passed + scores[own[place]] if passed > -np.inf else passed


@inner_kernel
def _move(lists: FlatLists, state: _Order, node: int | np.int64, place: int) -> None:
    order, position, _ = state
    here = position[node]
    step = 1 if place > here else -1
    for at in range(here, place, step):
        order[at] = order[at + step]
        position[order[at]] = at
    order[place], position[node] = node, place
    for at in range(here, place + step, step):
        _refresh(lists, state, order[at])


@inner_kernel
def _descend(lists: FlatLists, state: _Order, first: np.int64, own: np.ndarray, gains: np.ndarray) -> float:
    """Move nodes, in turn from `first`, until none gains. Returns the total gain."""
    size, total, idle, node = len(own), 0.0, 0, first
    while idle < size:
        _price_places(lists, state, node, own, gains)
        here = best = state.position[node]
        for distance in range(1, size):
            for place in (here - distance, here + distance):
                if 0 <= place < size and gains[place] > gains[best] + TOLERANCE:
                    best = place
        idle += 1
        if best != here:
            total, idle = total + gains[best], 1
            _move(lists, state, node, best)
        node = (node + 1) % size
    return total


@inner_kernel
def _perturb(lists: FlatLists, state: _Order, draws: np.ndarray, own: np.ndarray, gains: np.ndarray) -> float:
    """Turn a few neighbouring arrows round, whatever it costs, by moving one end past the other."""
    inner, (_, position, swapped) = lists.parents, state
    total, node = 0.0, np.int64(draws[0] * len(own))
    for step in range(1 + np.int64(draws[1] * (len(draws) - 2) / 2)):
        linked = 0
        for candidate in range(len(own)):
            for k in range(inner.shape[1]):
                if inner[swapped[node, node], k] == candidate or inner[swapped[candidate, candidate], k] == node:
                    own[linked], linked = candidate, linked + 1
                    break
        draw = draws[2 + 2 * step]
        other = own[np.int64(draw * linked)] if linked else np.int64(draw * len(own))
        mover, place = (node, position[other]) if draws[3 + 2 * step] < 0.5 else (other, position[node])
        _price_places(lists, state, mover, own, gains)
        if gains[place] > -np.inf:
            total += gains[place]
            _move(lists, state, mover, place)
        node = other
    return total


@kernel
def improve(lists: FlatLists, order: np.ndarray, draws: np.ndarray) -> Improved:
    """Improve `order` in place: descend, then for each row of `draws` perturb and descend, keeping what is no worse."""
    size = len(order)
    position, swapped = np.empty(size, np.int64), np.empty((size, size), np.int32)
    own, gains = np.empty(size, np.int64), np.empty(size)
    state = _Order(order, position, swapped)
    for place in range(size):
        position[order[place]] = place
    for node in range(size):
        _refresh(lists, state, np.int64(node))
    _descend(lists, state, np.int64(0), own, gains)
    for attempt in range(len(draws)):
        kept_order, kept_swapped = order.copy(), swapped.copy()
        gain = _perturb(lists, state, draws[attempt], own, gains)
        if gain + _descend(lists, state, np.int64(draws[attempt, -1] * size), own, gains) < -TOLERANCE:
            for place in range(size):
                order[place], position[kept_order[place]] = kept_order[place], place
                for other in range(size):
                    swapped[place, other] = kept_swapped[place, other]
    families, prices = np.empty((size, size), np.int64), np.empty((size, size))
    promise = np.full(len(lists.scores), -np.inf)
    for node in range(size):
        own, gains = families[node], prices[node]
        _price_places(lists, state, node, own, gains)
        for step in (-1, 1):
            best = -np.inf
            for place in range(size - 1 if step < 0 else 0, position[node], step):
                if gains[place] > -np.inf:
                    best, passed = max(best, gains[place]), swapped[order[place], node]
                    promise[own[place]] = max(promise[own[place]], gains[place])
                    promise[passed] = max(promise[passed], best)
    return Improved(swapped, families, prices, promise)
