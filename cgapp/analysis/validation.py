"""Cross-validation: how well networks predict rows that took no part in fitting them, or their prior."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from cgapp.analysis.parts import fold_of, unit_name, units
from cgapp.analysis.tasks import run_tasks
from cgapp.checks import check_whole, checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import Arrows, checked_arrows
from cgapp.prior import Prior, aligned, prior_parameters
from cgapp.progress import Progress, silent
from cgapp.search import Ranking, with_sizes
from cgapp.search.gaps.completing import completed
from cgapp.statistics.standard import standard_table

if TYPE_CHECKING:
    from cgapp.model import Model

MOST_PREDICTIONS = 2_000_000
"""Rows times variables that the errors are measured on. The log density always uses every row."""
_DRAWS = 128  # where a logit's parent is predicted; their noise averages out over the rows


@dataclass(frozen=True, eq=False)
class Validation:
    """The result of `cross_validate`.

    Attributes:
        table: A line for each network: `network`, `arrows`, `log_density` (the mean over held-out rows, in original
            units; higher is better), its `standard_error`, its `difference` from the best, and `difference_error`,
            which is smaller because all networks meet the same rows.
        errors: A line for each network and variable, predicted from all the others: `network`, `variable`, `measure`,
            `error` (the root mean square, or the share misclassified) and `baseline`, the same with no arrows.
    """

    table: pd.DataFrame
    errors: pd.DataFrame
    folds: int


@checked
def cross_validate(
    data: Dataset,
    networks: Ranking | Mapping[str, Arrows] | Iterable[Arrows],
    prior: Prior | None = None,
    *,
    folds: int = 10,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> Validation:
    """Held-out log density and prediction error of some networks.

    The prior network's parameters are fitted anew inside each fold, but for those that the user gave. The arrows, the
    imaginary sample sizes and the columns' transforms stay as they are, so a network that was chosen on these rows
    looks a little too good. So do the completions of any gaps. Held-out rows are judged on the values that they have.

    Args:
        networks: A ranking, networks by label, or a list of them, which are then labelled 1, 2, ….
        prior: None is the ranking's prior, or else the default.
        folds: With fewer rows than this, each row is a fold. Counted cases are dealt out one by one, and subjects
            with all of their rows.
    """
    if isinstance(networks, Ranking):
        prior = prior or networks.prior
        networks = [network.arrows for network in networks.networks]
    data = aligned(data, prior or Prior())
    labelled = dict(networks) if isinstance(networks, Mapping) else dict(enumerate(networks, 1))
    if not labelled or units(data) < 3:
        raise InputError(f"Cross-validation needs a network and at least 3 {unit_name(data)}s. Give both.")
    check_whole(folds, "The number of folds", 2)
    check_whole(seed, "The seed", 0)
    prior, folds = _thawed(data, with_sizes(data, prior)), min(folds, units(data))
    candidates = [checked_arrows(data, arrows) for arrows in labelled.values()]
    task = partial(_fold, [*candidates, ()], prior, folds, seed)
    results = run_tasks(task, data, range(folds), executor=executor, progress=progress, stage="Folds")

    densities = np.hstack([result.densities for result in results])
    held, weights = (np.hstack([getattr(result, part) for result in results]) for part in ("rows", "weights"))
    differences = densities - densities[np.average(densities, axis=1, weights=weights).argmax()]
    table = pd.DataFrame({"network": list(labelled), "arrows": [len(arrows) for arrows in candidates]})
    for name, error, each in (
        ("log_density", "standard_error", densities),
        ("difference", "difference_error", differences),
    ):
        table[name], table[error] = _mean_and_error(data, each, held, weights)

    predicted = np.array([each.predicted for each in results])
    losses = np.einsum("fnv,fv->nv", [each.losses for each in results], predicted / predicted.sum(axis=0).clip(1e-300))
    discrete = np.isin(data.variables, data.discrete)
    *errors, baseline = np.where(discrete, losses, np.sqrt(losses))
    shared = {"variable": data.variables, "measure": np.where(discrete, "share misclassified", "root mean square")}
    lines = [
        pd.DataFrame({"network": label, **shared, "error": error, "baseline": baseline})
        for label, error in zip(labelled, errors, strict=True)
    ]
    return Validation(table, pd.concat(lines, ignore_index=True), folds)


class _Fold(NamedTuple):
    """The held-out `rows`, their `weights` in this fold, and their log `densities` [network, row].

    `losses` [network, variable] are means over rows of so much weight as `predicted`, and end with the empty network's.
    """

    rows: np.ndarray
    weights: np.ndarray
    densities: np.ndarray
    losses: np.ndarray
    predicted: np.ndarray


def _mean_and_error(
    data: Dataset, values: np.ndarray, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean of each line of `values`, and its standard error over independent cases or subjects."""
    mean, count = np.average(values, axis=1, weights=weights), units(data)
    deviations = values - mean[:, None]
    if data.counts is not None:
        squares = deviations**2 @ weights
    else:
        owners = rows if data.subjects is None else data.subjects[rows]
        squares = np.array([np.square(np.bincount(owners, weights * line)).sum() for line in deviations])
    return mean, np.sqrt(squares * count / (count - 1)) / weights.sum()


