"""The compiled passes over rows that give the sums of products of z = (1, the measurements).

Rows of z are padded with zeros to a multiple of eight.
"""

from typing import NamedTuple

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.statistics.grouping import Grouping, group, sort_rows
from cgapp.statistics.vectors import LANES, aligned_zeros, load, plus_product, prefetch, store


class Units(NamedTuple):
    """For each measurement: the row of a table's values that holds it, and its mean and standard deviation."""

    source: np.ndarray
    centre: np.ndarray
    spread: np.ndarray


@kernel
def fill_rows(values: np.ndarray, units: Units, first: int, z: np.ndarray) -> None:
    """Write rows of z = (1, the measurements in standard units), from row `first` of the table on."""
    source, centre, spread = units
    for start in range(0, len(z), 64):  # in tiles, because this transposes
        stop = min(start + 64, len(z))
        for row in range(start, stop):
            z[row, 0] = 1.0
        for j in range(len(source)):
            column, shift, scale = values[source[j]], centre[j], 1 / spread[j]
            for row in range(start, stop):
                z[row, j + 1] = (column[first + row] - shift) * scale


@inner_kernel
def _sums_of_products(z: np.ndarray, rows: np.ndarray, leading: np.ndarray, sums: np.ndarray) -> None:
    """Over `rows`, the products of each `leading` column with all columns, and as the last row the squares."""
    width = z.shape[1]
    squares, whole = len(leading) * width, len(rows) - len(rows) % 4
    for i in range(len(sums)):
        for j in range(width):
            sums[i, j] = 0.0
    for first in range(0, whole, 4):  # stores are what takes the time, so four rows share one
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        ahead = min(first + 12, whole - 4)  # a cell's rows are scattered, so the processor cannot guess the next
        for j in range(0, width, LANES):
            for later in range(ahead, ahead + 4):
                prefetch(z, rows[later] * width + j)
            za, zb = load(z, a * width + j), load(z, b * width + j)
            zc, zd = load(z, c * width + j), load(z, d * width + j)
            for i in range(len(leading)):
                column = np.uint64(leading[i])
                total = plus_product(plus_product(load(sums, i * width + j), z[a, column], za), z[b, column], zb)
                store(sums, i * width + j, plus_product(plus_product(total, z[c, column], zc), z[d, column], zd))
            total = plus_product(plus_product(load(sums, squares + j), za, za), zb, zb)
            store(sums, squares + j, plus_product(plus_product(total, zc, zc), zd, zd))
    for a in rows[whole:]:
        for j in range(0, width, LANES):
            za = load(z, a * width + j)
            for i in range(len(leading)):
                store(sums, i * width + j, plus_product(load(sums, i * width + j), z[a, np.uint64(leading[i])], za))
            store(sums, squares + j, plus_product(load(sums, squares + j), za, za))


@kernel
def by_configuration(
    z: np.ndarray, columns: np.ndarray, depth: int, grouping: Grouping
) -> tuple[np.ndarray, np.ndarray]:
    """The two fields of `Sums`, for these `columns` of z with `depth` rows before the diagonal."""
    cell, found = group(grouping)
    cells = found.shape[1]
    order, starts = sort_rows(cell, cells)
    sums, result = aligned_zeros(depth + 1, z.shape[1]), np.empty((depth + 1, len(columns), cells))
    for configuration in range(cells):
        _sums_of_products(z, order[starts[configuration] : starts[configuration + 1]], columns[:depth], sums)
        for i in range(depth + 1):
            for j in range(len(columns)):
                result[i, j, configuration] = sums[i, columns[j]]
    return result, found


@kernel
def collapse(
    z: np.ndarray, width: int, order: np.ndarray, starts: np.ndarray, targets: np.ndarray, result: np.ndarray
) -> None:
    """Write each cell's rows to `result`; a cell with more rows than `width` as the Cholesky factor of its sums.

    The factor's rows have the same sums of products as the rows that they replace, so no later pass can tell.
    """
    every, sums = np.arange(width), aligned_zeros(width + 1, z.shape[1])
    for cell in range(len(starts) - 1):
        rows, out = order[starts[cell] : starts[cell + 1]], result[targets[cell] : targets[cell + 1]]
        if len(rows) <= width:
            for i in range(len(rows)):
                for j in range(width):
                    out[i, j] = z[rows[i], j]
            continue
        _sums_of_products(z, rows, every, sums)
        for i in range(width):
            if sums[i, i] > 1e-14 * sums[width, i]:  # otherwise the column depends on earlier ones: a row of zeros
                root = np.sqrt(sums[i, i])
                for j in range(i, width):
                    out[i, j] = sums[i, j] / root
                for k in range(i + 1, width):
                    for j in range(width):
                        sums[k, j] -= out[i, k] * out[i, j]
