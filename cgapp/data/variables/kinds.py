"""Each column on its own: discrete, continuous or left out, and why."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from cgapp.data.cells import OTHER_LEVEL, ROW_NAMES, listed, spelled
from cgapp.data.choices import Choices
from cgapp.data.parsing.columns import FEW_VALUES, Column, Numbers, Words
from cgapp.data.parsing.dates import PERIODS, as_periods, as_years, period_label
from cgapp.data.parsing.shape import Shape, shape_of
from cgapp.data.variables.bins import bin_labels, cuts_for
from cgapp.data.variables.encoding import MAX_LEVELS, Factor, Measure
from cgapp.errors import InputError
from cgapp.words import counted

_ID_WORDS = {"id", "identifier", "uuid", "guid", "rowname", "rownames", "caseid", "zip", "zipcode", "postcode"}
_NUMBERED = {"case", "record", "row", "sample", "serial", "subject", "patient", "participant", "respondent", "phone"}
_CODE_WORDS = {"class", "code", "type", "category", "group"}
_TEXT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}
_MOST_NAMED_CODES = 25


@dataclass(frozen=True, eq=False)
class Decision:
    """What became of one column, and why.

    `rule` is None for a column that is left out. `cells` has an entry for every row of the table: a level's index
    (−1 for a gap) or a measurement in its own units (NaN). `counts` are the rows of each level; `gaps` counts the
    column's missing cells, also where they have since become a level.
    """

    name: str
    reason: str
    column: Column
    rule: Factor | Measure | None = None
    cells: np.ndarray = None  # type: ignore[assignment]
    counts: np.ndarray = None  # type: ignore[assignment]
    gaps: int = 0

    @property
    def kind(self) -> str:
        """One of "discrete", "continuous" and "ignored"."""
        return "ignored" if self.rule is None else "discrete" if isinstance(self.rule, Factor) else "continuous"

    @property
    def shape(self) -> Shape:
        """The shape of a continuous column's cells."""
        column = self.column
        return column.shape if isinstance(column, Numbers) and not column.is_date else shape_of(self.cells)

    def open_gaps(self) -> np.ndarray:
        """The rows that this column makes incomplete."""
        return self.cells < 0 if isinstance(self.rule, Factor) else np.isnan(self.cells)

    def left_out(self, reason: str) -> "Decision":
        return Decision(self.name, reason, self.column, gaps=self.gaps)


def decide_kind(name: str, column: Column, choices: Choices) -> Decision:
    """The user's choice for the column, or else the default."""
    rows = len(column.codes if isinstance(column, Words) else column.numbers)
    gaps = rows - (int(column.counts.sum()) if isinstance(column, Words) else column.shape.count)
    blank = Decision(name, "You left it out.", column, gaps=gaps)
    if name in choices.ignore:
        return blank
    if gaps == rows:
        if choices.insists_on(name):
            wanted = "numbers" if name in choices.continuous or name in choices.bins else "values"
            raise InputError(f"Column “{name}” holds no {wanted}. Give it another type, or leave it out.")
        return blank.left_out("It is empty.")
    if name in choices.dates and not (isinstance(column, Numbers) and column.is_date):
        raise InputError(f"Column “{name}” holds no dates. Write them like 2024-03-31, or give it another type.")
    if isinstance(column, Words):
        return _words(blank, column, choices)
    return _dates(blank, column, choices) if column.is_date else _numbers(blank, column, choices)


def _words(blank: Decision, column: Words, choices: Choices) -> Decision:
    name, distinct, filled = blank.name, len(column.labels), len(column.codes) - blank.gaps
    if not choices.insists_on(name):
        if distinct == filled >= 3 or distinct > max(10, filled / 2):
            return blank.left_out(f"Names or free text: {distinct:,} different values in {counted(filled, 'row')}.")
        if distinct > _MOST_NAMED_CODES and _named_as_identifier(name):
            return blank.left_out("An identifier, to judge by its name and its many values.")
        if distinct > MAX_LEVELS:
            return blank.left_out(f"It has {distinct:,} levels, and {MAX_LEVELS} is the most. Merge the rare ones.")
        if not column.declared and _is_prose(name, column.labels):
            return blank.left_out("Free text.")
    source = "Labelled values" if column.declared else "Words"
    factor = Factor(name, tuple(column.labels))
    return _discrete(blank, factor, column.codes, f"{source}: {counted(distinct, 'level')}.", choices, column.counts)


def _numbers(blank: Decision, column: Numbers, choices: Choices) -> Decision:
    name, shape = blank.name, column.shape
    if name in choices.bins:
        return binned(blank, choices.bins[name], choices)
    if name in choices.continuous:
        return _continuous(blank, column, "Set to continuous, and taken as it is.", choices)
    reason = "Set to discrete: each value is a level." if name in choices.discrete else _reason_for_codes(name, shape)
    if reason:
        values, codes = _distinct(column.numbers)
        if len(values) > MAX_LEVELS and name not in choices.merge:
            raise _too_many_levels(name, len(values))
        return _discrete(blank, Factor(name, tuple(map(spelled, values)), **_reading(column)), codes, reason, choices)
    if not choices.insists_on(name):
        if shape.evenly_spaced and shape.count >= 8:
            return blank.left_out("A row number: its values all differ and are evenly spaced.")
        if _named_as_identifier(name) or (name in (ROW_NAMES, "Unnamed: 0") and shape.distinct == shape.count):
            return blank.left_out("An identifier, to judge by its name and its many values.")
    return _continuous(blank, column, f"Numbers: {shape.distinct:,} different values.", choices)


