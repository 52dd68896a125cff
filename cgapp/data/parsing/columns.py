"""Decides what one column holds, words, numbers or dates, and in which format.

A column of text is factorised once, and everything after that is worked out on its distinct values.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa

from cgapp.data.cells import FEW_VALUES, MARKS, NUMBER_MARKS, listed, name_words, spelled
from cgapp.data.parsing.dates import days_of_numbers, find_date_format, look_like_dates, numbered_date_form
from cgapp.data.parsing.formats import ColumnFormat
from cgapp.data.parsing.missing_codes import find_missing_codes
from cgapp.data.parsing.numerals import find_decimal, find_unit, spelling_matters
from cgapp.data.parsing.series import MANY_TEXTS, among, factorise, plain_numbers, typed_numbers
from cgapp.data.parsing.shape import Shape, shape_of
from cgapp.data.parsing.words import Words, marks_remark, parse_words
from cgapp.data.transforms import Floats
from cgapp.words import counted
from cgapp.workers import parallel_map

T = TypeVar("T")
R = TypeVar("R")

MOST_CODES = 25
"""A column with more distinct numbers than this is not taken for codes unless the user says so."""

_NUMBER_OR_DATE = re.compile(r"^\W*\d|\d[^\d\n]+\d", re.MULTILINE)  # a loose test that “D1” and “level 2” fail
_DATE_WORDS = {"date", "dob", "datum", "fecha", "birthdate", "birthday"}
_RECENT = (42_005, 47_484)  # a spreadsheet's days from 2015 to 2029; few measurements keep within 6% of 44,750
_MOSTLY = 0.8


@dataclass(frozen=True)
class Hints:
    """What the user or the file says about a column. None leaves a matter to the cells.

    `likely_decimal` is the mark that the rest of the file uses. `wanted` is "numbers", "dates" or "levels".
    """

    decimal: str | None = None
    likely_decimal: str | None = None
    day_first: bool | None = None
    keep_case: bool = False
    keep_na: bool | None = None
    wanted: str | None = None
    missing: tuple[float, ...] | None = None
    labels: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True, eq=False)
class Numbers:
    """`numbers` has NaN for a gap, and dates as days since 1970. `remarks` and `doubts` are as in `Words`."""

    numbers: Floats
    shape: Shape
    format: ColumnFormat
    remarks: tuple[str, ...] = ()
    doubts: dict[str, str] = field(default_factory=dict)

    @property
    def is_date(self) -> bool:
        return self.format.dates is not None


Column = Words | Numbers


def for_columns(function: Callable[[T], R], columns: Sequence[T], rows: int) -> list[R]:
    """`function` of each column: on threads, unless they would spend longer passing the lock than they save."""
    return parallel_map(function, columns) if rows >= 50_000 else list(map(function, columns))


def parse_column(name: str, series: pd.Series, hints: Hints) -> Column:
    """What the column holds."""
    decimal, factorised = hints.decimal or hints.likely_decimal, None
    if (numbers := typed_numbers(series)) is not None:
        dates = "calendar" if series.dtype.kind == "M" else None
        column = _finite(numbers, ColumnFormat(decimal, dates=dates, labels=hints.labels))
    elif (numbers := plain_numbers(series, decimal or ".")) is not None:
        column = _finite(numbers, ColumnFormat(decimal or "."))
    else:
        factorised = factorise(series)
        found = _from_text(series, *factorised, hints)
        if isinstance(found, Words):
            return found
        column = found
    if column.is_date:
        return column
    if dated := _as_dates(name, column, hints):
        return dated
    column = _without_codes(column, hints)
    if series.dtype.kind == "O" and _may_be_codes(column, hints):
        return _as_written(column, *(factorised or factorise(series)), hints) or column
    return column


def _finite(numbers: Floats, format: ColumnFormat) -> Numbers:
    shape = shape_of(numbers)
    if shape.count and (shape.quantiles[0] == -np.inf or shape.quantiles[-1] == np.inf):
        infinite = np.isinf(numbers)
        numbers = np.where(infinite, np.nan, numbers)
        remark = f"{counted(int(infinite.sum()), 'infinite value')} read as missing."
        return Numbers(numbers, shape_of(numbers), format, (remark,))
    return Numbers(numbers, shape, format)


def _from_text(series: pd.Series, codes: np.ndarray, texts: pa.Array, hints: Hints) -> Column:
    """Numbers or dates, if that is what the cells are, a few stray ones apart; else words."""
    counts = np.bincount(codes, minlength=len(texts))
    declared = isinstance(series.dtype, pd.CategoricalDtype)
    labels = texts.to_pylist() if len(texts) <= MANY_TEXTS else None
    numerals, insisted = 0, hints.wanted in ("numbers", "dates")
    may_be_numbers = insisted or (not declared and (labels is None or _NUMBER_OR_DATE.search("\n".join(labels))))
    if may_be_numbers and (found := _find_format(texts, counts, hints)):
        format, doubts = found
        values = format.parse(texts)
        numerals = len(np.unique(values[~np.isnan(values)]))
        if insisted or _mostly_read(texts, counts, np.isnan(values), numerals, format, hints):
            numbers = values[codes]
            return Numbers(numbers, shape_of(numbers), format, _remarks(codes, texts, counts, values, format), doubts)
    if labels is None:
        present = ~among(texts, MARKS) & (counts > 0)
        lookup = np.where(present, np.cumsum(present) - 1, -1).astype(np.int32)
        return Words(lookup[codes], texts.filter(present).to_pylist(), counts[present], declared, numerals=numerals)
    ordered = declared and series.cat.ordered
    words = parse_words(
        codes,
        labels,
        counts.tolist(),
        keep_case=hints.keep_case,
        keep_na=hints.keep_na,
        declared=declared,
        ordered=ordered,
    )
    if numerals or hints.labels:
        return replace(words, format=ColumnFormat(labels=hints.labels), numerals=numerals)
    return words


def _find_format(texts: pa.Array, counts: np.ndarray, hints: Hints) -> tuple[ColumnFormat, dict[str, str]] | None:
    """The format that reads most of the texts, and what was ambiguous. None for a great many that are no numbers."""
    # A glance tells dates from numbers, and turns away a million identifiers at little cost.
    places = np.arange(0, len(texts), max(1, len(texts) // MANY_TEXTS))
    places = places[~among(texts.take(places), NUMBER_MARKS)]
    glance = texts.take(places)
    if 2 * look_like_dates(glance).sum() > len(glance):
        day_first, last_year, doubts = find_date_format(texts, hints.day_first)
        return ColumnFormat(dates="calendar", day_first=day_first, last_year=last_year), doubts
    format = ColumnFormat(hints.decimal, find_unit(glance, counts[places]), labels=hints.labels)
    if len(texts) > MANY_TEXTS and hints.wanted in (None, "levels") and np.isnan(format.parse(glance)).mean() > 0.5:
        return None
    decimal, doubtful = (
        (hints.decimal, None) if hints.decimal else find_decimal(texts, format.unit, hints.likely_decimal)
    )
    doubt = {"decimal": f"“{doubtful}” was read with a decimal point; it could have a decimal comma."}
    return replace(format, decimal=decimal), doubt if doubtful else {}


def _mostly_read(
    texts: pa.Array, counts: np.ndarray, unread: np.ndarray, kinds: int, format: ColumnFormat, hints: Hints
) -> bool:
    """Whether the texts that the format does not read are strays, rather than the column's own words."""
    others, rows = texts.filter(unread & (counts > 0)), counts[unread & (counts > 0)]
    # Among a few codes, "3+" or "None" is one more code.
    are_codes = hints.wanted == "levels" or (kinds <= FEW_VALUES and not format.dates)
    if kinds == 0 or (are_codes and not among(others, MARKS).all()):
        return False
    strays, read = rows[~among(others, NUMBER_MARKS)], counts[~unread].sum()
    # So is "10+" or "1 and 2" among a few more, if it is as common as they are.
    usual = others.filter(rows >= max(3, read / kinds / 2))
    if kinds <= MOST_CODES and not format.dates and re.search(r"\d", "".join(usual.to_pylist())):
        return False
    return bool(read >= (0.5 if len(strays) <= max(3, 0.25 * kinds) else _MOSTLY) * (read + strays.sum()))


