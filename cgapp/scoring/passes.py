"""The compiled passes over rows. They give sums of products of z = (1, the measurements), and know no prior.

Their result is a *panel*, [row, column, configuration]: the first rows of each configuration's matrix of sums of
products, and as the last row its diagonal. That is all that a family's score needs. Rows of z are padded with zeros
to a multiple of eight.
"""

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.scoring.grouping import regroup_without, sort_rows
from cgapp.scoring.lanes import LANES, aligned_zeros, load, plus_product, store

_TILE = 256  # rows whose products stay in the first-level cache


@kernel
def fill_rows(
    values: np.ndarray, source: np.ndarray, centre: np.ndarray, spread: np.ndarray, first: int, z: np.ndarray
) -> None:
    """Write rows of z = (1, the measurements in standard units), from row `first` of the table on."""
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
        for j in range(0, width, LANES):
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
def panel(z: np.ndarray, cell: np.ndarray, cells: int, columns: np.ndarray, depth: int) -> np.ndarray:
    """The panel of `columns`, with `depth` rows before the diagonal."""
    order, starts = sort_rows(cell, cells)
    sums, result = aligned_zeros(depth + 1, z.shape[1]), np.empty((depth + 1, len(columns), cells))
    for configuration in range(cells):
        _sums_of_products(z, order[starts[configuration] : starts[configuration + 1]], columns[:depth], sums)
        for i in range(depth + 1):
            for j in range(len(columns)):
                result[i, j, configuration] = sums[i, columns[j]]
    return result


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


@kernel
def tally_counts(counts: np.ndarray, cell: np.ndarray, cells: int, packs: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """Counts as [(the pack's first code + packed code) · cells + cell, 1]. A pack holds several variables."""
    sums = np.zeros(firsts[-1] * cells)
    stride, whole = np.uint64(cells), len(packs) - len(packs) % 3
    for pack in range(0, whole, 3):  # three at a time, so that a run of equal rows does not wait on one sum
        a, b, c = sums[firsts[pack] * cells :], sums[firsts[pack + 1] * cells :], sums[firsts[pack + 2] * cells :]
        for row in range(len(cell)):
            own, count = cell[row], counts[row]
            a[packs[pack, row] * stride + own] += count
            b[packs[pack + 1, row] * stride + own] += count
            c[packs[pack + 2, row] * stride + own] += count
    for pack in range(whole, len(packs)):
        a = sums[firsts[pack] * cells :]
        for row in range(len(cell)):
            a[packs[pack, row] * stride + cell[row]] += counts[row]
    return sums.reshape((len(sums), 1))


@kernel
def tally_products(
    by_column: np.ndarray, columns: np.ndarray, cell: np.ndarray, cells: int, packs: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """As `tally_counts`, with the products of all pairs of `columns` along the second axis. `by_column` is zᵀ."""
    width = (len(columns) * (len(columns) + 1) // 2 + LANES - 1) // LANES * LANES
    sums, products = aligned_zeros(firsts[-1] * cells, width), aligned_zeros(_TILE * width // LANES, np.int64(LANES))
    for start in range(0, len(cell), _TILE):
        own, pair = cell[start : start + _TILE], 0
        for j in range(len(columns)):
            for i in range(j + 1):
                left, right = by_column[columns[i], start:], by_column[columns[j], start:]
                block, place = products[pair // LANES * _TILE :], np.uint64(pair % LANES)
                for row in range(len(own)):
                    block[row, place] = left[row] * right[row]
                pair += 1
        for pack in range(len(packs)):
            codes, first = packs[pack, start:], firsts[pack]
            for lane in range(0, width, LANES):
                for row in range(len(own)):
                    at = ((first + codes[row]) * cells + own[row]) * width + lane
                    store(sums, at, plus_product(load(sums, at), 1.0, load(products, lane * _TILE + row * LANES)))
    return sums


@kernel
def unpack(tally: np.ndarray, cells: int, levels: np.ndarray, firsts: np.ndarray, leaders: np.ndarray) -> np.ndarray:
    """A tally by each variable's own level: [level of any variable, cell, sum]. It uses up the tally.

    `leaders` is the first variable of each pack, whose level changes slowest in the packed code.
    """
    run, total = cells * tally.shape[1], 0
    for count in levels:
        total += count
    by_code, by_level = tally.reshape((firsts[-1], run)), np.zeros((total, run))
    at = 0
    for pack in range(len(leaders) - 1):
        table, codes = by_code[firsts[pack] :], firsts[pack + 1] - firsts[pack]
        for variable in range(leaders[pack], leaders[pack + 1]):
            codes //= levels[variable]
            for level in range(levels[variable]):
                for rest in range(codes):
                    for index in range(run):
                        by_level[at, index] += table[level * codes + rest, index]
                    for index in range(run if level else 0):  # sum this variable out, for the next
                        table[rest, index] += table[level * codes + rest, index]
                at += 1
    return by_level.reshape((total, cells, tally.shape[1]))


@kernel
def neighbour_panels(
    by_level: np.ndarray, size: int, levels: np.ndarray, factors: np.ndarray, found: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The panel of `size` columns with each discrete variable added to `factors`, or dropped from them.

    The panels stand side by side. The other results are where each variable's begins, and for each configuration the
    one of `found` that it comes from and the level that was added.
    """
    cells, pairs = by_level.shape[1], size * (size + 1) // 2
    slot = np.full((len(by_level), cells), -1, np.int32)
    origin, added = np.empty(slot.size, np.int32), np.empty(slot.size, np.uint8)
    starts = np.zeros(len(levels) + 1, np.int64)
    used = dropped = at = 0
    for variable in range(len(levels)):
        drop = dropped < len(factors) and factors[dropped] == variable
        merged = regroup_without(found, levels, factors, np.int64(dropped)) if drop else np.empty(0, np.uint32)
        for level in range(levels[variable]):
            for cell in range(cells):
                if by_level[at, cell, 0] > 0.5:
                    target = starts[variable] + merged[cell] if drop else used
                    slot[at, cell], origin[target], added[target] = target, cell, level
                    used = max(used, target + 1)
            at += 1
        dropped += drop
        starts[variable + 1] = used
    result = np.zeros((size, size, used))
    for at in range(len(slot)):
        for cell in range(cells):
            if slot[at, cell] >= 0:
                i = j = 0
                for pair in range(pairs):
                    result[i, j, slot[at, cell]] += by_level[at, cell, pair]
                    i, j = (i + 1, j) if i < j else (0, j + 1)
    for j in range(size):
        for target in range(used):
            result[size - 1, j, target] = result[j, j, target]
    return result, starts, origin[:used].copy(), added[:used].copy()
