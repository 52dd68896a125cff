"""`learn`: choose a method, run it, and rank what it finds."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from cgapp import costs
from cgapp.checks import check_whole, checked
from cgapp.data import Dataset
from cgapp.graph import Constraints, checked_arrows
from cgapp.graph.space import Dag, pairs_of
from cgapp.prior import Prior, aligned
from cgapp.progress import Cancelled, Progress, silent
from cgapp.search.exact.classes import RANKING, proven_best
from cgapp.search.exact.enumeration import AllFamilies
from cgapp.search.exact.feasibility import Estimate, TooLarge
from cgapp.search.exact.subset_tables import NEGLIGIBLE
from cgapp.search.gaps.completing import roughly
from cgapp.search.hashing import class_hash
from cgapp.search.heuristic.greedy import climb, polish, repaired, restart
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.nearby import rank_nearby
from cgapp.search.heuristic.order import heuristic_budget, search_orders
from cgapp.search.options import check_options
from cgapp.search.posterior import summing
from cgapp.search.problem import Problem, ScoredDag
from cgapp.search.results import Ranking, ranked_networks
from cgapp.search.sizing import Unfinished, filled_in, sized_problem

METHODS = ("auto", "exact", "order", "greedy")
EXACT_SECONDS = 3.0
"""The counted work that "auto" spends on a proof, at effort 1."""
_GREEDY_RESTARTS = 10
_MOST_NETWORKS = 100_000


class _Search:
    """One call of `learn`. Whatever it has when it is cancelled is a valid result."""

    def __init__(self, problem: Problem, top: int, seed: int, effort: float, start: Dag) -> None:
        self.problem, self.top, self.effort, self.start = problem, top, effort, start
        self.seed = seed
        self.incumbent = Incumbent(problem.space)
        self.found: dict[int, ScoredDag] = {}
        self.optimal = False
        self.log_total: float | None = None

    def greedy(self, restarts: int) -> None:
        budget = heuristic_budget(self.problem, 0) * (1 + restarts / 3)
        self.problem.begin("Greedy search", budget)
        climb(self.problem, self.incumbent, self.start, "greedy")
        rng = np.random.default_rng(self.seed)
        for _ in range(restarts):
            restart(self.problem, self.incumbent, rng)
        self._rank()

    def order(self, restarts: int | None) -> None:
        budget = self.problem.work + heuristic_budget(self.problem, self.effort)
        self.problem.begin("Searching over orders of the variables", budget)
        search_orders(self.problem, self.incumbent, self.start, self.seed, self.effort, restarts)
        self._rank()

    def _rank(self) -> None:
        polish(self.problem, self.incumbent)
        if self.top > 1:
            rank_nearby(self.problem, self.incumbent, self.top, self.found)

    def exact(self, estimate: Estimate) -> None:
        problem = self.problem
        problem.begin("Scoring every family", min(estimate.seconds, 1e6) * 1.1)
        if estimate.seconds > 0.5:  # something to keep if the proof is cancelled
            climb(problem, self.incumbent, self.start, "greedy")
        families = AllFamilies(problem)
        problem.begin("Proving the ranking", min(estimate.seconds, 1e6) * 1.1)
        self.found = dict(enumerate(proven_best(problem, families.lists, self.top)))
        self.optimal = True
        summing_seconds = sum(costs.sum_over_dags(len(block)) for block in problem.space.blocks)
        if summing_seconds + costs.relisting(estimate.scoring.memory) <= 0.5 * self.effort:
            with suppress(Cancelled):  # the ranking is complete without it
                self.log_total = summing.sum_over_dags(
                    problem, families.lists(NEGLIGIBLE), range(problem.space.size), shares=False
                )[0]

    def best_so_far(self) -> list[ScoredDag]:
        if self.optimal:
            return list(self.found.values())
        self.problem.progress = silent
        dag, found = self.incumbent.dag if self.incumbent.trace else self.start, dict(self.found)
        found.setdefault(class_hash(dag), ScoredDag(self.problem.neighbours_in(dag).trace(), dag))
        return list(found.values())


@checked
def learn(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    method: str = "auto",
    top: int = 20,
    seed: int = 0,
    *,
    restarts: int | None = None,
    start: Iterable[Sequence[str]] | None = None,
    effort: float = 1.0,
    progress: Progress = silent,
) -> Ranking:
    """Rank the equivalence classes of networks by posterior probability.

    Args:
        method: "exact" proves the ranking, or refuses at once if that would not fit. "order" searches over orders of
            the variables, and "greedy" over single arrows. "auto" is exact where that takes a few seconds, else order.
        top: How many classes to list; never more than 100,000 are.
        seed: The same seed gives the same result.
        restarts: For "greedy" (None is 10) and "order" (None is as many as pay).
        start: Where a heuristic search begins. Required arrows are added, and those that break a rule left out.
        effort: Scales the work that "auto" and "order" spend.
        progress: If it raises `Cancelled`, the search returns the best that it has.

    >>> import cgapp
    >>> learn(cgapp.load(cgapp.data.examples.rats()), Prior(iss=12, scale="bottcher")).networks[0].arrows
    (('drug', 'w1'), ('w1', 'w2'))
    """
    check_options(method, METHODS, seed, effort)
    check_whole(top, "The number of networks (top)", 1)
    check_whole(restarts or 0, "The number of restarts", 0)
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    arrows, cancelled = checked_arrows(data, () if start is None else start), False
    try:
        problem = sized_problem(data, prior, rules, progress)
    except Unfinished as stop:
        problem, cancelled = (
            Problem(roughly(data), prior if prior.iss else filled_in(data, prior, *stop.sizes), rules, progress),
            True,
        )
        arrows = arrows or problem.space.arrows(pairs_of(stop.dag))
    first = repaired(problem, pairs_of(problem.space.dag(arrows))) if arrows else problem.space.sparsest
    search = _Search(problem, min(top, _MOST_NETWORKS), seed, effort, first)
    try:
        if cancelled:
            raise Cancelled
        if method in ("auto", "exact"):
            estimate = Estimate(problem, RANKING)
            if method == "exact":
                estimate.insist()
            try:
                if method == "exact" or estimate.fits(EXACT_SECONDS * effort):
                    search.exact(estimate)
            except TooLarge:
                if method == "exact":
                    raise estimate.refusal() from None
            method = "exact" if search.optimal else "order"
        if method == "order":
            search.order(restarts)
        elif method == "greedy":
            search.greedy(_GREEDY_RESTARTS if restarts is None else restarts)
    except Cancelled:
        cancelled, method = True, "exact" if method == "auto" else method
    steps = [] if search.optimal else [(step, *entry) for step, entry in enumerate(search.incumbent.trace)]
    return Ranking(
        ranked_networks(problem, search.best_so_far(), search.top),
        search.optimal and data.gaps is None,
        method,
        cancelled,
        problem.prior,
        rules,
        seed,
        rules.unexaminable(data, prior),
        search.log_total if data.gaps is None else None,
        pd.DataFrame(steps, columns=["step", "stage", "log_posterior"]),
        data.gaps is not None,
    )
