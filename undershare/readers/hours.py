"""The hour at which a post was written."""

import math
import re
from datetime import UTC, datetime, time

from dateutil import parser

from undershare.readers.table import Table, as_text


def read_hours(table: Table, column: str) -> list[float]:
    """The hour on the clock as written, in no other time zone; NaN if a cell has none."""
    hours = []
    for row, cell in enumerate(table.columns[column]):
        try:
            hours.append(cell.hour if isinstance(cell, datetime | time) else _hour(as_text(cell)))
        except (ValueError, OverflowError, OSError) as error:
            cause = (
                "expected a timestamp, an hour or Unix time (data.time=false ignores the column)"
            )
            raise table.error(row, column, cause) from error
    # Dates that a program stored as timestamps all stand at midnight.
    return hours if any(hour > 0 for hour in hours) else [math.nan] * len(hours)


def _hour(text: str) -> float:
    text = text.strip()
    if not text:
        return math.nan
    if clock := re.fullmatch(r"(\d{1,2})(?:[.,]\d+)?", text):
        return time(int(clock[1])).hour
    if re.fullmatch(r"\d{3,5}(?:[.,]\d+)?", text):
        raise ValueError("a year, a clock time or a spreadsheet's day number")
    if unix := re.fullmatch(r"(\d{9,10})(?:\d{3}|\.\d+)?", text):
        return datetime.fromtimestamp(int(unix[1]), UTC).hour
    # The parser takes what the text lacks from the default, so a bare date keeps its hour.
    hour = _parse(text, default_hour=0)
    return hour if hour or not _parse(text, default_hour=1) else math.nan


def _parse(text: str, default_hour: int) -> int:
    return parser.parse(text, default=datetime(2000, 1, 1, default_hour), ignoretz=True).hour
