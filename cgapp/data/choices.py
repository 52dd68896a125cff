"""What the user chose about a table's columns, checked once."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from cgapp.data.cells import listed, spelled
from cgapp.data.parsing.dates import DATE_RULES
from cgapp.data.reading.options import ReadingOptions
from cgapp.errors import InputError

MAX_BINS = 20
READING_OPTIONS = ("sheet", "header", "separator", "charset")
ROW_OPTIONS = ("counts", "subject", "time", "pairs")
LIST_OPTIONS = ("discrete", "continuous", "ignore", "keep_case")
MAP_OPTIONS = ("transform", "bins", "merge", "gaps", "dates", "missing")
_WORDS = {"transform": ("none", "normalise", "log"), "gaps": ("level", "drop", "keep"), "dates": DATE_RULES}


@dataclass(frozen=True)
class Choices:
    """The keyword arguments of `load`, as values that JSON can hold."""

    discrete: list[str] = field(default_factory=list)
    continuous: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    keep_case: list[str] = field(default_factory=list)
    transform: dict[str, str] = field(default_factory=dict)
    bins: dict[str, int | list[float]] = field(default_factory=dict)
    merge: dict[str, int] = field(default_factory=dict)
    gaps: dict[str, str] = field(default_factory=dict)
    dates: dict[str, str] = field(default_factory=dict)
    missing: dict[str, list[float]] = field(default_factory=dict)
    incomplete: str | None = None
    counts: str | None = None
    subject: str | bool | None = None
    time: str | None = None
    pairs: bool | None = None
    day_first: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    charset: str | None = None

    def as_keywords(self) -> dict[str, Any]:
        """Those that were set."""
        return {key: value for key, value in vars(self).items() if value not in (None, [], {})}

    def in_effect(self) -> "Choices":
        """Without what was chosen for the columns that are left out, which waits for their return."""
        if not self.ignore:
            return self
        out = set(self.ignore)
        changes: dict[str, Any] = {
            option: {name: value for name, value in getattr(self, option).items() if name not in out}
            for option in MAP_OPTIONS
        }
        return replace(self, **changes)

    def insists_on(self, name: str) -> bool:
        """Whether the user asked for this column, so that no default may leave it out."""
        groups = (self.discrete, self.continuous, self.bins, self.merge, self.dates, self.gaps)
        return any(groups) and any(name in group for group in groups)


def checked_choices(keywords: Mapping[str, Any], columns: Sequence[str], *, provisional: bool = False) -> Choices:
    """Choices whose names are columns of the table and whose values make sense.

    `provisional` ones may also name columns that are yet to be made, one for each time.
    """
    unknown = set(keywords) - {option.name for option in fields(Choices)}
    if unknown:
        raise InputError(f"There is no choice called {listed(sorted(unknown))}. Remove it.")
    clean = {key: value for key, value in keywords.items() if value is not None}
    clean = {key: value for key, value in clean.items() if key not in ROW_OPTIONS} | _row_choices(clean, columns)

    def column(name: object) -> str:
        return spelled(name) if provisional else _column(name, columns)

    for option in set(LIST_OPTIONS) & set(clean):
        names = [clean[option]] if isinstance(clean[option], str) else clean[option]
        if not isinstance(names, Iterable):
            raise InputError(f"{option}= takes a list of column names, not {listed([names])}.")
        clean[option] = list(dict.fromkeys(map(column, names)))
    for option in set(MAP_OPTIONS) & set(clean):
        if not isinstance(clean[option], Mapping):
            raise InputError(f"{option}= takes a dictionary from column names to choices.")
        clean[option] = {column(name): _value(option, name, value) for name, value in clean[option].items()}
    choices = Choices(**clean)
    if not isinstance(choices.incomplete, str | None) or choices.incomplete not in (None, "keep", "drop"):
        raise InputError(f"incomplete= takes “keep” or “drop”, not {listed([choices.incomplete])}.")
    ReadingOptions(choices.sheet, choices.header, choices.separator, choices.charset, choices.decimal)  # checks them
    _refuse_both(choices.discrete, choices.continuous, "discrete and continuous")
    _refuse_both(choices.ignore, choices.discrete + choices.continuous, "used and left out")
    _refuse_both(choices.continuous, choices.bins, "continuous and binned")
    for role in ("counts", "subject"):
        if (name := getattr(choices, role)) and (name in (*choices.discrete, *choices.continuous, *choices.bins)):
            raise InputError(f"“{name}” cannot be both the {role} and a variable. Choose one.")
    return choices


def _row_choices(keywords: Mapping[str, Any], columns: Sequence[str]) -> dict[str, Any]:
    chosen = {option: keywords[option] for option in ROW_OPTIONS if option in keywords}
    if chosen.pop("pairs", False) not in (False, True):
        raise InputError(f"pairs= takes True or False, not {listed([keywords['pairs']])}.")
    for option, name in chosen.items():
        if not isinstance(name, str) and not (option == "subject" and name is False):
            raise InputError(f"{option}= takes the name of one column, not {listed([name])}.")
        chosen[option] = name if name is False else _column(name, columns)
    if "counts" in chosen and (chosen.get("subject") or "time" in chosen):
        raise InputError("A row cannot be both a count of cases and a visit of one subject. Choose counts or subject.")
    if "time" in chosen and chosen.get("subject") in (False, chosen["time"]):
        raise InputError(f"To order rows by “{chosen['time']}”, another column must name their subject.")
    if keywords.get("pairs") and "time" not in chosen:
        raise InputError("Pairs of before and after need a time. Say which column holds it.")
    return chosen | ({"pairs": True} if keywords.get("pairs") else {})


def with_column_choice(keywords: Mapping[str, Any], name: str, /, **changes: Any) -> dict[str, Any]:
    """A copy of a Dataset's `choices` with those for one column changed. None and False take a choice back.

    >>> with_column_choice({"continuous": ["age"]}, "age", continuous=False, bins=3)
    {'bins': {'age': 3}}
    """
    result = dict(keywords)
    for option, value in changes.items():
        if option in LIST_OPTIONS:
            result[option] = [other for other in result.get(option, []) if other != name] + [name] * bool(value)
        else:
            others = {other: chosen for other, chosen in result.get(option, {}).items() if other != name}
            is_choice = bool(value) or (option == "missing" and value == [])  # no code means missing
            result[option] = others | {name: value} if is_choice else others
    return {option: value for option, value in result.items() if value not in (None, [], {})}


def _column(name: object, columns: Sequence[str]) -> str:
    text = spelled(name)
    if text in columns:
        return text
    close = [column for column in columns if column.casefold() == text.casefold()]
    close = close or difflib.get_close_matches(text, columns, n=1)
    remedy = f"Did you mean “{close[0]}”?" if close else f"Its columns are {listed(columns, 12)}."
    raise InputError(f"The table has no column “{text}”. {remedy}")


def _value(option: str, name: object, value: Any) -> Any:
    if option in _WORDS:
        if value in _WORDS[option]:
            return value
        wanted = f"one of {listed(_WORDS[option])}"
    elif option == "merge":
        if isinstance(value, Integral) and int(value) >= 1:
            return int(value)
        wanted = "the fewest rows that a level must have to be kept"
    else:
        if option == "bins" and isinstance(value, Integral) and 2 <= int(value) <= MAX_BINS:
            return int(value)
        is_list = isinstance(value, Collection) and all(isinstance(x, Real) and np.isfinite(float(x)) for x in value)
        if is_list and (option == "bins") <= len(value) < MAX_BINS:
            return sorted({float(number) for number in value})
        wanted = f"a list of up to {MAX_BINS - 1} numbers" + f", or a count from 2 to {MAX_BINS}" * (option == "bins")
    raise InputError(f"{option}= for “{name}” must be {wanted}, not {listed([value])}.")


def _refuse_both(first: Collection[str], second: Collection[str], what: str) -> None:
    both = [name for name in first if name in second]
    if both:
        raise InputError(f"{listed(both)} cannot be both {what}. Choose one.")
