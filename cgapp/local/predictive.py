"""The predictive t of one regression (Bøttcher §5.2), and the kernels that apply it to many rows.

A configuration's record holds the entries named below, then the regressors' means, their slopes, and the whitener row
by row. `places` are each row's record; they are unsigned, which spares every look-up a test for a negative index.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from cgapp.compiled import plain_kernel, plain_step
from cgapp.local.conjugate import NormalInverseGamma

ROWS, VARIANCE, DEGREES, CONSTANT, BASE, PRECISION, MEAN, REGRESSORS = range(8)


def records_for(belief: NormalInverseGamma, rows: np.ndarray) -> np.ndarray:
    """[configuration, entry]."""
    constant = -special.betaln(belief.degrees / 2, 0.5) - np.log(belief.phi) / 2
    triangle = belief.whitener[:, *np.tril_indices(belief.slopes.shape[1])]
    head = [rows, belief.variances, belief.degrees, constant, 1 + 1 / belief.nu, 1 / belief.phi, belief.mu[:, -1]]
    return np.ascontiguousarray(np.column_stack([*head, belief.mu[:, :-1], belief.slopes, triangle]))


@plain_step
def predicted(records: np.ndarray, at: np.uint64, count: int, offsets: np.ndarray) -> tuple[float, float]:
    """The mean, and the factor by which its uncertainty inflates the variance.

    The record starts `at` that entry, and `offsets` are its `count` regressors' distances from their means.
    """
    mean, inflation = records[at + np.uint64(MEAN)], records[at + np.uint64(BASE)]
    slope, entry = at + np.uint64(REGRESSORS + count), at + np.uint64(REGRESSORS + 2 * count)
    for i in range(count):
        mean += records[slope + np.uint64(i)] * offsets[i]
        whitened = 0.0
        for j in range(i + 1):
            whitened += records[entry] * offsets[j]
            entry += np.uint64(1)
        inflation += whitened * whitened
    return mean, inflation


@plain_step
def distance(records: np.ndarray, at: np.uint64, residual: float, inflation: float) -> float:
    """A residual's square in the t's own scale."""
    return residual * residual * records[at + np.uint64(PRECISION)] / inflation


@plain_step
def log_t(records: np.ndarray, at: np.uint64, log_inflation: float, log1p_distance: float) -> float:
    """The log density. The caller takes the logarithms, which numpy does several times as fast for many rows."""
    return records[at + np.uint64(CONSTANT)] - 0.5 * (
        log_inflation + (records[at + np.uint64(DEGREES)] + 1) * log1p_distance
    )


class _Stretch(NamedTuple):
    """Some rows of one family.

    Attributes:
        records: All records, end to end.
        starts: Where each row's record begins in them.
        values: [continuous variable, row]; the stretch begins at row `first`.
        columns: The rows of `values` with the regressors, then the child.
    """

    records: np.ndarray
    starts: np.ndarray
    values: np.ndarray
    first: int
    columns: np.ndarray


def add_log_densities(
    records: np.ndarray, places: np.ndarray, columns: np.ndarray, values: np.ndarray, start: int, total: np.ndarray
) -> None:
    """Add each row's log density to `total`. `columns` are the rows of `values` with the regressors, then the child."""
    rows = _Stretch(records.ravel(), places * np.uint64(records.shape[1]), values, start, columns)
    terms = np.empty((2, len(places)))
    _inflations_and_distances(rows, np.empty(len(columns)), terms)
    np.log(terms[0], out=terms[0])
    np.log1p(terms[1], out=terms[1])
    _add_t(rows.records, rows.starts, terms, total)


@plain_kernel
def _inflations_and_distances(rows: _Stretch, offsets: np.ndarray, terms: np.ndarray) -> None:
    count = len(rows.columns) - 1
    if count == 0:  # a literal count lets the compiler unroll the loops over the regressors
        _each_row(rows, 0, offsets, terms)
    elif count == 1:
        _each_row(rows, 1, offsets, terms)
    else:
        _each_row(rows, count, offsets, terms)


@plain_step
def _each_row(rows: _Stretch, count: int, offsets: np.ndarray, terms: np.ndarray) -> None:
    records, starts, values, first, columns = rows
    y = values[columns[count], first:]
    for i, at in enumerate(starts):
        for j in range(count):
            offsets[j] = values[columns[j], np.uint64(first + i)] - records[at + np.uint64(REGRESSORS + j)]
        mean, inflation = predicted(records, at, count, offsets)
        terms[0, i], terms[1, i] = inflation, distance(records, at, y[i] - mean, inflation)


@plain_kernel
def _add_t(records: np.ndarray, starts: np.ndarray, logarithms: np.ndarray, total: np.ndarray) -> None:
    for i, at in enumerate(starts):
        total[i] += log_t(records, at, logarithms[0, i], logarithms[1, i])


@plain_kernel
def draw_values(
    records: np.ndarray, places: np.ndarray, columns: np.ndarray, values: np.ndarray, start: int, normal: np.ndarray
) -> None:
    """Fill in the child, with plug-in parameters and these standard `normal` draws."""
    count = len(columns) - 1
    out = values[columns[count], start:]
    for i, at in enumerate(places):
        out[i] = records[at, MEAN] + math.sqrt(records[at, VARIANCE]) * normal[i]
    for j in range(count):
        x, centre, slope = values[columns[j], start:], np.uint64(REGRESSORS + j), np.uint64(REGRESSORS + count + j)
        for i, at in enumerate(places):
            out[i] += records[at, slope] * (x[i] - records[at, centre])
