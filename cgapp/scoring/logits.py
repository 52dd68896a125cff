"""The score of a category that has a measurement among its parents: a multinomial logit with main effects.

The slopes have a normal prior that treats all levels alike, and the intercepts a flat one. A family's score is that of
the child without parents, plus the log Bayes factor for its slopes by Laplace's approximation. The flat prior's
constant cancels in that factor, which keeps logits comparable with tables.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cgapp import costs
from cgapp.cache import cached_property
from cgapp.compiled import kernel
from cgapp.data import Dataset
from cgapp.errors import InputError
from cgapp.graph.space import Parents, toggled
from cgapp.scoring import newton
from cgapp.scoring.newton import Fit, Rows, cholesky, dot, whiten
from cgapp.statistics.design import column_starts, columns_of
from cgapp.statistics.sums import Statistics

MOST_COEFFICIENTS = 750
FITTED_ADDITIONS = 4
"""Of the parents that could be added to a family, so many of the most promising are fitted; the rest are estimated."""
_MOST_WITH_FITS = 60
"""With more coefficients than this a fit is slow, and a neighbour is estimated until a search takes it."""
_PROMISING = -3.0  # an estimated log Bayes factor
_FLAT = 1e-4
"""The intercepts' prior precision. It is not quite zero, so that a level without rows stays finite."""


class _Mode(NamedTuple):
    """A fit, without its large precision. For a large logit, `losses` estimate what dropping each parent would cost."""

    coefficients: np.ndarray
    log_evidence: float
    losses: dict[int, float]


class Logits:
    """Log Bayes factors of logits against the child without parents, with `kappa` imaginary rows behind the slopes."""

    def __init__(self, data: Dataset, kappa: float) -> None:
        self._statistics, self._kappa, self._memo = Statistics(data), kappa, data.cache.memo(("logits", kappa))
        self._table = self._statistics.table
        self._starts = column_starts(self._table)
        self._widths: list[int] = np.diff(self._starts).tolist()

    def log_factor(self, child: int, parents: Parents) -> float:
        """That of one family."""
        return self._memo(self._mode, child, parents).log_evidence - self._memo(self._mode, child, ()).log_evidence

    def neighbours(self, child: int, parents: Parents, others: Parents) -> np.ndarray:
        """`log_factor` with each of `others` added or dropped; −inf where the logit would be too large.

        Most additions are estimated from one pass over the rows, and the drops of a large logit from its own fit.
        """
        sizes, held = (
            np.array([self._size(child, toggled(parents, other)) for other in others]),
            np.isin(others, parents),
        )
        gains = np.full(len(others), -np.inf)
        if (added := ~held & (sizes <= MOST_COEFFICIENTS)).any():
            gains[added] = self._memo(self._gains, child, parents)[np.array(others)[added]]
        elif not held.any():
            return gains
        promising = [at for at in np.argsort(-gains, kind="stable")[:FITTED_ADDITIONS] if gains[at] > _PROMISING]
        fitted = [at for at in (*promising, *np.flatnonzero(held)) if sizes[at] <= _MOST_WITH_FITS]
        losses = self._memo(self._mode, child, parents).losses
        gains[held] = [-losses.get(other, 0.0) for other in others if other in parents]
        factors = self.log_factor(child, parents) + gains
        factors[fitted] = [self.log_factor(child, toggled(parents, others[at])) for at in fitted]
        return factors

    def seconds(self, child: int, parents: Parents) -> float:
        """The counted work of one fit; inf if it has too many coefficients."""
        return self.seconds_for(child, sum(self._widths[parent] for parent in parents))

    def seconds_for(self, child: int, columns: int) -> float:
        """The same for parents that have so many columns."""
        if self._widths[child] * (columns + 1) > MOST_COEFFICIENTS:
            return math.inf
        return costs.logit_fit(self._table.rows, self._widths[child], columns + 1)

    def seconds_for_neighbours(self, child: int, parents: Parents) -> float:
        """The counted work of `neighbours`."""
        fit = self.seconds(child, parents)
        screening = costs.logit_screening(self._table.rows, self._widths[child], int(self._starts[-1]))
        others = len(parents) + FITTED_ADDITIONS if self._size(child, parents) <= _MOST_WITH_FITS else 0
        return costs.logit_neighbours(fit, others, screening)

    def fit(self, child: int, parents: Parents) -> Fit:
        """The posterior of the coefficients, for centred columns in standard units."""
        if self.seconds(child, parents) == math.inf:
            raise InputError(
                f"A logit of {self._table.names[child]} on these parents would have more than {MOST_COEFFICIENTS:,} "
                "coefficients. Merge rare levels, or remove parents that have many."
            )
        columns, levels = columns_of(self._starts, parents), self._widths[child]
        own = self.means[self._starts[child] : self._starts[child + 1]]
        counts = np.append(1 - own.sum(), own).clip(0) * self._table.total_weight + 10 * _FLAT
        start = np.zeros((levels, len(columns) + 1))
        start[:, 0] = np.log(counts[1:] / counts[0])
        return newton.fit(self.rows, child, columns, self.precision(child, parents)[0], start)

    def precision(self, child: int, parents: Parents) -> tuple[np.ndarray, float]:
        """The prior precision Λ of the coefficients, and log|Λ|/2."""
        factors = tuple(self._widths[parent] for parent in parents if parent < self._table.discrete)
        shape = self._widths[child], factors, len(parents) - len(factors), self._kappa
        return (_remembered if self._widths[child] * (sum(factors) + len(parents)) < 64 else _precision)(*shape)

    @property
    def means(self) -> np.ndarray:
        """Of the columns of all main effects."""
        return self._statistics.design.means

    @cached_property
    def rows(self) -> Rows:
        table, indicators = self._table, int(self._starts[self._table.discrete])
        factors = np.repeat(np.arange(table.discrete), table.levels - 1)
        values = np.ascontiguousarray(table.values).view()
        values.flags.writeable = False  # read-only either way, so that the kernels are compiled once
        return Rows(
            np.ascontiguousarray(table.codes),
            values,
            np.ones(table.rows) if table.weights is None else np.array(table.weights, float),
            np.append(factors, table.source),
            np.append(np.arange(indicators) - self._starts[factors] + 1, np.full(len(table.source), -1)),
            np.append(self.means[:indicators], table.centre),
            np.append(np.ones(indicators), 1 / table.spread),
        )

    def _mode(self, child: int, parents: Parents) -> _Mode:
        found, (precision, log_root) = self.fit(child, parents), self.precision(child, parents)
        losses = {}
        if parents and self._size(child, parents) > _MOST_WITH_FITS:
            whitener, ends = np.linalg.inv(np.tril(found.factor)), np.cumsum([1, *(self._widths[p] for p in parents)])
            places = np.arange(found.coefficients.size).reshape(found.coefficients.shape)
            for parent, first, stop in zip(parents, ends, ends[1:], strict=False):
                # Savage and Dickey: the prior density of its coefficients at zero, over their posterior density.
                own = places[:, first:stop].ravel()
                covariance, mode = whitener[:, own].T @ whitener[:, own], found.coefficients.ravel()[own]
                log_ratio = np.linalg.slogdet(covariance @ precision[np.ix_(own, own)])[1]
                losses[parent] = float(mode @ np.linalg.solve(covariance, mode) + log_ratio) / 2
        return _Mode(found.coefficients, found.log_integral + log_root, losses)

    def _size(self, child: int, parents: Parents) -> int:
        """The number of coefficients."""
        return self._widths[child] * (1 + sum(self._widths[parent] for parent in parents))

    def _gains(self, child: int, parents: Parents) -> np.ndarray:
        """For each variable, the log Bayes factor for adding it, by Rao's score with all rows equally informative."""
        columns, levels = columns_of(self._starts, parents), self._widths[child]
        mode = self._memo(self._mode, child, parents).coefficients
        scores, information = newton.scores_and_information(self.rows, child, columns, mode)
        # Combinations of the levels in which both the prior and the information are diagonal.
        whitener = np.linalg.inv(np.linalg.cholesky(_among_levels(levels)))
        informations, axes = np.linalg.eigh(whitener @ (information + np.tril(information, -1).T) @ whitener.T)
        covariance = self._statistics.design.covariance
        ridge = np.eye(len(columns)) * (self._kappa / 4 / max(informations[-1], 1e-9) + 1e-9)
        explained = np.linalg.solve(
            np.linalg.cholesky(covariance[np.ix_(columns, columns)] + ridge), covariance[columns]
        )
        shape = _Screen(self._starts, self._table.discrete, covariance, np.ascontiguousarray(explained.T), self._kappa)
        return _screened(shape, axes.T @ whitener @ scores, informations.clip(0))


