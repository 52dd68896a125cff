"""The rules of all variables together. New rows pass through the same rules as the table's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cgapp.cache import cached_property
from cgapp.data.cells import listed, unique_names
from cgapp.data.reading.frames import Frame, as_frame, tidied
from cgapp.data.transforms import Floats, Transform
from cgapp.data.variables.dummies import combined
from cgapp.data.variables.rules import Factor, Measure
from cgapp.errors import InputError

NO_LEVEL = 255
"""The code of a gap where codes are uint8."""


def signed(codes: np.ndarray) -> np.ndarray:
    """Codes as int16, with −1 for a gap."""
    return (codes + np.uint8(1)).astype(np.int16) - 1 if codes.dtype == np.uint8 else codes.astype(np.int16)


class NewRows(NamedTuple):
    """`codes` and `values` as `Encoding.encode` gives them.

    `unreadable` has, for each variable with such cells, the rows that hold an unknown level or anything else that
    is not in the column's format. Their code is −1 or their value NaN.
    """

    codes: np.ndarray
    values: Floats
    unreadable: dict[str, np.ndarray]


@dataclass(frozen=True)
class Encoding:
    """The rule for every variable, in file order. It compares by value."""

    rules: tuple[Factor | Measure, ...]

    def __getitem__(self, name: str) -> Factor | Measure:
        return self.factors[name] if name in self.factors else self.measures[name]

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return tuple(rule.name for rule in self.rules)

    @cached_property
    def factors(self) -> Mapping[str, Factor]:
        return {rule.name: rule for rule in self.rules if isinstance(rule, Factor)}

    @cached_property
    def measures(self) -> Mapping[str, Measure]:
        return {rule.name: rule for rule in self.rules if isinstance(rule, Measure)}

    @cached_property
    def discrete(self) -> tuple[str, ...]:
        return tuple(self.factors)

    @cached_property
    def continuous(self) -> tuple[str, ...]:
        return tuple(self.measures)

    @cached_property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        return {name: factor.levels for name, factor in self.factors.items()}

    @cached_property
    def transforms(self) -> Mapping[str, Transform]:
        return {name: measure.transform for name, measure in self.measures.items()}

    @cached_property
    def transformed(self) -> tuple[str, ...]:
        """The measurements whose model scale is not their own."""
        return tuple(name for name, transform in self.transforms.items() if not transform.is_identity)

    def columns_in(self, frame: Frame) -> dict[str, pd.Series]:
        """The column of each variable that the table has, in its index, among its columns, or as dummies."""
        table = tidied(as_frame(frame))
        table = table.set_axis(unique_names(table.columns), axis=1)
        columns = {name: table[name] for name in table.columns if name in self.factors or name in self.measures}
        for name, factor in self.factors.items():
            if name not in columns and factor.dummies and set(factor.dummies) <= set(table.columns):
                columns[name] = combined(table, factor.dummies)
        return columns

    def read(self, frame: Frame, *, without: str | None = None) -> NewRows:
        """Rows to answer for. A cell that cannot be read is unknown and is named, and so is no reason to refuse.

        The variable `without` is unknown in every row, whatever its column holds.
        """
        columns, (codes, values), unreadable = self.columns_in(frame), self._blank(frame), {}
        for row, name in zip([*codes, *values], self.discrete + self.continuous, strict=True):
            if name in columns and name != without:
                cells, flags = self[name].read(columns[name])
                row[:] = self.transforms[name].forward(cells) if name in self.measures else cells
                if flags.any():
                    unreadable[name] = flags
        return NewRows(codes, values, unreadable)

    def encode(self, frame: Frame) -> tuple[np.ndarray, Floats]:
        """Codes (int16, [discrete, rows]) and values on the model scale ([continuous, rows]).

        A gap or an absent column gives −1 or NaN, but where gaps were made a level a gap gives that level. Unknown
        levels are an InputError, which names all of their columns.
        """
        columns, (codes, values), complaints = self.columns_in(frame), self._blank(frame), {}
        for row, name in zip([*codes, *values], self.discrete + self.continuous, strict=True):
            rule = self[name]
            try:
                if name in columns and isinstance(rule, Factor):
                    row[:] = rule.encode(columns[name])
                elif name in columns and isinstance(rule, Measure):
                    row[:] = rule.transform.forward(rule.numbers(columns[name]))
            except InputError as error:
                complaints[name] = str(error)
        if complaints:
            first, *others = (name for name in columns if name in complaints)
            more = f" Such cells are also in {listed(others, 30)}." if others else ""
            raise InputError(complaints[first] + more)
        return codes, values

    def _blank(self, frame: Any) -> tuple[np.ndarray, Floats]:
        return np.full((len(self.factors), len(frame)), -1, np.int16), np.full((len(self.measures), len(frame)), np.nan)

    def decode(self, codes: np.ndarray, values: Floats) -> pd.DataFrame:
        """The reverse of `encode`: levels as categories, values in the columns' own units."""
        own = [transform.inverse(row) for row, transform in zip(values, self.transforms.values(), strict=True)]
        return self.framed(codes, own)

    def framed(self, codes: np.ndarray, measurements: Sequence[Floats], *, copy: bool = True) -> pd.DataFrame:
        """A table of these codes as categories, and of measurements that are in their own units already."""
        columns: dict[str, Any] = dict(zip(self.continuous, measurements, strict=True))
        for row, (name, levels) in zip(codes, self.levels.items(), strict=True):
            columns[name] = pd.Categorical.from_codes(signed(row), pd.Index(levels), validate=False)
        return pd.DataFrame({name: columns[name] for name in self.variables}, copy=copy)
