"""The rows behind one arrow, with the part of the child's other parents taken out, and whether they bend.

This is least squares on the model scale, without the prior: the picture is there to check the model against.
"""

import numpy as np
import pandas as pd
from scipy import special

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.local import Local, Logit, ProbabilityTable
from cgapp.local.family import Family, MainEffects
from cgapp.model.checks import independent_rows, known_rows, some_rows
from cgapp.model.posterior import Model
from cgapp.statistics.standard import standard_table

_MOST_ROWS = 10_000
_BANDS = 10
_KNOTS = [0.05, 0.35, 0.65, 0.95]  # quantiles
_SIGNIFICANCE = 0.001
_LEAST_BEND = 0.03  # its share of the variance that the child's other parents leave


def family_with(model: Model, parent: str, child: str) -> Local:
    """The family that holds this arrow."""
    if (parent, child) not in model.arrows:
        raise InputError(f"The network has no arrow {parent} → {child}. Choose one of its arrows.")
    return model.families[child]


@checked
def adjusted_data(model: Model, parent: str, child: str) -> pd.DataFrame:
    """The data behind an arrow, in the columns' own units, from all rows or a random 10,000.

    Column `x` is the parent. `y` is the child less what its other parents add to its mean, as in a
    component-plus-residual plot; with no other parents it is the child itself. Beside them stand:

    - for a continuous parent, the model's `line`, and a spline through the points as `curve`;
    - for a discrete parent, the `mean` of `y` at the row's level.

    A discrete child gives one row for each pair of levels `x` and `y`: its `rows`, and the adjusted `share` of `y`.
    A logit also gives the model's risk as `line`; for its continuous parent, `x` is the mean in each tenth of the rows.
    """
    family = family_with(model, parent, child)
    data = some_rows(known_rows(family), _MOST_ROWS)
    if isinstance(family, Logit):
        return _risks(data, family, parent)
    values, groups, transforms = _column(data, parent), _groups(data, family, parent), data.encoding.transforms
    own = _columns(data, parent) if parent in data.levels else np.column_stack([_standard(values), _bends(values)])
    others = [_standard(_column(data, name)) for name in family.regressors if name != parent]
    others += _indicators(data, family, parent)
    observed = _columns(data, child)
    design, response = (_centred(part, groups) for part in (np.column_stack([own, *others]), observed))
    coefficients = np.linalg.lstsq(design, response, rcond=1e-9)[0]
    component = observed.mean(axis=0) + (own - own.mean(axis=0)) @ coefficients[: own.shape[1]]
    if isinstance(family, ProbabilityTable):
        return _shares(data, parent, child, component)

    def back(adjusted: np.ndarray) -> np.ndarray:
        """Beyond the ends of the data a transform is only a straight line, which would give negative prices."""
        transform = transforms[child]
        return transform.inverse(adjusted if transform.is_identity else adjusted.clip(observed.min(), observed.max()))

    table = pd.DataFrame({"y": back((component + response - design @ coefficients)[:, 0])}, data.used)
    if parent in data.levels:
        table.insert(0, "x", pd.Categorical.from_codes(values, pd.Index(data.levels[parent])))
        return table.assign(mean=table.groupby("x", observed=True).y.transform("mean"))
    slope = np.average(family.slopes_of(parent)[0], weights=family.rows)
    table.insert(0, "x", transforms[parent].inverse(values))
    return table.assign(line=back(observed.mean() + slope * (values - values.mean())), curve=back(component[:, 0]))


def is_curved(family: Family, parent: str) -> bool:
    """Whether the rows clearly bend away from the straight lines that the model draws on a continuous `parent`.

    A spline is added to each configuration's own regression. It must pass the F test, both as it is and with a
    covariance that allows for unequal variances (HC3), and be large enough to see.
    """
    data = independent_rows(known_rows(family), _MOST_ROWS)
    values, groups = _column(data, parent), _groups(data, family, parent)
    regressors = [_standard(_column(data, name)) for name in family.regressors]
    design = np.column_stack([np.ones(data.rows), *regressors, *_indicators(data, family, parent)])
    # The child and the spline's columns, and then what each configuration's regression leaves of them.
    left = np.column_stack([_column(data, family.child), _bends(values)])
    left -= left.mean(axis=0)
    line, leverage = np.zeros(data.rows), np.zeros(data.rows)
    for rows in pd.Series(groups).groupby(groups).indices.values():
        solver, place = np.linalg.pinv(design[rows], rcond=1e-9), 1 + family.regressors.index(parent)
        line[rows] = (design[rows, place] - design[rows, place].mean()) * (solver[place] @ left[rows, 0])
        leverage[rows] = (design[rows] * solver.T).sum(axis=1)
        left[rows] -= design[rows] @ (solver @ left[rows])
    basis, sizes, _ = np.linalg.svd(left[:, 1:], full_matrices=False)
    basis = basis[:, sizes > 1e-6]
    terms, free = basis.shape[1], data.rows - leverage.sum() - basis.shape[1]
    bend = basis.T @ left[:, 0]
    if not terms or free < 10 or bend @ bend <= _LEAST_BEND * (line @ line + left[:, 0] @ left[:, 0]):
        return False
    errors = left[:, 0] - basis @ bend
    scores = basis * (errors / np.maximum(1 - leverage - (basis**2).sum(axis=1), 1e-6))[:, None]
    robust = bend @ np.linalg.pinv(scores.T @ scores) @ bend
    statistic = min(robust, free * (bend @ bend) / max(errors @ errors, 1e-300))
    return bool(special.fdtrc(terms, free, statistic / terms) < _SIGNIFICANCE)


