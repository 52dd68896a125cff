"""A column's format, which is decided once and then applied strictly, to the table's own rows and to new ones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cgapp.data.cells import NUMBER_MARKS, spelled
from cgapp.data.parsing.dates import days_of_numbers, parse_dates
from cgapp.data.parsing.numerals import find_decimal, parse_numerals
from cgapp.data.parsing.series import among, factorise, plain_numbers, typed_numbers
from cgapp.data.reading.provenance import Provenance
from cgapp.data.transforms import Floats


class Parsed(NamedTuple):
    """For each cell, its number or NaN, and whether it holds something that is neither in the format nor a gap."""

    numbers: Floats
    unreadable: np.ndarray


@dataclass(frozen=True)
class ColumnFormat:
    """How a column writes its numbers or dates. A cell that is written otherwise is unreadable, never guessed.

    Attributes:
        decimal: "." or ",". None for a column that came as numbers, which says nothing about how text is written.
        unit: The one unit or currency sign that a cell may carry.
        dates: None for numbers. Else "calendar", or how a number stands for a date: "spreadsheet" or "yyyymmdd".
        day_first: The order in 01/02/2024.
        last_year: The latest year that two digits can stand for; None where the column has no such years.
        missing: The numbers that mean "missing".
        labels: (label, number) pairs from SPSS, Stata or R. A cell may hold either.
    """

    decimal: str | None = None
    unit: str = ""
    dates: str | None = None
    day_first: bool = True
    last_year: int | None = None
    missing: tuple[float, ...] = ()
    labels: tuple[tuple[str, float], ...] = ()

    @property
    def wanted(self) -> str:
        """What the cells must hold, for a message."""
        mark = {".": " with a decimal point", ",": " with a decimal comma"}.get(self.decimal or "", "")
        return "dates" if self.dates else "numbers" + f" in “{self.unit}”" * bool(self.unit) + mark

    def read(self, series: pd.Series) -> Parsed:
        """The cells as numbers, with dates as days since 1970. Codes for missing are gaps."""
        numbers = typed_numbers(series)
        if numbers is None and not self.labels:
            numbers = plain_numbers(series, self.decimal)
        if numbers is None:
            codes, texts = factorise(series)
            parsed = self.parse(texts, None if self.decimal else Provenance.of(series).decimal)
            return Parsed(self.without_codes(parsed)[codes], (np.isnan(parsed) & ~among(texts, NUMBER_MARKS))[codes])
        if series.dtype.kind == "M":
            parsed = numbers if self.dates else np.full(len(numbers), np.nan)
        else:
            parsed = days_of_numbers(numbers, self.dates) if self.dates else numbers
        if (infinite := np.isinf(parsed)).any():
            parsed = np.where(infinite, np.nan, parsed)
        unreadable = np.zeros(len(numbers), bool) if parsed is numbers else np.isnan(parsed) & ~np.isnan(numbers)
        return Parsed(self.without_codes(parsed), unreadable)

    def parse(self, texts: pa.Array, likely_decimal: str | None = None) -> Floats:
        """Tidy texts as numbers or days, with NaN for any that is not in the format."""
        if self.dates == "calendar":
            return parse_dates(texts, self.day_first, self.last_year)
        numbers = parse_numerals(texts, self.decimal or find_decimal(texts, self.unit, likely_decimal)[0], self.unit)
        if self.dates:
            days = days_of_numbers(numbers, self.dates)
            return np.where(np.isnan(numbers), parse_dates(texts, self.day_first, self.last_year), days)
        if labels := dict(self.labels):
            return np.array([labels.get(text, number) for text, number in zip(texts.to_pylist(), numbers, strict=True)])
        return numbers

    def without_codes(self, numbers: Floats) -> Floats:
        """With NaN in place of the codes for "missing"."""
        return np.where(np.isin(numbers, self.missing), np.nan, numbers) if self.missing else numbers

    def write(self, number: float) -> str:
        """A text that `read` takes for this number."""
        return spelled(number).replace(".", self.decimal or ".")
