"""How often each link comes back in random parts of the table."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from cgapp.analysis.duplicates import without_copies
from cgapp.analysis.parts import random_part, unit_name
from cgapp.analysis.points import arrow_matrix
from cgapp.analysis.tasks import run_tasks
from cgapp.checks import check_whole, checked
from cgapp.data import Dataset
from cgapp.graph import Constraints
from cgapp.prior import Prior, aligned
from cgapp.progress import Cancelled, Progress, portion, silent
from cgapp.search import ArrowTable, Network, completions, learn, with_sizes
from cgapp.words import searches

MOST_RESAMPLES = 10_000
SHARE = 1 - math.exp(-1)
"""Of the rows in each resample: as many distinct ones as drawing with replacement would give."""


@dataclass(frozen=True, eq=False)
class Stability(ArrowTable):
    """The share of resamples whose best network holds each arrow. A reversible arrow counts half each way.

    Attributes:
        copies: How many rows were set aside as copies of others.
        unit: What was drawn: "row", "case" or "subject".
        imputed: Whether the table has gaps, so that the resamples are parts of its completions.
    """

    resamples: int
    cancelled: bool
    copies: int = 0
    unit: str = "row"
    imputed: bool = False

    @property
    def verdict(self) -> str:
        """The result in plain words."""
        shares = self.links.to_numpy()[np.triu_indices(len(self.links), 1)]
        return searches.stability(
            shares.tolist(),
            resamples=self.resamples,
            share_of_rows=SHARE,
            cancelled=self.cancelled,
            copies=self.copies,
            unit=self.unit,
            imputed=self.imputed,
        )


@checked
def bootstrap(
    data: Dataset,
    prior: Prior | None = None,
    rules: Constraints | None = None,
    *,
    resamples: int = 100,
    seed: int = 0,
    effort: float = 0.1,
    executor: Executor | None = None,
    progress: Progress = silent,
    on_partial: Callable[[Stability], None] | None = None,
) -> Stability:
    """Learn the best network of each of many random parts of the table.

    A resample holds 63% of the rows, each at most once. Repeated rows would make small groups with no variance, which
    the score takes for links; for the same reason, rows that the table itself holds as copies count once. A table of
    counts gives 63% of its cases, and one with subjects 63% of those, each with all of its rows.

    With gaps, the resamples are taken from the table's completions in turn.

    The imaginary sample sizes are the same for all resamples. The prior network's parameters, unless edited or frozen,
    are fitted to each afresh. `on_partial` receives the result so far after each, and a cancelled run returns it.

    Example:
        >>> bootstrap(data, resamples=200).consensus(0.85)  # doctest: +SKIP
    """
    prior, rules = prior or Prior(), rules or Constraints()
    check_whole(resamples, "The number of resamples", 1, MOST_RESAMPLES)
    check_whole(seed, "The seed", 0)
    data = aligned(data, prior)
    rules.check(data)
    distinct = without_copies(data)
    prior = with_sizes(distinct, prior, progress=portion(progress, 0, 0))
    names, hidden = list(data.variables), rules.unexaminable(data, prior)
    counts, done = np.zeros((len(names), len(names))), 0

    def result(cancelled: bool) -> Stability:
        table = pd.DataFrame(counts / done, pd.Index(names, name="parent"), pd.Index(names, name="child"))
        return Stability(
            table,
            hidden,
            tuple(rules.required),
            done,
            cancelled,
            data.rows - distinct.rows,
            unit_name(data),
            data.gaps is not None,
        )

    def count(_index: int, network: Network) -> None:
        nonlocal counts, done
        # Halves add up exactly, so the order in which resamples end makes no difference.
        reversible = arrow_matrix(names, network.reversible) / 2
        counts, done = counts + arrow_matrix(names, network.arrows) - reversible + reversible.T, done + 1
        if on_partial:
            on_partial(result(cancelled=False))

    task = partial(_best_of_resample, prior=prior, rules=rules, seed=seed, effort=effort)
    try:
        run_tasks(
            task, distinct, range(resamples), executor=executor, progress=progress, stage="Resamples", on_result=count
        )
    except Cancelled:
        if not done:
            raise
    return result(cancelled=done < resamples)


def _best_of_resample(
    data: Dataset, index: int, progress: Progress, *, prior: Prior, rules: Constraints, seed: int, effort: float
) -> Network:
    tables = completions(data, progress=progress)
    part = random_part(tables[index % len(tables)], SHARE, [seed, index])
    return learn(part, prior, rules, top=1, seed=seed, effort=effort, progress=progress).networks[0]
