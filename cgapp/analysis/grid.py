"""Several priors side by side, each at several sizes, as in Bøttcher's Tables 3–8."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cgapp.analysis.alternatives import uses_data_twice
from cgapp.analysis.points import LinkPaths, Point, link_paths, search_caveats, solve
from cgapp.analysis.sizes import checked_sizes
from cgapp.analysis.tasks import run_tasks
from cgapp.cache import cached_property
from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Constraints, class_key
from cgapp.prior import Prior, aligned
from cgapp.progress import Progress, portion, silent
from cgapp.search import with_sizes
from cgapp.words import size_text
from cgapp.words.priors import agreement
from cgapp.words.sweeps import Verdict

Cell = tuple[str, float]


@dataclass(frozen=True, eq=False)
class PriorGrid:
    """What `compare_priors` found.

    Attributes:
        points: The result for each (label, size).
        skipped: For each (label, size) that has none, the reason.
    """

    data: Dataset = field(repr=False)
    priors: Mapping[str, Prior]
    rules: Constraints
    sizes: tuple[float, ...]
    points: Mapping[Cell, Point] = field(repr=False)
    skipped: Mapping[Cell, str]

    @cached_property
    def paths(self) -> LinkPaths:
        """The arrays behind `links`."""
        return link_paths(self.data, self.rules, list(self.points.values()))

    @property
    def cells(self) -> pd.DataFrame:
        """The `prior` and `iss` of each point."""
        return pd.DataFrame(list(self.points), columns=["prior", "iss"])

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row for each prior, size and pair, with the columns of `Sweep.links`."""
        return self.paths.frame(self.cells)

    @cached_property
    def rankings(self) -> pd.DataFrame:
        """The leading networks under each prior and size, and whether that prior uses the data twice."""
        twice = {label: uses_data_twice(self.data, prior) for label, prior in self.priors.items()}
        return pd.DataFrame(
            [
                (
                    label,
                    size,
                    rank,
                    network.arrows,
                    network.log_score,
                    network.odds,
                    point.ranking.optimal,
                    twice[label],
                )
                for (label, size), point in self.points.items()
                for rank, network in enumerate(point.ranking.networks, 1)
            ],
            columns=["prior", "iss", "rank", "arrows", "log_score", "odds", "proven", "data_used_twice"],
        )

    @property
    def caveats(self) -> list[str]:
        """What limits the verdict."""
        return search_caveats(list(self.points.values()))

    @property
    def verdict(self) -> str:
        """How far the priors agree, in plain words. A prior supports a link that is more probable than not."""
        order = np.argsort(-self.paths.support.mean(axis=0).round(9), kind="stable")
        support, pairs = self.paths.support[:, order], self.paths.pairs.iloc[order]
        free = (pairs.rule == "").to_numpy()
        unknown = self.paths.unknown[:, order]
        always, ever = free & ((support >= 0.5) | unknown).all(axis=0), free & (support >= 0.5).any(axis=0)
        return agreement(
            len(self.points),
            len({class_key(point.best) for point in self.points.values()}),
            always=pairs.link[always].tolist(),
            sometimes=pairs.link[ever & ~always].tolist(),
            unexaminable=pairs.link[pairs.rule == Verdict.UNEXAMINABLE].tolist(),
        )


@checked
def compare_priors(
    data: Dataset,
    priors: Mapping[str, Prior],
    rules: Constraints | None = None,
    *,
    iss: Iterable[float] | None = None,
    probabilities: bool = True,
    top: int = 6,
    seed: int = 0,
    effort: float = 0.1,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> PriorGrid:
    """Rank the networks under each labelled prior at each size in `iss`. The keywords are those of `sensitivity`.

    `prior_networks`, `scales`, `dag_priors` and `transforms` give the usual sets of priors. A prior that is not valid
    at a size is skipped there, with the reason. Each is moved by `Prior.at_size`. Without `iss`, the size is the first
    prior's own.

    Example:
        >>> compare_priors(data, prior_networks(data), iss=[12, 2000]).rankings  # doctest: +SKIP
    """
    rules = rules or Constraints()
    if not priors:
        raise InputError("Give at least one prior to compare.")
    tables = [aligned(data, prior) for prior in priors.values()]
    if len({frozenset(table.variables) for table in tables}) > 1:
        raise InputError("These priors were frozen on different variables. Compare priors for the same columns.")
    rules.check(tables[0])
    sized = dict(priors)
    if iss is None:
        sized = {label: with_sizes(data, prior, progress=portion(progress, 0, 0)) for label, prior in priors.items()}
        iss = [next(iter(sized.values())).sizes.iss]
    sizes = checked_sizes(iss)
    settings = {(label, size): prior.at_size(size) for label, prior in sized.items() for size in sizes}
    task = partial(
        _attempt, partial(solve, rules=rules, probabilities=probabilities, top=top, seed=seed, effort=effort)
    )
    results = run_tasks(task, data, list(settings.values()), executor=executor, progress=progress, stage="Priors")
    points = {cell: result for cell, result in zip(settings, results, strict=True) if isinstance(result, Point)}
    skipped = {cell: result for cell, result in zip(settings, results, strict=True) if isinstance(result, str)}
    if not points:
        raise InputError(f"None of these priors is valid at size {size_text(sizes[-1])}. {results[-1]}")
    return PriorGrid(tables[0], dict(priors), rules, sizes, points, skipped)


def _attempt(task: Callable[..., Point], *arguments: Any) -> Point | str:
    try:
        return task(*arguments)
    except InputError as error:
        return str(error)
