"""Lists of every family that could be in a good network."""

import numpy as np

from cgapp.graph.space import Parents
from cgapp.scoring.protocol import SubsetScores
from cgapp.search.lists import FamilyList, stacked
from cgapp.search.problem import Problem


class AllFamilies:
    """Scores every family that the rules allow."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._scores_of = problem.score.all_subsets(problem.space.allowed, problem.space.limit, problem.spend)
        self._margin = -1.0
        self._widest: list[tuple[FamilyList, np.ndarray]] = []

    def lists(self, margin: float) -> list[FamilyList]:
        """Safely pruned lists: a DAG with a family that is left out loses over `margin` to one without."""
        if margin > self._margin:
            self._widest, self._margin = [], -1.0
            for child in range(self._problem.space.size):
                self._widest.append(self._pruned(child, margin))
                self._problem.spend(0)
            self._margin = margin
        return [FamilyList(*(part[losses <= margin] for part in families)) for families, losses in self._widest]

    def _pruned(self, child: int, margin: float) -> tuple[FamilyList, np.ndarray]:
        """The child's families that lose at most `margin` to a rival that fits wherever they do, and those losses."""
        inner, outer, (members, _, starts), outer_sets, rows, tables = found = self._scores_of(child)
        inner_parents = np.array([*inner, -1], np.int16)[members[rows, :-1]]
        outer_parents = np.array([*outer, -1], np.int16)[outer_sets.members]
        inner_prior = self._log_prior(child, inner_parents, inner)
        outer_prior = self._log_prior(child, outer_parents, outer)
        inner_sizes = np.searchsorted(starts, rows, side="right") - 1
        for size, scores in enumerate(tables):
            fitting = slice(scores.shape[1])
            scores += inner_prior[fitting] + self._problem.log_sizes[size + inner_sizes[fitting]]
            scores += outer_prior[outer_sets.starts[size] : outer_sets.starts[size + 1], None]
        block_of = self._problem.space.block_of
        may_descend = any(block_of[other] == block_of[child] for other in outer)
        parents, values, rivals = [], [], []
        for size, (scores, best) in enumerate(zip(tables, _best_rivals(found, may_descend), strict=True)):
            line, column = np.nonzero((scores >= best - margin) & (scores > -np.inf))
            parents.append(np.hstack([outer_parents[outer_sets.starts[size] + line, :size], inner_parents[column]]))
            values.append(scores[line, column])
            rivals.append(best[line, column])
        listed, kept = stacked(parents), np.concatenate(values)
        order, width = np.argsort(-kept, kind="stable"), 1 + np.flatnonzero(listed.max(axis=0) >= 0).max(initial=0)
        return FamilyList(listed[order, :width], kept[order]), (np.concatenate(rivals) - kept)[order]

    def _log_prior(self, child: int, parents: np.ndarray, among: Parents) -> np.ndarray:
        """The log prior of each row of `parents`; −inf where it lacks a required parent from `among`."""
        required = np.append(self._problem.space.required[:, child], False)
        weights = np.append(self._problem.log_weights[:, child], 0.0)[parents].sum(axis=1)
        if needed := required[list(among)].sum():
            weights[required[parents].sum(axis=1) < needed] = -np.inf
        return weights


def _best_rivals(found: SubsetScores, may_descend: bool) -> list[np.ndarray]:
    """For each family, the best score among those with no other inner parents, in the shape of `found.scores`.

    If outer candidates `may_descend` from the child, the rivals have no other outer parents either.
    """
    if not may_descend:
        best = np.full((1, len(found.rows)), -np.inf)
        for scores in found.scores:
            best[0, : scores.shape[1]] = np.maximum(best[0, : scores.shape[1]], scores.max(axis=0))
        _over_inner_subsets(found, best)
        return [np.broadcast_to(best[:, : scores.shape[1]], scores.shape) for scores in found.scores]
    rivals, (_, without, starts) = [scores.copy() for scores in found.scores], found.outer_sets
    for size, best in enumerate(rivals):
        _over_inner_subsets(found, best)
        for smaller in without[starts[size] : starts[size + 1], :size].T:
            np.maximum(best, rivals[size - 1][smaller - starts[size - 1], : best.shape[1]], out=best)
    return rivals


def _over_inner_subsets(found: SubsetScores, best: np.ndarray) -> None:
    """Raise each column of `best`, which stands for one of the first `found.rows`, to those of its subsets."""
    rows, (_, without, starts) = found.rows[: best.shape[1]], found.inner_sets
    edges = np.searchsorted(rows, starts)
    for size in range(1, len(starts) - 1):
        sets = slice(edges[size], edges[size + 1])
        smaller = np.searchsorted(rows, without[rows[sets], :size])
        best[:, sets] = np.maximum(best[:, sets], best[:, smaller].max(axis=2))
