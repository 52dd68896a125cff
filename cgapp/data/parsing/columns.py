"""One column of a table as read, understood as words, numbers or dates.

A column of text is factorised once, and everything after that is worked out on its distinct values.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import MARKS, NUMBER_MARKS, folded, level_order, listed, spelled
from cgapp.data.parsing.dates import look_like_dates, parse_dates
from cgapp.data.parsing.numerals import parse_numerals
from cgapp.data.parsing.series import MANY_TEXTS, factorise, plain_numbers
from cgapp.data.parsing.shape import Shape, shape_of
from cgapp.data.transforms import Floats
from cgapp.words import counted
from cgapp.workers import parallel_map

T = TypeVar("T")
R = TypeVar("R")

FEW_VALUES = 7
"""A numeric column with no more distinct values than this holds codes."""

_NUMBER_OR_DATE = re.compile(r"^\W*\d|\d[^\d\n]+\d", re.MULTILINE)  # a loose test that “D1” and “level 2” fail


@dataclass(frozen=True)
class Spelling:
    """How to read a column's text. None lets the cells decide; `likely_decimal` is what the rest of the file uses."""

    decimal: str | None = None
    likely_decimal: str | None = None
    day_first: bool | None = None
    keep_case: bool = False
    keep_na: bool | None = None
    numeric: bool | None = None
    missing: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Words:
    """`codes` index `labels`, with −1 for a gap. A `declared` column came as a categorical.

    `doubts` says what was ambiguous, under the name of the choice that settles it.
    """

    codes: np.ndarray
    labels: list[str]
    counts: np.ndarray
    declared: bool = False
    doubts: dict[str, str] = field(default_factory=dict)

    @property
    def has_na(self) -> bool:
        """Whether a level is called "NA" that could also be a mark for missing."""
        return not self.declared and len(self.labels) <= MANY_TEXTS and "NA" in self.labels


@dataclass(frozen=True, eq=False)
class Numbers:
    """`numbers` has NaN for a gap. Dates are days since 1970."""

    numbers: Floats
    shape: Shape
    is_date: bool = False
    decimal: str = "."
    day_first: bool = True
    remarks: tuple[str, ...] = ()
    doubts: dict[str, str] = field(default_factory=dict)
    missing: tuple[float, ...] = ()


Column = Words | Numbers


def for_columns(function: Callable[[T], R], columns: Sequence[T], rows: int) -> list[R]:
    """`function` of each column: on threads, unless they would spend longer passing the lock than they save."""
    return parallel_map(function, columns) if rows >= 50_000 else list(map(function, columns))


def frequent(gaps: int, rows: int) -> bool:
    """Whether so many gaps in a discrete column deserve a level of their own."""
    return gaps >= max(3, 0.05 * rows) or gaps >= max(20, 0.02 * rows)


def understand(series: pd.Series, spelling: Spelling) -> Column:
    """What the column holds."""
    column = _understand(series, spelling)
    if isinstance(column, Words) or not spelling.missing:
        return column
    numbers = without(column.numbers, spelling.missing)
    remark = f"You declared {listed(map(spelled, spelling.missing))} missing."
    remarks = (*column.remarks, remark)
    return replace(column, numbers=numbers, shape=shape_of(numbers), remarks=remarks, missing=spelling.missing)


def without(numbers: Floats, missing: tuple[float, ...]) -> Floats:
    """With NaN in place of the codes for "missing"."""
    return np.where(np.isin(numbers, missing), np.nan, numbers) if missing else numbers


def _understand(series: pd.Series, spelling: Spelling) -> Column:
    numbers = plain_numbers(series)
    if numbers is not None:
        return _finite(numbers, series.dtype.kind == "M")
    codes, texts = factorise(series)
    counts = np.bincount(codes, minlength=len(texts))
    declared = isinstance(series.dtype, pd.CategoricalDtype)
    labels = texts.to_pylist() if len(texts) <= MANY_TEXTS else None
    if spelling.numeric or (not declared and (labels is None or _NUMBER_OR_DATE.search("\n".join(labels)))):
        column = _from_text(codes, texts, counts, spelling)
        if column is not None:
            return column
    if labels is None:
        present = ~_among(texts, MARKS) & (counts > 0)
        lookup = np.where(present, np.cumsum(present) - 1, -1).astype(np.int32)
        return Words(lookup[codes], texts.filter(present).to_pylist(), counts[present], declared)
    return _words(codes, labels, counts.tolist(), spelling, declared, declared and series.cat.ordered)


def _finite(numbers: Floats, is_date: bool) -> Numbers:
    shape = shape_of(numbers)
    if shape.count and (shape.quantiles[0] == -np.inf or shape.quantiles[-1] == np.inf):
        infinite = np.isinf(numbers)
        numbers = np.where(infinite, np.nan, numbers)
        remark = f"{counted(int(infinite.sum()), 'infinite value')} read as missing."
        return Numbers(numbers, shape_of(numbers), is_date, remarks=(remark,))
    return Numbers(numbers, shape, is_date)


def _among(texts: pa.Array, marks: frozenset[str]) -> np.ndarray:
    return pc.is_in(pc.utf8_lower(texts), pa.array(list(marks))).to_numpy(zero_copy_only=False)


