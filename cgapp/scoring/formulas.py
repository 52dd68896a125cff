"""The compiled marginal likelihoods (Bøttcher §5.2), from the sums of the data and of the imaginary database.

Matrices are laid out as in `Sums`: some leading rows, then the diagonal, with the configurations along the last axis.
"""

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from cgapp.compiled import brief_kernel, inner_kernel, kernel
from cgapp.statistics.neighbours import NeighbourSums

_LOG_PI = math.log(math.pi)
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2
ROUNDING = 1e-14
"""A variance below this share of the mean square that it was taken from is rounding error."""


def log_mean(scores: Sequence[np.ndarray]) -> np.ndarray:
    """The log of the mean of some forms' marginal likelihoods, from their logs."""
    return scores[0] if len(scores) == 1 else reduce(np.logaddexp, scores) - math.log(len(scores))


@brief_kernel
def log_rising(alpha: np.ndarray, counts: np.ndarray, step: float, starts: np.ndarray) -> np.ndarray:
    """Σ lnΓ(α + step·n) − lnΓ(α) over each stretch of configurations. With step 1 it is the Dirichlet's term.

    lnΓ(x) is lnΓ(x + 8) − log(x(x + 1)…(x + 7)), where Stirling's series is exact to the last digit. That has no
    branches and the products share a logarithm, which makes an exact search of categories a tenth faster.
    """
    totals = np.zeros(len(starts) - 1)
    previous, log_gamma = -1.0, 0.0
    for stretch in range(len(totals)):
        total, product = 0.0, 1.0
        for c in range(starts[stretch], starts[stretch + 1]):
            if alpha[c] != previous:  # under a uniform prior it is the same throughout a stretch
                previous, log_gamma = alpha[c], math.lgamma(alpha[c])
            x = alpha[c] + step * counts[c]
            ends = x * (x + 7)
            product *= ends * (ends + 6) * ((ends + 10) * (ends + 12))
            if product > 1e200:
                total, product = total - math.log(product), 1.0
            r = 1 / (x + 8)
            s = r * r
            tail = 1 / 1680 - s * (1 / 1188 - s * (691 / 360360))
            series = r * (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * tail)))
            total += (x + 7.5) * math.log(x + 8) - (x + 8) + _LOG_ROOT_TWO_PI + series - log_gamma
        totals[stretch] = total - math.log(product)
    return totals


@brief_kernel
def neighbour_shares(own: np.ndarray, marginals: np.ndarray, factors: np.ndarray, found: NeighbourSums) -> np.ndarray:
    """Each configuration's prior probability when an independent variable joins `factors`, or leaves them.

    `own` holds those of the factors' own configurations, and `marginals` each variable's, [variable, level].
    """
    shares, dropped = np.empty(len(found.origin)), 0
    for variable in range(len(marginals)):
        drop = dropped < len(factors) and factors[dropped] == variable
        for c in range(found.starts[variable], found.starts[variable + 1]):
            marginal = marginals[variable, found.level[c]]
            shares[c] = own[found.origin[c]] * (1 / marginal if drop else marginal)
        dropped += drop
    return shares


class _Scale(NamedTuple):
    """A scale matrix in each configuration, and the LDLᵀ factor of the columns on one path through it.

    Attributes:
        matrix: [row, column, configuration]. Row and column 0 are not used.
        slopes: L below its diagonal, [place on the path, earlier place, configuration].
        pivots: D, [place on the path, configuration]: the residual scale φ of each column given those before it.
    """

    matrix: np.ndarray
    slopes: np.ndarray
    pivots: np.ndarray


@inner_kernel
def _scales(data: np.ndarray, master: np.ndarray, nu: np.ndarray, length: int | np.int64) -> tuple[_Scale, _Scale]:
    """The prior's Φ/ν and the posterior's Φ′ by equation (10), with room for paths of that length."""
    depth, width, cells = data.shape
    prior, posterior = np.empty(master.shape), np.empty(data.shape)
    each = np.int64(master.shape[2] > 1)
    n = data[0, 0]
    mean, gap, varies = np.empty((width, cells)), np.empty((width, cells)), np.empty((width, cells))
    for j in range(1, width):
        for c in range(cells):
            mean[j, c] = data[0, j, c] / max(n[c], 1e-300)
            gap[j, c] = (mean[j, c] - master[0, j, c * each]) * np.sqrt(nu[c] * n[c] / (nu[c] + n[c]))
            # One row, or tied ones, have no scatter. Rounding error in its place could outweigh a thin prior.
            varies[j, c] = data[0, j, c] * mean[j, c] < (1 - ROUNDING) * data[depth - 1, j, c]
    for row in range(1, depth):
        for j in range(1 if row == depth - 1 else row + 1, width):
            i = j if row == depth - 1 else row
            for c in range(master.shape[2]):
                prior[row, j, c] = master[row, j, c] - master[0, i, c] * master[0, j, c]
            for c in range(cells):
                scatter = (data[row, j, c] - data[0, i, c] * mean[j, c]) * (varies[i, c] * varies[j, c])
                posterior[row, j, c] = nu[c] * prior[row, j, c * each] + scatter + gap[i, c] * gap[j, c]
    return (
        _Scale(prior, np.empty((length, length, master.shape[2])), np.empty((length, master.shape[2]))),
        _Scale(posterior, np.empty((length, length, cells)), np.empty((length, cells))),
    )


