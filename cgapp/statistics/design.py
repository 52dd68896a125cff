"""All variables as the columns of one regression with main effects, and the moments of those columns.

A measurement is one column, in standard units. A factor has an indicator for each level but its first.
"""

from typing import NamedTuple

import numpy as np

from cgapp.compiled import kernel
from cgapp.errors import InputError
from cgapp.graph.space import Parents
from cgapp.statistics.standard import StandardTable

MOST_COLUMNS = 6000
"""Their covariance then takes 290 MB."""


class ColumnMoments(NamedTuple):
    """The mean of each column, and their covariance, in one row on average."""

    means: np.ndarray
    covariance: np.ndarray


def column_starts(table: StandardTable) -> np.ndarray:
    """Where each variable's columns begin, [variable + 1]."""
    return np.cumsum([0, *(table.levels - 1).tolist(), *[1] * len(table.source)])


def columns_of(starts: np.ndarray, variables: Parents) -> np.ndarray:
    """The columns of these variables, in their order."""
    return np.array([column for each in variables for column in range(starts[each], starts[each + 1])], np.int64)


def design_moments(table: StandardTable, codes: np.ndarray, z: np.ndarray, overall: np.ndarray) -> ColumnMoments:
    """The moments of some weighted rows of z with these `codes`. `overall` holds the sums of z·zᵀ."""
    if (columns := int(column_starts(table)[-1])) > MOST_COLUMNS:
        raise InputError(
            f"Main effects of these variables take {columns:,} columns, one for each level and measurement; the limit "
            f"is {MOST_COLUMNS:,}. Merge rare levels, leave columns out, or use Bøttcher’s model and set its size."
        )
    firsts, measures = np.cumsum([0, *table.levels.tolist()]), len(table.source)
    pairs, sums = _by_level(codes, firsts, z, measures)
    kept = np.delete(np.arange(firsts[-1]), firsts[:-1])
    pairs, sums = pairs[np.ix_(kept, kept)], sums[kept]
    products = np.block([[pairs + np.tril(pairs, -1).T, sums], [sums.T, overall[1:, 1:]]]) / overall[0, 0]
    means = np.append(pairs.diagonal(), overall[0, 1:]) / overall[0, 0]
    return ColumnMoments(means, products - np.outer(means, means))


@kernel
def _by_level(codes: np.ndarray, firsts: np.ndarray, z: np.ndarray, measures: int) -> tuple[np.ndarray, np.ndarray]:
    """The weight of each pair of levels, on and below the diagonal; and each level's sums of the measurements."""
    pairs, sums = np.zeros((firsts[-1], firsts[-1])), np.zeros((firsts[-1], measures))
    levels = np.empty(len(codes), np.uint64)
    for row in range(len(z)):
        root, values = z[row, 0], z[row, 1:]
        for factor in range(len(codes) if root else 0):
            levels[factor] = level = np.uint64(firsts[factor] + codes[factor, row])
            for other in range(factor + 1):
                pairs[level, levels[other]] += root * root
            for measure in range(measures):
                sums[level, measure] += root * values[measure]
    return pairs, sums
