"""Lists of scored parent sets: what dynamic programming, order search and sampling all work on."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from cgapp.graph.space import Dag, Parents, blocks_of
from cgapp.search.problem import Problem

_WORD = 2**64 - 1


class Families(NamedTuple):
    """One variable's parent sets, best first. Rows of `parents` are filled up with −1."""

    parents: np.ndarray
    scores: np.ndarray

    def at(self, row: int) -> Parents:
        return tuple(sorted([parent for parent in self.parents[row].tolist() if parent >= 0]))


class Packed(NamedTuple):
    """The lists of some variables, end to end, for a kernel.

    `inner` holds only the parents among those variables, by their position and before the filling.
    """

    starts: np.ndarray
    inner: np.ndarray
    scores: np.ndarray

    @property
    def masks(self) -> np.ndarray:
        return np.append(1 << np.arange(len(self.starts) - 1), 0)[self.inner].sum(axis=1)


def stacked(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Tables of parents of different widths, one below the other."""
    result = np.full((sum(map(len, parts)), max(1, *(part.shape[1] for part in parts))), -1, np.int16)
    row = 0
    for part in parts:
        result[row : row + len(part), : part.shape[1]] = part
        row += len(part)
    return result


def pack(lists: Sequence[Families], nodes: Sequence[int]) -> Packed:
    position = np.full(len(lists) + 1, -1, np.int16)
    position[list(nodes)] = np.arange(len(nodes))
    inner = position[stacked([lists[node].parents for node in nodes])]
    inner.sort(axis=1)
    starts = np.cumsum([0, *(len(lists[node].scores) for node in nodes)])
    widest = max(1, int((inner.max(axis=0) >= 0).sum()))
    return Packed(starts, inner[:, : -widest - 1 : -1].copy(), np.concatenate([lists[node].scores for node in nodes]))


def blocks(lists: Sequence[Families], nodes: range) -> list[list[int]]:
    """`nodes` in groups such that no cycle of listed parents spans two."""
    possible = np.zeros((len(lists) + 1, len(nodes)), bool)
    for place, child in enumerate(nodes):
        possible[lists[child].parents, place] = True
    return [(block + nodes.start).tolist() for block in blocks_of(possible[nodes.start : nodes.stop])]


def arrow_masses(lists: Sequence[Families], masses: Mapping[int, np.ndarray]) -> np.ndarray:
    """From a number for each family of some children, the sum over the families with each arrow, as [parent, child]."""
    totals = np.zeros((len(lists), len(lists)))
    for child, mass in masses.items():
        parents = lists[child].parents
        totals[:, child] = np.bincount(parents.ravel() + 1, mass.repeat(parents.shape[1]), len(lists) + 1)[1:]
    return totals


@lru_cache(maxsize=16)
def _tokens(size: int) -> np.ndarray:
    """A random word for each variable, and 0 for the filling. A set's word is the sum of its members'."""
    return np.append(np.random.default_rng(0).integers(_WORD, size=size, dtype=np.uint64), np.uint64(0))


def _scrambled(word: Any) -> Any:
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # the SplitMix64 finaliser
        word = ((word ^ (word >> 30)) * multiplier) & _WORD
    return word ^ (word >> 31)


def family_hashes(size: int, children: Any, parents: np.ndarray) -> np.ndarray:
    """Words for families that add up, over a DAG, to a word that only its equivalence class has.

    Two DAGs are equivalent exactly when the sum of [family] − [parents] over their nodes is the same formal sum of
    sets (Studený's standard imset). This hashes that sum to 64 bits.
    """
    tokens = _tokens(size)
    words = tokens[parents].sum(axis=1)
    return _scrambled(words + tokens[children]) - _scrambled(words)


@lru_cache(maxsize=50_000)
def _family_hash(size: int, child: int, parents: Parents) -> int:
    return int(family_hashes(size, child, np.array([parents], int))[0])


def class_hash(dag: Dag) -> int:
    return sum(_family_hash(len(dag), child, parents) for child, parents in enumerate(dag)) & _WORD


class Explored:
    """The families of one half that a problem's scans have scored, as lists that grow with it.

    A scan's families with one more parent are kept if they come within `margin` of the best that needs no further
    parent from the half. `scanned` says which of each child's have had a scan of their own.
    """

    def __init__(self, problem: Problem, half: range, margin: float) -> None:
        self._problem, self._half, self._margin = problem, half, margin
        self._lists = [Families(np.empty((0, 1), np.int16), np.empty(0))] * problem.space.size
        self._words = {child: np.empty(0, np.uint64) for child in half}
        self.scanned = {child: np.empty(0, bool) for child in half}
        self._read = 0

    def lists(self) -> list[Families]:
        fresh: dict[int, list[Parents]] = {}
        for child, parents in islice(self._problem.scans, self._read, None):
            if child in self._half:
                fresh.setdefault(child, []).append(parents)
        self._read = len(self._problem.scans)
        for child, bases in fresh.items():
            self._extend(child, bases)
        return list(self._lists)

    def _extend(self, child: int, bases: list[Parents]) -> None:
        scores = np.array([self._problem.scans[child, parents] for parents in bases])
        width = max(map(len, bases)) + 1
        held = np.array([(*parents, *(-1,) * (width - len(parents))) for parents in bases], np.int16)
        own = scores[:, child].copy()
        level = np.maximum(own, scores[:, : self._half.start].max(axis=1, initial=-np.inf))
        keep = scores >= level[:, None] - self._margin
        base, place = np.nonzero(held >= self._half.start)
        keep[base, held[base, place]], keep[:, child] = True, False
        base, other = np.nonzero(keep & (scores > -np.inf))
        near = held[base]
        dropped = near == other[:, None]
        near[dropped] = -1
        near[:, -1] = np.where(dropped.any(axis=1), -1, other)
        # Of several entries for one family the first stays, so the scanned ones lead.
        known, tokens = self._lists[child], _tokens(len(self._lists))
        words = np.concatenate([tokens[held].sum(axis=1), self._words[child], tokens[near].sum(axis=1)])
        values = np.concatenate([own, known.scores, scores[base, other]])
        first = np.unique(words, return_index=True)[1]
        order = first[np.argsort(-values[first], kind="stable")]
        self._lists[child] = Families(stacked([held, known.parents, near])[order], values[order])
        self._words[child] = words[order]
        self.scanned[child] = np.concatenate(
            [np.ones(len(held), bool), self.scanned[child], np.zeros(len(near), bool)]
        )[order]
