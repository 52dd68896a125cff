"""Does the model look like the data? Residuals, and simulated rows against real ones."""

import numpy as np
import pandas as pd

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import check_names
from cgapp.local import Logit, ProbabilityTable
from cgapp.local.family import Family
from cgapp.local.linear import LinearFamily
from cgapp.model.posterior import Model
from cgapp.statistics.standard import standard_table


@checked
def residuals(model: Model, name: str, most: int | None = None) -> pd.DataFrame:
    """A continuous variable against what its parents predict, in the fitted rows, or in a random `most` of them.

    The columns are `observed` and `fitted` (the median, in original units), and `residual`: their difference on the
    model scale, in standard deviations. Where the model is right, it is standard normal. The index is the row's place
    in `data.table`. With `most`, a counted row comes once for each of its cases.
    """
    check_names(model.data, [name])
    family = model.families[name]
    if not isinstance(family, LinearFamily):
        raise InputError(f"{name} is discrete, and has no residuals. Use `calibration`, or choose a measurement.")
    data = some_rows(known_rows(family, model.data), most)
    codes, values = standard_table(data).encoded_rows(np.arange(data.rows))
    (fitted, variances), back = family.lines(codes, values), model.own_units.inverse(name).within
    standardised = (values[family.columns[-1]] - fitted) / np.sqrt(variances)
    return pd.DataFrame(
        {"observed": data.measurements(name), "fitted": back(fitted), "residual": standardised}, data.used
    )


@checked
def calibration(model: Model, name: str, most: int | None = None) -> pd.DataFrame:
    """A discrete variable's fitted probabilities, in ten bands for each level, against how often it came true.

    The columns are level, predicted, observed and rows.
    """
    check_names(model.data, [name])
    family = model.families[name]
    if not isinstance(family, ProbabilityTable | Logit):
        raise InputError(f"{name} is continuous. Use `residuals`, or choose a discrete variable.")
    data = some_rows(known_rows(family, model.data), most)
    chances = family.chances(*standard_table(data).encoded_rows(np.arange(data.rows)))
    codes = data.codes[data.discrete.index(name)]
    tables = []
    for code, level in enumerate(data.levels[name]):
        rows = pd.DataFrame({"predicted": chances[code], "observed": codes == code})
        bands = np.minimum(rows["predicted"] // 0.1, 9)
        sizes = pd.Series(data.row_weights).groupby(bands).sum()
        means = rows.mul(data.row_weights, axis=0).groupby(bands).sum().div(sizes, axis=0)
        tables.append(means.assign(level=level, rows=sizes if (sizes % 1).any() else sizes.astype(np.int64)))
    return pd.concat(tables, ignore_index=True)[["level", "predicted", "observed", "rows"]]


@checked
def real_and_simulated(model: Model, most: int = 5000, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Up to `most` of the fitted rows, and `most` simulated ones."""
    real = independent_rows(model.data, most)
    return real.frame, model.sample(most, seed)


@checked
def mismatches(real: pd.DataFrame, simulated: pd.DataFrame) -> pd.DataFrame:
    """How far each variable's simulated distribution is from its real one, worst first.

    `distance` is the largest difference in the share of rows at a level, or up to a value (Kolmogorov's). `chance` is
    the distance that sampling alone rarely passes.
    """
    distances = {}
    for name, column in real.items():
        if isinstance(column.dtype, pd.CategoricalDtype):
            gaps = (column.value_counts(normalize=True) - simulated[name].value_counts(normalize=True)).to_numpy()
        else:
            ours, theirs = np.sort(column.dropna()), np.sort(simulated[name])
            gaps = _share_below(ours, ours) - _share_below(theirs, ours)
        distances[name] = np.abs(gaps).max(initial=0)
    table = pd.DataFrame({"variable": list(distances), "distance": list(distances.values())})
    table["chance"] = 1.63 * np.sqrt(1 / real.count().to_numpy().clip(1) + 1 / len(simulated))
    return table.sort_values("distance", ascending=False, kind="stable", ignore_index=True)


def _share_below(ascending: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Midway up each step, so that rounded values do not count as a misfit."""
    return (np.searchsorted(ascending, values, "left") + np.searchsorted(ascending, values, "right")) / (
        2 * len(ascending)
    )


def known_rows(family: Family, data: Dataset | None = None) -> Dataset:
    """The rows, its own or those of `data`, that have all of a family's variables; completed ones if few do."""
    known = (data or family.source).complete_in([family.child, *family.parents, *family.regressors])
    return known if known.rows >= 3 or family.gaps is None else family.data


def some_rows(data: Dataset, most: int | None) -> Dataset:
    """All rows as they are, or always the same `most` of equal weight."""
    return data if most is None else data.at_most(most)


def independent_rows(data: Dataset, most: int) -> Dataset:
    """Rows for a test that takes them as independent: no more than one for each subject."""
    return data.at_most(most if data.subjects is None else min(most, data.cases))
