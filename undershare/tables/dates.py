"""Dates as people write them. "01/02/2024" has two readings; `cells` chooses between them.

A time is the one on the clock as written, in no other time zone. Unix time gives UTC.
"""

import math
import re
from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil import parser
from numpy.typing import NDArray

Dates = NDArray[np.datetime64]

_ISO = r"^(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)(?:\.\d+)? ?(?:Z|UTC|[+-]\d\d:?\d\d)?$"
_NUMERIC_DATE = re.compile(r"\b(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_UNIX = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
# The parser takes what a text lacks from a default, so two defaults show what it lacks.
_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)


def date_readings(texts: pa.Array, dots_are_day_first: bool = True) -> tuple[Dates, Dates]:
    """Each text as read day first and month first; NaT where it cannot be."""
    day_first = iso_dates(texts)
    month_first = day_first.copy()
    others = np.isnat(day_first)
    for i, text in zip(np.flatnonzero(others), texts.filter(others).to_pylist(), strict=True):
        if found := _NUMERIC_DATE.search(text):
            first, mark, second, year = found.groups()
            year, clock = _full_year(year), text[: found.start()] + " " + text[found.end() :]
            day_first[i] = _date(f"{year}-{second:0>2}-{first:0>2} {clock}")
            month_first[i] = _date(f"{year}-{first:0>2}-{second:0>2} {clock}")
            if mark == "." and dots_are_day_first and not np.isnat(day_first[i]):
                month_first[i] = day_first[i]
        else:
            day_first[i] = month_first[i] = _date(text)
    return day_first, month_first


def has_short_year(texts: pa.Array) -> NDArray[np.bool_]:
    """Which texts are dates that do not spell their year with four digits."""
    is_short = ~np.asarray(pc.match_substring_regex(texts, r"\d{4}"))
    is_short[is_short] = ~np.isnat(np.fmax(*date_readings(texts.filter(is_short))))
    return is_short


def may_start_with_year(texts: pa.Array) -> NDArray[np.bool_]:
    """Which texts are like `24-03-15`, a date in 2024 as well as one in 2015."""
    return np.asarray(pc.match_substring_regex(texts, r"^\s*\d\d-(0\d|1[0-2])-([0-2]\d|3[01])\b"))


def iso_dates(texts: pa.Array) -> Dates:
    """The usual spelling, all at once; NaT for any other."""
    usual = pc.if_else(pc.match_substring_regex(texts, _ISO), texts, None)
    local = pc.replace_substring_regex(usual, _ISO, r"\1").to_pandas()
    found: Any = pd.to_datetime(local, format="ISO8601", errors="coerce")
    return np.array(found, "datetime64[s]")


def hour_of(text: str) -> float:
    """From a timestamp, a time or an hour; NaN for a bare date. Raises ValueError otherwise."""
    if clock := re.fullmatch(r"(\d{1,2})(?:[.,]\d+)?", text):
        return time(int(clock[1])).hour
    one, other = _parse(text)
    return one.hour if one.hour == other.hour else math.nan


def _date(text: str) -> datetime | None:
    try:
        one, other = _parse(text)
    except ValueError:
        return None
    return one if one.date() == other.date() else None


def _parse(text: str) -> tuple[datetime, datetime]:
    if re.fullmatch(r"\d{1,7}(?:[.,]\d+)?", text):
        raise ValueError("a year, a clock time or a spreadsheet's day number")
    if unix := _UNIX.fullmatch(text):
        moment = datetime.fromtimestamp(int(unix[1]), UTC).replace(tzinfo=None)
        return moment, moment
    try:
        one = parser.parse(text, default=_DEFAULTS[0], ignoretz=True)
        if one.hour and one.day != 1 and one.month != 1 and one.year != 2000:
            return one, one
        return one, parser.parse(text, default=_DEFAULTS[1], ignoretz=True)
    except ArithmeticError as error:
        raise ValueError("a number is too large") from error


def _full_year(year: str) -> str:
    """Two digits mean the latest such year that has begun, as befits a timestamp."""
    latest = date.today().year
    return year if len(year) == 4 else str(latest - (latest - int(year)) % 100)
