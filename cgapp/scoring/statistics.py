"""Sufficient statistics. They do not depend on the prior, so every prior on a table shares them."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cgapp.cache import Memo, PerTable, cached_property
from cgapp.data import Dataset
from cgapp.graph.space import Parents
from cgapp.prior.standard import Standardised, standardised
from cgapp.scoring import neighbours, passes
from cgapp.scoring.grouping import group, sort_rows
from cgapp.scoring.lanes import aligned_zeros, padded
from cgapp.workers import THREADS, parallel_map

_TABLES = PerTable(keep=1)
_PACK_WIDTHS = (256, 64, 16)
_SPARE = 2


class Panel(NamedTuple):
    """Sums of products in the configurations that occur, and their levels as [factor, configuration]."""

    sums: np.ndarray
    codes: np.ndarray


class Neighbours(NamedTuple):
    """The panels with each discrete variable added to a set or dropped from it; see `neighbours.py`."""

    sums: np.ndarray
    starts: np.ndarray
    origin: np.ndarray
    level: np.ndarray
    codes: np.ndarray


def panel_entries(columns: Parents, depth: int) -> tuple[np.ndarray, np.ndarray]:
    """The indices that cut a panel out of a matrix."""
    across = np.array(columns)
    down = np.empty((depth + 1, len(columns)), int)
    down[:depth], down[depth] = across[:depth, None], across
    return down, across


class _Rows:
    """The discrete levels of some rows, as [variable, row]."""

    def __init__(self, codes: np.ndarray, levels: np.ndarray) -> None:
        self._codes, self._levels = np.ascontiguousarray(codes), levels
        self._memo = Memo()
        self._packs: dict[int, tuple[np.ndarray, ...]] = {}

    def __len__(self) -> int:
        return self._codes.shape[1]

    def _grouped_by(self, factors: Parents) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._codes, self._levels, np.array(factors, np.int64)

    def _packs_for(self, factors: Parents, columns: int) -> tuple[np.ndarray, ...]:
        """Wider packs need fewer passes, but their tables must stay well below the rows in size."""
        room = len(self) // (_SPARE * columns * math.prod([int(self._levels[factor]) for factor in factors]))
        most = next((most for most in _PACK_WIDTHS if most <= room), 1)
        if most not in self._packs:
            self._packs[most] = self._packed(most)
        return self._packs[most]

    def _packed(self, most: int) -> tuple[np.ndarray, ...]:
        packs: list[np.ndarray] = []
        widths: list[int] = []
        leaders = []
        for variable, count in enumerate(self._levels.tolist()):
            if packs and widths[-1] * count <= most and count < 256:
                packs[-1] = packs[-1] * np.uint8(count) + self._codes[variable]
                widths[-1] *= count
            else:
                packs.append(self._codes[variable])
                widths.append(count)
                leaders.append(variable)
        codes = self._codes if len(packs) == len(self._codes) else np.array(packs)
        return codes, np.cumsum([0, *widths]), np.array([*leaders, len(self._levels)])


class Counts(_Rows):
    """The distinct rows of the discrete variables, and how often each occurs."""

    def __init__(self, codes: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> None:
        super().__init__(codes, levels)
        self._counts = counts.astype(float)

    def of(self, factors: Parents) -> tuple[np.ndarray, np.ndarray]:
        """The count of each configuration that occurs, and their levels."""
        return self._memo(self._of, factors)

    def neighbours(self, factors: Parents) -> Neighbours:
        return self._memo(self._neighbours, factors)

    def _of(self, factors: Parents) -> tuple[np.ndarray, np.ndarray]:
        cell, found = group(*self._grouped_by(factors))
        return np.bincount(cell, self._counts), found

    def _neighbours(self, factors: Parents) -> Neighbours:
        return Neighbours(*neighbours.of_counts(self._counts, *self._grouped_by(factors), self._packs_for(factors, 1)))


class Sums(_Rows):
    """Rows of z = (1, the measurements in standard units), which has `width` columns before its padding."""

    def __init__(self, codes: np.ndarray, levels: np.ndarray, z: np.ndarray, width: int) -> None:
        super().__init__(codes, levels)
        self._z, self._width = z, width

    def panel(self, factors: Parents, columns: Parents, depth: int) -> Panel:
        return self._memo(self._panel, factors, columns, depth)

    def neighbours(self, factors: Parents, columns: Parents) -> Neighbours:
        return self._memo(self._neighbours, factors, columns)

    @cached_property
    def _by_column(self) -> np.ndarray:
        return self._z[:, : self._width].T.copy()

    @cached_property
    def _overall(self) -> np.ndarray:
        # Not BLAS: its threads spin on after a call, and take a core from the search that follows.
        return passes.panel(self._z, np.arange(self._width), self._width, *self._grouped_by(()))[0]

    def _panel(self, factors: Parents, columns: Parents, depth: int) -> Panel:
        z, chosen = self._z, np.array(columns, np.int64)
        if not factors:
            return Panel(self._overall[panel_entries(columns, depth)], np.empty((0, 1), np.uint8))
        if 4 * padded(len(columns)) <= z.shape[1]:
            z, chosen = z.take(np.resize(chosen, padded(len(columns))), axis=1), np.arange(len(columns))
        return Panel(*passes.panel(z, chosen, depth, *self._grouped_by(factors)))

    def _neighbours(self, factors: Parents, columns: Parents) -> Neighbours:
        chosen, packs = np.array(columns, np.int64), self._packs_for(factors, len(columns))
        return Neighbours(*neighbours.of_products(self._by_column, chosen, *self._grouped_by(factors), packs))


def _in_parts(work: Callable[[int, int], None], rows: int, width: int) -> None:
    """`work(first row, stop)` on a share of the rows for each thread, where they are many."""
    edges = np.linspace(0, rows, 1 + (THREADS if rows * width > 200_000 else 1)).astype(int).tolist()
    parallel_map(lambda part: work(*part), list(pairwise(edges)))


class Statistics:
    """A table's rows as the two halves of a network need them: `counts` for discrete nodes, `sums` for the others."""

    def __init__(self, table: Standardised) -> None:
        self._table = table
        self._cell, self._found = group(table.codes, table.levels, np.arange(table.discrete))
        self._sizes = np.bincount(self._cell)
        self.counts = Counts(self._found, table.levels, self._sizes)

    @cached_property
    def sums(self) -> Sums:
        """Rows that share all their discrete levels are collapsed, where that saves much."""
        table, width = self._table, len(self._table.source) + 1
        z = aligned_zeros(table.rows, padded(width))
        values = table.values.view()
        values.flags.writeable = False  # read-only either way, so that the kernel is compiled once
        units = (values, table.source, table.centre, table.spread)
        _in_parts(lambda first, stop: passes.fill_rows(*units, first, z[first:stop]), *z.shape)
        kept = np.minimum(self._sizes, width)
        if kept.sum() > 0.7 * len(z):
            return Sums(table.codes, table.levels, z, width)
        order, starts = sort_rows(self._cell, len(kept))
        targets = np.append(0, kept.cumsum())
        collapsed = aligned_zeros(targets[-1], z.shape[1])

        def collapse(first_row: int, stop_row: int) -> None:
            first, last = np.searchsorted(starts, [first_row, stop_row])
            passes.collapse(z, width, order, starts[first : last + 1], targets[first : last + 1], collapsed)

        _in_parts(collapse, *z.shape)
        return Sums(np.repeat(self._found, kept, axis=1), table.levels, collapsed, width)


def statistics_of(data: Dataset) -> Statistics:
    return _TABLES(data, None, lambda: Statistics(standardised(data)))
