"""Sufficient statistics. They do not depend on the prior, so every prior on a table shares them."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cgapp.cache import Memo, PerTable
from cgapp.data import Dataset
from cgapp.graph.space import Parents
from cgapp.prior.standard import Standardised, standardised
from cgapp.scoring import passes
from cgapp.workers import THREADS, parallel_map

_TABLES = PerTable(keep=1)
_PACK_WIDTHS = (256, 64, 16)


class Panel(NamedTuple):
    """Sums of products in the configurations that occur, and their levels as [factor, configuration]."""

    sums: np.ndarray
    codes: np.ndarray


class Neighbours(NamedTuple):
    """The panels with each discrete variable added to a set or dropped from it; see `passes.neighbour_panels`."""

    sums: np.ndarray
    starts: np.ndarray
    origin: np.ndarray
    level: np.ndarray
    codes: np.ndarray


class Rows:
    """Rows of z with their discrete levels. Those that share all levels are collapsed, where that saves much."""

    def __init__(
        self, codes: np.ndarray, levels: np.ndarray, z: np.ndarray, cell: np.ndarray, found: np.ndarray
    ) -> None:
        self.levels = levels
        kept = np.minimum(np.bincount(cell), z.shape[1])
        if kept.sum() < 0.7 * len(z):
            codes, z = np.repeat(found, kept, axis=1), _collapsed(z, cell, kept)
        self.codes, self.z = np.ascontiguousarray(codes), z
        self._memo = Memo()

    def panel(self, factors: Parents, columns: Parents, depth: int) -> Panel:
        return self._memo(self._panel, factors, columns, depth)

    def neighbours(self, factors: Parents, columns: Parents) -> Neighbours:
        return self._memo(self._neighbours, factors, columns)

    def _panel(self, factors: Parents, columns: Parents, depth: int) -> Panel:
        cell, found = passes.group(self.codes, self.levels, np.array(factors, np.int64))
        z, chosen = self.z, np.array(columns, np.int64)
        if 2 * len(columns) < z.shape[1]:
            z, chosen = z.take(chosen, axis=1), np.arange(len(columns))
        return Panel(passes.panel(z, cell, found.shape[1], chosen, depth), found)

    def _neighbours(self, factors: Parents, columns: Parents) -> Neighbours:
        given = np.array(factors, np.int64)
        cell, found = passes.group(self.codes, self.levels, given)
        # Wider packs need fewer passes, but their tables must stay well below the rows in size.
        width = next((width for width in _PACK_WIDTHS if 8 * width * found.shape[1] <= len(self.z)), 1)
        packs, starts = self._memo(self._packed, width)
        sums = passes.neighbour_panels(
            self.z, np.array(columns, np.int64), cell, given, found, self.levels, packs, starts
        )
        return Neighbours(*sums, found)

    def _packed(self, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Runs of variables as one code of at most `most` values, and the first variable of each run."""
        if most == 1:
            return self.codes, np.arange(len(self.levels) + 1)
        packs: list[np.ndarray] = []
        starts, width = [], most + 1
        for variable, count in enumerate(self.levels.tolist()):
            if width * count > most or count == 256:
                packs.append(self.codes[variable])
                starts.append(variable)
                width = count
            else:
                packs[-1] = packs[-1] * np.uint8(count) + self.codes[variable]
                width *= count
        return np.array(packs), np.array([*starts, len(self.levels)])


def _collapsed(z: np.ndarray, cell: np.ndarray, kept: np.ndarray) -> np.ndarray:
    order, starts = passes.sort_rows(cell, len(kept))
    targets = np.append(0, kept.cumsum())
    result = np.zeros((targets[-1], z.shape[1]))
    cuts = np.searchsorted(starts, np.linspace(0, len(z), _shares(z) + 1))
    parts = [slice(first, last + 1) for first, last in zip(cuts, cuts[1:], strict=False)]
    parallel_map(lambda part: passes.collapse(z, order, starts[part], targets[part], result), parts)
    return result


def _shares(z: np.ndarray) -> int:
    return THREADS if z.size > 200_000 else 1


class Statistics:
    """A table's rows as the two halves of a network need them: `counts` for discrete nodes, `sums` for the others."""

    def __init__(self, table: Standardised) -> None:
        self._table = table

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        return passes.group(self._table.codes, self._table.levels, np.arange(self._table.discrete))

    @cached_property
    def counts(self) -> Rows:
        return Rows(self._table.codes, self._table.levels, np.ones((self._table.rows, 1)), *self._cells)

    @cached_property
    def sums(self) -> Rows:
        table = self._table
        z = np.empty((table.rows, len(table.source) + 1))
        step = -(-len(z) // _shares(z))
        values = table.values.view()
        values.flags.writeable = False  # read-only either way, so that the kernel is compiled once
        parallel_map(
            lambda first: passes.fill_rows(
                values, table.source, table.centre, table.spread, first, z[first : first + step]
            ),
            range(0, len(z), step),
        )
        return Rows(table.codes, table.levels, z, *self._cells)


def statistics_of(data: Dataset) -> Statistics:
    return _TABLES(data, None, lambda: Statistics(standardised(data)))
