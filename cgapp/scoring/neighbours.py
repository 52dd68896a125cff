"""The compiled passes that give a family's panel with each discrete variable added or dropped, all at once.

Several variables share one byte, a *pack*, and so one pass over the rows. `packs` is those bytes as [pack, row], where
each pack's codes start, and each pack's first variable.
"""

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.scoring.grouping import group, regroup_without
from cgapp.scoring.lanes import LANES, aligned_zeros, load, plus_product, store

_TILE = 256  # rows whose products stay in the first-level cache


@kernel
def of_counts(counts: np.ndarray, codes: np.ndarray, levels: np.ndarray, factors: np.ndarray, packs: tuple) -> tuple:
    """`_neighbour_panels` of the counts alone."""
    (packed, firsts, leaders), (cell, found) = packs, group(codes, levels, factors)
    tally = _tally_counts(counts, cell, found.shape[1], packed, firsts)
    return _neighbour_panels(
        _unpack(tally, found.shape[1], levels, firsts, leaders), np.int64(1), levels, factors, found
    )


@kernel
def of_products(
    by_column: np.ndarray, columns: np.ndarray, codes: np.ndarray, levels: np.ndarray, factors: np.ndarray, packs: tuple
) -> tuple:
    """`_neighbour_panels` of some columns of z, given as zᵀ."""
    (packed, firsts, leaders), (cell, found) = packs, group(codes, levels, factors)
    tally = _tally_products(by_column, columns, cell, found.shape[1], packed, firsts)
    return _neighbour_panels(
        _unpack(tally, found.shape[1], levels, firsts, leaders), len(columns), levels, factors, found
    )


@inner_kernel
def _tally_counts(
    counts: np.ndarray, cell: np.ndarray, cells: int, packs: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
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


@inner_kernel
def _tally_products(
    by_column: np.ndarray, columns: np.ndarray, cell: np.ndarray, cells: int, packs: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """As `_tally_counts`, with the products of all pairs of `columns` along the second axis. `by_column` is zᵀ."""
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


@inner_kernel
def _unpack(tally: np.ndarray, cells: int, levels: np.ndarray, firsts: np.ndarray, leaders: np.ndarray) -> np.ndarray:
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


@inner_kernel
def _neighbour_panels(
    by_level: np.ndarray, size: int | np.int64, levels: np.ndarray, factors: np.ndarray, found: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The panel of `size` columns with each discrete variable added to `factors`, or dropped from them.

    The panels stand side by side. The other results are where each variable's begins, and for each configuration the
    one of `found` that it comes from and the level that was added. Last comes `found`.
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
    return result, starts, origin[:used].copy(), added[:used].copy(), found