def _from_text(codes: np.ndarray, texts: pa.Array, counts: np.ndarray, spelling: Spelling) -> Numbers | None:
    """The column as numbers or dates, if that is what its cells are, a few stray ones apart."""
    # A glance tells dates from numbers, and turns away a million identifiers at little cost.
    glance = texts.take(np.arange(0, len(texts), max(1, len(texts) // MANY_TEXTS)))
    glance = glance.filter(~_among(glance, NUMBER_MARKS))
    is_date = 2 * look_like_dates(glance).sum() > len(glance)
    may_be_words = len(texts) > MANY_TEXTS and not is_date and not spelling.numeric
    if may_be_words and np.isnan(parse_numerals(glance).numbers).mean() > 0.5:
        return None
    decimal, day_first, doubts = ".", True, {}
    if is_date:
        dates = parse_dates(texts, spelling.day_first)
        values, day_first = dates.days, dates.day_first
        if dates.doubtful:
            doubts["day_first"] = f"“{dates.doubtful}” was read with the day first; it could have the month first."
    else:
        numerals = parse_numerals(texts, spelling.decimal, spelling.likely_decimal)
        values, decimal = numerals.numbers, numerals.decimal
        if numerals.doubtful:
            doubts["decimal"] = f"“{numerals.doubtful}” was read with a decimal point; it could have a decimal comma."
    read = ~np.isnan(values)
    stray = ~read & (counts > 0)
    answers = stray.copy()
    answers[stray] = ~_among(texts.filter(stray), MARKS)
    stray[stray.copy()] = ~_among(texts.filter(stray), NUMBER_MARKS)
    if not spelling.numeric:
        kinds = len(np.unique(values[read]))
        # Among a few codes, "3+" or "None" is one more code.
        if kinds == 0 or (answers.any() and (spelling.numeric is False or (kinds <= FEW_VALUES and not is_date))):
            return None
        if counts[stray].sum() > counts[read].sum() or stray.sum() > max(3, 0.25 * kinds):
            return None
    remarks = (_stray_remark(np.flatnonzero(stray[codes]), codes, texts, is_date),) if stray.any() else ()
    numbers = values[codes]
    return Numbers(numbers, shape_of(numbers), bool(is_date), decimal, day_first, remarks, doubts)


def _stray_remark(rows: np.ndarray, codes: np.ndarray, texts: pa.Array, is_date: bool) -> str:
    cells = ", ".join(f"{listed([texts[codes[row]].as_py()])} in row {row + 1}" for row in rows[:8])
    more = f" and {len(rows) - 8:,} more" if len(rows) > 8 else ""
    return f"Read as missing, being no {'date' if is_date else 'number'}: {cells}{more}."


def _words(
    codes: np.ndarray, texts: list[str], counts: list[int], spelling: Spelling, declared: bool, ordered: bool
) -> Words:
    tally: dict[str, int] = {}
    for text, count in zip(texts, counts, strict=True):
        if count:
            tally[text] = tally.get(text, 0) + count
    doubts = {}
    marks = [text for text in tally if (not text if declared else _is_mark(text, tally))]
    if "NA" in marks:
        keep = spelling.keep_na
        if keep is None:
            keep = frequent(tally["NA"], len(codes)) or _two_letter_codes(tally)
            doubts["gaps"] = f"“NA” ({counted(tally['NA'], 'row')}) was " + (
                "kept as a level; it could mean missing." if keep else "read as missing; it could be a level."
            )
        if keep:
            marks.remove("NA")
    for mark in marks:
        del tally[mark]
    usual = {} if spelling.keep_case or declared else _usual_spellings(tally)
    labels = [text for text in tally if text not in usual]
    if not ordered:
        labels.sort(key=level_order)
    places = {label: place for place, label in enumerate(labels)}
    lookup = np.array([places.get(usual.get(text, text), -1) for text in texts], np.int16)
    for text, label in usual.items():
        tally[label] += tally[text]
    if usual:
        doubts["keep_case"] = f"{listed(sorted(usual))} joined another spelling of the same word."
    return Words(lookup.take(codes), labels, np.array([tally[label] for label in labels], int), declared, doubts)


def _is_mark(text: str, tally: dict[str, int]) -> bool:
    # "Na" is sodium, "Nan" a name, and "-" beside "+" a test result.
    if text in ("Na", "Nan", "Nat") or (text in ("-", "--") and "+" in tally):
        return False
    return text.lower() in MARKS


def _two_letter_codes(tally: dict[str, int]) -> bool:
    """Whether "NA" stands among its like, as Namibia or North America does."""
    others = [text for text in tally if text.lower() not in MARKS]
    return (
        len(others) >= 2
        and all(text.isupper() and 2 <= len(text) <= 5 for text in others)
        and (sum(len(text) == 2 for text in others) > len(others) / 2)
    )


def _usual_spellings(tally: dict[str, int]) -> dict[str, str]:
    """For each text that differs from a commoner one only in its spelling, that one."""
    groups: dict[str, list[str]] = {}
    for text in tally:
        groups.setdefault(folded(text), []).append(text)
    # Case carries the meaning where it is all that tells the levels apart, and in genotypes: AA, Aa, aa.
    if len(groups) in (1, len(tally)) or any(len(key) == 2 and len(texts) > 2 for key, texts in groups.items()):
        return {}
    usual = {key: min(texts, key=lambda text: (-tally[text], text)) for key, texts in groups.items()}
    return {text: usual[folded(text)] for text in tally if usual[folded(text)] != text}
