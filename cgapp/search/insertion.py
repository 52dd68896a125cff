"""The compiled part of order search: move one variable at a time to its best place, on lists of families.

In an order, each variable takes its best family among those before it (`choice`). Moving v past u changes only whether
u may have v as a parent, so `flip[u, v]`, u's best family with v on the other side, prices every place for v at once.
"""

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.graph.space import TOLERANCE


@inner_kernel
def _refresh(starts: np.ndarray, inner: np.ndarray, position: np.ndarray, node: int, flip: np.ndarray) -> None:
    """Row `node` of `flip`, with the node's choice on the diagonal, and −1 for a required parent."""
    row = flip[node]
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
def _price_places(lists: tuple, state: tuple, node: int | np.int64, own: np.ndarray, gains: np.ndarray) -> None:
    """For each place that the node could move to, its own family there and the gain to the whole order."""
    (starts, inner, scores), (order, position, flip) = lists, state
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
        passed = -scores[flip[node, node]]
        for place in range(here + step, len(order) if step > 0 else -1, step):
            other = order[place]
            if flip[other, node] < 0 or place < open_below:
                passed = -np.inf
            if passed > -np.inf:
                passed += scores[flip[other, node]] - scores[flip[other, other]]
            gains[place] = passed + scores[own[place]] if passed > -np.inf else passed


@inner_kernel
def _move(lists: tuple, state: tuple, node: int | np.int64, place: int) -> None:
    order, position, flip = state
    here = position[node]
    step = 1 if place > here else -1
    for at in range(here, place, step):
        order[at] = order[at + step]
        position[order[at]] = at
    order[place], position[node] = node, place
    for at in range(here, place + step, step):
        _refresh(lists[0], lists[1], position, order[at], flip)


@inner_kernel
def _descend(lists: tuple, state: tuple, first: np.int64, own: np.ndarray, gains: np.ndarray) -> float:
    """Move nodes, in turn from `first`, until none gains. Returns the total gain."""
    size, total, idle, node = len(own), 0.0, 0, first
    while idle < size:
        _price_places(lists, state, node, own, gains)
        here = best = state[1][node]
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
def _kick(lists: tuple, state: tuple, draws: np.ndarray, own: np.ndarray, gains: np.ndarray) -> float:
    """Turn a few neighbouring arrows round, whatever it costs, by moving one end past the other."""
    inner, (_, position, flip) = lists[1], state
    total, node = 0.0, np.int64(draws[0] * len(own))
    for step in range(1 + np.int64(draws[1] * (len(draws) - 2) / 2)):
        linked = 0
        for candidate in range(len(own)):
            for k in range(inner.shape[1]):
                if inner[flip[node, node], k] == candidate or inner[flip[candidate, candidate], k] == node:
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
def improve(lists: tuple, order: np.ndarray, draws: np.ndarray) -> tuple[np.ndarray, ...]:
    """Improve `order` in place: descend, then for each row of `draws` kick and descend, keeping what is no worse.

    Returns `flip`; as [node, place], each node's own family there and the gain of that move; and for every family
    the best gain of a move that would use it.
    """
    size = len(order)
    position, flip = np.empty(size, np.int64), np.empty((size, size), np.int32)
    own, gains = np.empty(size, np.int64), np.empty(size)
    state = (order, position, flip)
    for place in range(size):
        position[order[place]] = place
    for node in range(size):
        _refresh(lists[0], lists[1], position, node, flip)
    _descend(lists, state, np.int64(0), own, gains)
    for kick in range(len(draws)):
        kept_order, kept_flip = order.copy(), flip.copy()
        gain = _kick(lists, state, draws[kick], own, gains)
        if gain + _descend(lists, state, np.int64(draws[kick, -1] * size), own, gains) < -TOLERANCE:
            for place in range(size):
                order[place], position[kept_order[place]] = kept_order[place], place
                for other in range(size):
                    flip[place, other] = kept_flip[place, other]
    families, prices = np.empty((size, size), np.int64), np.empty((size, size))
    promise = np.full(len(lists[2]), -np.inf)
    for node in range(size):
        own, gains = families[node], prices[node]
        _price_places(lists, state, node, own, gains)
        for step in (-1, 1):
            best = -np.inf
            for place in range(size - 1 if step < 0 else 0, position[node], step):
                if gains[place] > -np.inf:
                    best, passed = max(best, gains[place]), flip[order[place], node]
                    promise[own[place]] = max(promise[own[place]], gains[place])
                    promise[passed] = max(promise[passed], best)
    return flip, families, prices, promise
