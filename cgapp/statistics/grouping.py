"""Kernels that find which rows share a configuration of discrete variables."""

from typing import NamedTuple

import numpy as np

from cgapp.compiled import inner_kernel, kernel


class Grouping(NamedTuple):
    """Rows, and the discrete variables to group them by.

    Attributes:
        codes: The rows' levels, uint8 [variable, row].
        levels: How many levels each variable has.
        factors: The variables to group by, ascending.
    """

    codes: np.ndarray
    levels: np.ndarray
    factors: np.ndarray


@inner_kernel
def _renumber(cell: np.ndarray, cells: np.int64) -> np.ndarray:
    """Number the cells that occur from 0, in place and in order, and return a row of each."""
    number = np.full(cells, -1, np.int32)
    unseen = cells
    for row in range(len(cell)):
        if number[cell[row]] < 0:
            number[cell[row]], unseen = row, unseen - 1
            if unseen == 0:
                break
    example = np.empty(min(len(number), len(cell)), np.int64)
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


@kernel
def group(grouping: Grouping) -> tuple[np.ndarray, np.ndarray]:
    """Each row's configuration, numbered among those that occur; and their levels as [factor, configuration]."""
    codes, levels, factors = grouping
    cell = np.zeros(codes.shape[1], np.uint32)
    cells = np.int64(1)
    for factor in factors:
        if cells * levels[factor] > 4 * len(cell):
            cells = np.int64(len(_renumber(cell, cells)))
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


@kernel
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


@inner_kernel
def regroup_without(found: np.ndarray, levels: np.ndarray, factors: np.ndarray, place: np.int64) -> np.ndarray:
    """The configuration that each of `found` falls in when the factor at `place` is dropped."""
    own_levels, others = np.empty(len(factors), np.int64), np.empty(len(factors) - 1, np.int64)
    for i in range(len(factors)):
        own_levels[i] = levels[factors[i]]
        if i != place:
            others[i - (i > place)] = i
    return group(Grouping(found, own_levels, others))[0]
