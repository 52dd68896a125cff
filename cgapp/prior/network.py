"""The prior network's parameters: the user's where given, otherwise fitted to the data (Bøttcher §9.2)."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import check_names, checked_arrows, parents_of
from cgapp.graph.space import Parents
from cgapp.prior.distributions import Regression, Table
from cgapp.prior.settings import Prior
from cgapp.prior.standard import Standardised, standardised

VARIANCE_FLOOR = 1e-6
"""The least fitted variance, as a share of the column's, so that collinear columns score finitely."""
_MOST_CONFIGURATIONS = 200_000


@dataclass(frozen=True, eq=False)
class Node:
    """A node's distribution in standard units. `table` has one axis per factor, and a last one.

    The last axis holds a discrete node's probabilities, or a continuous one's intercept, slopes and variance.
    """

    factors: Parents
    regressors: Parents
    table: np.ndarray


def aligned(data: Dataset, prior: Prior) -> Dataset:
    """The table with the levels, bins and transforms that a frozen prior was made for."""
    if not isinstance(data, Dataset):
        raise InputError(f"The data are a {type(data).__name__}. Pass the table or file through cgapp.load first.")
    return data if prior.encoding is None or prior.encoding == data.encoding else data.recode(prior.encoding)


def prior_nodes(data: Dataset, prior: Prior) -> list[Node]:
    """Every node of the prior network, in the engine's order."""
    table = standardised(data)
    check_names(data, prior.parameters)
    nodes = []
    for child, names in enumerate(parents_of(table.names, checked_arrows(data, prior.network)).values()):
        parents = [table.index[name] for name in names]
        factors = tuple(parent for parent in parents if parent < table.discrete)
        regressors = tuple(parent for parent in parents if parent >= table.discrete)
        shape = tuple(table.levels[list(factors)].tolist())
        if math.prod(shape) > _MOST_CONFIGURATIONS:
            raise InputError(
                f"The discrete parents of {table.names[child]} in the prior network have {math.prod(shape):,} "
                f"configurations; the limit is {_MOST_CONFIGURATIONS:,}. Remove some of its arrows there."
            )
        if given := prior.parameters.get(table.names[child]):
            values = _from_user(table, child, factors, regressors, given)
        elif child < table.discrete:
            values = _probabilities(table, child, factors, prior.observed_frequencies)
        else:
            values = _regressions(table, child, factors, regressors, prior.shared_variance)
        nodes.append(Node(factors, regressors, values.reshape(*shape, -1)))
    return nodes


def _cells(table: Standardised, factors: Parents) -> tuple[np.ndarray, int]:
    """Each row's configuration, and how many there are."""
    cell, cells = np.zeros(table.rows, np.int64), 1
    for factor in factors:
        cell, cells = cell * table.levels[factor] + table.codes[factor], cells * int(table.levels[factor])
    return cell, cells


def _probabilities(table: Standardised, child: int, factors: Parents, observed: bool) -> np.ndarray:
    levels = table.levels[child]
    if not factors and not observed:
        return np.full((1, levels), 1 / levels)
    cell, cells = _cells(table, (*factors, child))
    counts = np.bincount(cell, minlength=cells).reshape(-1, levels).astype(float)
    if factors or not counts.all():
        counts += 1 / levels  # one row spread over the levels, so that none is impossible
    return counts / counts.sum(axis=1, keepdims=True)


def _regressions(table: Standardised, child: int, factors: Parents, regressors: Parents, shared: bool) -> np.ndarray:
    if not factors and not regressors:
        return np.array([[0.0, 1.0]])
    columns = np.array([table.column(node) for node in (*regressors, child)])
    cell, cells = _cells(table, factors)
    fits = _least_squares(columns, cell, cells)
    fits[np.bincount(cell, minlength=cells) <= len(regressors) + 1] = _least_squares(columns, np.zeros_like(cell), 1)
    if shared:
        fitted = fits[cell, 0] + np.einsum("rk,kr->r", fits[cell, 1:-1], columns[:-1])
        fits[:, -1] = np.mean((columns[-1] - fitted) ** 2)
    fits[:, -1] = np.maximum(fits[:, -1], VARIANCE_FLOOR)
    return fits