def _among_levels(contrasts: int) -> np.ndarray:
    """The precision of the levels' differences from the first, if any two levels differ with variance 1."""
    return 2 * (np.eye(contrasts) - 1 / (contrasts + 1))


def _precision(levels: int, factors: tuple[int, ...], measures: int, kappa: float) -> tuple[np.ndarray, float]:
    """A standardised measurement's slope has variance 4/κ. Two levels of a factor are as far apart as ±1."""
    columns = np.diag([_FLAT, *[0.0] * sum(factors), *[kappa / 4] * measures])
    for end, width in zip(np.cumsum(factors, dtype=int) + 1, factors, strict=True):
        columns[end - width : end, end - width : end] = kappa / 16 * _among_levels(width)
    by_level = _among_levels(levels)
    log_determinant = levels * np.linalg.slogdet(columns)[1] + len(columns) * np.linalg.slogdet(by_level)[1]
    return np.kron(by_level, columns), float(log_determinant / 2)


_remembered = lru_cache(maxsize=1024)(_precision)


class _Screen(NamedTuple):
    """The columns of all main effects, and their covariance with the parents' own once those are whitened."""

    starts: np.ndarray
    discrete: int
    covariance: np.ndarray
    explained: np.ndarray
    kappa: float


@kernel
def _screened(screen: _Screen, scores: np.ndarray, informations: np.ndarray) -> np.ndarray:
    """For each variable, Σ uᵀ(w·S + Λ)⁻¹u/2 − log|w·S·Λ⁻¹ + I|/2 over the `scores` u and their `informations` w.

    S is the covariance that the parents leave to the variable's columns, and Λ is as in `_precision`.
    """
    starts, discrete, covariance, explained, kappa = screen
    gains = np.zeros(len(starts) - 1)
    for variable in range(len(gains)):
        first, width = starts[variable], starts[variable + 1] - starts[variable]
        left, prior, matrix = np.empty((width, width)), np.empty((width, width)), np.empty((width, width))
        for i in range(width):
            for j in range(i + 1):
                shared = dot(explained[first + i], explained[first + j], np.int64(explained.shape[1]))
                left[i, j] = covariance[first + i, first + j] - shared
                prior[i, j] = kappa / 8 * ((i == j) - 1 / (width + 1)) if variable < discrete else kappa / 4
        gains[variable] = len(informations) * cholesky(prior.copy())
        for axis in range(len(informations)):
            for i in range(width):
                for j in range(i + 1):
                    matrix[i, j] = informations[axis] * left[i, j] + prior[i, j]
            gains[variable] -= cholesky(matrix)
            gains[variable] += whiten(matrix, scores[axis, first : first + width].copy()) / 2
    return gains