def _risks(data: Dataset, family: Logit, parent: str) -> pd.DataFrame:
    """The model's risks with all rows at one value of the parent, and those plus the residuals of the rows near it."""
    codes, values = standard_table(data).encoded_rows(np.arange(data.rows))
    column, observed = _column(data, parent), _columns(data, family.child)
    if parent in data.levels:
        bands, own = column, codes[family.table.index[parent]]
    else:
        bands = np.searchsorted(np.quantile(column, np.arange(1, _BANDS) / _BANDS), column)
        own = values[family.table.index[parent] - family.table.discrete]
    residuals, parts = observed - family.chances(codes, values).T, []
    for band in np.unique(bands):
        rows = bands == band
        own[:] = middle = band if parent in data.levels else column[rows].mean()
        x = data.levels[parent][band] if parent in data.levels else data.encoding.transforms[parent].inverse(middle)
        line = family.chances(codes, values).mean(axis=1)
        shares = (line + residuals[rows].mean(axis=0)).clip(0, 1)
        columns = {"rows": observed[rows].sum(axis=0).astype(int), "share": shares / shares.sum(), "line": line}
        parts.append(pd.DataFrame({"x": x if isinstance(x, str) else float(x), "y": family.levels, **columns}))
    return pd.concat(parts, ignore_index=True)


def _shares(data: Dataset, parent: str, child: str, component: np.ndarray) -> pd.DataFrame:
    """A linear adjustment can leave a share just outside 0 to 1, so the shares are cut and add up to 1 again."""
    codes, outcomes = _column(data, parent), data.levels[child]
    seen, first = np.unique(codes, return_index=True)
    shares = component[first].clip(0, 1)
    index = pd.MultiIndex.from_product([np.array(data.levels[parent], object)[seen], outcomes], names=["x", "y"])
    rows = (codes[:, None] == seen).T @ _columns(data, child)
    columns = {"rows": rows.astype(int).ravel(), "share": (shares / shares.sum(axis=1, keepdims=True)).ravel()}
    return pd.DataFrame(columns, index).reset_index()


def _column(data: Dataset, name: str) -> np.ndarray:
    return data.codes[data.discrete.index(name)] if name in data.levels else data.values[data.continuous.index(name)]


def _columns(data: Dataset, name: str) -> np.ndarray:
    column = _column(data, name)[:, None]
    return (column == np.arange(len(data.levels[name])) if name in data.levels else column).astype(float)


def _groups(data: Dataset, family: Family, parent: str) -> np.ndarray:
    """Each row's configuration, from 0, of the discrete parents other than `parent` that have parameters by group."""
    return data.configurations(
        name for name in family.parents if name != parent and not isinstance(family, MainEffects)
    )


def _indicators(data: Dataset, family: Family, parent: str) -> list[np.ndarray]:
    """The columns of the discrete parents other than `parent` that have main effects."""
    return [
        _columns(data, name)[:, 1:] for name in family.parents if name != parent and isinstance(family, MainEffects)
    ]


def _centred(columns: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return columns - pd.DataFrame(columns).groupby(groups).transform("mean").to_numpy()


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(dtype=float)) / (values.std(dtype=float) or 1.0)


def _bends(values: np.ndarray) -> np.ndarray:
    """The columns that a natural cubic spline has beyond a straight line: two, or fewer where values are tied."""
    values = _standard(values)
    knots = np.unique(np.quantile(values, _KNOTS))
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    steps = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return steps[:, :-1] - steps[:, -1:]
