"""The compiled fit of a multinomial logit with a normal prior: Newton's method, and Laplace's approximation.

Coefficients are [level, column], for each level of the child but the first, which they are relative to. Column 0 is the
intercept, and the others are centred. Matrices over coefficients run through the levels slowest.
"""

import math
from typing import NamedTuple

import numpy as np

from cgapp.compiled import inner_kernel, kernel, summing_step

_TILE = 256  # rows whose columns stay in the first-level cache
_CLOSE = 1e-4
"""Newton's method stops when the squared distance to the mode, in posterior standard deviations, is below this."""
_MOST_PASSES = 200


class Rows(NamedTuple):
    """A table's rows, and how to make the columns of all main effects from them.

    Attributes:
        codes, values, weights: [factor, row], [measurement, row] and [row].
        source: For each column, its row of `codes` or of `values`.
        level: The level that a column indicates, or −1 for a measurement.
        centre, scale: What to take off a column, and then to multiply it by.
    """

    codes: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    source: np.ndarray
    level: np.ndarray
    centre: np.ndarray
    scale: np.ndarray


class Fit(NamedTuple):
    """The posterior mode, the lower Cholesky factor of the precision there, and Laplace's approximation.

    That is the log of the integral of likelihood times exp(−βᵀΛβ/2), without the powers of 2π.
    """

    coefficients: np.ndarray
    factor: np.ndarray
    log_integral: float


class _Tile(NamedTuple):
    """Room for some rows: their columns `x`, the `chances` of the levels but the first, and two spare vectors."""

    x: np.ndarray
    chances: np.ndarray
    spare: np.ndarray


@summing_step
def dot(first: np.ndarray, second: np.ndarray, length: int | np.int64) -> float:
    """The sum of products of the first `length` entries."""
    total = 0.0
    for i in range(length):
        total += first[i] * second[i]
    return total


@inner_kernel
def cholesky(matrix: np.ndarray) -> float:
    """Replace the lower triangle by its Cholesky factor, and return the log of that factor's determinant."""
    total = 0.0
    for i in range(len(matrix)):
        for j in range(i):
            matrix[i, j] = (matrix[i, j] - dot(matrix[i], matrix[j], np.int64(j))) / matrix[j, j]
        matrix[i, i] = math.sqrt(max(matrix[i, i] - dot(matrix[i], matrix[i], np.int64(i)), 1e-14 * matrix[i, i]))
        total += math.log(matrix[i, i])
    return total


@inner_kernel
def whiten(factor: np.ndarray, vector: np.ndarray) -> float:
    """Replace v by L⁻¹v, and return its squared length."""
    for i in range(len(vector)):
        vector[i] = (vector[i] - dot(factor[i], vector, np.int64(i))) / factor[i, i]
    return dot(vector, vector, np.int64(len(vector)))


@inner_kernel
def _tile_rows(rows: Rows, start: np.int64) -> np.int64:
    return np.int64(min(_TILE, len(rows.weights) - int(start)))


@inner_kernel
def _fill(rows: Rows, column: np.int64, start: np.int64, count: np.int64, out: np.ndarray) -> None:
    level, centre, scale = rows.level[column], rows.centre[column], rows.scale[column]
    if level < 0:
        values = rows.values[rows.source[column], start:]
        for row in range(count):
            out[row] = (values[row] - centre) * scale
    else:
        codes = rows.codes[rows.source[column], start:]
        for row in range(count):
            out[row] = (codes[row] == level) - centre


@inner_kernel
def _predict(rows: Rows, child: int, columns: np.ndarray, beta: np.ndarray, start: np.int64, tile: _Tile) -> float:
    """Fill the tile from row `start` on, and return those rows' log likelihood."""
    x, chances, _ = tile
    count, total = _tile_rows(rows, start), 0.0
    for j in range(len(columns)):
        _fill(rows, columns[j], start, count, x[j + 1])
    for k in range(len(beta)):
        for row in range(count):
            chances[k, row] = beta[k, 0]
        for j in range(1, len(x)):
            slope = beta[k, j]
            for row in range(count):
                chances[k, row] += slope * x[j, row]
    outcomes, weights = rows.codes[child, start:], rows.weights[start:]
    for row in range(count):
        top = 0.0  # taken off all log odds, so that none overflows
        for k in range(len(beta)):
            top = max(top, chances[k, row])
        top = top if top > 600 else 0.0
        own, norm = chances[outcomes[row] - 1, row] if outcomes[row] else 0.0, math.exp(-top) if top else 1.0
        for k in range(len(beta)):
            chances[k, row] = math.exp(chances[k, row] - top)
            norm += chances[k, row]
        for k in range(len(beta)):
            chances[k, row] /= norm
        total += weights[row] * (own - top - math.log(norm))
    return total