def _dates(blank: Decision, column: Numbers, choices: Choices) -> Decision:
    name = blank.name
    if name in choices.bins:
        return binned(blank, choices.bins[name], choices)
    rule = choices.dates.get(name, "number" if name in choices.continuous else None)
    if rule == "number":
        return _continuous(blank, column, "Dates, counted in years.", choices)
    if rule not in PERIODS and name not in choices.discrete:
        return blank.left_out("Dates. Turn them into a number or a period to use them.")
    period = rule or "day"
    values, codes = _distinct(as_periods(column.numbers, period))
    factor = Factor(name, tuple(period_label(value, period) for value in values), date=period, **_reading(column))
    return _discrete(blank, factor, codes, f"Dates, as their {period}.", choices)


def binned(decision: Decision, bins: int | list[float] | None, choices: Choices) -> Decision:
    """A column of numbers or dates, cut into a number of bins or at given points."""
    column = decision.column
    assert isinstance(column, Numbers)
    numbers = as_years(column.numbers) if column.is_date else column.numbers
    shape = shape_of(numbers) if column.is_date else column.shape
    cuts = bins if isinstance(bins, list) else cuts_for(numbers, shape, bins)
    if not cuts:
        raise InputError(f"Column “{decision.name}” has too few different values for bins. Make it discrete instead.")
    date = "number" if column.is_date else None
    factor = Factor(decision.name, bin_labels(cuts, shape), tuple(cuts), date=date, **_reading(column))
    return _discrete(decision, factor, factor.bin(numbers), f"You cut it into {len(cuts) + 1} bins.", choices)


def _continuous(blank: Decision, column: Numbers, reason: str, choices: Choices) -> Decision:
    if column.shape.sd == 0:
        problem = "has one value only" if column.shape.distinct == 1 else "has numbers too large or small to work with"
        if blank.name in choices.continuous:
            raise InputError(f"Column “{blank.name}” {problem}, so it cannot be continuous. Leave it out.")
        return blank.left_out(f"It {problem}.")
    rule = Measure(blank.name, date="number" if column.is_date else None, **_reading(column))
    cells = as_years(column.numbers) if column.is_date else column.numbers
    return Decision(blank.name, reason, column, rule, cells, gaps=blank.gaps)


def _discrete(
    blank: Decision, factor: Factor, codes: np.ndarray, reason: str, choices: Choices, counts: np.ndarray | None = None
) -> Decision:
    if counts is None:
        counts = np.bincount(codes + 1, minlength=len(factor.levels) + 1)[1:]
    rare = counts < choices.merge.get(factor.name, 0)
    if rare.any() and not factor.cuts:
        labels = np.array(factor.levels, object)
        rare |= labels == OTHER_LEVEL
        factor = replace(factor, levels=(*labels[~rare], OTHER_LEVEL), merged=tuple(labels[rare]))
        codes = np.append(np.where(rare, (~rare).sum(), np.cumsum(~rare) - 1), -1).astype(np.int32).take(codes)
        counts = np.append(counts[~rare], counts[rare].sum())
        reason += f" Merged into {OTHER_LEVEL}: {listed(factor.merged, 3)}."
    if len(counts) > MAX_LEVELS:
        raise _too_many_levels(factor.name, len(counts))
    return Decision(factor.name, reason, blank.column, factor, codes, counts, blank.gaps)


def _too_many_levels(name: str, count: int) -> InputError:
    return InputError(
        f"Column “{name}” has {count:,} different values, and a discrete variable can have {MAX_LEVELS}. "
        "Bin it, merge its rare levels, or leave it out."
    )


def _reading(column: Numbers) -> dict[str, Any]:
    return {"decimal": column.decimal, "day_first": column.day_first, "missing": column.missing}


def _distinct(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values, and each row's index among them (−1 for a gap)."""
    values = np.unique(numbers)
    values = values[~np.isnan(values)]
    return values, np.where(np.isnan(numbers), -1, np.searchsorted(values, numbers)).astype(np.int32)


def _reason_for_codes(name: str, shape: Shape) -> str | None:
    if shape.distinct <= 2 or shape.distinct <= min(FEW_VALUES, shape.count / 2):
        return f"Numeric codes: only {counted(shape.distinct, 'different value')}."
    if shape.distinct <= min(_MOST_NAMED_CODES, shape.count / 5) and _words_of(name)[-1] in _CODE_WORDS | _ID_WORDS:
        return f"Numeric codes, to judge by its name and its {shape.distinct} values."
    return None


@lru_cache(maxsize=4096)
def _words_of(name: str) -> tuple[str, ...]:
    """At least two words, in lower case: "PassengerId" gives ("passenger", "id")."""
    return "", "", *(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\x00-\x7f]+", name))


def _named_as_identifier(name: str) -> bool:
    before, last = _words_of(name)[-2:]
    return last in _ID_WORDS or (before in _NUMBERED and last in ("number", "no", "nr", "num"))


def _is_prose(name: str, labels: list[str]) -> bool:
    if len(labels) <= FEW_VALUES:
        return False
    sentences = sum(label.count(" ") >= 3 and label[-1] in ".!?" for label in labels)
    return sentences > len(labels) / 2 or _words_of(name)[-1] in _TEXT_WORDS
