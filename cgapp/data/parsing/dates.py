"""Dates: reading them from text, and turning them into a number or a period. Inside, a date is days since 1970."""

import calendar
import contextlib
import datetime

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
_NAMED_MONTH = rf"(?:{LETTER}+,? )?(?:\d\d?\.?[- ]?{LETTER}{{3,9}}\.?[- ,]*|{LETTER}{{3,9}}\.? \d\d?,? )"
_DATE = rf"^({_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED_MONTH}(\d{{4}}|\d\d))([T, ]+\d{{1,2}}:\d\d.*)?$"
_BEFORE_YEAR = rf"^(\d{{1,2}}[-/.]\d{{1,2}}[-/.]|{_NAMED_MONTH})"
_ZONE = r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$"
_SPREADSHEET_1970 = 25_569
_DAYS_A_YEAR = 365.2425
_YEARS_AHEAD = 5


def look_like_dates(texts: pa.Array) -> np.ndarray:
    """Which texts have the shape of a date."""
    return pc.match_substring_regex(texts, _DATE).to_numpy(zero_copy_only=False)


def find_date_format(texts: pa.Array, day_first: bool | None) -> tuple[bool, int | None, dict[str, str]]:
    """Whether the day is first, the latest year that two digits stand for if any has two, and what is in doubt.

    Unless `day_first` says, day and month stand in the order that reads more of the texts.
    """
    if _plain_iso(texts) is not None:
        return day_first is not False, None, {}
    texts, doubts = texts.filter(look_like_dates(texts)), {}
    if day_first is None:
        parts = pc.extract_regex(texts, r"^(?P<a>\d{1,2})[-/.](?P<b>\d{1,2})[-/.]").drop_null()
        first, second = (pc.cast(parts.field(name), pa.int64()).to_numpy() for name in "ab")
        lead = int((first > 12).sum()) - int((second > 12).sum())
        day_first = lead >= 0
        if lead == 0 and (first != second).any():
            doubtful = pc.min(texts.filter(pc.match_substring_regex(texts, f"^{_YEAR_LAST}"))).as_py()
            doubts["day_first"] = f"“{doubtful}” was read with the day first; it could have the month first."
    short_years = pc.any(pc.match_substring_regex(texts, rf"{_BEFORE_YEAR}\d\d\b")).as_py()
    return day_first, _last_year() if short_years else None, doubts


def parse_dates(texts: pa.Array, day_first: bool, last_year: int | None) -> Floats:
    """Tidy texts as days on their own clock, with NaN for one that is no date with day and month in that order."""
    if (plain := _plain_iso(texts)) is not None:
        return days_of(plain.to_pandas())
    texts = pc.replace_substring_regex(pc.if_else(look_like_dates(texts), texts, None), _ZONE, r"\1")
    century, last = divmod(last_year or _last_year(), 100)
    for digits, prefix in (("|".join(f"{year:02}" for year in range(last + 1)), century), (r"\d\d", century - 1)):
        texts = pc.replace_substring_regex(texts, rf"{_BEFORE_YEAR}({digits})\b", rf"\1{prefix}\2")
    # Rewritten with the year first, nearly every date takes pandas' fast ISO reader.
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    series = pd.Series(pc.replace_substring_regex(texts, r"^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})", order), dtype="str")
    days = days_of(pd.to_datetime(series, format="ISO8601", errors="coerce", utc=True))
    # The lenient reader would swap a day and a month that do not fit, so it gets none such.
    lenient = series.str.contains("[A-Za-z]|:") & ~series.str.match(r"\d{4}[-/.](1[3-9]|[2-9]\d)")
    if (rest := np.isnan(days) & lenient.to_numpy(bool, na_value=False)).any():
        days[rest] = days_of(pd.to_datetime(series[rest], format="mixed", errors="coerce", utc=True))
    return days


def _plain_iso(texts: pa.Array) -> pa.Array | None:
    """Dates as programs write them, which need no format."""
    with contextlib.suppress(pa.ArrowInvalid):
        return pc.cast(pc.if_else(pc.greater(pc.binary_length(texts), 5), texts, None), pa.timestamp("ms"))
    return None


def _last_year() -> int:
    """Tables record the past, and plans for a few years ahead."""
    return datetime.date.today().year + _YEARS_AHEAD


def numbered_date_form(quantiles: Floats) -> str | None:
    """How numbers with these quantiles stand for dates, if they can: as a spreadsheet counts days, or as yyyymmdd."""
    # Below 30,000 (1982), a count of days is as likely to be R's or Stata's, which start elsewhere.
    for form, least in (("spreadsheet", 30_000), ("yyyymmdd", 0)):
        dated = quantiles[~np.isnan(days_of_numbers(quantiles, form))]
        if len(dated) >= 0.8 * len(quantiles) and dated[-1] >= least:
            return form
    return None


def days_of_numbers(numbers: Floats, form: str) -> Floats:
    """Days since 1970 from numbers in that form, with NaN for one that is not. No number is a "calendar" date."""
    if form == "yyyymmdd":
        whole = pd.Series(np.where((numbers > 1e7) & (numbers < 3e7), numbers // 1, 0).astype(np.int64))
        return days_of(pd.to_datetime(whole.astype("str"), format="%Y%m%d", errors="coerce"))
    fits = (numbers > 3000) & (numbers < 73_051) & (form == "spreadsheet")  # 1908 to 2099
    return np.where(fits, numbers - _SPREADSHEET_1970, np.nan)


def days_of(stamps: pd.Series) -> Floats:
    """Days since 1970 on the stamps' own clock."""
    naive = stamps.dt.tz_localize(None).to_numpy("datetime64[ms]")
    return (naive - np.datetime64(0, "ms")) / np.timedelta64(1, "D")


def as_years(days: Floats) -> Floats:
    """Dates as a measurement that reads well: 2008.5 is the middle of 2008."""
    return 1970 + days / _DAYS_A_YEAR


def days_of_years(years: float) -> float:
    """The reverse of `as_years`."""
    return (years - 1970) * _DAYS_A_YEAR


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
