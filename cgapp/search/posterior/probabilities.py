"""`arrow_probabilities`: the posterior probability of every arrow, over all DAGs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Constraints
from cgapp.graph.constraints import by_name
from cgapp.graph.counting import log_total_weight
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, portion, silent
from cgapp.search.exact.enumeration import AllFamilies
from cgapp.search.exact.feasibility import Estimate, TooLarge
from cgapp.search.exact.subset_tables import NEGLIGIBLE
from cgapp.search.gaps.completing import completions
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.order import heuristic_budget, search_orders
from cgapp.search.lists import arrow_masses
from cgapp.search.options import check_options
from cgapp.search.posterior.arrow_table import ArrowTable
from cgapp.search.posterior.sampling import CHAINS, weigh
from cgapp.search.posterior.summing import PROBABILITIES, sum_over_dags
from cgapp.search.problem import Problem
from cgapp.search.sizing import sized_problem
from cgapp.words import searches

METHODS = ("auto", "exact", "mcmc")
EXACT_SECONDS = 6.0
_MOST_ERROR, _MOST_UNEXPLORED = 0.03, 0.05


@dataclass(frozen=True, eq=False)
class ArrowProbabilities(ArrowTable):
    """Posterior probabilities, summed over DAGs and not over a list of the best.

    Attributes:
        exact: Whether every allowed DAG was summed. Otherwise `converged` says whether the estimate has settled.
        error: The largest standard error of any arrow's probability; 0 where none was sampled.
        log_total: The log of score times prior, summed over the DAGs; None where they were sampled.
        log_evidence: log p(data), which is that over the summed prior; None where either is out of reach.
        completions: How many completions of a table with gaps they are the mean over; 0 for a complete table.
    """

    exact: bool
    converged: bool
    error: float
    log_total: float | None
    log_evidence: float | None
    completions: int = 0

    @property
    def verdict(self) -> str:
        """How the probabilities were found, and whether they have settled, in plain words."""
        if self.completions:
            return searches.imputed_probabilities(self.completions, self.error, converged=self.converged)
        chains, agree = CHAINS if self.log_total is None else 0, self.error <= _MOST_ERROR
        return searches.probabilities(
            exact=self.exact, converged=self.converged, chains=chains, error=self.error, chains_agree=agree
        )


class _Answer(NamedTuple):
    arrows: np.ndarray
    log_total: float | None
    error: float
    unexplored: float
    exact: bool = False


def _summed(problem: Problem, estimate: Estimate) -> _Answer:
    estimate.insist()
    problem.begin("Summing over all networks", min(estimate.seconds, 1e6))
    lists = AllFamilies(problem).lists(NEGLIGIBLE)
    try:
        log_total, masses = sum_over_dags(problem, lists, range(len(lists)))
    except TooLarge:
        raise estimate.refusal() from None
    return _Answer(arrow_masses(lists, masses), log_total, 0.0, 0.0, exact=True)


def _estimated(problem: Problem, seed: int, effort: float, always_sample: bool) -> _Answer:
    space, rng, best = problem.space, np.random.default_rng(seed), Incumbent(problem.space)
    searching = heuristic_budget(problem, effort)
    problem.begin("Finding the likely networks", 4 * searching)
    search_orders(problem, best, space.sparsest, seed, effort, None)
    problem.begin("Weighing the likely networks", problem.work + 3 * searching)
    parts = [
        weigh(problem, block, best.dag, rng, 3 * searching * len(block) / space.size, always_sample)
        for block in space.blocks
    ]
    arrows = np.empty((space.size, space.size))
    arrows[:, np.concatenate(space.blocks)] = np.hstack([part.arrows for part in parts])
    totals = [part.log_total for part in parts if part.log_total is not None]
    log_total = sum(totals) if len(totals) == len(parts) else None
    return _Answer(arrows, log_total, max(part.error for part in parts), max(part.unexplored for part in parts))


def _answer(problem: Problem, method: str, seed: int, effort: float) -> _Answer:
    estimate = Estimate(problem, PROBABILITIES)
    if method == "exact" or (method == "auto" and estimate.fits(EXACT_SECONDS * effort)):
        return _summed(problem, estimate)
    return _estimated(problem, seed, effort, method == "mcmc")


def _mean(answers: list[_Answer]) -> _Answer:
    """The mean over completions. Its `error` is that of their searches alone."""
    arrows, _, errors, unexplored, _ = zip(*answers, strict=True)
    return _Answer(
        np.mean(arrows, axis=0), None, float(np.linalg.norm(errors)) / len(errors), float(np.mean(unexplored))
    )


@checked
def arrow_probabilities(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    method: str = "auto",
    seed: int = 0,
    effort: float = 1.0,
    progress: Progress = silent,
) -> ArrowProbabilities:
    """The posterior probability of each arrow.

    Args:
        method: "exact" sums over all DAGs, or refuses at once if that would not fit; "mcmc" samples them. "auto" is
            exact where that takes a few seconds, and otherwise estimates.
        seed: The same seed gives the same estimate.
        effort: Scales the work that "auto" and "mcmc" spend.

    >>> import cgapp
    >>> rats = cgapp.load(cgapp.data.examples.rats())
    >>> round(float(arrow_probabilities(rats, Prior(iss=12, scale="bottcher", arrow_odds=1)).table.loc["w1", "w2"]), 3)
    0.846
    """
    check_options(method, METHODS, seed, effort)
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    problem = sized_problem(data, prior, rules, progress)
    tables, answers = completions(data), list[_Answer]()
    # Pooled rows would overstate the certainty, so each completion is weighed on its own.
    for done, table in enumerate(tables):
        report = portion(progress, done / len(tables), (done + 1) / len(tables))
        own = problem if data.gaps is None else Problem(table, problem.prior, rules, report)
        answers.append(_answer(own, method, seed + done, effort / len(tables)))
    arrows, log_total, error, unexplored, exact = answers[0] if data.gaps is None else _mean(answers)
    converged = error <= _MOST_ERROR and unexplored <= _MOST_UNEXPLORED
    if data.gaps is not None:
        error = float(np.std([answer.arrows for answer in answers], axis=0, ddof=1).max() / np.sqrt(len(answers)))
    log_prior_total = (
        None if log_total is None else log_total_weight(problem.space, problem.log_weights, problem.log_sizes)
    )
    return ArrowProbabilities(
        by_name(data, problem.space, np.where(problem.space.required, 1.0, arrows.clip(0, 1))),
        rules.unexaminable(data, prior),
        tuple(rules.required),
        exact,
        converged,
        error,
        log_total,
        None if log_total is None or log_prior_total is None else log_total - log_prior_total,
        0 if data.gaps is None else len(tables),
    )
