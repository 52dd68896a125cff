"""The imaginary sample sizes that suit a table: Steck's ascent, for the categories and the measurements apart.

One size cannot suit both. The prior holds a measurement's whole variance, so where its parents explain nearly all of
that, a few imaginary rows outweigh the real residuals, and any unbalanced factor is paid for diluting them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.graph import Constraints
from cgapp.graph.space import Dag
from cgapp.prior import LARGEST_SIZE, Prior, aligned, smallest_iss
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search.ascent import FIRST_GUESS, SIZES, ChosenSizes, Step, best_sizes
from cgapp.search.gaps.completing import pooled, roughly
from cgapp.search.heuristic.greedy import climb
from cgapp.search.heuristic.incumbent import Incumbent
from cgapp.search.heuristic.order import heuristic_budget
from cgapp.search.problem import Problem

_ROUNDS = 2
_CHOSEN = "chosen sizes"


class Unfinished(Cancelled):
    """The choice was cancelled. It had come to these `sizes`, and to this `dag`, which heeds no rules."""

    def __init__(self, sizes: ChosenSizes, dag: Dag) -> None:
        super().__init__(sizes, dag)
        self.sizes, self.dag = sizes, dag


@checked
def chosen_sizes(data: Dataset, *, progress: Progress = silent) -> ChosenSizes:
    """The sizes under which the table is most probable, found by turns with a greedy search for its network.

    They depend on the table alone. The search has the empty prior network and no rules, so that a prior network which
    was fitted to the same rows cannot drive the sizes up.
    """
    return known_sizes(data) or data.cache.pinned.setdefault(
        _CHOSEN, data.cache.get("ascent", _ascent, data, progress)[0]
    )


def known_sizes(data: Dataset) -> ChosenSizes | None:
    """`chosen_sizes`, if that needs no search."""
    return data.cache.pinned.get(_CHOSEN)


def keep_sizes(data: Dataset, sizes: ChosenSizes) -> None:
    """Make `sizes`, which were chosen when it was saved, those of a table that has just been opened."""
    data.cache.pinned.setdefault(_CHOSEN, sizes)


@checked
def evidence_for_sizes(data: Dataset, *, progress: Progress = silent) -> pd.DataFrame:
    """For each `size`, the log probability of the `categories` and of the `measurements`, less its highest value.

    The network is the one that the sizes were chosen with. A kind of variable that the table lacks has NaN.
    """
    kinds = zip(ChosenSizes._fields, data.cache.get("ascent", _ascent, data, progress)[1:], strict=True)
    curves = {kind: scores.sum(axis=0) - scores.sum(axis=0).max() if len(scores) else np.nan for kind, scores in kinds}
    return pd.DataFrame({"size": SIZES, **curves})


@checked
def with_sizes(data: Dataset, prior: Prior | None = None, *, progress: Progress = silent) -> Prior:
    """`prior` with its sizes as numbers: its own, or else those chosen from the table.

    Under a scale that needs more imaginary rows than were chosen, the measurements get twice the least that it allows.

    >>> import cgapp
    >>> with_sizes(cgapp.load(cgapp.data.examples.rats()), Prior(iss=12)).iss
    12.0
    """
    prior = prior or Prior()
    if prior.iss is not None:
        return prior
    data = aligned(data, prior)
    chosen = chosen_sizes(data, progress=progress)
    return filled_in(data, prior, chosen.categories, chosen.measurements)


def sized_problem(data: Dataset, prior: Prior, rules: Constraints, progress: Progress) -> Problem:
    """The problem under the prior `with_sizes`. Choices that it would refuse are refused before any size is chosen."""
    rules.check(data)
    if (prior.iss is None or data.gaps is not None) and prior != Prior():
        Problem(roughly(data), prior if prior.iss else filled_in(data, prior, *FIRST_GUESS), rules, progress)
    try:
        scored = pooled(data, portion(progress, 0, 0))
    except Cancelled:
        raise Unfinished(ChosenSizes(*FIRST_GUESS), ((),) * len(data.variables)) from None
    return Problem(scored, with_sizes(data, prior, progress=portion(progress, 0, 0)), rules, progress)


def filled_in(data: Dataset, prior: Prior, categories: float, measurements: float) -> Prior:
    """`prior` with these sizes in place of those that it leaves open."""
    size = min(max(measurements, 2 * smallest_iss(data, prior)), LARGEST_SIZE)
    nu, rho = prior.nu or size, prior.rho or size
    return replace(prior, iss=categories if data.discrete else nu, nu=nu, rho=rho)


def _ascent(data: Dataset, progress: Progress) -> Step:
    (alpha, nu), dag, data = FIRST_GUESS, None, pooled(data, progress)
    for step in range(_ROUNDS):
        report = portion(progress, step / _ROUNDS, (step + 1) / _ROUNDS)
        problem = Problem(data, Prior(iss=alpha, nu=nu, rho=nu), Constraints(), report)
        problem.begin("Choosing the imaginary sample sizes", heuristic_budget(problem, 0))
        best = Incumbent(problem.space)
        try:
            climb(problem, best, dag or problem.space.sparsest, "greedy")
        except Cancelled:
            raise Unfinished(ChosenSizes(alpha, nu), best.dag) from None
        if best.dag == dag:
            break
        dag = best.dag
        found = best_sizes(data, problem, dag)
        alpha, nu = found.sizes
    return found
