"""The score of a measurement with one regression, in which each discrete parent shifts the intercept.

It is Bøttcher's score for a single configuration, with the factors' indicators among the regressors. So one matrix of
moments of the rows, and one of the imaginary database, serve every family.

A ν far below 1 suits the residuals of well-predicted measurements, but would expect shifts of many standard deviations,
and so overlook ordinary ones. The indicators therefore get up to κ/8 imaginary rows, but no more than 32ν.
"""

import math
from typing import NamedTuple

import numpy as np

from cgapp.cache import cached_property
from cgapp.compiled import brief_kernel, inner_kernel, kernel
from cgapp.graph.space import Parents
from cgapp.prior import Prior
from cgapp.prior.imaginary import ImaginaryDatabase
from cgapp.scoring.formulas import ROUNDING
from cgapp.statistics.design import column_starts
from cgapp.statistics.sums import Statistics

_MOST_SHIFT_ROWS = 32.0  # times ν


class Design(NamedTuple):
    """The columns of all main effects.

    Attributes:
        starts: Where each variable's columns begin, [variable + 1].
        master, covariance: Their covariance in an imaginary row and in a real one.
        gaps: Their means in the real rows, less those in the imaginary ones.
        rows: The weight of the real rows.
        indicators, shift_rows: How many columns are indicators, which come first; and the rows wanted behind them.
    """

    starts: np.ndarray
    master: np.ndarray
    covariance: np.ndarray
    gaps: np.ndarray
    rows: float
    indicators: int
    shift_rows: float


class _Path(NamedTuple):
    """Some columns in order, with the Cholesky factors of Φ and Φ′ on them, for sizes `nu` and `rho`.

    Attributes:
        lower: The factors, [prior or posterior, place, place].
        log_ratios: For each length of the path, log(|τ|/|τ′|) with those columns as the regressors.
        gammas: For each number of regressors, the score's terms that depend on nothing else; NaN until needed.
    """

    columns: np.ndarray
    lower: np.ndarray
    log_ratios: np.ndarray
    gammas: np.ndarray
    nu: float
    rho: float


class AdditiveRegressions:
    """A `RegressionForm`."""

    def __init__(self, statistics: Statistics, imaginary: ImaginaryDatabase, prior: Prior) -> None:
        self._statistics, self._imaginary, self._shift_rows = statistics, imaginary, prior.slope_rows / 8
        _, self._nu, self._rho = prior.sizes

    @cached_property
    def design(self) -> Design:
        table, real, imagined = self._statistics.table, self._statistics.design, self._imaginary.design()
        starts, moments = column_starts(table), (imagined.covariance, real.covariance, real.means - imagined.means)
        return Design(starts, *moments, table.total_weight, int(starts[table.discrete]), self._shift_rows)

    def family(self, child: int, parents: Parents) -> float:
        family = np.array((*parents, child), np.int64)
        return float(_at_sizes(self.design, family, np.array([self._nu]), np.array([self._rho]))[0])

    def family_at_sizes(self, child: int, parents: Parents, sizes: np.ndarray) -> np.ndarray:
        return _at_sizes(self.design, np.array((*parents, child), np.int64), sizes, sizes)

    def neighbours(self, child: int, parents: Parents, rival: np.ndarray | None) -> np.ndarray:
        return _neighbours(self.design, np.array((*parents, child), np.int64), self._nu, self._rho)

    def nested(self, factors: Parents, columns: Parents, depth: int, tree: np.ndarray) -> np.ndarray:
        own = np.array(columns) + (self.design.starts[self._statistics.table.discrete] - 1)
        return _nested(self.design, np.array(factors, np.int64), own, tree, self._nu, self._rho)

    def factors(self, child: int, parents: Parents) -> np.ndarray:
        """The Cholesky factors of Φ and of Φ′ on the parents' columns and then the child, [2, column, column]."""
        return _factors(self.design, np.array((*parents, child), np.int64), self._nu, self._rho)


@inner_kernel
def _empty_path(design: Design, variables: np.ndarray, spare: int | np.int64, nu: float, rho: float) -> _Path:
    """With room for the columns of these variables, and `spare` ones."""
    length = spare
    for variable in variables:
        length += design.starts[variable + 1] - design.starts[variable]
    log_ratios = np.full(length + 1, math.log(nu / (nu + design.rows)))
    return _Path(
        np.empty(length, np.int64), np.zeros((2, length, length)), log_ratios, np.full(length, np.nan), nu, rho
    )


