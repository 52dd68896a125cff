"""The sum over all DAGs that lists of families allow, and each family's share of it, in O(3ⁿ) (Tian and He 2009).

B(W) is the summed weight of all ways to give parents to the nodes outside W. Such a graph has sources, whose parents
are all in W, and inclusion and exclusion over a set T of them gives

    B(W) = Σ_T (−1)^(|T|+1) · Π_{v∈T} A_v(W) · B(W ∪ T),

where A_v(W) sums v's families within W. B(∅) is the total, and its derivatives are the families' probabilities.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from cgapp import costs
from cgapp.compiled import inner_kernel, kernel
from cgapp.search.exact.feasibility import Task, TooLarge
from cgapp.search.exact.subset_tables import NEGLIGIBLE, block_tables, over_subsets, without_bit
from cgapp.search.lists import FamilyList, flattened, listed_blocks
from cgapp.search.problem import Problem

PROBABILITIES = Task("Exact summation", "mcmc", 20, costs.sum_over_dags)


@inner_kernel
def _terms(tables: np.ndarray, log_b: np.ndarray, mask: int, sets: np.ndarray, terms: np.ndarray) -> tuple[int, float]:
    """Fill in each W ∪ T and its signed term over the largest. Returns their count and the largest's log."""
    sets[0], terms[0], count = mask, 0.0, 1
    for node in range(len(tables)):
        if not mask >> node & 1:
            own = tables[node, without_bit(mask, node)]
            for t in range(count):
                sets[count + t], terms[count + t] = sets[t] | 1 << node, terms[t] + own
            count *= 2
    largest = -np.inf
    for t in range(1, count):
        terms[t] += log_b[sets[t]]
        largest = max(largest, terms[t])
    terms[0] = 0.0
    for t in range(1, count):
        if terms[t] > largest - NEGLIGIBLE:
            parity = t ^ t >> 16
            parity ^= parity >> 8
            parity ^= parity >> 4
            terms[t] = np.exp(terms[t] - largest) * (2 * (0x6996 >> (parity & 15) & 1) - 1)
        else:
            terms[t] = 0.0
    return count, largest


@kernel
def _completions(tables: np.ndarray, log_b: np.ndarray, first: int, stop: int) -> None:
    sets, terms = np.empty(len(log_b), np.int64), np.empty(len(log_b))
    for mask in range(stop - 1, first - 1, -1):
        count, largest = _terms(tables, log_b, mask, sets, terms)
        total = 0.0
        for t in range(count):
            total += terms[t]
        log_b[mask] = largest + np.log(total)


@kernel
def _derivatives(
    tables: np.ndarray, log_b: np.ndarray, first: int, stop: int, closed: np.ndarray, out: np.ndarray
) -> None:
    """The pass back: `out[v, W]` becomes the log of ∂ log B(∅) / ∂A_v(W).

    `closed[W]` becomes the probability that W holds all its own ancestors.
    """
    sets, terms = np.empty(len(log_b), np.int64), np.empty(len(log_b))
    for mask in range(first, stop):
        if abs(closed[mask]) < 1e-16:
            continue
        count, largest = _terms(tables, log_b, mask, sets, terms)
        weight = closed[mask] * np.exp(largest - log_b[mask])
        for t in range(1, count):
            closed[sets[t]] += weight * terms[t]
        for node in range(len(tables) - 1, -1, -1):
            if not mask >> node & 1:
                count //= 2  # the upper half of the terms have this node; fold them onto the lower
                total = 0.0
                for t in range(count):
                    total += terms[count + t]
                    terms[t] += terms[count + t]
                if weight * total > 0:
                    out[node, without_bit(mask, node)] = np.log(weight * total) - tables[node, without_bit(mask, node)]


def _pieces(problem: Problem, size: int, backward: bool) -> Iterator[tuple[int, int]]:
    """All subsets but the full one, in ranges with a chance to cancel between them."""
    edges = np.linspace(0, 2**size - 1, 2 + int(50 * costs.sum_over_dags(size))).astype(int).tolist()
    pieces = list(pairwise(edges))
    for piece in reversed(pieces) if backward else pieces:
        yield piece
        problem.spend(costs.sum_over_dags(size) / 2 / len(pieces))


def sum_over_dags(
    problem: Problem, lists: Sequence[FamilyList], children: Sequence[int], shares: bool = True
) -> tuple[float, dict[int, np.ndarray]]:
    """For the families of `children`: the log of the total and, if `shares`, the probability of each."""
    log_total, masses = 0.0, {}
    for nodes in sorted(listed_blocks(lists, children), key=len, reverse=True):
        if len(nodes) > PROBABILITIES.largest_block:
            raise TooLarge(f"{len(nodes)} variables can all be each other's ancestors.")
        flat = flattened(lists, nodes)
        masks = flat.masks
        tables = block_tables(problem, flat, masks, summed=True)
        log_b = np.zeros(2 ** len(nodes))
        for first, stop in _pieces(problem, len(nodes), backward=True):
            _completions(tables, log_b, first, stop)
        log_total += float(log_b[0])
        if not shares:
            continue
        closed, derivatives = np.zeros_like(log_b), np.full_like(tables, -np.inf)
        closed[0] = 1.0
        for first, stop in _pieces(problem, len(nodes), backward=False):
            _derivatives(tables, log_b, first, stop, closed, derivatives)
        for place, node in enumerate(nodes):
            # A family counts in every W that holds its parents. Reversed, the table is indexed by complements.
            by_complement = derivatives[place, ::-1].copy()
            over_subsets(by_complement, True)
            own = without_bit(masks[flat.starts[place] : flat.starts[place + 1]], place)
            masses[node] = np.exp(lists[node].scores + by_complement[::-1][own])
    return log_total, dict(sorted(masses.items()))
