"""The families that a heuristic search has met."""

from itertools import islice

import numpy as np

from cgapp.graph.space import Parents
from cgapp.search.hashing import variable_words
from cgapp.search.lists import FamilyList, stacked
from cgapp.search.problem import Problem


class Candidates:
    """The families of one block that a search has scored, as lists that grow with it.

    An expanded family's neighbours are kept if they come within `margin` of the best that needs no further parent from
    the block. `expanded` says which of each child's have been expanded themselves.
    """

    def __init__(self, problem: Problem, block: Parents, margin: float) -> None:
        self._problem, self._margin = problem, margin
        self._inside = np.isin(np.arange(problem.space.size + 1), block)  # the last is for the filling
        self._lists = [FamilyList(np.empty((0, 1), np.int16), np.empty(0))] * problem.space.size
        self._words = {child: np.empty(0, np.uint64) for child in block}
        self.expanded = {child: np.empty(0, bool) for child in block}
        self._read = 0

    def lists(self) -> list[FamilyList]:
        """A list for every variable; those outside the block are empty."""
        fresh: dict[int, list[Parents]] = {}
        for child, parents in islice(self._problem.neighbours, self._read, None):
            if child in self._words:
                fresh.setdefault(child, []).append(parents)
        self._read = len(self._problem.neighbours)
        for child, bases in fresh.items():
            self._extend(child, bases)
        return list(self._lists)

    def _extend(self, child: int, bases: list[Parents]) -> None:
        scores = np.array([self._problem.neighbours[child, parents] for parents in bases])
        width = max(map(len, bases)) + 1
        held = np.array([(*parents, *(-1,) * (width - len(parents))) for parents in bases], np.int16)
        own = scores[:, child].copy()
        level = np.maximum(own, scores[:, ~self._inside[:-1]].max(axis=1, initial=-np.inf))
        keep = scores >= level[:, None] - self._margin
        base, place = np.nonzero(self._inside[held])
        keep[base, held[base, place]], keep[:, child] = True, False
        base, other = np.nonzero(keep & (scores > -np.inf))
        near = held[base]
        dropped = near == other[:, None]
        near[dropped] = -1
        near[:, -1] = np.where(dropped.any(axis=1), -1, other)
        # Of several entries for one family the first stays, so the expanded ones lead.
        known, tokens = self._lists[child], variable_words(len(self._lists))
        words = np.concatenate([tokens[held].sum(axis=1), self._words[child], tokens[near].sum(axis=1)])
        values = np.concatenate([own, known.scores, scores[base, other]])
        first = np.unique(words, return_index=True)[1]
        order = first[np.argsort(-values[first], kind="stable")]
        self._lists[child] = FamilyList(stacked([held, known.parents, near])[order], values[order])
        self._words[child] = words[order]
        self.expanded[child] = np.concatenate(
            [np.ones(len(held), bool), self.expanded[child], np.zeros(len(near), bool)]
        )[order]