def _remarks(
    codes: np.ndarray, texts: pa.Array, counts: np.ndarray, values: Floats, format: ColumnFormat
) -> tuple[str, ...]:
    unread = np.isnan(values) & (counts > 0)
    marks = unread & among(texts, NUMBER_MARKS)
    remarks = marks_remark(dict(zip(texts.filter(marks).to_pylist(), counts[marks].tolist(), strict=True)))
    if format.unit:
        remarks += (f"The numbers were read without their unit, “{format.unit}”.",)
    if format.last_year:
        remarks += (f"Years of two digits were read as {format.last_year - 99} to {format.last_year}.",)
    if (stray := unread & ~marks).any():
        rows = np.flatnonzero(stray[codes])
        cells = ", ".join(f"{listed([texts[codes[row]].as_py()])} in row {row + 1}" for row in rows[:8])
        more = f" and {len(rows) - 8:,} more" if len(rows) > 8 else ""
        wanted = "date" if format.dates else f"number in “{format.unit}”" if format.unit else "number"
        remarks += (f"Read as missing, being no {wanted}: {cells}{more}.",)
    return remarks


def _as_dates(name: str, column: Numbers, hints: Hints) -> Numbers | None:
    """Numbers such as 45292 or 20240101 as dates, where the user says so, or the column's name or its narrow range."""
    shape, words = column.shape, name_words(name)
    if not shape.count:
        return None
    is_named = not _DATE_WORDS.isdisjoint(words) and words[-2:] != ("to", "date")
    is_recent = (
        shape.whole and shape.distinct >= 20 and _RECENT[0] <= shape.quantiles[0] and shape.quantiles[-1] < _RECENT[1]
    )
    if not (hints.wanted == "dates" or (hints.wanted is None and (is_named or is_recent))):
        return None
    form = numbered_date_form(column.shape.quantiles)
    if form is None:
        return None
    days = days_of_numbers(column.numbers, form)
    example = column.numbers[np.nanargmax(days)]
    date = np.datetime64(int(np.nanmax(days)), "D")
    remarks = (*column.remarks, f"The numbers were read as dates: {spelled(example)} is {date}.")
    if lost := column.shape.count - int(np.count_nonzero(~np.isnan(days))):
        remarks += (f"{counted(lost, 'number')} read as missing, being no date.",)
    return Numbers(days, shape_of(days), replace(column.format, dates=form), remarks, column.doubts)


