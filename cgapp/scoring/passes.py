"""The compiled passes over rows. They give sums of products of z = (1, the measurements), and know no prior.

Their result is a *panel*, [row, column, configuration]: the first rows of each configuration's matrix of sums of
products, and as the last row its diagonal. That is all that a family's score needs.
"""

import numpy as np
from numba import njit


@njit(nogil=True, cache=True)
def _renumber(cell: np.ndarray, cells: int) -> np.ndarray:
    """Number the cells that occur from 0, in place and in order, and return a row of each."""
    number = np.full(cells, -1, np.int32)
    for row in range(len(cell)):
        number[cell[row]] = row
    example = np.empty(min(cells, len(cell)), np.int64)
    count = 0
    for value in range(cells):
        if number[value] >= 0:
            example[count] = number[value]
            number[value] = count
            count += 1
    if count < cells:
        for row in range(len(cell)):
            cell[row] = number[cell[row]]
    return example[:count]


@njit(nogil=True, cache=True)
def group(codes: np.ndarray, levels: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's configuration of `factors`, among those that occur; and their levels as [factor, configuration]."""
    cell = np.zeros(codes.shape[1], np.uint32)
    cells = 1
    for factor in factors:
        if cells * levels[factor] > 4 * len(cell):
            cells = len(_renumber(cell, cells))
        column, width = codes[factor], np.uint32(levels[factor])
        for row in range(len(cell)):
            cell[row] = cell[row] * width + column[row]
        cells *= levels[factor]
    example = _renumber(cell, cells)
    found = np.empty((len(factors), len(example)), np.uint8)
    for place in range(len(factors)):
        for configuration in range(len(example)):
            found[place, configuration] = codes[factors[place], example[configuration]]
    return cell, found


@njit(nogil=True, cache=True)
def sort_rows(cell: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order of their cell, and where each cell starts."""
    starts = np.zeros(cells + 2, np.int64)
    for row in range(len(cell)):
        starts[cell[row] + 2] += 1
    for value in range(cells):
        starts[value + 2] += starts[value + 1]
    order = np.empty(len(cell), np.uint32)
    for row in range(len(cell)):
        order[starts[cell[row] + 1]] = row
        starts[cell[row] + 1] += 1
    return order, starts[:-1]


@njit(nogil=True, cache=True, fastmath=True)
def _add_products(z: np.ndarray, rows: np.ndarray, leading: np.ndarray, sums: np.ndarray) -> None:
    """Add to `sums` the products of the `leading` columns with every column, and last the squares."""
    whole = len(rows) - len(rows) % 4
    for first in range(0, whole, 4):  # four rows at a time, which quarters the traffic to `sums`
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        for i in range(len(leading)):
            za, zb, zc, zd = z[a, leading[i]], z[b, leading[i]], z[c, leading[i]], z[d, leading[i]]
            for j in range(z.shape[1]):
                sums[i, j] += za * z[a, j] + zb * z[b, j] + zc * z[c, j] + zd * z[d, j]
        for j in range(z.shape[1]):
            sums[len(leading), j] += z[a, j] * z[a, j] + z[b, j] * z[b, j] + z[c, j] * z[c, j] + z[d, j] * z[d, j]
    for a in rows[whole:]:
        for i in range(len(leading)):
            za = z[a, leading[i]]
            for j in range(z.shape[1]):
                sums[i, j] += za * z[a, j]
        for j in range(z.shape[1]):
            sums[len(leading), j] += z[a, j] * z[a, j]


@njit(nogil=True, cache=True)
def panel(z: np.ndarray, cell: np.ndarray, cells: int, columns: np.ndarray, depth: int) -> np.ndarray:
    """The panel of `columns`, with `depth` rows before the diagonal."""
    order, starts = sort_rows(cell, cells)
    result = np.empty((depth + 1, len(columns), cells))
    for configuration in range(cells):
        sums = np.zeros((depth + 1, z.shape[1]))
        _add_products(z, order[starts[configuration] : starts[configuration + 1]], columns[:depth], sums)
        for i in range(depth + 1):
            for j in range(len(columns)):
                result[i, j, configuration] = sums[i, columns[j]]
    return result


@njit(nogil=True, cache=True)
def collapse(z: np.ndarray, order: np.ndarray, starts: np.ndarray, targets: np.ndarray, result: np.ndarray) -> None:
    """Write each cell's rows to `result`; a cell with more rows than columns as the Cholesky factor of its sums.

    The factor's rows have the same sums of products as the rows that they replace, so no later pass can tell.
    """
    width = z.shape[1]
    for cell in range(len(starts) - 1):
        rows, out = order[starts[cell] : starts[cell + 1]], result[targets[cell] : targets[cell + 1]]
        if len(rows) <= width:
            for i in range(len(rows)):
                for j in range(width):
                    out[i, j] = z[rows[i], j]
            continue
        sums = np.zeros((width + 1, width))
        _add_products(z, rows, np.arange(width), sums)
        for i in range(width):
            if sums[i, i] > 1e-14 * sums[width, i]:  # otherwise the column depends on earlier ones: a row of zeros
                root = np.sqrt(sums[i, i])
                for j in range(i, width):
                    out[i, j] = sums[i, j] / root
                for k in range(i + 1, width):
                    for j in range(width):
                        sums[k, j] -= out[i, k] * out[i, j]


@njit(nogil=True, cache=True)
def _products(z: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each row's products of pairs of `columns`, as [block, row, four products]."""
    pairs = len(columns) * (len(columns) + 1) // 2
    products = np.zeros(((pairs + 3) // 4, len(z), min(pairs, 4)))
    own = np.empty((len(columns), len(z)))
    for row in range(len(z)):
        for i in range(len(columns)):
            own[i, row] = z[row, columns[i]]
    pair = 0
    for j in range(len(columns)):
        for i in range(j + 1):
            block, lane = products[pair // 4], pair % 4
            for row in range(len(z)):
                block[row, lane] = own[i, row] * own[j, row]
            pair += 1
    return products


@njit(nogil=True, cache=True)
def _tally(products: np.ndarray, cell: np.ndarray, cells: int, pack: np.ndarray, width: int) -> np.ndarray:
    """Sums of the products as [cell · width + packed code, pair]."""
    lanes = products.shape[2]
    sums = np.zeros((cells * width, len(products) * lanes))
    stride = np.uint32(width)
    for block in range(len(products)):
        values, at = products[block], np.uint64(block * lanes)
        if lanes == 1:
            for row in range(len(cell)):
                sums[np.uint64(cell[row] * stride + pack[row]), 0] += values[row, 0]
            continue
        for row in range(len(cell)):
            target = np.uint64(cell[row] * stride + pack[row])
            sums[target, at] += values[row, 0]
            sums[target, at + np.uint64(1)] += values[row, 1]
            sums[target, at + np.uint64(2)] += values[row, 2]
            if lanes == 4:
                sums[target, at + np.uint64(3)] += values[row, 3]
    return sums


@njit(nogil=True, cache=True)
def _without(found: np.ndarray, levels: np.ndarray, factors: np.ndarray, place: int) -> np.ndarray:
    """The configuration that each of `found` falls in when the factor at `place` is dropped."""
    own_levels, others = np.empty(len(factors), np.int64), np.empty(len(factors) - 1, np.int64)
    for i in range(len(factors)):
        own_levels[i] = levels[factors[i]]
        if i != place:
            others[i - (i > place)] = i
    return group(found, own_levels, others)[0]


@njit(nogil=True, cache=True)
def neighbour_panels(
    z: np.ndarray,
    columns: np.ndarray,
    cell: np.ndarray,
    factors: np.ndarray,
    found: np.ndarray,
    levels: np.ndarray,
    packs: np.ndarray,
    pack_starts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For every discrete variable, the panel of `columns` with that variable added to `factors`, or dropped.

    `cell` and `found` come from `group`. Several variables share a byte of `packs`, and so a pass. The panels stand side by side; the other results are where each variable's begins, and
    for each configuration a cell that it comes from and the level that was added.
    """
    cells, size = found.shape[1], len(columns)
    products = _products(z, columns)
    most = 0
    for count in levels:
        most += min(cells * count, len(z))
    result = np.zeros((size, size, most))
    origin, added = np.empty(most, np.int32), np.empty(most, np.uint8)
    starts = np.zeros(len(levels) + 1, np.int64)
    used = dropped = 0
    for pack in range(len(packs)):
        width = 1
        for variable in range(pack_starts[pack], pack_starts[pack + 1]):
            width *= levels[variable]
        sums = _tally(products, cell, cells, packs[pack], width)
        stride = width
        for variable in range(pack_starts[pack], pack_starts[pack + 1]):
            count = levels[variable]
            stride //= count
            drop = dropped < len(factors) and factors[dropped] == variable
            merged = _without(found, levels, factors, dropped) if drop else cell
            margin = np.zeros((cells * count, sums.shape[1]))
            source = np.empty(cells * count, np.int32)
            code = 0
            for old in range(cells):
                for _ in range(width // (stride * count)):
                    for level in range(count):
                        target = np.int64(merged[old]) if drop else old * count + level
                        source[target] = old
                        for pair in range(sums.shape[1]):
                            total = 0.0
                            for offset in range(stride):
                                total += sums[code + offset, pair]
                            margin[target, pair] += total
                        code += stride
            for target in range(cells * count):
                if margin[target, 0] > 0.5:
                    pair = 0
                    for j in range(size):
                        for i in range(j + 1):
                            result[i, j, used] = margin[target, pair]
                            pair += 1
                        result[size - 1, j, used] = margin[target, pair - 1]
                    origin[used], added[used] = source[target], target % count
                    used += 1
            dropped += drop
            starts[variable + 1] = used
    return result[:, :, :used].copy(), starts, origin[:used], added[:used]


@njit(nogil=True, cache=True)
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
