"""The frozen rules that turn a table's cells into codes and values. New rows pass through the same rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cgapp.data.cells import MARKS, NUMBER_MARKS, OTHER_LEVEL, folded, listed, spelled, unique_names
from cgapp.data.parsing.columns import without
from cgapp.data.parsing.dates import as_periods, as_years, parse_dates, period_label
from cgapp.data.parsing.numerals import parse_numerals
from cgapp.data.parsing.series import factorise, plain_numbers
from cgapp.data.transforms import IDENTITY, Floats, Transform
from cgapp.errors import InputError

MAX_LEVELS = 256
_UNKNOWN = -2


@dataclass(frozen=True)
class Factor:
    """A discrete variable.

    With `cuts`, level i holds the numbers above cut i − 1 up to cut i. `merged` are the labels that the level
    "(other)" stands for, `unseen` those found only in incomplete rows, which count as gaps, `gap_level`
    the level that a gap becomes, and `date` the period that a date becomes.
    """

    name: str
    levels: tuple[str, ...]
    cuts: tuple[float, ...] = ()
    merged: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    gap_level: str | None = None
    date: str | None = None
    decimal: str = "."
    day_first: bool = True
    missing: tuple[float, ...] = ()

    def encode(self, series: pd.Series) -> np.ndarray:
        """The level of each cell, or −1 for a gap. A cell may hold a level's name or the value that it came from."""
        gap = self.levels.index(self.gap_level) if self.gap_level else -1
        numbers = plain_numbers(series) if self.cuts else None
        if numbers is not None:
            return self.bin(as_years(numbers) if series.dtype.kind == "M" else numbers, gap)
        if series.dtype.kind == "m":
            series = pd.Series(plain_numbers(series))
        elif isinstance(series.dtype, pd.DatetimeTZDtype):
            series = series.dt.tz_localize(None)  # periods go by the dates' own clock
        codes, texts = factorise(series)
        labels = texts.to_pylist()
        lookup = np.array([self._place(label, gap) for label in labels], np.int16)
        unknown = np.flatnonzero(lookup == _UNKNOWN)
        if len(unknown):
            lookup[unknown] = self._derive(texts.take(unknown), gap)
            used = np.bincount(codes, minlength=len(labels)) > 0
            strangers = sorted({labels[index] for index in np.flatnonzero((lookup == _UNKNOWN) & used)})
            if strangers:
                raise InputError(
                    f"Column “{self.name}” has the unknown level {listed(strangers)}. "
                    f"Use one of {listed(self.levels, 12)}, or leave the cell empty."
                )
        return lookup.take(codes)

    @cached_property
    def _places(self) -> dict[str, int]:
        exact = {label: place for place, label in enumerate(self.levels)} | dict.fromkeys(self.unseen, -1)
        if OTHER_LEVEL in exact:
            exact = dict.fromkeys(self.merged, exact[OTHER_LEVEL]) | exact
        return {folded(label): place for label, place in exact.items()} | exact

    def _place(self, label: str, gap: int) -> int:
        if label in self._places:
            return self._places[label]
        return gap if label.lower() in MARKS or label in ("inf", "-inf") else self._places.get(folded(label), _UNKNOWN)

    def _derive(self, texts: pa.Array, gap: int) -> np.ndarray:
        """Levels for texts that are no level's name, but numbers or dates."""
        numbers = _parse(texts, self)
        if self.cuts:
            return self.bin(as_years(numbers) if self.date else numbers, gap)
        if self.date:
            numbers = as_periods(numbers, self.date)
        places = []
        for number, text in zip(numbers, texts.to_pylist(), strict=True):
            if np.isnan(number):
                places.append(gap if self.date and text.lower() in NUMBER_MARKS else _UNKNOWN)
            elif number in self.missing:
                places.append(gap)
            else:
                places.append(self._place(period_label(number, self.date) if self.date else spelled(number), gap))
        return np.array(places)

    def bin(self, numbers: Floats, gap: int = -1) -> np.ndarray:
        """The bin of each number."""
        numbers = without(numbers, self.missing)
        return np.where(np.isfinite(numbers), np.searchsorted(self.cuts, numbers), gap).astype(np.int16)


@dataclass(frozen=True)
class Measure:
    """A continuous variable. `date` is "number" where it is a date counted in years."""

    name: str
    transform: Transform = IDENTITY
    date: str | None = None
    decimal: str = "."
    day_first: bool = True
    missing: tuple[float, ...] = ()

    def numbers(self, series: pd.Series) -> Floats:
        """The column in its own units, with NaN for a gap or a stray word."""
        numbers = plain_numbers(series)
        if numbers is not None:
            infinite = np.isinf(numbers)
            numbers = without(np.where(infinite, np.nan, numbers) if infinite.any() else numbers, self.missing)
            return as_years(numbers) if series.dtype.kind == "M" else numbers
        codes, texts = factorise(series)
        parsed = _parse(texts, self)
        words = sorted(text for text in texts.filter(np.isnan(parsed)).to_pylist() if text.lower() not in NUMBER_MARKS)
        if words and np.isnan(parsed).all():
            wanted = "dates" if self.date else "numbers"
            raise InputError(f"Column “{self.name}” must hold {wanted}, not {listed(words)}. Correct or empty them.")
        return (as_years(parsed) if self.date else without(parsed, self.missing))[codes]


def _parse(texts: pa.Array, rule: Factor | Measure) -> Floats:
    if rule.date:
        return parse_dates(texts, rule.day_first).days
    return parse_numerals(texts, likely=rule.decimal).numbers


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

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, Floats]:
        """Codes (int16, [discrete, rows]) and values on the model scale ([continuous, rows]).

        A gap or an absent column gives −1 or NaN, but where gaps were made a level a gap gives that level. An
        unknown level is an InputError.
        """
        places = {name: place for place, name in enumerate(unique_names(frame.columns))}
        codes = np.empty((len(self.factors), len(frame)), np.int16)
        values = np.empty((len(self.measures), len(frame)))
        for row, (name, factor) in zip(codes, self.factors.items(), strict=True):
            row[:] = factor.encode(frame.iloc[:, places[name]]) if name in places else -1
        for line, (name, measure) in zip(values, self.measures.items(), strict=True):
            line[:] = (
                measure.transform.forward(measure.numbers(frame.iloc[:, places[name]])) if name in places else np.nan
            )
        return codes, values

    def decode(self, codes: np.ndarray, values: Floats, *, copy: bool = True) -> pd.DataFrame:
        """The reverse of `encode`: levels as categories, values in the columns' own units."""
        columns: dict[str, Any] = {}
        for row, (name, levels) in zip(codes, self.levels.items(), strict=True):
            columns[name] = pd.Categorical.from_codes(row.astype(np.int16), pd.Index(levels), validate=False)
        for row, (name, transform) in zip(values, self.transforms.items(), strict=True):
            columns[name] = transform.inverse(row)
        return pd.DataFrame({name: columns[name] for name in self.variables}, copy=copy)
