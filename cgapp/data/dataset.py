"""The typed, encoded table that everything else works on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cgapp.cache import cached_property
from cgapp.data.cells import listed, unique_names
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
    `load(data.table, name=data.name, **data.choices)` builds the same Dataset again.
    """

    encoding: Encoding
    codes: np.ndarray
    values: Floats
    used: np.ndarray
    table: pd.DataFrame
    choices: Mapping[str, Any]
    name: str
    is_sample: bool = False
    # Work on the table's columns, which every Dataset of the same table shares.
    memo: dict[Any, Any] = field(default_factory=dict)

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

    @cached_property
    def decisions(self) -> Mapping[str, Decision]:
        """For every column of the table, what became of it (`kind`) and why (`reason`)."""
        return decisions_under(self.encoding, self.table, self.choices, self.memo)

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
        """For each continuous column, the sum over rows of log |d transform / dx|."""
        pairs = zip(self.encoding.transforms.values(), self.values, strict=True)
        return np.array([0.0 if t.is_identity else t.log_derivative(t.inverse(y)).sum() for t, y in pairs])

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
        ends = {
            name: self.encoding.transforms[name].inverse([y.min(), y.max()])
            for name, y in zip(self.continuous, self.values, strict=True)
        }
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
        return replace(self, codes=codes, values=values, used=self.used[rows], is_sample=True)

    def configurations(self, names: Iterable[str]) -> np.ndarray:
        """For each row, its number among the configurations of these discrete variables that occur."""
        numbers, size = np.zeros(self.rows, np.int64), 1
        for name in names:
            if size > self.rows:
                numbers, size = pd.factorize(numbers)[0], self.rows
            numbers *= len(self.levels[name])
            numbers += self.codes[self.discrete.index(name)]
            size *= len(self.levels[name])
        return pd.factorize(numbers)[0]

    def recode(self, encoding: Encoding) -> "Dataset":
        """The same table under another encoding, without the rows that are incomplete under it."""
        if encoding == self.encoding:
            return self
        table = _with_variables(self.table, encoding)
        other = encoded(table.iloc[self.used] if self.is_sample else table, encoding, self.name)
        used = self.used[other.used] if self.is_sample else other.used
        return replace(self, encoding=encoding, codes=other.codes, values=other.values, used=used, table=table)

    def __getstate__(self) -> dict[str, Any]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)} | {"memo": {}}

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