def _thawed(data: Dataset, prior: Prior) -> Prior:
    """Without the parameters that `freeze` fitted to this very table: they have seen the held-out rows."""
    if prior.encoding is None:
        return prior
    fitted = prior_parameters(data, replace(prior, parameters={}))
    return replace(prior, parameters={name: given for name, given in prior.parameters.items() if given != fitted[name]})


def _fold(
    networks: list[Arrows], prior: Prior, folds: int, seed: int, data: Dataset, fold: int, progress: Progress
) -> _Fold:
    from cgapp.model import fit_several  # sweeps and the bootstrap import this package, and need no model

    rest, held, weights = fold_of(data, fold, folds, seed)
    if data.gaps is not None:
        _, table, rows = completed(data, (arrow for arrows in networks for arrow in arrows), progress)
        shares = (1 - np.bincount(held, weights, data.rows) / data.row_weights)[rows]
        rest = table.take(shares > 1e-9).weighted((table.row_weights * shares)[shares > 1e-9])
    models = fit_several(rest, networks, prior)
    codes, values = standard_table(data).encoded_rows(held)
    densities = np.array([model.encoded_log_density(codes, values) for model in models[:-1]])
    count = min(len(held), max(1, MOST_PREDICTIONS // (folds * len(data.variables))))
    codes, values = codes[:, :count].copy(), values[:, :count].copy()
    losses = np.empty((len(models), len(data.variables)))
    for column, name in enumerate(data.variables):
        progress(column / len(data.variables), "Predicting")
        known: dict[frozenset, float] = {}  # leading networks mostly agree around a variable, and then so do its losses
        for line, model in enumerate(models):
            near = {name, *(child for parent, child in model.arrows if parent == name)}
            blanket = frozenset(arrow for arrow in model.arrows if arrow[1] in near)
            if blanket not in known:
                known[blanket] = _loss(model, name, codes, values, weights[:count])
            losses[line, column] = known[blanket]
    seen = np.vstack([codes >= 0, ~np.isnan(values)])[[standard_table(data).index[name] for name in data.variables]]
    return _Fold(held, weights, densities, losses, seen @ weights[:count])


def _loss(model: Model, name: str, codes: np.ndarray, values: np.ndarray, weights: np.ndarray) -> float:
    data = model.data
    discrete = name in data.levels
    node = standard_table(data).index[name]
    seen = codes[node] >= 0 if discrete else ~np.isnan(values[node - len(codes)])
    if not seen.any():
        return 0.0
    if not seen.all():
        codes, values, weights = codes.compress(seen, axis=1), values.compress(seen, axis=1), weights[seen]
    column = [*codes, *values][node]
    truth = column.copy()
    column[:] = -1 if discrete else np.nan
    rows = slice(None) if any(name in arrow for arrow in model.arrows) else slice(1)  # unlinked, one answer fits all
    lines = model.answer_rows(codes[:, rows], values[:, rows], name, None, _DRAWS)
    column[:] = truth
    if discrete:
        return float(np.average(lines[:, : len(data.levels[name])].argmax(axis=1) != truth, weights=weights))
    return float(np.average((lines[:, 0] - data.encoding.transforms[name].inverse(truth)) ** 2, weights=weights))
