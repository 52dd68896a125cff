"""The imaginary database, and the local masters that follow from it (Bøttcher §7.1)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cgapp.cache import Memo, PerTable, cached_property
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph import check_names
from cgapp.graph.space import Parents
from cgapp.prior.moments import MOST_ENTRIES, Moments
from cgapp.prior.network import aligned, prior_nodes
from cgapp.prior.scales import scaled
from cgapp.prior.settings import Prior
from cgapp.prior.standard import standardised

_DATABASES = PerTable(keep=4)
_MOST_SECONDS_TOGETHER = 0.005
_LEAST_SHARE = 1e-250  # keeps logarithms finite for hundreds of discrete parents


class Imaginary:
    """What one imaginary row holds on average, in standard units: each configuration's share, and its moments.

    A configuration is a column of `codes`, with one level for each of `factors` (ascending).

    Attributes:
        tied: The discrete variables that the prior network links to anything. The others are in closed form.
        mixed: Whether the moments differ between configurations.
        marginals: [variable, level] probabilities of the discrete variables that are not tied.
        seconds_for_shares, seconds_for_moments: The counted work for a new set of tied variables.
    """

    def __init__(self, data: Dataset, prior: Prior) -> None:
        self._levels = standardised(data).levels
        nodes = scaled(prior_nodes(data, prior), self._levels, prior)
        factors = nodes[: len(self._levels)]
        self.tied = frozenset(
            [parent for node in nodes for parent in node.factors]
            + [i for i, node in enumerate(factors) if node.factors]
        )
        self.marginals = np.ones((len(factors), self._levels.max(initial=1)))
        for factor, node in enumerate(factors):
            if not node.factors:
                self.marginals[factor, : len(node.table)] = node.table
        self.mixed = any(node.factors for node in nodes[len(factors) :])
        self._moments = Moments(nodes, self._levels)
        self._memo = Memo()
        self._measures = tuple(range(len(factors), len(nodes)))
        self._together = not self.mixed or self._moments.seconds(self._measures) < _MOST_SECONDS_TOGETHER
        self.seconds_for_shares = self._mean_seconds(tuple(self.tied))
        self.seconds_for_moments = 0.0
        if self.mixed:
            self.seconds_for_moments = (
                self._moments.seconds(self._measures) if self._together else 10 * self._mean_seconds(self._measures)
            )

    def _mean_seconds(self, nodes: Parents) -> float:
        return sum(self._moments.seconds((node,)) for node in nodes) / max(len(nodes), 1)

    def _given(self, tied: Parents, measures: Parents | None) -> np.ndarray:
        joint = self._moments.given(tied, self._measures if measures is None else measures)
        return joint / np.maximum(joint[0, 0], _LEAST_SHARE)

    def _piecemeal(self, tied: Parents, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The entries column by column, so that only a few measurements' ancestors take part at a time."""
        leading = {0, *rows[:-1].ravel().tolist()}
        parts = []
        for place, column in enumerate(columns.tolist()):
            own = np.broadcast_to(rows, (len(rows), len(columns)))[:, place]
            z = sorted({*leading, *own.tolist(), columns[-1] if column in leading else column})
            matrix = self._memo(self._given, tied, tuple(self._measures[entry - 1] for entry in z[1:]))
            parts.append(matrix[np.searchsorted(z, own), z.index(column)])
        return np.stack(parts, axis=1)

    def _probabilities(self, tied: Parents) -> np.ndarray:
        return self._moments.given(tied)[0, 0]

    def _tied_cells(self, factors: Parents, codes: np.ndarray) -> tuple[Parents, np.ndarray]:
        tied, cells = [], np.zeros(codes.shape[1], np.int64)
        for factor, levels in zip(factors, codes, strict=True):
            if factor in self.tied:
                tied.append(factor)
                cells = cells * self._levels[factor] + levels
        return tuple(tied), cells

    def shares(self, factors: Parents, codes: np.ndarray) -> np.ndarray:
        """The prior probability of each configuration."""
        shares = np.ones(codes.shape[1])
        for factor, levels in zip(factors, codes, strict=True):
            if factor not in self.tied:
                shares *= self.marginals[factor].take(levels)
        if not self.tied.isdisjoint(factors):
            tied, cells = self._tied_cells(factors, codes)
            shares *= self._memo(self._probabilities, tied)[cells]
        return np.maximum(shares, _LEAST_SHARE)

    def moments(self, factors: Parents, codes: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """E[z[rows] · z[columns] | configuration] for z = (1, the measurements), with configurations as a last axis.

        That axis has length 1 where all configurations have the same moments.
        """
        if not self.mixed:
            return self._overall[rows, columns]
        tied, cells = self._tied_cells(factors, codes)
        entries = (
            self._memo(self._given, tied, None)[rows, columns]
            if self._together
            else self._piecemeal(tied, rows, columns)
        )
        return entries.take(cells, axis=-1) if tied else entries

    @cached_property
    def _overall(self) -> np.ndarray:
        return self._given((), None)


def imaginary(data: Dataset, prior: Prior) -> Imaginary:
    """The prior's imaginary database. Under the proportional scale, all sample sizes share one."""
    key = prior.without_dag_prior()
    if prior.scale == "proportional":
        key = replace(key, iss=1.0, nu=None, rho=None)
    return _DATABASES(data, key, lambda: Imaginary(data, prior))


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
    table, database = standardised(data), imaginary(data, prior)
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
