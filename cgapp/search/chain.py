"""The compiled Markov chain over DAGs: it redraws all parents of a few related variables at once.

With the block's own parents taken away, a family matters to the others only through which block members are at or
above its parents: its mask. The chain proposes an order of the block and families that keep it, both exactly, by
summing over subsets. That weighs a graph by its number of orders, and a Metropolis step takes the factor out again,
so the chain targets the posterior over DAGs itself. Up to ten variables turn their arrows in one step.
"""

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.search.lattice import chains, fill_table, squeeze

_BLOCK_SIZES = np.array(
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
def _choose_block(affinity: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A connected group by `affinity`, which is fixed: the choice must not depend on the chain's state."""
    size = len(affinity)
    block = np.empty(min(size, _BLOCK_SIZES[np.int64(rng.random() * len(_BLOCK_SIZES))]), np.int64)
    pull = np.full(size, 1e-9)
    for place in range(len(block)):
        total = 0.0
        for node in range(size):
            total += max(pull[node], 0.0)
        left = rng.random() * total
        for node in range(size):
            if pull[node] > 0 and left >= 0:
                block[place], left = node, left - pull[node]
        for node in range(size):
            pull[node] += affinity[block[place], node]
        pull[block[place]] = -np.inf
    return block


@inner_kernel
def _above(inner: np.ndarray, choice: np.ndarray, block: np.ndarray) -> np.ndarray:
    """For each node the block members at or above it, not counting the block's own parents; 0 for the filling."""
    above, fixed = np.zeros(len(choice) + 1, np.int64), np.zeros(len(choice), np.int64)
    for place in range(len(block)):
        above[block[place]], fixed[block[place]] = 1 << place, 1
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
def _step(lists: tuple, choice: np.ndarray, block: np.ndarray, masks: np.ndarray, rng: np.random.Generator) -> None:
    (starts, inner, scores), size = lists, len(block)
    above = _above(inner, choice, block)
    tables = np.empty((size, 1 << (size - 1)))
    for place in range(size):
        first, stop = starts[block[place]], starts[block[place] + 1]
        for family in range(first, stop):
            mask = 0
            for k in range(inner.shape[1]):
                mask |= above[inner[family, k]]
            masks[family] = -1 if mask >> place & 1 else mask
        fill_table(tables[place], place, masks[first:stop], scores[first:stop], np.bool_(True))
    totals = chains(tables, np.bool_(True), np.bool_(False))
    proposal, old, new = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    weights, left = np.empty(size), (1 << size) - 1
    while left:  # draw the order from its end
        for place in range(size):
            weights[place] = (
                totals[left ^ 1 << place] + tables[place, squeeze(left, place)] if left >> place & 1 else -np.inf
            )
        place = _draw(weights, totals[left], rng)
        left ^= 1 << place
        remaining, log_total = rng.random(), tables[place, squeeze(left, place)]
        for family in range(starts[block[place]], starts[block[place] + 1]):
            if masks[family] & ~left == 0:
                proposal[place], remaining = family, remaining - np.exp(scores[family] - log_total)
                if remaining <= 0:
                    break
        old[place], new[place] = masks[choice[block[place]]], masks[proposal[place]]
    if rng.random() * _orders(new) < _orders(old):
        for place in range(size):
            choice[block[place]] = proposal[place]


@kernel
def advance(
    lists: tuple, affinity: np.ndarray, choice: np.ndarray, steps: int, visits: np.ndarray, rng: np.random.Generator
) -> None:
    """Take `steps` steps from the families `choice`, in place, and add 1 to each family's `visits` after each."""
    masks = np.empty(len(visits), np.int64)
    for _ in range(steps):
        _step(lists, choice, _choose_block(affinity, rng), masks, rng)
        for family in choice:
            visits[family] += 1