def _least_squares(columns: np.ndarray, cell: np.ndarray, cells: int) -> np.ndarray:
    """In each cell, the intercept, slopes and residual variance (over n) of the last column on the others."""
    rows = np.maximum(np.bincount(cell, minlength=cells), 1)
    means = np.array([np.bincount(cell, column, cells) / rows for column in columns])
    centred = columns - means[:, cell]
    covariance = np.array([[np.bincount(cell, a * b, cells) / rows for a in centred] for b in centred]).T
    # A direction in which the regressors do not vary gets no slope.
    spread, axes = np.linalg.eigh(covariance[:, :-1, :-1])
    along = np.einsum("cka,ck->ca", axes, covariance[:, :-1, -1]) / np.where(spread > 1e-10, spread, np.inf)
    slopes = np.einsum("cka,ca->ck", axes, along)
    variance = covariance[:, -1, -1] - np.einsum("ck,ck->c", slopes, covariance[:, :-1, -1])
    return np.column_stack([means[-1] - np.einsum("ck,kc->c", slopes, means[:-1]), slopes, variance])


def _units(table: Standardised, child: int, regressors: Parents) -> tuple[np.ndarray, np.ndarray]:
    measures = np.array([*regressors, child]) - table.discrete
    return table.centre[measures], table.spread[measures]


def _from_user(
    table: Standardised, child: int, factors: Parents, regressors: Parents, given: Table | Regression
) -> np.ndarray:
    cells = math.prod(table.levels[list(factors)].tolist())
    if given.parents == tuple(table.names[factor] for factor in factors):
        if isinstance(given, Table) and child < table.discrete:
            if (probabilities := np.array(given.probabilities)).shape == (cells, table.levels[child]):
                return probabilities
        elif isinstance(given, Regression) and child >= table.discrete and len(given.intercepts) == cells:
            centre, spread = _units(table, child, regressors)
            slopes = np.array(given.slopes)[:, [given.regressors.index(table.names[node]) for node in regressors]]
            intercepts = (np.array(given.intercepts) + slopes @ centre[:-1] - centre[-1]) / spread[-1]
            variances = np.array(given.variances) / spread[-1] ** 2
            return np.column_stack([intercepts, slopes * spread[:-1] / spread[-1], variances])
    raise InputError(
        f"The prior parameters given for {table.names[child]} do not fit the types and levels of its family in this "
        "table (discrete parents go in order of name). Reset them, or restore the columns they were made for."
    )


@checked
def prior_parameters(data: Dataset, prior: Prior | None = None) -> dict[str, Table | Regression]:
    """The distribution of every node of the prior network, on the model's scale."""
    prior = prior or Prior()
    data = aligned(data, prior)
    table = standardised(data)
    parameters: dict[str, Table | Regression] = {}
    for child, node in enumerate(prior_nodes(data, prior)):
        name, factors = table.names[child], tuple(table.names[factor] for factor in node.factors)
        values = node.table.reshape(-1, node.table.shape[-1])
        if name in prior.parameters:
            parameters[name] = prior.parameters[name]
        elif child < table.discrete:
            parameters[name] = Table(factors, values)
        else:
            centre, spread = _units(table, child, node.regressors)
            slopes = values[:, 1:-1] * spread[-1] / spread[:-1]
            intercepts = centre[-1] + spread[-1] * values[:, 0] - slopes @ centre[:-1]
            regressors = tuple(table.names[regressor] for regressor in node.regressors)
            parameters[name] = Regression(factors, regressors, intercepts, slopes, values[:, -1] * spread[-1] ** 2)
    return {name: parameters[name] for name in data.variables}


@checked
def freeze(data: Dataset, prior: Prior | None = None) -> Prior:
    """The prior with all its parameters, levels and transforms fixed, so that other rows cannot change it."""
    prior = prior or Prior()
    return replace(prior, parameters=prior_parameters(data, prior), encoding=prior.encoding or data.encoding)