@inner_kernel
def _new_tile(beta: np.ndarray) -> _Tile:
    return _Tile(np.ones((beta.shape[1], _TILE)), np.empty((len(beta), _TILE)), np.empty((2, _TILE)))


@inner_kernel
def _add_derivatives(
    rows: Rows, child: int, start: np.int64, tile: _Tile, gradient: np.ndarray, information: np.ndarray
) -> None:
    """Add a tile's share of the log likelihood's gradient, and of the lower triangles of its information's blocks."""
    x, chances, spare = tile
    count, width, by_row, weighted = _tile_rows(rows, start), len(x), spare[0], spare[1]
    outcomes, weights = rows.codes[child, start:], rows.weights[start:]
    for k in range(len(chances)):
        for row in range(count):
            by_row[row] = weights[row] * ((outcomes[row] == k + 1) - chances[k, row])
        for i in range(width):
            gradient[k * width + i] += dot(by_row, x[i], count)
        for other in range(k + 1):
            for row in range(count):
                by_row[row] = weights[row] * chances[k, row] * ((k == other) - chances[other, row])
            for i in range(width):
                for row in range(count):
                    weighted[row] = by_row[row] * x[i, row]
                for j in range(i + 1):
                    information[k * width + i, other * width + j] += dot(weighted, x[j], count)


@inner_kernel
def _log_posterior(
    rows: Rows, child: int, columns: np.ndarray, precision: np.ndarray, at: Fit, gradient: np.ndarray
) -> float:
    """Its value at the coefficients of `at`, whose `factor` is given the lower triangle of the precision."""
    beta, information, tile = at.coefficients, at.factor, _new_tile(at.coefficients)
    flat, width, total = beta.reshape(beta.size), beta.shape[1], 0.0
    for i in range(len(flat)):
        gradient[i] = -dot(precision[i], flat, np.int64(len(flat)))
        total += flat[i] * gradient[i] / 2
        for j in range(i + 1):
            information[i, j] = precision[i, j]
    for start in range(0, len(rows.weights), _TILE):
        total += _predict(rows, child, columns, beta, np.int64(start), tile)
        _add_derivatives(rows, child, np.int64(start), tile, gradient, information)
    for i in range(len(flat)):  # each block is symmetric
        for j in range(i - i % width):
            if j % width > i % width:
                information[i, j] = information[i - i % width + j % width, j - j % width + i % width]
    return total


@kernel
def fit(rows: Rows, child: int, columns: np.ndarray, precision: np.ndarray, beta: np.ndarray) -> Fit:
    """The logit of factor `child` on some `columns`, under a prior with this `precision` Λ, starting from `beta`."""
    flat, size = beta.reshape(beta.size), beta.size
    found, gradient, step = Fit(beta, np.zeros((size, size)), 0.0), np.empty(size), np.zeros(size)
    height, log_integral = -np.inf, -np.inf
    for _ in range(_MOST_PASSES):
        reached = _log_posterior(rows, child, columns, precision, found, gradient)
        if not reached >= height:  # the step was too long
            for i in range(size):
                step[i] /= 2
                flat[i] -= step[i]
            continue
        height, log_determinant = reached, cholesky(found.factor)
        distance = whiten(found.factor, gradient)
        log_integral = height + distance / 2 - log_determinant
        for i in range(size - 1, -1, -1):
            step[i] = gradient[i] / found.factor[i, i]
            flat[i] += step[i]
            for j in range(i):
                gradient[j] -= step[i] * found.factor[i, j]
        if distance < _CLOSE:
            break
    return Fit(beta, found.factor, log_integral)


@kernel
def scores_and_information(
    rows: Rows, child: int, columns: np.ndarray, beta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """At a fit: the log likelihood's gradient for every column, [level, column]; and the intercepts' information."""
    scores, information, tile = (
        np.zeros((len(beta), len(rows.source))),
        np.zeros((len(beta), len(beta))),
        _new_tile(beta),
    )
    intercepts, gradient, x = _Tile(tile.x[:1], tile.chances, tile.spare), np.zeros(len(beta)), tile.spare[0]
    for start in range(0, len(rows.weights), _TILE):
        _predict(rows, child, columns, beta, np.int64(start), tile)
        _add_derivatives(rows, child, np.int64(start), intercepts, gradient, information)
        count, residuals = _tile_rows(rows, np.int64(start)), tile.chances
        for k in range(len(beta)):
            for row in range(count):
                residuals[k, row] = rows.weights[start + row] * (
                    (rows.codes[child, start + row] == k + 1) - residuals[k, row]
                )
        for column in range(len(rows.source)):
            _fill(rows, np.int64(column), np.int64(start), count, x)
            for k in range(len(beta)):
                scores[k, column] += dot(residuals[k], x, count)
    return scores, information
