"""The imaginary database, and the local masters that follow from it (Bøttcher §7.1)."""

import itertools
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.data.configurations import configuration_numbers
from cgapp.errors import InputError
from cgapp.graph import check_names
from cgapp.graph.space import Parents
from cgapp.prior.moments import MOST_ENTRIES, Moments
from cgapp.prior.network import aligned, prior_nodes
from cgapp.prior.scales import scaled
from cgapp.prior.settings import Prior
from cgapp.statistics.design import ColumnMoments, column_starts
from cgapp.statistics.standard import standard_table

_MOST_SECONDS_TOGETHER = 0.005
_LEAST_SHARE = 1e-250  # keeps logarithms finite for hundreds of discrete parents


class ImaginaryDatabase:
    """What one imaginary row holds on average, in standard units: each configuration's share, and its moments.

    A configuration is a column of `codes`, with one level for each of `factors` (ascending).

    Attributes:
        linked: The discrete variables that the prior network links to anything. The others are in closed form.
        moments_vary: Whether the moments differ between configurations.
        marginals: [variable, level] probabilities of the discrete variables that are not linked.
        seconds_for_shares, seconds_for_moments: The counted work for a new set of linked variables.
    """

    def __init__(self, data: Dataset, prior: Prior, key: Hashable) -> None:
        self._levels, self._starts = standard_table(data).levels, column_starts(standard_table(data))
        nodes = scaled(prior_nodes(data, prior), self._levels, prior)
        factors = nodes[: len(self._levels)]
        self.linked = frozenset(
            [parent for node in nodes for parent in node.factors]
            + [i for i, node in enumerate(factors) if node.factors]
        )
        self.marginals = np.ones((len(factors), self._levels.max(initial=1)))
        for factor, node in enumerate(factors):
            if not node.factors:
                self.marginals[factor, : len(node.table)] = node.table
        self.moments_vary = any(node.factors for node in nodes[len(factors) :])
        self._moments = Moments(nodes, self._levels)
        self._memo = data.cache.memo(key)
        self.nbytes = sum(node.table.nbytes for node in nodes) + 8 * len(nodes) ** 2
        self._measures = tuple(range(len(factors), len(nodes)))
        self._together = not self.moments_vary or self._moments.seconds(self._measures) < _MOST_SECONDS_TOGETHER
        self.seconds_for_shares = self._mean_seconds(tuple(self.linked))
        self.seconds_for_moments = 0.0
        if self.moments_vary:
            self.seconds_for_moments = (
                self._moments.seconds(self._measures) if self._together else 10 * self._mean_seconds(self._measures)
            )

    def _mean_seconds(self, nodes: Parents) -> float:
        return sum(self._moments.seconds((node,)) for node in nodes) / max(len(nodes), 1)

    def _given(self, linked: Parents, measures: Parents | None) -> np.ndarray:
        joint = self._moments.given(linked, self._measures if measures is None else measures)
        return joint / np.maximum(joint[0, 0], _LEAST_SHARE)

    def _piecemeal(self, linked: Parents, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The entries column by column, so that only a few measurements' ancestors take part at a time."""
        leading = {0, *rows[:-1].ravel().tolist()}
        parts = []
        for place, column in enumerate(columns.tolist()):
            own = np.broadcast_to(rows, (len(rows), len(columns)))[:, place]
            z = sorted({*leading, *own.tolist(), columns[-1] if column in leading else column})
            matrix = self._memo(self._given, linked, tuple(self._measures[entry - 1] for entry in z[1:]))
            parts.append(matrix[np.searchsorted(z, own), z.index(column)])
        return np.stack(parts, axis=1)

    def _probabilities(self, linked: Parents) -> np.ndarray:
        return self._moments.given(linked)[0, 0]

    def _linked_cells(self, factors: Parents, codes: np.ndarray) -> tuple[Parents, np.ndarray]:
        """The linked ones among `factors`, and each configuration's number among all of theirs."""
        places = [place for place, factor in enumerate(factors) if factor in self.linked]
        linked = tuple(factors[place] for place in places)
        return linked, configuration_numbers(codes[places], self._levels[list(linked)], codes.shape[1])

    def shares(self, factors: Parents, codes: np.ndarray) -> np.ndarray:
        """The prior probability of each configuration."""
        shares = np.ones(codes.shape[1])
        for factor, levels in zip(factors, codes, strict=True):
            if factor not in self.linked:
                shares *= self.marginals[factor].take(levels)
        if not self.linked.isdisjoint(factors):
            linked, cells = self._linked_cells(factors, codes)
            shares *= self._memo(self._probabilities, linked)[cells]
        return np.maximum(shares, _LEAST_SHARE)

    def moments(self, factors: Parents, codes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """E[z[rows] · z[columns] | configuration] for z = (1, the measurements), with configurations as a last axis.

        That axis has length 1 where all configurations have the same moments.
        """
        if not self.moments_vary:
            return self._overall[rows, columns]
        linked, cells = self._linked_cells(factors, codes)
        entries = (
            self._memo(self._given, linked, None)[rows, columns]
            if self._together
            else self._piecemeal(linked, rows, columns)
        )
        return entries.take(cells, axis=-1) if linked else entries

    def design(self) -> ColumnMoments:
        """The moments of the columns of all main effects."""
        return self._memo(self._design)

    def _design(self) -> ColumnMoments:
        starts, discrete = self._starts, len(self._levels)
        own = [slice(*ends) for ends in itertools.pairwise(starts[: discrete + 1].tolist())]
        levels = [np.arange(1, count)[None] for count in self._levels]
        measures, z, nothing = (
            slice(starts[discrete], None),
            np.arange(1, len(self._measures) + 1),
            np.empty((0, 1), int),
        )

        def with_measures(entry: int, factors: Parents = (), codes: np.ndarray = nothing) -> np.ndarray:
            return self.moments(factors, codes, np.array([[entry]]), z)[0].T

        means = np.hstack([*(self.shares((f,), levels[f]) for f in range(discrete)), with_measures(0)[0]])
        covariance = np.zeros((len(means), len(means)))
        for entry in z.tolist():
            at = starts[discrete] + entry - 1
            covariance[at, measures] = with_measures(entry)[0] - means[at] * means[measures]
        for factor, at in enumerate(own):
            covariance[at, at] = np.diag(means[at]) - np.outer(means[at], means[at])
            if factor in self.linked:
                shifts = with_measures(0, (factor,), levels[factor]) - means[measures]
                covariance[at, measures] = means[at, None] * shifts
                covariance[measures, at] = covariance[at, measures].T
        for pair in itertools.combinations(sorted(self.linked), 2):
            first, second = own[pair[0]], own[pair[1]]
            joint = self._memo(self._probabilities, pair).reshape(self._levels[list(pair)])[1:, 1:]
            covariance[first, second] = joint - np.outer(means[first], means[second])
            covariance[second, first] = covariance[first, second].T
        return ColumnMoments(means, covariance)

    @cached_property
    def _overall(self) -> np.ndarray:
        return self._given((), None)


def imaginary_database(data: Dataset, prior: Prior) -> ImaginaryDatabase:
    """The prior's imaginary database. Under the proportional scale, all sample sizes share one."""
    key = "imaginary database", prior.for_one_row()
    return data.cache.get(key, ImaginaryDatabase, data, prior, key)


@dataclass(frozen=True, eq=False)
class LocalMaster:
    """A family's prior in q configurations, for k measurements: Dirichlet counts and Gaussian-inverse Wishart.

    `alpha`, `nu` and `rho` are [q], `mu` is [q, k] and `phi` [q, k, k], on the model's scale.
    """

    alpha: np.ndarray
    nu: np.ndarray
    rho: np.ndarray
    mu: np.ndarray
    phi: np.ndarray


def local_master(
    data: Dataset,
    prior: Prior,
    discrete: Sequence[str],
    continuous: Sequence[str],
    configurations: np.ndarray | None = None,
) -> LocalMaster:
    """The local master of a set of variables, each group in the order given.

    `configurations` holds level numbers as [q, len(discrete)]; None is all of them, the last variable fastest.
    """
    data = aligned(data, prior)
    check_names(data, [*discrete, *continuous])
    if wrong := sorted(set(discrete).difference(data.discrete) | set(continuous).difference(data.continuous)):
        raise InputError(f"{', '.join(wrong)}: listed with the wrong type. Give the discrete variables first.")
    table, database = standard_table(data), imaginary_database(data, prior)
    factors = np.array([table.index[name] for name in discrete], int)
    if configurations is None:
        shape = table.levels[factors].tolist()
        if math.prod(shape) * (len(continuous) + 1) ** 2 > MOST_ENTRIES:
            raise InputError(f"{', '.join(discrete)} have too many configurations to list. Use fewer parents.")
        configurations = np.indices(shape).reshape(len(shape), math.prod(shape)).T
    ascending = np.argsort(factors)
    given, codes = tuple(factors[ascending].tolist()), np.asarray(configurations, int).T[ascending]
    measures = np.array([table.index[name] - table.discrete for name in continuous], int)
    z = np.append(0, measures + 1)
    shares = database.shares(given, codes)
    raw = database.moments(given, codes, z[:, None], z).transpose(2, 0, 1)
    raw = np.broadcast_to(raw, (len(shares), len(z), len(z)))
    mean, spread = raw[:, 0, 1:], table.spread[measures]
    covariance = (raw[:, 1:, 1:] - mean[:, :, None] * mean[:, None, :]) * np.outer(spread, spread)
    alpha, nu, rho = (size * shares for size in prior.sizes)
    return LocalMaster(alpha, nu, rho, table.centre[measures] + spread * mean, nu[:, None, None] * covariance)
