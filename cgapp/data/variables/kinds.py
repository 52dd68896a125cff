"""Each column on its own: discrete, continuous or left out, and why."""

from dataclasses import dataclass, replace

import numpy as np

from cgapp.data.cells import FEW_VALUES, MAX_LEVELS, OTHER_LEVEL, listed, name_words, numeral, spelled
from cgapp.data.choices import Choices
from cgapp.data.parsing.columns import MOST_CODES, Column, Numbers
from cgapp.data.parsing.dates import PERIODS, as_periods, as_years, period_label
from cgapp.data.parsing.shape import Shape, shape_of
from cgapp.data.parsing.words import Words
from cgapp.data.variables.bins import bin_labels, cuts_for, filling_cuts
from cgapp.data.variables.roles import PLACES, names_an_identifier, role_of
from cgapp.data.variables.rules import Factor, Measure
from cgapp.errors import InputError
from cgapp.words import counted

_TEXT_WORDS = {"comment", "comments", "note", "notes", "remark", "remarks", "description"}


@dataclass(frozen=True, eq=False)
class Decision:
    """What became of one column, and why.

    `rule` is None for a column that is left out. `cells` has an entry for every row of the table: a level's index
    (−1 for a gap) or a measurement in its own units (NaN). `counts` are the rows of each level; `gaps` counts the
    column's missing cells, also where they have since become a level. A `doubtful` type is a guess, or a
    default that changes the column's meaning. `copy_of` names the column that this one is left out for repeating.
    With `keeps_gaps`, the rows in which it has a gap are used.
    """

    name: str
    reason: str
    column: Column
    rule: Factor | Measure | None = None
    cells: np.ndarray = None  # type: ignore[assignment]
    counts: np.ndarray = None  # type: ignore[assignment]
    gaps: int = 0
    doubtful: bool = False
    copy_of: str | None = None
    keeps_gaps: bool = False

    @property
    def kind(self) -> str:
        """One of "discrete", "continuous" and "ignored"."""
        return "ignored" if self.rule is None else "discrete" if isinstance(self.rule, Factor) else "continuous"

    @property
    def shape(self) -> Shape:
        """The shape of a continuous column's cells."""
        column = self.column
        return column.shape if isinstance(column, Numbers) and not column.is_date else shape_of(self.cells)

    @property
    def other_kind(self) -> str | None:
        """The type to offer in place of this one, where the column could have another."""
        column = self.column
        if isinstance(column, Words):
            fits = self.rule is None and 2 <= len(column.labels) <= min(MAX_LEVELS, len(column.codes) / 2)
            return "discrete" if fits else None
        if column.shape.sd == 0:
            return None
        repeats = column.shape.whole and column.shape.distinct <= min(MAX_LEVELS, column.shape.count / 2)
        is_few = self.rule is None and not column.is_date and (repeats or column.shape.distinct <= FEW_VALUES)
        return "discrete" if is_few or self.kind == "continuous" else "continuous"

    def open_gaps(self) -> np.ndarray:
        """The rows that this column makes incomplete."""
        return self.cells < 0 if isinstance(self.rule, Factor) else np.isnan(self.cells)

    def left_out(self, reason: str) -> "Decision":
        return Decision(self.name, reason, self.column, gaps=self.gaps)


def decide_kind(name: str, column: Column, choices: Choices, declared: bool = False) -> Decision:
    """The user's type for the column, or else the default. Its file may have `declared` it a measurement."""
    rows = len(column.codes if isinstance(column, Words) else column.numbers)
    gaps = rows - (int(column.counts.sum()) if isinstance(column, Words) else column.shape.count)
    blank = Decision(name, "", column, gaps=gaps)
    if gaps == rows:
        if choices.insists_on(name):
            wanted = "numbers" if name in choices.continuous or name in choices.bins else "values"
            raise InputError(f"Column “{name}” holds no {wanted}. Give it another type, or leave it out.")
        return blank.left_out("It is empty.")
    if name in choices.dates and not (isinstance(column, Numbers) and column.is_date):
        raise InputError(f"Column “{name}” holds no dates. Write them like 2024-03-31, or give it another type.")
    if isinstance(column, Words):
        return _words(blank, column, choices)
    return _dates(blank, column, choices) if column.is_date else _numbers(blank, column, choices, declared)


def _words(blank: Decision, column: Words, choices: Choices) -> Decision:
    name, distinct, filled = blank.name, len(column.labels), len(column.codes) - blank.gaps
    if not choices.insists_on(name):
        if column.numerals > MOST_CODES:
            return blank.left_out(f"It mixes {column.numerals:,} different numbers with words, or with other units.")
        if distinct == filled >= 3 or distinct > max(10, filled / 2):
            return blank.left_out(f"Names or free text: {distinct:,} different values in {counted(filled, 'row')}.")
        if distinct > MOST_CODES and name_words(name)[-1] not in PLACES and names_an_identifier(name):
            return blank.left_out("An identifier, to judge by its name and its many values.")
        if distinct > MAX_LEVELS:
            return blank.left_out(f"It has {distinct:,} levels, and {MAX_LEVELS} is the most. Merge the rare ones.")
        if not column.declared and _is_prose(name, column.labels):
            return blank.left_out("Free text.")
    source = "Labelled values" if column.declared else "Codes, as written" if column.format.decimal else "Words"
    factor = Factor(name, tuple(column.labels), format=column.format)
    return _discrete(blank, factor, column.codes, f"{source}: {counted(distinct, 'level')}.", choices, column.counts)


