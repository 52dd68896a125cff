"""The compiled passes that give a family's sums with each discrete variable added or dropped, all at once."""

from typing import NamedTuple

import numpy as np

from cgapp.compiled import inner_kernel, kernel
from cgapp.statistics.grouping import Grouping, group, regroup_without
from cgapp.statistics.vectors import LANES, aligned_zeros, load, plus_product, store

_TILE = 256  # rows whose products stay in the first-level cache


class Bundles(NamedTuple):
    """Neighbouring discrete variables that share one byte, and so one pass over the rows.

    Attributes:
        codes: Each row's configuration of each bundle, uint8 [bundle, row].
        firsts: How many configurations the earlier bundles have, [bundle + 1].
        leaders: Each bundle's first variable, whose level changes slowest, [bundle + 1].
    """

    codes: np.ndarray
    firsts: np.ndarray
    leaders: np.ndarray


class NeighbourSums(NamedTuple):
    """The sums of a set of factors with each discrete variable added or dropped, side by side.

    Attributes:
        values: As in `Sums`, [row, column, configuration]; counts are [1, 1, configuration].
        starts: Where each variable's stretch of configurations begins, [variable + 1].
        origin: For each configuration, the one of the set itself that it comes from.
        level: For each configuration, the level of the variable that was added or dropped.
        codes: The levels of the set's own configurations, [factor, configuration].
    """

    values: np.ndarray
    starts: np.ndarray
    origin: np.ndarray
    level: np.ndarray
    codes: np.ndarray


def bundled(codes: np.ndarray, levels: np.ndarray, most: int) -> Bundles:
    """The variables in bundles of at most `most` configurations."""
    bundles: list[np.ndarray] = []
    widths: list[int] = []
    leaders = []
    for variable, count in enumerate(levels.tolist()):
        if bundles and widths[-1] * count <= most and count < 256:
            bundles[-1] = bundles[-1] * np.uint8(count) + codes[variable]
            widths[-1] *= count
        else:
            bundles.append(codes[variable])
            widths.append(count)
            leaders.append(variable)
    shared = codes if len(bundles) == len(codes) else np.array(bundles)
    return Bundles(shared, np.cumsum([0, *widths]), np.array([*leaders, len(levels)]))


@kernel
def of_counts(weights: np.ndarray, grouping: Grouping, bundles: Bundles) -> NeighbourSums:
    """The neighbours' counts, from each row's weight."""
    cell, found = group(grouping)
    tally = _tally_counts(weights, cell, found.shape[1], bundles.codes, bundles.firsts)
    return _side_by_side(_by_level(tally, found.shape[1], grouping.levels, bundles), np.int64(1), grouping, found)


@kernel
def of_products(by_column: np.ndarray, columns: np.ndarray, grouping: Grouping, bundles: Bundles) -> NeighbourSums:
    """The neighbours' sums of products of some `columns` of z, which is given as zᵀ."""
    cell, found = group(grouping)
    tally = _tally_products(by_column, columns, cell, found.shape[1], bundles.codes, bundles.firsts)
    return _side_by_side(_by_level(tally, found.shape[1], grouping.levels, bundles), len(columns), grouping, found)


@inner_kernel
def _tally_counts(
    counts: np.ndarray, cell: np.ndarray, cells: int, bundled_codes: np.ndarray, firsts: np.ndarray
) -> np.ndarray:
    """Counts as [(the bundle's first code + the row's code in it) · cells + cell, 1]."""
    sums = np.zeros(firsts[-1] * cells)
    stride, whole = np.uint64(cells), len(bundled_codes) - len(bundled_codes) % 3
    for bundle in range(0, whole, 3):  # three at a time, so that a run of equal rows does not wait on one sum
        a, b, c = sums[firsts[bundle] * cells :], sums[firsts[bundle + 1] * cells :], sums[firsts[bundle + 2] * cells :]
        for row in range(len(cell)):
            own, count = cell[row], counts[row]
            a[bundled_codes[bundle, row] * stride + own] += count
            b[bundled_codes[bundle + 1, row] * stride + own] += count
            c[bundled_codes[bundle + 2, row] * stride + own] += count
    for bundle in range(whole, len(bundled_codes)):
        a = sums[firsts[bundle] * cells :]
        for row in range(len(cell)):
            a[bundled_codes[bundle, row] * stride + cell[row]] += counts[row]
    return sums.reshape((len(sums), 1))


@inner_kernel
def _tally_products(
    by_column: np.ndarray,
    columns: np.ndarray,
    cell: np.ndarray,
    cells: int,
    bundled_codes: np.ndarray,
    firsts: np.ndarray,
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
        for bundle in range(len(bundled_codes)):
            codes, first = bundled_codes[bundle, start:], firsts[bundle]
            for lane in range(0, width, LANES):
                for row in range(len(own)):
                    at = ((first + codes[row]) * cells + own[row]) * width + lane
                    store(sums, at, plus_product(load(sums, at), 1.0, load(products, lane * _TILE + row * LANES)))
    return sums


@inner_kernel
def _by_level(tally: np.ndarray, cells: int, levels: np.ndarray, bundles: Bundles) -> np.ndarray:
    """A tally by each variable's own level: [level of any variable, cell, sum]. It uses up the tally."""
    _, firsts, leaders = bundles
    run, total = cells * tally.shape[1], 0
    for count in levels:
        total += count
    by_code, by_level = tally.reshape((firsts[-1], run)), np.zeros((total, run))
    at = 0
    for bundle in range(len(leaders) - 1):
        table, codes = by_code[firsts[bundle] :], firsts[bundle + 1] - firsts[bundle]
        for variable in range(leaders[bundle], leaders[bundle + 1]):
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
def _side_by_side(by_level: np.ndarray, size: int | np.int64, grouping: Grouping, found: np.ndarray) -> NeighbourSums:
    """The sums of `size` columns in the configurations that occur. `found` has the levels of the grouping's own."""
    _, levels, factors = grouping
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
                if by_level[at, cell, 0] > 0:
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
    return NeighbourSums(result, starts, origin[:used].copy(), added[:used].copy(), found)
