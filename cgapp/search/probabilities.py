"""`arrow_probabilities`: the posterior probability of every arrow, over all DAGs."""

from dataclasses import dataclass

import numpy as np

from cgapp.data import Dataset
from cgapp.graph import Constraints
from cgapp.graph.constraints import by_name
from cgapp.graph.counting import log_total_weight
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, silent
from cgapp.search.arrow_table import ArrowTable
from cgapp.search.enumeration import AllFamilies
from cgapp.search.exact import TooLarge
from cgapp.search.families import arrow_masses
from cgapp.search.feasibility import PROBABILITIES, Estimate
from cgapp.search.greedy import climb
from cgapp.search.lattice import NEGLIGIBLE
from cgapp.search.order import search_orders
from cgapp.search.problem import Problem
from cgapp.search.ranking import check_options, heuristic_budget, new_record
from cgapp.search.sampling import CHAINS, estimate_arrows
from cgapp.search.summing import sum_over_dags

METHODS = ("auto", "exact", "mcmc")
EXACT_SECONDS = 6.0
_MOST_ERROR, _MOST_DRIFT = 0.03, 0.05


@dataclass(frozen=True, eq=False)
class ArrowProbabilities(ArrowTable):
    """Posterior probabilities, summed over DAGs and not over a list of the best.

    Attributes:
        exact: Whether every allowed DAG was summed. Otherwise `converged` says whether the estimate has settled.
        verdict: Both of those in plain words.
        log_total: The log of score times prior, summed over the DAGs; None where they were sampled.
        log_evidence: log p(data), which is that over the summed prior; None where either is out of reach.
    """

    exact: bool
    converged: bool
    verdict: str
    log_total: float | None
    log_evidence: float | None


def _verdict(sampled: bool, error: float, drift: float, families: int) -> str:
    if sampled:
        how = f"These probabilities are estimates from {CHAINS} Markov chains"
        if error > _MOST_ERROR:
            return (
                f"{how}, which have not converged: the least certain arrow has a standard error of {error:.2f}. "
                "Read them as rough, or raise the effort."
            )
        how += f", which agree: no arrow's standard error is above {max(error, 0.001):.3f}."
    else:
        how = (
            f"These probabilities are estimates, summed over all networks made of the {families:,} likeliest families."
        )
    if drift > _MOST_DRIFT:
        return f"{how} They have not converged, because likely families were still turning up. Raise the effort."
    return f"{how} They have converged."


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
    check_options(method, METHODS, effort, seed=(seed, 0))
    prior, rules = prior or Prior(), rules or Constraints()
    data = aligned(data, prior)
    problem = Problem(data, prior, rules, progress)
    estimate = Estimate(problem, PROBABILITIES)
    exact = method == "exact" or (method == "auto" and estimate.fits(EXACT_SECONDS * effort))
    log_total: float | None
    if exact:
        estimate.insist()
        problem.begin("Summing over all networks", min(estimate.seconds, 1e6))
        lists = AllFamilies(problem, estimate.pools).lists(NEGLIGIBLE)
        try:
            log_total, masses = sum_over_dags(problem, lists)
        except TooLarge:
            raise estimate.refusal() from None
        arrows, converged = arrow_masses(lists, masses), True
        verdict = "These probabilities are exact: they sum over every network that your rules allow."
    else:
        rng, record, search_work = np.random.default_rng(seed), new_record(problem), heuristic_budget(problem, effort)
        sampling_work = 2 * search_work
        problem.begin("Finding the likely networks", search_work + sampling_work)
        climb(problem, record, problem.space.sparsest, "greedy")
        search_orders(problem, record, rng, search_work, None)
        problem.begin("Weighing the likely networks", problem.work + sampling_work)
        arrows, log_total, error, drift, families = estimate_arrows(
            problem, record.dag, rng, sampling_work, method == "mcmc"
        )
        converged = error <= _MOST_ERROR and drift <= _MOST_DRIFT
        verdict = _verdict(log_total is None, error, drift, families)
    log_prior_total = None if log_total is None else log_total_weight(problem.space, problem.log_weights)
    return ArrowProbabilities(
        by_name(data, problem.space, np.where(problem.space.required, 1.0, arrows.clip(0, 1))),
        rules.unexaminable(data),
        exact,
        converged,
        verdict,
        log_total,
        None if log_total is None or log_prior_total is None else log_total - log_prior_total,
    )
