"""The typed, encoded table that everything else works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cgapp.cache import Cache, cached_property
from cgapp.data.cells import listed, unique_names
from cgapp.data.configurations import configuration_numbers
from cgapp.data.notes import Note, as_sentences, notes_on
from cgapp.data.reading.frames import Frame, as_frame, tidied
from cgapp.data.transforms import Floats
from cgapp.data.variables.decisions import decisions_under
from cgapp.data.variables.encoding import Encoding
from cgapp.data.variables.kinds import Decision
from cgapp.data.variables.rules import in_own_units
from cgapp.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The complete rows of a table, encoded. Made by `load`, and hashed by identity.

    `codes` is uint8 [discrete, rows]. `values` is [continuous, rows] on the model scale: after any transform, not
    standardised. `used` holds the rows' places in `table`, the table as read, and
    `load(data.table, name=data.name, **data.choices)` builds the same Dataset again. `weights` say how many rows
    each used row stands for; None is one each. `cache` holds all that has been computed from these rows.
    """

    encoding: Encoding
    codes: np.ndarray
    values: Floats
    used: np.ndarray
    table: pd.DataFrame
    choices: Mapping[str, Any]
    name: str
    is_sample: bool = False
    weights: Floats | None = None
    cache: Cache = field(default_factory=Cache, init=False)

    @property
    def discrete(self) -> tuple[str, ...]:
        return self.encoding.discrete

    @property
    def continuous(self) -> tuple[str, ...]:
        return self.encoding.continuous

    @property
    def variables(self) -> tuple[str, ...]:
        return self.encoding.variables

    @property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        return self.encoding.levels

    @property
    def rows(self) -> int:
        return len(self.used)

    @property
    def total_weight(self) -> float:
        """How many rows the used ones stand for."""
        return self.rows if self.weights is None else float(self.weights.sum())

    @cached_property
    def decisions(self) -> Mapping[str, Decision]:
        """For every column of the table, what became of it (`kind`) and why (`reason`)."""
        return decisions_under(self.encoding, self.table, self.choices, {})

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was decided and why, and what deserves a second look, in plain sentences."""
        return as_sentences(self.review, self.decisions)

    @cached_property
    def review(self) -> tuple[Note, ...]:
        """Every row and column that was left out, every cell not taken as written, and every guess."""
        return tuple(notes_on(self.table, self.decisions, self.used, self.choices))

    @cached_property
    def log_jacobian(self) -> Floats:
        """For each continuous column, the weighted sum over rows of log |d transform / dx|."""
        pairs = zip(self.encoding.transforms.values(), self.values, strict=True)
        weights = 1.0 if self.weights is None else self.weights
        return np.array([0.0 if t.is_identity else (weights * t.log_derivative(t.inverse(y))).sum() for t, y in pairs])

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The used rows and columns, with levels as categories and measurements in their own units."""
        frame = self.encoding.decode(self.codes, self.values)
        for name, transform in self.encoding.transforms.items():
            if not transform.is_identity:
                frame[name] = self.measurements(name)
        return frame

    @cached_property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        """The least and the greatest value of each measurement, binned or not, in its own units."""
        ends = {name: self.measurements(name) for name in self.continuous}
        for name, factor in self.encoding.factors.items():
            if factor.cuts:
                ends[name] = np.append(in_own_units(factor.format, self.table[name]).numbers, factor.cuts)
        return {name: (float(np.nanmin(numbers)), float(np.nanmax(numbers))) for name, numbers in ends.items()}

    def measurements(self, name: str) -> Floats:
        """A continuous variable in its own units, for the used rows."""
        measure, values = self.encoding.measures[name], self.values[self.continuous.index(name)]
        if measure.transform.is_identity:
            return values
        # The way back through a transform would turn 3 into 2.9999999, so the cells are read again. The values
        # decide, though: a saved analysis may hold cells that were read by other rules.
        numbers = measure.read(self.table[name]).numbers[self.used]
        agree = measure.transform.forward(numbers) == values
        return numbers if agree.all() else np.where(agree, numbers, measure.transform.inverse(values))

    def take(self, row_indices: ArrayLike) -> "Dataset":
        """Those rows, repeats included, under the same encoding. A boolean mask works too."""
        rows = np.arange(self.rows)[np.asarray(row_indices)]
        codes, values = self.codes.take(rows, axis=1), self.values.take(rows, axis=1)
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, codes=codes, values=values, used=self.used[rows], is_sample=True, weights=weights)

    def weighted(self, weights: ArrayLike) -> "Dataset":
        """The same rows, each standing for so many, which need not be whole numbers."""
        numbers = np.array(weights, float)
        if numbers.shape != (self.rows,) or not (np.isfinite(numbers) & (numbers > 0)).all():
            raise InputError(f"Give one weight above zero for each of the {self.rows:,} rows.")
        return replace(self, weights=numbers)

    def followed_by(self, more: "Dataset") -> "Dataset":
        """These rows and then those of `more`, which has the same encoding. Their `table` holds the variables alone."""
        parts = (self, more)
        weighted = any(part.weights is not None for part in parts)
        return replace(
            self,
            codes=np.hstack([part.codes for part in parts]),
            values=np.hstack([part.values for part in parts]),
            used=np.arange(self.rows + more.rows),
            table=pd.concat([part.frame for part in parts], ignore_index=True),
            weights=np.hstack([np.ones(p.rows) if p.weights is None else p.weights for p in parts])
            if weighted
            else None,
        )

    def configurations(self, names: Iterable[str]) -> np.ndarray:
        """For each row, its number among the configurations of these discrete variables that occur."""
        numbers = np.zeros(self.rows, np.int64)
        for name in names:  # renumbered at each step, so that many variables cannot overflow
            columns = [numbers, self.codes[self.discrete.index(name)]]
            numbers = pd.factorize(configuration_numbers(columns, [1, len(self.levels[name])], self.rows))[0]
        return numbers

    def recode(self, encoding: Encoding) -> "Dataset":
        """The same table under another encoding, without the rows that are incomplete under it."""
        if encoding == self.encoding:
            return self
        table, own_rows = _with_variables(self.table, encoding), self.is_sample or self.weights is not None
        other = encoded(table.iloc[self.used] if own_rows else table, encoding, self.name)
        used = self.used[other.used] if own_rows else other.used
        weights = None if self.weights is None else self.weights[other.used]
        return replace(
            self, encoding=encoding, codes=other.codes, values=other.values, used=used, table=table, weights=weights
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the rows, and nothing that was computed from them."""
        return Dataset, tuple(getattr(self, entry.name) for entry in fields(self) if entry.init)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, rows={self.rows}, discrete={self.discrete}, continuous={self.continuous})"


def encoded(table: Frame, encoding: Encoding, name: str = "table", choices: Mapping[str, Any] | None = None) -> Dataset:
    """The complete rows of `table` under a given encoding. Nothing is decided afresh, so one row is enough."""
    table = tidied(as_frame(table))
    table = _with_variables(table.set_axis(unique_names(table.columns), axis=1), encoding)
    codes, values = encoding.encode(table)
    used = np.flatnonzero((codes >= 0).all(axis=0) & ~np.isnan(values).any(axis=0))
    if not len(used):
        raise InputError("No row has a value for every variable. Fill in the gaps, or use other rows.")
    return Dataset(
        encoding, codes.take(used, axis=1).astype(np.uint8), values.take(used, axis=1), used, table, choices or {}, name
    )


def _with_variables(table: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    """The table with a column for every variable, including one that it has only as dummies."""
    lacking = [name for name in encoding.variables if name not in table.columns]
    if not lacking:
        return table
    columns = encoding.columns_in(table)
    if absent := [name for name in lacking if name not in columns]:
        raise InputError(f"The table has no column {listed(absent)}. It needs every variable of the model.")
    return table.assign(**{name: columns[name] for name in lacking})
