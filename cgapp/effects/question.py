"""Which effect is asked for."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cgapp.checks import check_fields
from cgapp.data import Dataset
from cgapp.data.cells import spelled
from cgapp.errors import InputError
from cgapp.graph import check_names
from cgapp.words import listing


@dataclass(frozen=True)
class Question:
    """What does `exposure` do to `outcome`?

    Attributes:
        compare: Two levels or values of the exposure, from the first to the second. None is from its first level to
            its last, or one unit more of a measurement.
        outcome_level: The level of a discrete outcome whose risk is compared. None is its last.
        level: The probability that the interval holds.
    """

    exposure: str
    outcome: str
    compare: Sequence[Any] | None = None
    outcome_level: Any = None
    level: float = 0.9

    def __post_init__(self) -> None:
        check_fields(self)
        if self.exposure == self.outcome:
            raise InputError(f"{self.exposure} is both the exposure and the outcome. Choose two different variables.")
        if not 0 < self.level < 1:
            raise InputError(f"The level of the interval is {self.level!r}. Give a probability such as 0.9.")
        object.__setattr__(self, "level", float(self.level))
        if self.outcome_level is not None:
            object.__setattr__(self, "outcome_level", _plain(self.outcome_level))
        if self.compare is not None:
            is_list = isinstance(self.compare, Iterable) and not isinstance(self.compare, str)
            values = tuple(map(_plain, self.compare)) if is_list else ()
            if len(values) != 2:
                raise InputError(f"Give two levels or values of {self.exposure} to compare, not {self.compare!r}.")
            object.__setattr__(self, "compare", values)

    def __str__(self) -> str:
        return f"the effect of {self.exposure} on {self.outcome}"

    def on(self, data: Dataset) -> "Question":
        """The question checked against a table, with its defaults filled in and its levels spelled as there."""
        check_names(data, [self.exposure, self.outcome])
        compare: tuple[Any, ...] | None = None
        if self.exposure in data.levels:
            levels = observed_levels(data, self.exposure)
            compare = tuple(_level(data, self.exposure, each) for each in self.compare or (levels[0], levels[-1]))
        elif self.compare:
            compare = tuple(_value(self.exposure, each) for each in self.compare)
        if compare and compare[0] == compare[1]:
            raise InputError(f"That compares a value of {self.exposure} with itself. Choose two different ones.")
        level = self.outcome_level
        if self.outcome in data.levels:
            level = observed_levels(data, self.outcome)[-1] if level is None else _level(data, self.outcome, level)
        elif level is not None:
            raise InputError(f"{self.outcome} is a measurement, and has no levels. Leave the outcome's level out.")
        return replace(self, compare=compare, outcome_level=level)

    def fits(self, data: Dataset) -> bool:
        """Whether the table has these variables and levels."""
        try:
            self.on(data)
        except InputError:
            return False
        return True


def observed_levels(data: Dataset, name: str) -> tuple[str, ...]:
    """A discrete variable's levels, without the one that stands for its gaps."""
    factor = data.encoding.factors[name]
    return tuple(level for level in factor.levels if level != factor.gap_level)


def _plain(value: Any) -> Any:
    """Text or a finite number, which a saved analysis can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str) and not (isinstance(value, int | float) and math.isfinite(value)):
        raise InputError(f"{value!r} is neither a level nor a finite number. Give one of those.")
    return value


def _level(data: Dataset, name: str, value: Any) -> str:
    levels = observed_levels(data, name)
    for text in (str(value), spelled(value)):
        if text in levels:
            return text
    raise InputError(f"{name} has no level “{value}” to compare. Choose from: {listing(levels, 12)}.")


def _value(name: str, value: Any) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} is a measurement, and “{value}” is not a number. Give two numbers to compare.")
    return number
