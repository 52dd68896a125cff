"""The statistics of one table: counts and sums of products, by configuration."""

from collections.abc import Callable
from itertools import pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.graph.space import Parents
from cgapp.statistics import neighbours, products
from cgapp.statistics.design import ColumnMoments, design_moments
from cgapp.statistics.grouping import Grouping, group, sort_rows
from cgapp.statistics.neighbours import Bundles, NeighbourSums, bundled
from cgapp.statistics.standard import standard_table
from cgapp.statistics.vectors import aligned_zeros, padded
from cgapp.workers import THREADS, parallel_map

_BUNDLE_WIDTHS = (256, 64, 16)
_ROWS_PER_BUNDLE_CELL = 2


class Sums(NamedTuple):
    """Sums in the configurations that occur.

    Attributes:
        values: Counts as [configuration], or sums of products as [row, column, configuration]: the first rows of each
            configuration's matrix, and as the last row its diagonal. That is all that a regression needs.
        codes: The configurations' levels, [factor, configuration].
    """

    values: np.ndarray
    codes: np.ndarray


def leading_entries(columns: Parents, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices that cut the first `depth` rows and the diagonal of `columns` out of a matrix."""
    across = np.array(columns)
    down = np.empty((depth + 1, len(columns)), int)
    down[:depth], down[depth] = across[:depth, None], across
    return down, across


class _Rows:
    """Rows that stand for the table's: their levels as [factor, row], and their weights or their z, by row."""

    def __init__(self, codes: np.ndarray, values: np.ndarray) -> None:
        self.codes, self.values = np.ascontiguousarray(codes), values
        self.nbytes = codes.nbytes + values.nbytes


class Statistics:
    """A table's statistics. This object is cheap: what it computes is kept in the table's cache.

    Factors are given by their numbers, ascending, and measurements as columns of z.
    """

    def __init__(self, data: Dataset) -> None:
        assert data.gaps is None, "only a completion of a table with gaps has statistics"
        self.table, self._cache = standard_table(data), data.cache
        self._memo = data.cache.memo("statistics")
        self._bundles: dict[tuple[str, int], Bundles] = {}

    def counts(self, factors: Parents) -> Sums:
        """The weight of the rows in each configuration."""
        return self._memo(self._counts, factors)

    def products(self, factors: Parents, columns: Parents, depth: int) -> Sums:
        """The sums of products of the first `depth` of `columns` with all of them, and the sums of squares."""
        return self._memo(self._products, factors, columns, depth)

    def neighbour_counts(self, factors: Parents) -> NeighbourSums:
        """`counts` with each discrete variable added to `factors`, or dropped from them."""
        return self._memo(self._neighbour_counts, factors)

    def neighbour_products(self, factors: Parents, columns: Parents) -> NeighbourSums:
        """`products` likewise, with all of `columns` but the last as leading rows."""
        return self._memo(self._neighbour_products, factors, columns)

    @cached_property
    def design(self) -> ColumnMoments:
        """The moments of the columns of all main effects."""
        return self._cache.get_once(
            "design", lambda: design_moments(self.table, self._z.codes, self._z.values, self._overall[:-1, :, 0])
        )

    @property
    def distinct_rows(self) -> int:
        """How many combinations of all the factors' levels occur: the length of a counting pass."""
        return len(self._distinct.values)

    @property
    def product_rows(self) -> int:
        """The length of a pass that sums products."""
        return len(self._z.values)

    @cached_property
    def _distinct(self) -> _Rows:
        """Each combination of all the factors' levels that occurs, with its weight."""

        def distinct() -> _Rows:
            cell, found = group(self._by_all_factors())
            return _Rows(found, np.bincount(cell, self.table.weights).astype(float))

        return self._cache.get_once("distinct rows", distinct)

    @cached_property
    def _z(self) -> _Rows:
        return self._cache.get_once("rows of z", self._weighted_rows)

    @cached_property
    def _z_by_column(self) -> np.ndarray:
        return self._cache.get_once("columns of z", lambda: self._z.values[:, : self._width].T.copy())

    @property
    def _width(self) -> int:
        return len(self.table.source) + 1

    def _by_all_factors(self) -> Grouping:
        return Grouping(self.table.codes, self.table.levels, np.arange(self.table.discrete))

    def _grouping(self, rows: _Rows, factors: Parents) -> Grouping:
        return Grouping(rows.codes, self.table.levels, np.array(factors, np.int64))

    def _weighted_rows(self) -> _Rows:
        """Each row of z times the root of its weight. Rows with the same levels are collapsed, if that saves much."""
        table, width = self.table, self._width
        z = aligned_zeros(table.rows, padded(width))
        values = table.values.view()
        values.flags.writeable = False  # read-only either way, so that the kernel is compiled once
        units = products.Units(table.source, table.centre, table.spread)
        _in_parts(lambda first, stop: products.fill_rows(values, units, first, z[first:stop]), *z.shape)
        if table.weights is not None:
            z *= np.sqrt(table.weights)[:, None]
        cell, found = group(self._by_all_factors())
        kept = np.minimum(np.bincount(cell), width)
        if kept.sum() > 0.7 * len(z):
            return _Rows(table.codes, z)
        order, starts = sort_rows(cell, len(kept))
        targets = np.append(0, kept.cumsum())
        collapsed = aligned_zeros(targets[-1], z.shape[1])

        def collapse(first_row: int, stop_row: int) -> None:
            first, last = np.searchsorted(starts, [first_row, stop_row])
            products.collapse(z, width, order, starts[first : last + 1], targets[first : last + 1], collapsed)

        _in_parts(collapse, *z.shape)
        return _Rows(np.repeat(found, kept, axis=1), collapsed)

    def _counts(self, factors: Parents) -> Sums:
        cell, found = group(self._grouping(self._distinct, factors))
        return Sums(np.bincount(cell, self._distinct.values), found)

    @cached_property
    def _overall(self) -> np.ndarray:
        # Not BLAS: its threads spin on after a call, and take a core from the search that follows.
        every, grouping = np.arange(self._width), self._grouping(self._z, ())
        return self._cache.get_once(
            "overall products", lambda: products.by_configuration(self._z.values, every, self._width, grouping)[0]
        )

    def _products(self, factors: Parents, columns: Parents, depth: int) -> Sums:
        if not factors:
            return Sums(self._overall[leading_entries(columns, depth)], np.empty((0, 1), np.uint8))
        z, chosen = self._z.values, np.array(columns, np.int64)
        if 4 * padded(len(columns)) <= z.shape[1]:
            z, chosen = z.take(np.resize(chosen, padded(len(columns))), axis=1), np.arange(len(columns))
        return Sums(*products.by_configuration(z, chosen, depth, self._grouping(self._z, factors)))

    def _neighbour_counts(self, factors: Parents) -> NeighbourSums:
        rows = self._distinct
        return neighbours.of_counts(
            rows.values, self._grouping(rows, factors), self._bundled("counts", rows, factors, 1)
        )

    def _neighbour_products(self, factors: Parents, columns: Parents) -> NeighbourSums:
        grouping, bundles = self._grouping(self._z, factors), self._bundled("products", self._z, factors, len(columns))
        return neighbours.of_products(self._z_by_column, np.array(columns, np.int64), grouping, bundles)

    def _bundled(self, kind: str, rows: _Rows, factors: Parents, columns: int) -> Bundles:
        """Wider bundles need fewer passes, but their tables must stay well below the rows in size."""
        cells = columns * prod([int(self.table.levels[factor]) for factor in factors])
        room = len(rows.values) // (_ROWS_PER_BUNDLE_CELL * cells)
        key = kind, next((width for width in _BUNDLE_WIDTHS if width <= room), 1)
        if key not in self._bundles:
            self._bundles[key] = self._cache.get_once(key, bundled, rows.codes, self.table.levels, key[1])
        return self._bundles[key]


def _in_parts(work: Callable[[int, int], None], rows: int, width: int) -> None:
    """`work(first row, stop)` on a share of the rows for each thread, where they are many."""
    edges = np.linspace(0, rows, 1 + (THREADS if rows * width > 200_000 else 1)).astype(int).tolist()
    parallel_map(lambda part: work(*part), list(pairwise(edges)))
