"""What a column of numbers is, where the user has not said: a measurement, codes, or only the rows' identifier."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cgapp.data.cells import FEW_VALUES, MAX_LEVELS, ROW_NAMES, name_words, spelled
from cgapp.data.parsing.columns import MOST_CODES
from cgapp.data.parsing.shape import Shape
from cgapp.data.variables.bins import has_spike
from cgapp.words import counted

_IDENTIFIERS = {"id", "identifier", "uuid", "guid", "rowname", "rownames", "caseid", "zip", "zipcode", "postcode"}
_NUMBER = {"number", "no", "nr", "num"}
_ROWS = {"case", "record", "row", "obs", "observation", "sample", "serial", "phone", "index"}
# What a study numbers. Such a column says which one, never how much.
_UNITS = {
    *("subject", "subj", "patient", "participant", "respondent", "person", "individual", "animal", "household"),
    *("firm", "company", "cluster", "plot", "block", "batch", "litter", "site", "center", "centre", "clinic"),
}
PLACES = {"village", "district", "county", "region", "state", "country"}
"""Like identifiers, these are no amounts; but even many of them make levels that a reader wants to see."""
_GROUPS = {"school", "pupil", "student", "family"}
"""With few values, these may count years or people."""
_CODES = ("class", "code", "type", "category", "group")
# "childid", but not "paid", "acid" or "thyroid".
_RUN_TOGETHER_ID = re.compile(r"[a-z]{2,}(?<![aeiou])(?<!ac|[aiu]p|[ao]l|um|br|gr|ov|rb)id")
_QUANTITIES = {
    *("age", "time", "t", "trend", "period", "year", "years", "yr", "months", "week", "weeks", "day", "days"),
    *("hour", "hours", "minute", "minutes", "seconds", "duration", "dose", "dosage", "conc", "concentration"),
    *("temp", "temperature", "pressure", "speed", "distance", "depth", "height", "length", "weight", "size"),
    *("income", "price", "amount", "count", "rate", "score", "rank", "mean", "median", "total", "percent", "pct"),
}
DECLARED = "A measurement, as the file declares"


class Role(NamedTuple):
    """`kind` is "discrete", "continuous" or "ignored". A `doubtful` one is a guess that the user should see."""

    kind: str
    reason: str
    doubtful: bool = False


def role_of(name: str, shape: Shape, *, declared: bool, insisted: bool) -> Role:
    """The default for a column. The file may have `declared` it a measurement; an `insisted` one is not left out."""
    words, values = name_words(name), counted(shape.distinct, "different value")
    is_quantity = not _QUANTITIES.isdisjoint(words) and words[-1] not in (*_CODES, "id")
    named_as_codes = words[-1].endswith(_CODES) or (not is_quantity and names_an_identifier(name))
    if shape.distinct <= 2:
        return Role("discrete", f"Numeric codes: only {values}.")
    if declared and not named_as_codes and not _is_row_number(shape):
        return Role("continuous", f"{DECLARED}: {values}.")
    if shape.distinct <= min(FEW_VALUES, shape.count / 2):
        if not named_as_codes and _is_graded(shape, is_quantity):
            amounts = ", ".join(map(spelled, np.unique(shape.quantiles)))
            return Role("continuous", f"Only {values}, but they are amounts rather than codes: {amounts}.", True)
        return Role("discrete", f"Numeric codes: only {values}.")
    most = MAX_LEVELS if words[-1] in PLACES else MOST_CODES
    if shape.whole and named_as_codes and shape.distinct <= min(most, shape.count / 3):
        return Role("discrete", f"Numeric codes, to judge by its name and its {shape.distinct} values.", True)
    if shape.whole and not is_quantity:
        if _numbers_equal_groups(shape):
            groups = f"It numbers {shape.distinct:,} groups, such as subjects, of {shape.mode_count:,} rows or so."
            if shape.distinct <= MOST_CODES or not insisted:
                return Role("discrete" if shape.distinct <= MOST_CODES else "ignored", groups, True)
        elif not insisted and _is_row_number(shape):
            return Role("ignored", "A row number: it counts up in steps of 1.")
        elif not insisted and (names_an_identifier(name) or _may_name_one(name, shape)):
            return Role("ignored", "An identifier, to judge by its name and its many values.")
    return Role("continuous", f"Numbers: {values}.")


@lru_cache(maxsize=4096)
def names_an_identifier(name: str) -> bool:
    """For example "PassengerId", "subject" or "case no"."""
    *before, last = name_words(name)
    if last in _NUMBER:
        return last in ("no", "nr") if not before else before[-1] in _ROWS | _UNITS | PLACES | _GROUPS | {"class"}
    return last in _IDENTIFIERS or bool(_RUN_TOGETHER_ID.fullmatch(last)) or (not before and last in _UNITS | PLACES)


def _may_name_one(name: str, shape: Shape) -> bool:
    """Whether the values bear out a name that is an identifier's only sometimes."""
    if name.lower() in _GROUPS:
        return shape.distinct > MOST_CODES
    return (name in (ROW_NAMES, "Unnamed: 0") or name.lower() in _ROWS) and shape.distinct == shape.count


def _is_row_number(shape: Shape) -> bool:
    """From 0, 1, 101, 1001 or the like. A run that starts anywhere else is years or ages."""
    first = shape.quantiles[0]
    starts_a_count = first in (0, 1) or first > 2100 or (first % 100 == 1 and not 1500 < first < 2100)
    return shape.is_run and shape.distinct == shape.count >= 8 and bool(starts_a_count)


def _numbers_equal_groups(shape: Shape) -> bool:
    """Whether the values are 1, 2, 3, … and most fill the same number of rows, which no measurement does."""
    counts_from_one = shape.is_run and shape.quantiles[0] == 1 and shape.distinct > FEW_VALUES
    return counts_from_one and shape.mode_count >= 2 and shape.mode_ties >= 0.75 * shape.distinct


def _is_graded(shape: Shape, is_quantity: bool) -> bool:
    """Whether a few values are amounts, like the ages 8, 10, 12, 14, and not codes, like 1, 2, 3, 9 or 10, 20, 30."""
    if shape.distinct < 4 or has_spike(shape):
        return False
    low = shape.quantiles[0]
    if shape.is_run:  # calendar years stay levels, as do 1, 2, 3, 4 under any name
        return is_quantity and 1 < low < 1500
    steps = np.diff(np.unique(shape.quantiles))
    return is_quantity or not shape.whole or bool((steps == steps[0]).all() and not (low == steps[0] and low % 10 == 0))