@inner_kernel
def _extend(design: Design, path: _Path, k: np.int64, column: np.int64) -> None:
    """Put `column` at place k. Φ = ν·master, and Φ′ follows by equation (10)."""
    path.columns[k], n, nu = column, design.rows, path.nu
    prior, posterior, pull = path.lower[0], path.lower[1], nu * n / (nu + n) * design.gaps[column]
    for_shifts = max(nu, min(design.shift_rows, _MOST_SHIFT_ROWS * nu))
    for i in range(k + 1):
        other = path.columns[i]
        before = (for_shifts if max(column, other) < design.indicators else nu) * design.master[column, other]
        after = before + n * design.covariance[column, other] + pull * design.gaps[other]
        for h in range(i):
            before -= prior[k, h] * prior[i, h]
            after -= posterior[k, h] * posterior[i, h]
        if i < k:
            prior[k, i], posterior[k, i] = before / prior[i, i], after / posterior[i, i]
        else:  # rounding must take neither pivot to zero, nor the posterior's below the prior's
            before = max(before, ROUNDING * nu * design.master[column, column])
            after = max(after, before, ROUNDING * n * design.covariance[column, column])
            prior[k, k], posterior[k, k] = math.sqrt(before), math.sqrt(after)
            path.log_ratios[k + 1] = path.log_ratios[k] + math.log(before / after)


@inner_kernel
def _append(design: Design, path: _Path, k: np.int64, variables: np.ndarray) -> np.int64:
    """Put the columns of these variables from place k on. Returns the next free place."""
    for variable in variables:
        for column in range(design.starts[variable], design.starts[variable + 1]):
            _extend(design, path, k, np.int64(column))
            k += 1
    return k


@inner_kernel
def _score(design: Design, path: _Path, k: np.int64) -> float:
    """The log multivariate t of the column at place k on those before it, as in `nested_regressions`."""
    n, degrees = design.rows, path.rho + k
    if math.isnan(path.gammas[k]):
        path.gammas[k] = math.lgamma((degrees + n) / 2) - math.lgamma(degrees / 2) - n / 2 * math.log(math.pi)
    shrinkage = path.log_ratios[k] + degrees * (path.log_ratios[k + 1] - path.log_ratios[k])
    return path.gammas[k] + shrinkage / 2 - n * math.log(path.lower[1, k, k])


@brief_kernel
def _at_sizes(design: Design, family: np.ndarray, nu: np.ndarray, rho: np.ndarray) -> np.ndarray:
    """The score of `family`, which is the parents and then the child, at each pair of sizes."""
    scores = np.empty(len(nu))
    for size in range(len(nu)):
        path = _empty_path(design, family, np.int64(0), nu[size], rho[size])
        scores[size] = _score(design, path, _append(design, path, np.int64(0), family) - 1)
    return scores


@brief_kernel
def _factors(design: Design, family: np.ndarray, nu: float, rho: float) -> np.ndarray:
    path = _empty_path(design, family, np.int64(0), nu, rho)
    _append(design, path, np.int64(0), family)
    return path.lower


@brief_kernel
def _neighbours(design: Design, family: np.ndarray, nu: float, rho: float) -> np.ndarray:
    starts, widest = design.starts, 0
    scores = np.full(len(starts) - 1, np.nan)
    for variable in range(len(scores)):
        widest = max(widest, starts[variable + 1] - starts[variable])
    path = _empty_path(design, family, np.int64(widest), nu, rho)
    k, last = _append(design, path, np.int64(0), family) - 1, np.full(2, family[-1])
    for member in family:
        scores[member] = _score(design, path, k)
    for added in range(len(scores)):
        if math.isnan(scores[added]):
            last[0] = added
            scores[added] = _score(design, path, _append(design, path, k, last) - 1)
    for place in range(len(family) - 2, -1, -1):  # from the end, so that the columns before the dropped ones stay
        dropped = family[place]
        k -= starts[dropped + 1] - starts[dropped]
        scores[dropped] = _score(design, path, _append(design, path, k, family[place + 1 :]) - 1)
    return scores


@kernel
def _nested(
    design: Design, factors: np.ndarray, columns: np.ndarray, tree: np.ndarray, nu: float, rho: float
) -> np.ndarray:
    path = _empty_path(design, factors, np.int64(len(columns)), nu, rho)
    first, scores = _append(design, path, np.int64(0), factors), np.empty(len(tree))
    for node in range(len(tree)):
        _extend(design, path, first + tree[node, 0], columns[tree[node, 1]])
        scores[node] = _score(design, path, first + tree[node, 0])
    return scores
