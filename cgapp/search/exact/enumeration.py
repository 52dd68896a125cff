"""Lists of every family that could be in a good network."""

import numpy as np

from cgapp.graph.space import Parents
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
        """The child's families that lose at most `margin` to the best with no other inner parents, and those losses."""
        inner, outer, (members, without, starts), outer_sets, rows, tables = self._scores_of(child)
        inner_parents = np.array([*inner, -1], np.int16)[members[rows, :-1]]
        outer_parents = np.array([*outer, -1], np.int16)[outer_sets.members]
        inner_prior = self._log_prior(child, inner_parents, inner)
        outer_prior = self._log_prior(child, outer_parents, outer)
        inner_sizes = np.searchsorted(starts, rows, side="right") - 1
        best = np.full(starts[-1], -np.inf)  # for each inner set, of the families whose inner parents lie within it
        for size, scores in enumerate(tables):
            fitting = slice(scores.shape[1])
            scores += inner_prior[fitting] + self._problem.log_sizes[size + inner_sizes[fitting]]
            scores += outer_prior[outer_sets.starts[size] : outer_sets.starts[size + 1], None]
            best[rows[fitting]] = np.maximum(best[rows[fitting]], scores.max(axis=0))
        edges = np.searchsorted(rows, starts)
        for size in range(1, members.shape[1]):
            sets = rows[edges[size] : edges[size + 1]]
            best[sets] = np.maximum(best[sets], best[without[sets, :size]].max(axis=1))
        parents, values, rivals = [], [], []
        for size, scores in enumerate(tables):
            line, column = np.nonzero((scores >= best[rows[: scores.shape[1]]] - margin) & (scores > -np.inf))
            parents.append(np.hstack([outer_parents[outer_sets.starts[size] + line, :size], inner_parents[column]]))
            values.append(scores[line, column])
            rivals.append(best[rows[column]])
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