def _numbers(blank: Decision, column: Numbers, choices: Choices, declared: bool) -> Decision:
    name = blank.name
    if name in choices.bins:
        return binned(blank, choices.bins[name], choices)
    if name in choices.continuous:
        return _continuous(blank, column, "Set to continuous, and taken as it is.", choices)
    if name in choices.discrete:
        return as_levels(blank, "Set to discrete: each value is a level.", choices)
    kind, reason, doubtful = role_of(name, column.shape, declared=declared, insisted=choices.insists_on(name))
    if kind == "ignored":
        return blank.left_out(reason)
    decision = as_levels(blank, reason, choices) if kind == "discrete" else _continuous(blank, column, reason, choices)
    return replace(decision, doubtful=True) if doubtful else decision


def as_levels(decision: Decision, reason: str, choices: Choices) -> Decision:
    """A column of numbers with each value as a level."""
    column = decision.column
    assert isinstance(column, Numbers)
    values, codes = _distinct(column.numbers, column.shape.whole)
    if len(values) > MAX_LEVELS and decision.name not in choices.merge:
        raise _too_many_levels(decision.name, len(values))
    factor = Factor(decision.name, tuple(map(spelled, values.tolist())), format=column.format)
    return _discrete(decision, factor, codes, reason, choices)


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
    values, codes = _distinct(as_periods(column.numbers, period), True)
    factor = Factor(name, tuple(period_label(value, period) for value in values), date=period, format=column.format)
    return _discrete(blank, factor, codes, f"Dates, as their {period}.", choices)


def binned(decision: Decision, bins: int | list[float] | None, choices: Choices) -> Decision:
    """A column of numbers or dates, cut into a number of bins or at given points."""
    column = decision.column
    assert isinstance(column, Numbers)
    numbers = as_years(column.numbers) if column.is_date else column.numbers
    shape = shape_of(numbers) if column.is_date else column.shape
    cuts = filling_cuts(numbers, bins) if isinstance(bins, list) else cuts_for(numbers, shape, bins)
    if not cuts and isinstance(bins, list):
        low, high = map(numeral, shape.quantiles[[0, -1]])
        raise InputError(f"“{decision.name}” runs from {low} to {high}, so that leaves one bin. Cut it in between.")
    if not cuts:
        raise InputError(f"Column “{decision.name}” has too few different values for bins. Make it discrete instead.")
    reason = f"You cut it into {len(cuts) + 1} bins."
    if isinstance(bins, list) and (unused := [spelled(cut) for cut in bins if cut not in cuts]):
        reason += f" There is no cut at {listed(unused)}, which would make an empty bin."
    date = "number" if column.is_date else None
    factor = Factor(decision.name, bin_labels(cuts, shape), tuple(cuts), date=date, format=column.format)
    return _discrete(decision, factor, factor.bin(numbers), reason, choices)


def _continuous(blank: Decision, column: Numbers, reason: str, choices: Choices) -> Decision:
    if column.shape.sd == 0:
        problem = "has one value only" if column.shape.distinct == 1 else "has numbers too large or small to work with"
        if blank.name in choices.continuous:
            raise InputError(f"Column “{blank.name}” {problem}, so it cannot be continuous. Leave it out.")
        return blank.left_out(f"It {problem}.")
    rule = Measure(blank.name, date="number" if column.is_date else None, format=column.format)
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


def _distinct(numbers: np.ndarray, whole: bool) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct values, and each row's index among them (−1 for a gap)."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    # Among small whole numbers, the distance from the least is an index, and nothing need be sorted.
    if whole and -1e15 < low <= high < min(low + len(numbers), 1e15):
        places = np.fmax(numbers - (low - 1), 0).astype(np.intp)
        seen = np.bincount(places)[1:] > 0
        return low + np.flatnonzero(seen), np.append(-1, np.cumsum(seen) - 1).astype(np.int32).take(places)
    values = np.unique(numbers[~np.isnan(numbers)])
    return values, np.where(np.isnan(numbers), -1, np.searchsorted(values, numbers)).astype(np.int32)


def _is_prose(name: str, labels: list[str]) -> bool:
    if len(labels) <= FEW_VALUES:
        return False
    sentences = sum(label.count(" ") >= 3 and label[-1] in ".!?" for label in labels)
    return sentences > len(labels) / 2 or name_words(name)[-1] in _TEXT_WORDS
