"""The frozen rule of one variable, which turns a column's cells into levels or measurements."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from cgapp.cache import cached_property
from cgapp.data.cells import FEW_VALUES, MARKS, NUMBER_MARKS, OTHER_LEVEL, folded, listed, spelled
from cgapp.data.parsing.dates import as_periods, as_years, days_of_years, period_label
from cgapp.data.parsing.formats import ColumnFormat, Parsed
from cgapp.data.parsing.numerals import parse_numerals
from cgapp.data.parsing.series import factorise, typed_numbers
from cgapp.data.transforms import IDENTITY, Floats, Transform
from cgapp.errors import InputError

# Cells that are no level: one never met, one met only in dropped rows, and a word among numbers.
_UNKNOWN, _UNSEEN, _STRAY = -2, -3, -4
_INFINITE = re.compile(r"[-+]?(inf(inity)?|[\d.]+e\+?(3[1-9]|[4-9]\d|\d{3,})\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Factor:
    """A discrete variable.

    With `cuts`, level i holds the numbers above cut i − 1 up to cut i. `merged` are the labels that the level
    "(other)" stands for, `unseen` those found only in incomplete rows, `gap_level` the level that a gap becomes,
    `date` the period that a date becomes, and `dummies` the columns that the variable was combined from.
    """

    name: str
    levels: tuple[str, ...]
    cuts: tuple[float, ...] = ()
    merged: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    gap_level: str | None = None
    date: str | None = None
    format: ColumnFormat = field(default_factory=ColumnFormat)
    dummies: tuple[str, ...] = ()

    def read(self, series: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The level of each cell or −1, and which cells hold something that is no level. Those are −1 too.

        A cell may hold a level's name or the value that it came from.
        """
        codes = self._codes(series)
        return np.maximum(codes, -1), codes < -1

    def encode(self, series: pd.Series) -> np.ndarray:
        """The level of each cell as `load` gives it, where a stray word is a gap. An unknown level is an InputError."""
        codes = self._codes(series)
        if codes.min(initial=0) >= -1:
            return codes
        if (codes == _UNKNOWN).any():
            raise InputError(self.complaint(series[codes == _UNKNOWN]))
        return np.where(codes == _STRAY, self._gap, np.maximum(codes, -1)).astype(np.int16)

    def complaint(self, cells: pd.Series) -> str:
        """The message for cells that are no level."""
        return (
            f"Column “{self.name}” has the unknown level {listed(sorted(set(map(spelled, cells))))}. "
            f"Use one of {listed(self.levels, 12)}, or leave the cell empty."
        )

    def bin(self, numbers: Floats, gap: int = -1) -> np.ndarray:
        """The bin of each number."""
        return np.where(np.isnan(numbers), gap, np.searchsorted(self.cuts, numbers)).astype(np.int16)

    @property
    def _gap(self) -> int:
        return self.levels.index(self.gap_level) if self.gap_level else -1

    def _codes(self, series: pd.Series) -> np.ndarray:
        if self.cuts and series.dtype.kind in "iufmM":
            return self._by_number(series)
        if series.dtype.kind == "m":
            series = pd.Series(typed_numbers(series))
        codes, texts = factorise(series)
        lookup = np.array([self._by_name(label) for label in texts.to_pylist()], np.int16)
        if len(unknown := np.flatnonzero(lookup == _UNKNOWN)):
            others = pd.Series(texts.take(unknown), dtype="str")
            others.attrs = series.attrs
            # True numbers are not written in the column's format, however that spells its text.
            lookup[unknown] = self._by_number(others.astype(float) if series.dtype.kind in "iuf" else others)
        return lookup.take(codes)

    @cached_property
    def _places(self) -> dict[str, int]:
        exact = {label: place for place, label in enumerate(self.levels)} | dict.fromkeys(self.unseen, _UNSEEN)
        if OTHER_LEVEL in exact:
            exact = dict.fromkeys(self.merged, exact[OTHER_LEVEL]) | exact
        return exact

    @cached_property
    def _folded_places(self) -> dict[str, int]:
        return {folded(spelled(label)): place for label, place in self._places.items()}

    @cached_property
    def _number_places(self) -> dict[float, int]:
        """The level that a number stands for. Among codes such as "1.1" and "1.10", only the spelling can tell."""
        labels = list(self._places)
        numbers = parse_numerals(pa.array(labels, pa.string()), ".").tolist()
        pairs = [(label, number) for label, number in zip(labels, numbers, strict=True) if number == number]
        as_written, uses = any(label != spelled(x) for label, x in pairs), Counter(x for _, x in pairs)
        pairs = [(label, x) for label, x in pairs if not as_written or (uses[x] == 1 and x % 1 == 0 and abs(x) < 1e15)]
        return {x: self._places[label] for label, x in (*pairs, *self.format.labels) if label in self._places}

    def _by_name(self, label: str) -> int:
        if label in self._places:
            return self._places[label]
        is_gap = label.lower() in MARKS or bool(_INFINITE.fullmatch(label))
        return self._gap if is_gap else self._folded_places.get(folded(label), _UNKNOWN)

    def _by_number(self, series: pd.Series) -> np.ndarray:
        """Levels for cells that are no level's name, but numbers or dates."""
        if self.cuts:
            numbers, unreadable = in_own_units(self.format, series)
            return np.where(unreadable, np.int16(_STRAY), self.bin(numbers, self._gap))
        numbers, unreadable = self.format.read(series)
        # Among a few codes, a word would have been one more level.
        stray = _STRAY if self.date or len(self._number_places) > FEW_VALUES else _UNKNOWN
        places = []
        for cell, number, flag in zip(
            series, as_periods(numbers, self.date) if self.date else numbers, unreadable, strict=True
        ):
            if np.isnan(number):
                is_word = spelled(cell).lower() in NUMBER_MARKS and stray == _UNKNOWN
                places.append(stray if flag or is_word else self._gap)
            elif self.date:
                places.append(self._by_name(period_label(number, self.date)))
            else:
                places.append(self._number_places.get(number, _UNKNOWN))
        return np.array(places)