@inner_kernel
def _eliminate(scale: _Scale, path: np.ndarray, k: np.int64) -> None:
    """Row k of the factor, in every configuration."""
    matrix, factor, pivots = scale
    column, cells = path[k], matrix.shape[2]
    for c in range(cells):
        pivots[k, c] = matrix[len(matrix) - 1, column, c]
    for i in range(k):
        for c in range(cells):
            factor[k, i, c] = matrix[path[i], column, c]
        for h in range(i):
            for c in range(cells):
                factor[k, i, c] -= factor[k, h, c] * factor[i, h, c] * pivots[h, c]
        for c in range(cells):
            slope = factor[k, i, c] / pivots[i, c]
            pivots[k, c] -= slope * factor[k, i, c]
            factor[k, i, c] = slope


@inner_kernel
def _extend(
    prior: _Scale, posterior: _Scale, master: np.ndarray, nu: np.ndarray, path: np.ndarray, k: np.int64
) -> None:
    """Row k of both factors. Rounding must take neither pivot to zero, nor the posterior's below the prior's."""
    _eliminate(prior, path, k)
    _eliminate(posterior, path, k)
    each = np.int64(master.shape[2] > 1)
    for c in range(master.shape[2]):
        prior.pivots[k, c] = max(prior.pivots[k, c], ROUNDING * master[len(master) - 1, path[k], c])
    for c in range(len(nu)):
        posterior.pivots[k, c] = max(posterior.pivots[k, c], nu[c] * prior.pivots[k, c * each])


@kernel
def posterior_factor(data: np.ndarray, master: np.ndarray, nu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `slopes` and `pivots` of Φ′ for all columns in their order. With sums of zero, they are the prior's."""
    path = np.arange(1, data.shape[1])
    prior, posterior = _scales(data, master, nu, len(path))
    for k in range(len(path)):
        _extend(prior, posterior, master, nu, path, np.int64(k))
    return posterior.slopes, posterior.pivots


@kernel
def nested_regressions(
    data: np.ndarray, master: np.ndarray, nu: np.ndarray, rho: np.ndarray, tree: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """The log multivariate t of each node of a tree of columns, regressed on those above it: [node, stretch].

    Per configuration, with k regressors and a = (ρ + k)/2, it is

        lnΓ(a + n/2) − lnΓ(a) − n/2·log π + ½·log(|τ|/|τ′|) + a·log φ − (a + n/2)·log φ′.

    Args:
        data: The sums of products of the rows.
        master: The mean products of one imaginary row; its last axis has length 1 if all configurations share them.
        nu, rho: The imaginary rows in each configuration.
        tree: For each node, depth first: k, its column, and whether its score is wanted. Columns ascend along a path,
            and each node extends its parent's factors by one row.
        starts: Where each stretch of configurations begins. Scores are summed over a stretch.
    """
    n, cells, each = data[0, 0], len(nu), np.int64(master.shape[2] > 1)
    depth = 0
    for node in range(len(tree)):
        depth = max(depth, tree[node, 0] + 1)
    path = np.empty(depth, np.int64)
    prior, posterior = _scales(data, master, nu, np.int64(depth))
    log_nu, log_pivot = np.empty(cells), np.empty(master.shape[2])
    log_tau_ratio = np.empty((depth + 1, cells))
    for c in range(cells):
        log_nu[c] = log_nu[c - 1] if c and nu[c] == nu[c - 1] else np.log(nu[c])
        log_tau_ratio[0, c] = log_nu[c] - np.log(nu[c] + n[c])
    gammas = np.full((depth, len(starts) - 1), np.nan)
    scores = np.zeros((len(tree), len(starts) - 1))
    for node in range(len(tree)):
        k, wanted = np.int64(tree[node, 0]), tree[node, 2]
        path[k] = tree[node, 1]
        _extend(prior, posterior, master, nu, path, k)
        for c in range(master.shape[2]):
            log_pivot[c] = np.log(prior.pivots[k, c])
        if wanted and np.isnan(gammas[k, 0]):
            shape = np.empty(cells)
            for c in range(cells):
                shape[c] = (rho[c] + k) / 2
            terms = log_rising(shape, n, 0.5, starts)
            for stretch in range(len(terms)):
                gammas[k, stretch] = terms[stretch]
        for stretch in range(len(starts) - 1):
            total = 0.0
            for c in range(starts[stretch], starts[stretch + 1]):
                log_phi, new_log_phi = log_nu[c] + log_pivot[c * each], np.log(posterior.pivots[k, c])
                log_tau_ratio[k + 1, c] = log_tau_ratio[k, c] + log_phi - new_log_phi
                total += log_tau_ratio[k, c] + (rho[c] + k) * (log_phi - new_log_phi) - n[c] * (new_log_phi + _LOG_PI)
            scores[node, stretch] = gammas[k, stretch] + total / 2
    return scores
