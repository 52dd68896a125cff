"""One search's view of the scores: the DAG prior and the rules folded in, and its work counted."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Constraints
from cgapp.graph.space import TOLERANCE, Dag, Parents
from cgapp.prior import Prior
from cgapp.progress import Progress
from cgapp.scoring.scorer import scorer_for
from cgapp.workers import THREADS, parallel_map

Family = tuple[int, Parents]
_BATCH, _BATCH_SECONDS = 64, 0.1  # between two chances to cancel
_SMALL_SECONDS = 2.5e-4  # a scan this short is mostly Python
_MOST_PRIOR_SECONDS = 12.0


class Problem:
    """Scores here are log posteriors up to a constant: the log score plus the log DAG prior.

    `work` counts in seconds on an ordinary laptop, but from sizes alone and whatever the caches hold, so that a
    search makes the same choices on any machine and on any day.
    """

    def __init__(self, data: Dataset, prior: Prior, rules: Constraints, progress: Progress) -> None:
        self.choices = prior, rules
        self.space = rules.space(data)
        self.log_weights = prior.log_arrow_weights(data, self.space)
        self.log_sizes = prior.log_size_weights(self.space.size)
        self.scorer = scorer_for(data, prior)
        self.progress = progress
        self.scans: dict[Family, np.ndarray] = {}
        self.work = 0.0
        self._budget, self._stage = 1.0, ""
        imaginary = self.scorer.imaginary
        if len(data.continuous) * len(imaginary.tied) * imaginary.seconds_for_moments > _MOST_PRIOR_SECONDS:
            raise InputError(
                f"The prior network ties {len(imaginary.tied)} discrete variables to the measurements so closely "
                "that a search with it would take too long. Remove arrows that start at discrete variables from it."
            )

    def begin(self, stage: str, budget: float) -> None:
        """Name the stage, and the count of work by which the whole search should end."""
        self._stage, self._budget = stage, budget

    def spend(self, work: float) -> None:
        self.work += work
        self.progress(min(self.work / self._budget, 0.99), self._stage)

    def scan_work(self, child: int) -> float:
        return self._scan_works[child >= self.space.discrete]

    @cached_property
    def _scan_works(self) -> tuple[float, float]:
        """The work of one scan of a discrete child, and of a continuous one."""
        statistics, imaginary, space = self.scorer.statistics, self.scorer.imaginary, self.space
        # Most of the prior network's tables that a scan needs are there from earlier scans.
        fixed = 6e-5 + 1.5e-6 * space.size + len(imaginary.tied) * (3e-5 + imaginary.seconds_for_shares / 2)
        moments = len(imaginary.tied) * imaginary.seconds_for_moments / 4
        rows = len(statistics.sums) if space.discrete < space.size else 0
        discrete = fixed + 2e-10 * len(statistics.counts) * (space.discrete + 4)
        return discrete, fixed + moments + 4e-10 * rows * (space.size + 8)

    def fetch(self, families: Iterable[Family]) -> None:
        """Scan, side by side, those of the families that this search has not."""
        missing = [family for family in dict.fromkeys(families) if family not in self.scans]
        while missing:
            size = max(THREADS, min(_BATCH, int(_BATCH_SECONDS / self.scan_work(missing[0][0]))))
            batch, missing = missing[:size], missing[size:]
            work = sum(self.scan_work(child) for child, _ in batch)
            scans = parallel_map(self._scan, batch, small=work < _SMALL_SECONDS * len(batch))
            self.scans.update(zip(batch, scans, strict=True))
            self.spend(work)

    def options(self, dag: Dag) -> np.ndarray:
        """[child, other]: the family's score with that parent toggled, −inf if not allowed; its own on the diagonal."""
        self.fetch(enumerate(dag))
        return np.array([self.scans[family] for family in enumerate(dag)])

    def _scan(self, family: Family) -> np.ndarray:
        child, parents = family
        weights, size = self.log_weights[:, child], len(parents)
        held = sum(weights[parent] for parent in parents)
        prior = weights + (held + self.log_sizes[size + 1] if size < self.space.limit else -np.inf)
        for parent in parents:
            required = self.space.required[parent, child]
            prior[parent] = -np.inf if required else held - weights[parent] + self.log_sizes[size - 1]
        prior[child] = held + self.log_sizes[size]
        return self.scorer.scan(child, parents) + prior


@dataclass
class Record:
    """The best that a search has met so far, half by half; the way there; and other good halves, with scores."""

    halves: list[range]
    parents: list[Parents]
    scores: np.ndarray
    also_ran: dict[tuple[range, tuple[Parents, ...]], float] = field(default_factory=dict)
    trace: list[tuple[str, float]] = field(default_factory=list)

    @property
    def dag(self) -> Dag:
        return tuple(self.parents)

    def with_half(self, half: range, parents: tuple[Parents, ...]) -> Dag:
        return (*self.parents[: half.start], *parents, *self.parents[half.stop :])

    def visit(self, dag: Dag, scores: np.ndarray, stage: str) -> bool:
        """Note a network and its families' scores. True if either half is the best yet."""
        self.trace.append((stage, float(scores.sum())))
        improved = False
        for half in self.halves:
            part = slice(half.start, half.stop)
            if scores[part].sum() > self.scores[part].sum() + TOLERANCE:
                self.parents[part], self.scores[part] = dag[part], scores[part]
                improved = True
        return improved


def new_record(problem: Problem) -> Record:
    space = problem.space
    return Record(space.halves, list(space.sparsest), np.full(space.size, -np.inf))
