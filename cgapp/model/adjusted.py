"""The rows behind one arrow, with the part of the child's other parents taken out, and whether they bend.

This is least squares on the model scale, without the prior: the picture is there to check the model against.
"""

import numpy as np
import pandas as pd
from scipy import special

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.model.checks import some_rows
from cgapp.model.local import ProbabilityTable, Regressions
from cgapp.model.local.configured import ByConfiguration
from cgapp.model.posterior import Model

_MOST_ROWS = 10_000
_KNOTS = [0.05, 0.35, 0.65, 0.95]  # quantiles
_SIGNIFICANCE = 0.001
_LEAST_BEND = 0.03  # its share of the variance that the child's other parents leave


def family_with(model: Model, parent: str, child: str) -> ProbabilityTable | Regressions:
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
    """
    family = family_with(model, parent, child)
    data = some_rows(family.data, _MOST_ROWS)
    values, groups, transforms = _column(data, parent), _groups(data, family, parent), data.encoding.transforms
    own = _columns(data, parent) if parent in data.levels else np.column_stack([_standard(values), _bends(values)])
    others = [_standard(_column(data, name)) for name in family.regressors if name != parent]
    observed = _columns(data, child)
    design, response = (_centred(part, groups) for part in (np.column_stack([own, *others]), observed))
    coefficients = np.linalg.lstsq(design, response, rcond=1e-9)[0]
    component = observed.mean(axis=0) + (own - own.mean(axis=0)) @ coefficients[: own.shape[1]]
    if not isinstance(family, Regressions):
        return _shares(data, parent, child, component)

    def back(adjusted: np.ndarray) -> np.ndarray:
        """Beyond the ends of the data a transform is only a straight line, which would give negative prices."""
        transform = transforms[child]
        return transform.inverse(adjusted if transform.is_identity else adjusted.clip(observed.min(), observed.max()))

    table = pd.DataFrame({"y": back((component + response - design @ coefficients)[:, 0])}, data.used)
    if parent in data.levels:
        table.insert(0, "x", pd.Categorical.from_codes(values, pd.Index(data.levels[parent])))
        return table.assign(mean=table.groupby("x", observed=True).y.transform("mean"))
    slope = np.average(family.posterior.slopes[:, family.regressors.index(parent)], weights=family.rows)
    table.insert(0, "x", transforms[parent].inverse(values))
    return table.assign(line=back(observed.mean() + slope * (values - values.mean())), curve=back(component[:, 0]))


def is_curved(family: ByConfiguration, parent: str) -> bool:
    """Whether the rows clearly bend away from the straight lines that the model draws on a continuous `parent`.

    A spline is added to each configuration's own regression. It must pass the F test, both as it is and with a
    covariance that allows for unequal variances (HC3), and be large enough to see.
    """
    data = some_rows(family.data, _MOST_ROWS)
    values, groups = _column(data, parent), _groups(data, family, parent)
    design = np.column_stack([np.ones(data.rows), *(_standard(_column(data, name)) for name in family.regressors)])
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


def _groups(data: Dataset, family: ByConfiguration, parent: str) -> np.ndarray:
    """Each row's configuration of the discrete parents other than `parent`, numbered from 0."""
    return data.configurations(name for name in family.parents if name != parent)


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