def _without_codes(column: Numbers, hints: Hints) -> Numbers:
    """With gaps in place of the codes for "missing": those that the user named, or else those that the cells show."""
    labels = dict(hints.labels)
    codes = find_missing_codes(column.numbers, column.shape, labels) if hints.missing is None else hints.missing
    names = {number: f"{spelled(number)} = {label}" for label, number in labels.items()}
    if 0 < len(labels) < column.shape.distinct and (kept := [names[n] for n in sorted(names) if n not in codes]):
        column = replace(column, remarks=(*column.remarks, f"Only some values have labels: {listed(kept)}."))
    if not codes:
        return column
    format = replace(column.format, missing=codes)
    numbers = format.without_codes(column.numbers)
    shape = shape_of(numbers)
    rows = counted(column.shape.count - shape.count, "row")
    named = f"{listed(names.get(code) or spelled(code) for code in codes)} ({rows})"
    if hints.missing is not None:
        return Numbers(numbers, shape, format, (*column.remarks, f"You declared {named} missing."), column.doubts)
    doubt = {"missing": f"{named} was read as a code for missing; it could be data."}
    return Numbers(numbers, shape, format, column.remarks, column.doubts | doubt)


def _may_be_codes(column: Numbers, hints: Hints) -> bool:
    if hints.wanted is None:
        return column.shape.distinct <= min(MOST_CODES, column.shape.count / 2)
    return hints.wanted == "levels" and column.shape.distinct <= MANY_TEXTS


def _as_written(column: Numbers, codes: np.ndarray, texts: pa.Array, hints: Hints) -> Words | None:
    """The column as words, if it holds codes that lose something as numbers: "01", or "1.10" beside "1.1"."""
    labels = texts.to_pylist()
    if not spelling_matters(labels, column.format.decimal or ".", are_codes=hints.wanted == "levels"):
        return None
    numbers = column.format.without_codes(column.format.parse(texts))
    labels = [re.sub(r"[.,]0+$", "", text) if x == x else "" for text, x in zip(labels, numbers, strict=True)]
    counts = np.bincount(codes, minlength=len(labels)).tolist()
    words = parse_words(codes, labels, counts, keep_case=True, keep_na=False)
    return replace(words, format=column.format, remarks=column.remarks, doubts=column.doubts)
