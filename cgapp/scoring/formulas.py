"""The compiled marginal likelihoods (Bøttcher §5.2), from panels of the data and of the imaginary database."""

import math

import numpy as np

from cgapp.compiled import brief_kernel, inner_kernel, kernel

_LOG_PI = math.log(math.pi)
_LOG_ROOT_TWO_PI = math.log(2 * math.pi) / 2


@brief_kernel
def log_rising(alpha: np.ndarray, counts: np.ndarray, step: float, starts: np.ndarray) -> np.ndarray:
    """Σ lnΓ(α + step·n) − lnΓ(α) over each stretch of configurations. With step 1 it is the Dirichlet's term.

    lnΓ(x) is lnΓ(x + 8) − log(x(x + 1)…(x + 7)), where Stirling's series is exact to the last digit. That has no
    branches and the products share a logarithm, so it takes half the time of `math.lgamma`.
    """
    totals = np.zeros(len(starts) - 1)
    previous, before = -1.0, 0.0
    for stretch in range(len(totals)):
        total, product = 0.0, 1.0
        for c in range(starts[stretch], starts[stretch + 1]):
            if alpha[c] != previous:  # under a uniform prior it is the same throughout a stretch
                previous, before = alpha[c], math.lgamma(alpha[c])
            x = alpha[c] + step * np.rint(counts[c])
            ends = x * (x + 7)
            product *= ends * (ends + 6) * ((ends + 10) * (ends + 12))
            if product > 1e200:
                total, product = total - math.log(product), 1.0
            r = 1 / (x + 8)
            s = r * r
            tail = 1 / 1680 - s * (1 / 1188 - s * (691 / 360360))
            series = r * (1 / 12 - s * (1 / 360 - s * (1 / 1260 - s * tail)))
            total += (x + 7.5) * math.log(x + 8) - (x + 8) + _LOG_ROOT_TWO_PI + series - before
        totals[stretch] = total - math.log(product)
    return totals


@inner_kernel
def _scale_matrices(data: np.ndarray, master: np.ndarray, nu: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The panels of Φ/ν and of Φ′, equation (10). Row and column 0 are not used."""
    depth, width, cells = data.shape
    before, after = np.empty(master.shape), np.empty(data.shape)
    each = np.int64(master.shape[2] > 1)
    n = data[0, 0]
    mean, gap = np.empty((width, cells)), np.empty((width, cells))
    for j in range(1, width):
        for c in range(cells):
            mean[j, c] = data[0, j, c] / n[c]
            gap[j, c] = (mean[j, c] - master[0, j, c * each]) * np.sqrt(nu[c] * n[c] / (nu[c] + n[c]))
    for row in range(1, depth):
        for j in range(1 if row == depth - 1 else row + 1, width):
            i = j if row == depth - 1 else row
            for c in range(master.shape[2]):
                before[row, j, c] = master[row, j, c] - master[0, i, c] * master[0, j, c]
            for c in range(cells):
                scatter = data[row, j, c] - data[0, i, c] * mean[j, c] if n[c] > 1.5 else 0.0
                after[row, j, c] = nu[c] * before[row, j, c * each] + scatter + gap[i, c] * gap[j, c]
    return before, after


@inner_kernel
def _extend(matrix: np.ndarray, path: np.ndarray, k: int, factor: np.ndarray, pivots: np.ndarray) -> None:
    """Row k of the LDLᵀ factor of the columns `path`, in every configuration. Its pivot is φ, the residual scale."""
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


@kernel
def gaussian(
    data: np.ndarray, master: np.ndarray, nu: np.ndarray, rho: np.ndarray, tree: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """The log multivariate t of each node of a tree of columns given those above it, as [node, stretch].

    `tree` lists (k, column, wanted) depth first, where k is the number of columns above; columns ascend along a
    path. Each node extends its parent's factor by one row. Per configuration, with a = (ρ + k)/2,

        lnΓ(a + n/2) − lnΓ(a) − n/2·log π + ½·log(|τ|/|τ′|) + a·log φ − (a + n/2)·log φ′.
    """
    before, after = _scale_matrices(data, master, nu)
    n, cells, each = data[0, 0], len(nu), np.int64(master.shape[2] > 1)
    depth = 0
    for node in range(len(tree)):
        depth = max(depth, tree[node, 0] + 1)
    path = np.empty(depth, np.int64)
    factor, pivots = np.empty((depth, depth, master.shape[2])), np.empty((depth, master.shape[2]))
    new_factor, new_pivots = np.empty((depth, depth, cells)), np.empty((depth, cells))
    log_nu, log_pivot = np.empty(cells), np.empty(master.shape[2])
    log_tau_ratio = np.empty((depth + 1, cells))
    for c in range(cells):
        log_nu[c] = log_nu[c - 1] if c and nu[c] == nu[c - 1] else np.log(nu[c])
        log_tau_ratio[0, c] = log_nu[c] - np.log(nu[c] + n[c])
    gammas = np.full((depth, len(starts) - 1), np.nan)
    scores = np.zeros((len(tree), len(starts) - 1))
    for node in range(len(tree)):
        k, wanted = tree[node, 0], tree[node, 2]
        path[k] = tree[node, 1]
        _extend(before, path, k, factor, pivots)
        _extend(after, path, k, new_factor, new_pivots)
        for c in range(master.shape[2]):
            pivots[k, c] = max(pivots[k, c], 1e-14)
            log_pivot[c] = np.log(pivots[k, c])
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
                # Data only ever add to φ; rounding must not take it below the prior's.
                new_pivots[k, c] = max(new_pivots[k, c], nu[c] * pivots[k, c * each])
                log_phi, new_log_phi = log_nu[c] + log_pivot[c * each], np.log(new_pivots[k, c])
                log_tau_ratio[k + 1, c] = log_tau_ratio[k, c] + log_phi - new_log_phi
                total += log_tau_ratio[k, c] + (rho[c] + k) * (log_phi - new_log_phi) - n[c] * (new_log_phi + _LOG_PI)
            scores[node, stretch] = gammas[k, stretch] + total / 2
    return scores
