"""A table in the engine's order and units."""

import numpy as np

from cgapp.cache import PerTable
from cgapp.data import Dataset
from cgapp.graph.space import engine_order
from cgapp.workers import parallel_map

_TABLES = PerTable(keep=1)


class Standardised:
    """Variables by index, discrete ones first, and the centre and spread that give each measurement unit variance.

    Working in these units makes the result independent of a column's own, and keeps sums of squares accurate.
    """

    def __init__(self, data: Dataset) -> None:
        self.names = engine_order(data)
        self.index = {name: position for position, name in enumerate(self.names)}
        self.discrete = len(data.discrete)
        self.rows = data.rows
        factors, measures = self.names[: self.discrete], self.names[self.discrete :]
        self.levels = np.array([len(data.levels[name]) for name in factors], np.int64)
        self.codes = data.codes[[data.discrete.index(name) for name in factors]]
        # The measurements are large, so they stay where they are: `source` says which row holds each.
        self.values = data.values
        self.source = np.array([data.continuous.index(name) for name in measures], np.int64)
        parts = np.array_split(self.values, 1 + self.values.size // 200_000 if measures else 1)
        summary = np.hstack(parallel_map(_centre_and_spread, parts))
        self.centre, self.spread = summary[:, self.source]
        self.log_jacobian = data.log_jacobian[self.source] - self.rows * np.log(self.spread)

    def column(self, node: int) -> np.ndarray:
        """One measurement in standard units."""
        measure = node - self.discrete
        return (self.values[self.source[measure]] - self.centre[measure]) / self.spread[measure]


def _centre_and_spread(values: np.ndarray) -> np.ndarray:
    centre = values.mean(axis=1)
    deviations = values - centre[:, None]
    spread = np.sqrt(np.einsum("ij,ij->i", deviations, deviations) / values.shape[1])
    constant = spread <= 4 * np.finfo(float).eps * np.abs(centre)
    return np.array([centre, np.where(constant, 1.0, spread)])


def standardised(data: Dataset) -> Standardised:
    return _TABLES(data, None, lambda: Standardised(data))
