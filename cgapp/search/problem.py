"""One search's view of the scores: the DAG prior and the rules folded in, and its work counted."""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from cgapp.data import Dataset
from cgapp.graph import Constraints
from cgapp.graph.equivalence import Classes
from cgapp.graph.space import Dag, Parents, toggled
from cgapp.prior import Prior
from cgapp.progress import Progress
from cgapp.scoring import LocalScore, local_score
from cgapp.workers import THREADS, parallel_map

Family = tuple[int, Parents]
"""A child and its parents."""

_BATCH, _BATCH_SECONDS = 64, 0.1  # between two chances to cancel
_SMALL_SECONDS = 2.5e-4  # a request this short is mostly Python


class ScoredDag(NamedTuple):
    score: float
    dag: Dag


class Problem:
    """Scores here are log posteriors up to a constant: the log score plus the log DAG prior.

    Attributes:
        log_weights: What each arrow adds to the log DAG prior, [parent, child]; −inf where the rules exclude it.
        log_sizes: What a family adds to it beyond its arrows, by its number of parents.
        neighbours: For each family that has been expanded, its score with each other variable added as a parent or
            dropped, −inf where that is not allowed; and at the child, its own score. Where the score only estimates a
            neighbour, the estimate is replaced once that family is expanded too.
        classes: The members of equivalence classes, with their scores.
        work: The counted seconds so far; see `cgapp.costs`.
    """

    def __init__(self, data: Dataset, prior: Prior, rules: Constraints, progress: Progress) -> None:
        self.prior, self.rules, self.progress = prior, rules, progress
        self.space = rules.space(data, prior)
        self.log_weights = prior.log_arrow_weights(data, self.space)
        self.log_sizes = prior.log_size_weights(self.space.size)
        self.score = local_score(data, prior, self.space.allowed)
        self.score.check_searchable()
        self.classes = Classes(
            self.space, self.log_weights, None if self.score.ties_classes else partial(_log_likelihood, self.score)
        )
        self.neighbours: dict[Family, np.ndarray] = {}
        self.work = 0.0
        self._budget, self._stage = 1.0, ""

    def begin(self, stage: str, budget: float) -> None:
        """Name the stage, and the count of work by which the whole search should end."""
        self._stage, self._budget = stage, budget

    def spend(self, work: float) -> None:
        """Count some work and report progress, which is where a search can be cancelled."""
        self.work += work
        self.progress(min(self.work / self._budget, 0.99), self._stage)

    def expansion_cost(self, block: Parents) -> float:
        """The work of expanding one family of each variable in `block`."""
        return sum(map(self.score.neighbours_cost, block))

    def expand(self, families: Iterable[Family]) -> None:
        """Score, side by side, the `neighbours` of those families that this search has not expanded yet."""
        missing = [family for family in dict.fromkeys(families) if family not in self.neighbours]
        while missing:
            size = max(THREADS, min(_BATCH, int(_BATCH_SECONDS / self.score.neighbours_cost(*missing[0]))))
            batch, missing = missing[:size], missing[size:]
            work = sum(self.score.neighbours_cost(*family) for family in batch)
            scores = parallel_map(self._neighbours_of, batch, small=work < _SMALL_SECONDS * len(batch))
            self.neighbours.update(zip(batch, scores, strict=True))
            for family in batch:
                if family[0] in self.score.estimated:
                    self._replace_estimates(*family)
            self.spend(work)

    def neighbours_in(self, dag: Dag) -> np.ndarray:
        """The `neighbours` of each of a DAG's families, [child, other]. Their own scores are on the diagonal."""
        self.expand(enumerate(dag))
        return np.array([self.neighbours[family] for family in enumerate(dag)])

    def can_score(self, child: int, parents: Parents) -> bool:
        """Whether the family is within the limit on a logit's size."""
        return _can_score(self.score, child, parents)

    def exact_score(self, child: int, parents: Parents) -> float:
        """One family's score, which is never an estimate."""
        prior = sum(self.log_weights[parent, child] for parent in parents) + self.log_sizes[len(parents)]
        return _log_likelihood(self.score, child, parents) + float(prior)

    def _replace_estimates(self, child: int, parents: Parents) -> None:
        """Let a family and its expanded neighbours know each other's own scores, so that no search goes in circles."""
        own = self.neighbours[child, parents]
        for other in np.flatnonzero(own > -np.inf).tolist():
            near = child, toggled(parents, other)
            if other != child and near in self.neighbours:
                self.neighbours[near] = theirs = self.neighbours[near].copy()  # a kept search may share it
                own[other], theirs[other] = theirs[child], own[child]

    def _neighbours_of(self, family: Family) -> np.ndarray:
        child, parents = family
        weights, size = self.log_weights[:, child], len(parents)
        held = sum(weights[parent] for parent in parents)
        prior = weights + (held + self.log_sizes[size + 1] if size < self.space.limit else -np.inf)
        for parent in parents:
            required = self.space.required[parent, child]
            prior[parent] = -np.inf if required else held - weights[parent] + self.log_sizes[size - 1]
        prior[child] = held + self.log_sizes[size]
        return self.score.neighbours(child, parents) + prior


def _can_score(score: LocalScore, child: int, parents: Parents) -> bool:
    return child not in score.estimated or score.neighbours_cost(child, parents) < math.inf


def _log_likelihood(score: LocalScore, child: int, parents: Parents) -> float:
    return score.family(child, parents) if _can_score(score, child, parents) else -math.inf
