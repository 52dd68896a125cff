"""The prior network's parameters: the user's where given, otherwise fitted to the data (Bøttcher §9.2)."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cgapp.checks import checked
from cgapp.data import Dataset
from cgapp.data.configurations import configuration_numbers
from cgapp.errors import InputError
from cgapp.graph import check_names, checked_prior_network, parents_of
from cgapp.graph.space import Parents
from cgapp.prior.distributions import Regression, Table
from cgapp.prior.settings import Prior
from cgapp.statistics.standard import StandardTable, standard_table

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


def prior_nodes(data: Dataset, prior: Prior, count: int | None = None) -> list[Node]:
    """The nodes of the prior network in the engine's order: all, or the first `count`."""
    table = standard_table(data)
    check_names(data, prior.parameters)
    nodes = []
    families = parents_of(table.names, checked_prior_network(data, prior.network))
    for child, names in enumerate(list(families.values())[:count]):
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
            values = _probabilities(data, child, factors, prior.observed_frequencies)
        else:
            values = _regressions(data, child, factors, regressors, prior.shared_variance)
        nodes.append(Node(factors, regressors, values.reshape(*shape, -1)))
    return nodes


def _sums(data: Dataset, factors: Parents, columns: Parents = (0,)) -> np.ndarray:
    """The sums of products of these columns of z, as [configuration, column, column], in all configurations."""
    from cgapp.statistics.sums import Statistics  # the first page has no need of the kernels

    if data.gaps is not None:
        return _sums_where_known(standard_table(data), factors, columns)
    statistics, ascending = Statistics(data), tuple(sorted(factors))
    if len(columns) == 1:
        counts, codes = statistics.counts(ascending)
        found = counts[:, None, None]
    else:
        products, codes = statistics.products(ascending, columns, len(columns))
        found = products[:-1].T
    levels = statistics.table.levels[list(factors)].tolist()
    sums = np.zeros((math.prod(levels), len(columns), len(columns)))
    sums[configuration_numbers((codes[ascending.index(factor)] for factor in factors), levels, len(found))] = found
    return sums


def _sums_where_known(table: StandardTable, factors: Parents, columns: Parents) -> np.ndarray:
    """`_sums` over the rows that have all of these variables."""
    measures, levels = np.array(columns[1:], int) - 1, table.levels[list(factors)]
    standard = (table.values[table.source[measures]].T - table.centre[measures]) / table.spread[measures]
    z, codes = np.column_stack([np.ones(table.rows), standard]), table.codes[list(factors)]
    known = (levels > codes.T).all(axis=1) & ~np.isnan(z).any(axis=1)
    cells, z = configuration_numbers(codes[:, known], levels.tolist(), int(known.sum())), z[known]
    weighted = z if table.weights is None else z * table.weights[known, None]
    sums = [[np.bincount(cells, a * b, math.prod(levels.tolist())) for a in weighted.T] for b in z.T]
    return np.array(sums, float).T


def _probabilities(data: Dataset, child: int, factors: Parents, observed: bool) -> np.ndarray:
    levels = standard_table(data).levels[child]
    if not factors and not observed:
        return np.full((1, levels), 1 / levels)
    counts = _sums(data, (*factors, child)).reshape(-1, levels)
    if factors or not counts.all():
        counts += 1 / levels  # one row spread over the levels, so that none is impossible
    return counts / counts.sum(axis=1, keepdims=True)


def _regressions(data: Dataset, child: int, factors: Parents, regressors: Parents, shared: bool) -> np.ndarray:
    if not factors and not regressors:
        return np.array([[0.0, 1.0]])
    sums = _sums(data, factors, standard_table(data).split((*regressors, child))[1])
    fits, rows = _least_squares(sums), sums[:, 0, 0]
    fits[rows.round(9) <= len(regressors) + 1] = _least_squares(sums.sum(axis=0, keepdims=True))
    if shared:
        residual = np.column_stack([fits[:, :-1], -np.ones(len(fits))])  # as a combination of the columns
        fits[:, -1] = np.einsum("ci,cij,cj->", residual, sums, residual) / rows.sum()
    fits[:, -1] = np.maximum(fits[:, -1], VARIANCE_FLOOR)
    return fits


def _least_squares(sums: np.ndarray) -> np.ndarray:
    """In each configuration, the intercept, slopes and residual variance (over n) of the last column on the others."""
    moments = sums / np.maximum(sums[:, :1, :1], 1e-300)
    means = moments[:, 0, 1:]
    covariance = moments[:, 1:, 1:] - means[:, :, None] * means[:, None, :]
    # A direction in which the regressors do not vary gets no slope.
    spread, axes = np.linalg.eigh(covariance[:, :-1, :-1])
    rotated = np.einsum("cka,ck->ca", axes, covariance[:, :-1, -1]) / np.where(spread > 1e-10, spread, np.inf)
    slopes = np.einsum("cka,ca->ck", axes, rotated)
    variance = covariance[:, -1, -1] - np.einsum("ck,ck->c", slopes, covariance[:, :-1, -1])
    return np.column_stack([means[:, -1] - np.einsum("ck,ck->c", slopes, means[:, :-1]), slopes, variance])


def _units(table: StandardTable, child: int, regressors: Parents) -> tuple[np.ndarray, np.ndarray]:
    measures = np.array([*regressors, child]) - table.discrete
    return table.centre[measures], table.spread[measures]


def _from_user(
    table: StandardTable, child: int, factors: Parents, regressors: Parents, given: Table | Regression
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
    table = standard_table(data)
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
