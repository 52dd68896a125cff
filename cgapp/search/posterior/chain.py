"""The compiled Markov chain over DAGs: it redraws all parents of a few related variables at once.

With the group's own parents taken away, a family matters to the others only through which group members are at or
above its parents: its mask. The chain proposes an order of the group and families that keep it, both exactly, by
summing over subsets. That weighs a graph by its number of orders, and a Metropolis step takes the factor out again,
so the chain targets the posterior over DAGs itself. Up to ten variables turn their arrows in one step.
"""

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.search.exact.subset_tables import fill_table, over_orders, without_bit
from cgapp.search.lists import FlatLists

_GROUP_SIZES = np.array(
    [1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 5, 5, 5, 5, 5, 5, 5, 6, 6, 6, 6, 6, 7, 7, 7, 8, 8, 9, 10]
)


@inner_kernel
def _draw(log_weights: np.ndarray, log_total: float, rng: np.random.Generator) -> int:
    left, last = rng.random(), 0
    for index in range(len(log_weights)):
        if log_weights[index] > -np.inf:
            left, last = left - np.exp(log_weights[index] - log_total), index
            if left <= 0:
                break
    return last


@inner_kernel
def _choose_group(affinity: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A connected group by `affinity`, which is fixed: the choice must not depend on the chain's state."""
    size = len(affinity)
    group = np.empty(min(size, _GROUP_SIZES[np.int64(rng.random() * len(_GROUP_SIZES))]), np.int64)
    pull = np.full(size, 1e-9)
    for place in range(len(group)):
        total = 0.0
        for node in range(size):
            total += max(pull[node], 0.0)
        left = rng.random() * total
        for node in range(size):
            if pull[node] > 0 and left >= 0:
                group[place], left = node, left - pull[node]
        for node in range(size):
            pull[node] += affinity[group[place], node]
        pull[group[place]] = -np.inf
    return group


@inner_kernel
def _above(inner: np.ndarray, choice: np.ndarray, group: np.ndarray) -> np.ndarray:
    """For each node the group members at or above it, not counting the group's own parents; 0 for the filling."""
    above, fixed = np.zeros(len(choice) + 1, np.int64), np.zeros(len(choice), np.int64)
    for place in range(len(group)):
        above[group[place]], fixed[group[place]] = 1 << place, 1
    changed = True
    while changed:
        changed = False
        for node in range(len(choice)):
            if not fixed[node]:
                mask = 0
                for k in range(inner.shape[1]):
                    mask |= above[inner[choice[node], k]]
                changed |= mask != above[node]
                above[node] = mask
    return above


@inner_kernel
def _orders(masks: np.ndarray) -> float:
    """The number of orders in which every member follows those in its mask."""
    counts = np.zeros(1 << len(masks))
    counts[0] = 1.0
    for placed in range(len(counts)):
        for place in range(len(masks) if counts[placed] else 0):
            if not placed >> place & 1 and masks[place] & ~placed == 0:
                counts[placed | 1 << place] += counts[placed]
    return counts[-1]


@inner_kernel
def _step(lists: FlatLists, choice: np.ndarray, group: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> None:
    (starts, inner, scores), size = lists, len(group)
    above = _above(inner, choice, group)
    tables = np.empty((size, 1 << (size - 1)))
    for place in range(size):
        first, stop = starts[group[place]], starts[group[place] + 1]
        for family in range(first, stop):
            mask = 0
            for k in range(inner.shape[1]):
                mask |= above[inner[family, k]]
            masks[family] = -1 if mask >> place & 1 else mask
        fill_table(tables[place], place, masks[first:stop], scores[first:stop], np.bool_(True))
    totals = over_orders(tables, np.bool_(True), np.bool_(False))
    proposal, old, new = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    weights, left = np.empty(size), (1 << size) - 1
    while left:  # draw the order from its end
        for place in range(size):
            weights[place] = (
                totals[left ^ 1 << place] + tables[place, without_bit(left, place)] if left >> place & 1 else -np.inf
            )
        place = _draw(weights, totals[left], rng)
        left ^= 1 << place
        remaining, log_total = rng.random(), tables[place, without_bit(left, place)]
        for family in range(starts[group[place]], starts[group[place] + 1]):
            if masks[family] & ~left == 0:
                proposal[place], remaining = family, remaining - np.exp(scores[family] - log_total)
                if remaining <= 0:
                    break
        old[place], new[place] = masks[choice[group[place]]], masks[proposal[place]]
    if rng.random() * _orders(new) < _orders(old):
        for place in range(size):
            choice[group[place]] = proposal[place]


@kernel
def advance(
    lists: FlatLists, affinity: np.ndarray, choice: np.ndarray, steps: int, visits: np.ndarray, rng: np.random.Generator
) -> None:
    """Take `steps` steps from the families `choice`, in place, and add 1 to each family's `visits` after each."""
    masks = np.empty(len(visits), np.int64)
    for _ in range(steps):
        _step(lists, choice, _choose_group(affinity, rng), masks, rng)
        for family in choice:
            visits[family] += 1
