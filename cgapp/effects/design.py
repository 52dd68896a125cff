"""The rows and columns of the regressions that answer one question."""

from collections.abc import Iterable

import numpy as np

from cgapp.cache import cached_property
from cgapp.data import Dataset
from cgapp.effects.question import Question, observed_levels
from cgapp.scoring.logits import Logits
from cgapp.statistics.design import column_starts, columns_of
from cgapp.statistics.standard import standard_table

_CELLS_AT_ONCE = 4_000_000


class Design:
    """One complete table, made ready for a question whose defaults are filled in.

    Attributes:
        outcome: In its own units, or 1 at the level asked about and 0 elsewhere.
        exposure: [column, row]. The first column's coefficient is the effect: a measurement in standard units of its
            own scale, or the indicator of the second level compared. Indicators of the levels not compared follow.
        settings: The first column before and after the change, each a number or a value for each row.
        weights: How many rows each stands for. Where there are `subjects`, they are 1 on average.
        subjects: Each row's, or None where all cases are independent.
        cases: How many independent cases there are.
    """

    def __init__(self, data: Dataset, question: Question, kept: np.ndarray) -> None:
        self.question, self._table, self._kept = question, standard_table(data), np.flatnonzero(kept)
        self._rows, self._starts = Logits(data, 1.0).rows, column_starts(self._table)
        self.weights, self.subjects = data.row_weights[kept], None
        self.cases = float(self.weights.sum())
        if data.subjects is not None:
            _, self.subjects, sizes = np.unique(data.subjects[kept], return_inverse=True, return_counts=True)
            self.weights, self.cases = sizes.mean() / sizes[self.subjects], len(sizes)
        self.is_risk, self.has_levels = question.outcome in data.levels, question.exposure in data.levels
        self.outcome = self._own(data, question.outcome, question.outcome_level)
        self.settings: tuple[np.ndarray | float, np.ndarray | float]
        if self.has_levels:
            assert question.compare
            others = [each for each in observed_levels(data, question.exposure) if each not in question.compare]
            self.exposure = np.array([self._own(data, question.exposure, at) for at in (question.compare[1], *others)])
            self.settings = 0.0, 1.0
        else:
            values = self._own(data, question.exposure, None)
            centre, spread = values.mean(), values.std() or 1.0
            self.exposure = ((values - centre) / spread)[None]
            first, second = question.compare or (values, values + 1)
            self.settings = (first - centre) / spread, (second - centre) / spread

    @property
    def step(self) -> float:
        """How far the first column of the exposure moves."""
        return float(np.mean(self.settings[1] - self.settings[0]))

    @property
    def group_sizes(self) -> tuple[float, ...]:
        """The weight of the rows at each of the two levels compared; empty for a measurement."""
        if not self.has_levels:
            return ()
        return float(self.weights @ (1 - self.exposure.sum(axis=0))), float(self.weights @ self.exposure[0])

    def numbers(self, names: Iterable[str]) -> np.ndarray:
        """The places of some variables' columns among those of all main effects."""
        return columns_of(self._starts, tuple(sorted(self._table.index[name] for name in names)))

    def covariates(self, names: Iterable[str]) -> np.ndarray:
        """The columns of some variables as the networks have them, [column, row]."""
        return self._columns(self.numbers(names), self._kept)

    @cached_property
    def covariance(self) -> np.ndarray:
        """That of all main effects, then of the exposure's columns, and last of the outcome in standard units."""
        every, shares = np.arange(self._starts[-1]), self.weights / self.weights.sum()
        own = np.vstack([self.exposure, (self.outcome - self.outcome.mean()) / (self.outcome.std() or 1.0)])
        size = len(every) + len(own)
        products, means = np.zeros((size, size)), np.zeros(size)
        for part in np.array_split(np.arange(len(shares)), 1 + size * len(shares) // _CELLS_AT_ONCE):
            columns = np.vstack([self._columns(every, self._kept[part]), own[:, part]])
            means += columns @ shares[part]
            columns *= np.sqrt(shares[part])
            products += columns @ columns.T
        return products - np.outer(means, means)

    def _columns(self, numbers: np.ndarray, rows: np.ndarray) -> np.ndarray:
        made, columns = self._rows, np.empty((len(numbers), len(rows)))
        for out, number in zip(columns, numbers, strict=True):
            source, level = made.source[number], made.level[number]
            cells = made.values[source, rows] if level < 0 else made.codes[source, rows] == level
            out[:] = (cells - made.centre[number]) * made.scale[number]
        return columns

    def _own(self, data: Dataset, name: str, level: str | None) -> np.ndarray:
        if level is None:
            return data.measurements(name)[self._kept]
        return (data.codes[data.discrete.index(name), self._kept] == data.levels[name].index(level)).astype(float)