@dataclass(frozen=True)
class Measure:
    """A continuous variable. `date` is "number" where it is a date counted in years."""

    name: str
    transform: Transform = IDENTITY
    date: str | None = None
    format: ColumnFormat = field(default_factory=ColumnFormat)

    def read(self, series: pd.Series) -> Parsed:
        """The column in its own units with NaN for a gap, and which cells are not in its format. Those are NaN too."""
        return in_own_units(self.format, series)

    def numbers(self, series: pd.Series) -> Floats:
        """The numbers of `read`. A column with none, but with other cells, is an InputError."""
        numbers, unreadable = self.read(series)
        if unreadable.any() and np.isnan(numbers).all():
            raise InputError(self.complaint(series[unreadable]))
        return numbers

    def write(self, value: float) -> str:
        """A text that `read` takes for this value; for a date, to the nearest day."""
        return period_label(round(days_of_years(value)), "day") if self.date else self.format.write(value)

    def complaint(self, cells: pd.Series) -> str:
        """The message for cells that are not in the column's format."""
        found = listed(sorted(set(map(spelled, cells))))
        return f"Column “{self.name}” must hold {self.format.wanted}, not {found}. Correct or empty them."


def in_own_units(format: ColumnFormat, series: pd.Series) -> Parsed:
    """`format.read`, with dates in years. They may come in years too, as the model gives them out."""
    numbers, unreadable = format.read(series)
    if not format.dates:
        return Parsed(numbers, unreadable)
    if not unreadable.any():
        return Parsed(as_years(numbers), unreadable)
    years = ColumnFormat(format.decimal).read(series).numbers
    # In text, a bare "2020" among dates is not the first of January.
    are_years = unreadable & (years >= 1000) & (years <= 3000) & (series.dtype.kind in "iuf")
    return Parsed(np.where(are_years, years, as_years(numbers)), unreadable & ~are_years)
