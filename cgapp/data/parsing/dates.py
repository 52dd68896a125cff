"""Dates: reading them from text, and turning them into a number or a period. Inside, a date is days since 1970."""

import calendar
import contextlib
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cgapp.data.cells import LETTER
from cgapp.data.transforms import Floats

PERIODS = ("year", "quarter", "month", "weekday")
DATE_RULES = ("number", *PERIODS)

_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.](\d{4}|\d{2})"
_NAMED_MONTH = rf"({LETTER}+,? )?(\d\d?\.?[- ]?{LETTER}{{3,9}}\.?[- ,]*|{LETTER}{{3,9}}\.? \d\d?,? )(\d{{4}}|\d\d)"
_DATE = rf"^({_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH})([T, ]+\d{{1,2}}:\d\d.*)?$"


@dataclass(frozen=True)
class Dates:
    """`days` has NaN for a text that is no date. `doubtful` is a text whose day and month could be swapped."""

    days: Floats
    day_first: bool
    doubtful: str | None


def look_like_dates(texts: pa.Array) -> np.ndarray:
    """Which texts have the shape of a date."""
    return pc.match_substring_regex(texts, _DATE).to_numpy(zero_copy_only=False)


def parse_dates(texts: pa.Array, day_first: bool | None = None) -> Dates:
    """Read tidy texts as dates. Unless `day_first` says, day and month stand in the order that reads more of them."""
    with contextlib.suppress(pa.ArrowInvalid):  # plain ISO dates, as programs write them, need none of the rest
        plain = pc.cast(pc.if_else(pc.greater(pc.binary_length(texts), 5), texts, None), pa.timestamp("ms"))
        return Dates(days_of(plain.to_pandas()), day_first is not False, None)
    texts = pc.if_else(look_like_dates(texts), texts, None)
    parts = pc.extract_regex(texts, r"^(?P<a>\d{1,2})[-/.](?P<b>\d{1,2})[-/.]").drop_null()
    first, second = (pc.cast(parts.field(name), pa.int64()).to_numpy() for name in "ab")
    doubtful = None
    if day_first is None:
        lead = int((first > 12).sum()) - int((second > 12).sum())
        day_first = lead >= 0
        if lead == 0 and (first != second).any():
            doubtful = pc.min(texts.filter(pc.match_substring_regex(texts, f"^{_YEAR_LAST}"))).as_py()
    # Rewritten with the year first, nearly every date takes pandas' fast ISO reader.
    order = r"\2-\1" if day_first else r"\1-\2"
    for year, century in ((r"(\d{4})", ""), (r"([0-6]\d)", "20"), (r"([7-9]\d)", "19")):
        pattern = rf"^(\d{{1,2}})[-/.](\d{{1,2}})[-/.]{year}\b"
        texts = pc.replace_substring_regex(texts, pattern, rf"{century}\3-{order}")
    series = pd.Series(texts, dtype="str")
    stamps = days_of(pd.to_datetime(series, format="ISO8601", errors="coerce", utc=True))
    rest = np.isnan(stamps) & series.str.contains("[A-Za-z]|:").to_numpy(bool, na_value=False)
    if rest.any():
        stamps[rest] = days_of(pd.to_datetime(series[rest], format="mixed", errors="coerce", utc=True))
    return Dates(stamps, day_first, doubtful)


def days_of(stamps: pd.Series) -> Floats:
    """Days since 1970 on the stamps' own clock."""
    naive = stamps.dt.tz_localize(None).to_numpy("datetime64[ms]")
    return (naive - np.datetime64(0, "ms")) / np.timedelta64(1, "D")


def as_years(days: Floats) -> Floats:
    """Dates as a measurement that reads well: 2008.5 is the middle of 2008."""
    return 1970 + days / 365.2425


def as_periods(days: Floats, period: str) -> Floats:
    """The number of each date's day, year, quarter, month or weekday."""
    whole = np.floor(np.nan_to_num(days)).astype(np.int64)
    if period == "day":
        return np.floor(days)
    months = whole.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    numbers = {
        "year": 1970 + months // 12,
        "quarter": months % 12 // 3,
        "month": months % 12,
        "weekday": (whole + 3) % 7,
    }
    return np.where(np.isnan(days), np.nan, numbers[period])


def period_label(number: float, period: str) -> str:
    """The name of the level that `as_periods` numbers so."""
    index = int(number)
    if period == "day":
        return str(np.datetime64(index, "D"))
    if period == "month":
        return calendar.month_abbr[index + 1]
    if period == "weekday":
        return calendar.day_abbr[index]
    return f"Q{index + 1}" if period == "quarter" else str(index)
