"""A list of numbers as a user types it for a column, where a comma may part two numbers or be a decimal mark."""

import math
import re
from collections.abc import Iterable

from cgapp.data.parsing.columns import Numbers
from cgapp.errors import InputError


def parse_list(typed: str, column: Numbers) -> list[float]:
    """Numbers between semicolons, spaces or commas. Where "18,65" could be one number or two, the column decides."""
    typed = typed.replace("−", "-")
    as_decimal = _numbers(part.replace(",", ".") for part in re.split(r",?[;\s]+", typed))
    as_list = None if ";" in typed else _numbers(re.split(r"[,\s]+", typed))
    if as_decimal is None or as_list is None or as_decimal == as_list:
        if (numbers := as_list if as_decimal is None else as_decimal) is None:
            raise InputError(f"“{typed}” is not a list of numbers. Write them like 18; 65.5.")
        return numbers
    low, high = column.shape.quantiles[[0, -1]]
    list_fits, decimal_fits = (all(low <= number < high for number in numbers) for numbers in (as_list, as_decimal))
    list_fits &= as_list == sorted(as_list) and not re.search(r",0\d", typed)
    if list_fits and (column.shape.whole or not decimal_fits):
        return as_list
    if decimal_fits and not list_fits and not column.shape.whole:
        return as_decimal
    apart, joined = typed.replace(",", "; "), typed.replace(",", ".")
    raise InputError(f"The comma in “{typed}” could part two numbers or be a decimal mark. Write {apart} or {joined}.")


def _numbers(parts: Iterable[str]) -> list[float] | None:
    try:
        numbers = [float(part) for part in parts if part]
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers)) else None
