"""A table in the engine's order and units."""

import numpy as np

from cgapp.data import Dataset, Encoding
from cgapp.data.variables.encoding import signed
from cgapp.graph.space import Parents, engine_order
from cgapp.workers import parallel_map


class StandardTable:
    """Variables by number, and the centre and spread that give each measurement mean 0 and variance 1.

    Working in these units makes the result independent of a column's own, and keeps sums of squares accurate.

    Attributes:
        names, index: The variables in the engine's order, and each one's number. The first `discrete` are factors.
        encoding: The table's own, in that order.
        levels, codes: Of each factor: how many levels it has, and each row's, as [factor, row].
        values, source: The measurements as the Dataset has them, and which row of `values` holds each.
        weights: How many rows each row stands for; None where all count once.
        centre, spread: Of each measurement, on the model's scale.
        log_jacobian: What turns each measurement's log density in standard units into one in its own.
    """

    def __init__(self, data: Dataset) -> None:
        self.names = engine_order(data)
        self.index = {name: number for number, name in enumerate(self.names)}
        self.encoding = Encoding(tuple(data.encoding[name] for name in self.names))
        self.discrete = len(data.discrete)
        self.rows, self.weights, self.total_weight = data.rows, data.weights, float(data.total_weight)
        self._has_gaps = data.gaps is not None
        factors, measures = self.names[: self.discrete], self.names[self.discrete :]
        self.levels = np.array([len(data.levels[name]) for name in factors], np.int64)
        self.codes = data.codes[[data.discrete.index(name) for name in factors]]
        self.values = data.values  # they are large, so they stay where they are
        self.source = np.array([data.continuous.index(name) for name in measures], np.int64)
        parts = np.array_split(self.values, 1 + self.values.size // 200_000 if measures else 1)
        self.centre, self.spread = np.hstack(parallel_map(self._centre_and_spread, parts))[:, self.source]
        self.log_jacobian = data.log_jacobian[self.source] - data.total_weight * np.log(self.spread)
        self.nbytes = self.codes.nbytes

    def split(self, nodes: Parents) -> tuple[Parents, Parents]:
        """The factors among `nodes`, and the columns of z for the constant and the measurements among them."""
        factors = tuple(node for node in nodes if node < self.discrete)
        return factors, (0, *(node - self.discrete + 1 for node in nodes if node >= self.discrete))

    def encoded_rows(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some of the table's rows, as `encoding` would give them."""
        return signed(self.codes.take(rows, axis=1)), self.values[np.ix_(self.source, rows)]

    def _centre_and_spread(self, values: np.ndarray) -> np.ndarray:
        weights = self.weights
        if self._has_gaps:
            weights, values = ~np.isnan(values) * (1.0 if weights is None else weights) + 1e-300, np.nan_to_num(values)
        centre = np.average(values, axis=1, weights=weights) if len(values) else np.empty(0)
        deviations = values - centre[:, None]
        shares = deviations if weights is None else deviations * (weights / weights.mean(axis=-1, keepdims=True))
        spread = np.sqrt(np.einsum("ij,ij->i", deviations, shares) / self.rows)
        constant = spread <= 4 * np.finfo(float).eps * np.abs(centre)
        return np.array([centre, np.where(constant, 1.0, spread)])


def standard_table(data: Dataset) -> StandardTable:
    return data.cache.get_once("standard table", StandardTable, data)
