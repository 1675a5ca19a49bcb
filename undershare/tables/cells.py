"""A table's column as text, numbers, dates, hours or yes and no. Errors name line and column."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from minexp import MISSING_WORDS, NO_WORDS, YES_WORDS
from undershare.errors import UsageError
from undershare.tables.arrays import (
    Floats,
    arrow_text,
    distinct,
    own_numbers,
    whole_characters,
)
from undershare.tables.dates import (
    Dates,
    date_readings,
    has_short_year,
    hour_of,
    iso_dates,
    may_start_with_year,
)
from undershare.tables.numbers import all_digits, number_readings
from undershare.tables.table import Table, as_text

YES, NO = YES_WORDS, NO_WORDS

_ANSWERS = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
_MARKS = _ANSWERS | dict.fromkeys(MISSING_WORDS, np.nan)
_LONGEST_EXACT = 15  # digits that a float is sure to keep


@dataclass(frozen=True)
class _Convention:
    """Two ways to write something, and the option that chooses one."""

    option: str
    choices: tuple[str, str]
    readings: Callable[[pa.Array], tuple[NDArray[Any], NDArray[Any]]]
    expected: str
    doubt: str
    plain: str

    def shown(self, one: NDArray[Any], other: NDArray[Any]) -> set[str]:
        """The choices under which some cell can be read that cannot be under the other."""
        only = np.isnan(other) & ~np.isnan(one), np.isnan(one) & ~np.isnan(other)
        return {choice for choice, cells in zip(self.choices, only, strict=True) if cells.any()}


_DECIMAL = _Convention(
    "decimal",
    ("point", "comma"),
    number_readings,
    "a number",
    "the mark before the last three digits may separate thousands or decimals",
    "12500 or 12.5",
)
_DAY_ORDER = _Convention(
    "dates",
    ("dmy", "mdy"),
    date_readings,
    "a date with its day, month and year",
    "the day or the month may come first",
    "2025-12-31",
)


class CellReader:
    """Reads the numbers and dates of one file, whose chunks then all follow one convention.

    A cell such as `12,500` or `01/02/2024` is read as the options say, or else as the other cells
    of its column show, anywhere in the file, or else as the other columns do. Failing that, or
    if they disagree, it is an error.

    Args:
        decimal: "point" or "comma".
        dates: "dmy" or "mdy".
        option: How the user sets those two, for messages: "--{} {}" or "data.{}={}". None if
            they cannot be set.
    """

    def __init__(
        self, decimal: str | None = None, dates: str | None = None, option: str | None = "--{} {}"
    ) -> None:
        self._option = option
        self._given = {_DECIMAL: decimal, _DAY_ORDER: dates}
        for convention, choice in self._given.items():
            if choice not in (None, *convention.choices):
                raise UsageError(f"expected {self._options(convention)}, not {choice!r}")
        self._shown: dict[tuple[_Convention, str], set[str]] = defaultdict(set)
        self._doubts: dict[tuple[_Convention, str], ValueError] = {}
        self._surveyed: dict[_Convention, dict[str, set[str]]] = {}

    def numbers(self, table: Table, column: str) -> Floats:
        """NaN where a cell is missing."""
        own, written = own_numbers(table.columns[column])
        if written is None:
            return own
        return np.where(np.isnan(own), self._read(_DECIMAL, table, column, written), own)

    def exact_numbers(self, table: Table, column: str) -> NDArray[Any]:
        """As `numbers`, but one that a float would round is a `Decimal`."""
        values, cells = self.numbers(table, column), table.columns[column]
        if isinstance(cells, pd.arrays.ArrowExtensionArray) and cells.dtype.kind == "f":
            return values
        written = arrow_text(cells)
        is_long = np.asarray(pc.binary_length(written)) > _LONGEST_EXACT
        is_long &= np.isfinite(values) & (values != 0)
        long = zip(np.flatnonzero(is_long), written.filter(is_long).to_pylist(), strict=True)
        exact = {row: all_digits(text, values[row]) for row, text in long}
        rounded = {row: x for row, x in exact.items() if x != Decimal(str(values[row]))}
        if not rounded:
            return values
        mixed = values.astype(object)
        mixed[list(rounded)] = list(rounded.values())
        return mixed

    def full_dates(self, table: Table, column: str, hint: str = "") -> Dates:
        """As `dates`, for dates that may lie far back, such as births: a year needs four digits."""
        codes, values, _ = distinct(arrow_text(table.columns[column]))
        if (is_short := has_short_year(values)).any():
            cause = "the century is ambiguous; write the year with four digits"
            raise table.error(int(is_short[codes].argmax()), column, cause)
        return self.dates(table, column, hint)

    def dates(self, table: Table, column: str, hint: str = "") -> Dates:
        """To the second, on the clock as written; NaT where a cell is missing."""
        cells = arrow_text(table.columns[column])
        if self._given[_DAY_ORDER] is None:
            codes, values, _ = distinct(cells)
            if (doubtful := may_start_with_year(values)).any():
                cause = "the year may come first or last; write it with four digits"
                raise table.error(int(doubtful[codes].argmax()), column, cause)
        return self._read(_DAY_ORDER, table, column, cells, hint)

    def _read(
        self, convention: _Convention, table: Table, column: str, cells: pa.Array, hint: str = ""
    ) -> NDArray[Any]:
        codes, values, missing = distinct(cells)
        if self._given[convention] == "mdy":
            one, other = date_readings(values, dots_are_day_first=False)
        else:
            one, other = convention.readings(values)
        if (unread := np.isnan(one) & np.isnan(other) & ~missing).any():
            cause = f"expected {convention.expected}{hint}"
            raise table.error(int(unread[codes].argmax()), column, cause)
        choice, place = self._given[convention], (convention, column)
        if choice is None:
            shown = self._shown[place]
            shown |= convention.shown(one, other)
            if (doubtful := (one < other) | (one > other)).any() and place not in self._doubts:
                cause = f"{convention.doubt}; say {self._options(convention)}"
                self._doubts[place] = table.error(int(doubtful[codes].argmax()), column, cause)
                shown |= shown or self._survey(convention, table, column)
            if place in self._doubts and len(shown) != 1:
                raise self._doubts[place]
            choice = min(shown, default=None)
        if choice == convention.choices[1]:
            one, other = other, one
        return np.where(np.isnan(one), other, one)[codes]

    def _survey(self, convention: _Convention, table: Table, column: str) -> set[str]:
        """What the whole file shows. It takes one more pass, and only if a cell is in doubt."""
        if convention not in self._surveyed:
            shown: dict[str, set[str]] = {name: set() for name in table.columns}
            for chunk in table.whole():
                for name in list(shown):
                    written = own_numbers(chunk.columns[name])[1]
                    if written is None:
                        continue
                    _, values, missing = distinct(written)
                    one, other = convention.readings(values)
                    if (np.isnan(one) & np.isnan(other) & ~missing).any() and name != column:
                        del shown[name]  # A column of something else.
                    else:
                        shown[name] |= convention.shown(one, other)
            self._surveyed[convention] = shown
        shown = self._surveyed[convention]
        return shown.get(column) or set().union(*shown.values())

    def _options(self, convention: _Convention) -> str:
        if self._option is None:
            return f"it plainly, as in {convention.plain}"
        return " or ".join(self._option.format(convention.option, x) for x in convention.choices)


def texts(table: Table, column: str) -> list[str]:
    """The cells as typed; "" for a blank."""
    cells = list(table.columns[column])
    for row, cell in enumerate(cells):
        if isinstance(cell, list | dict | bytes):
            raise table.error(row, column, f"expected text, not {type(cell).__name__}")
    return [whole_characters(as_text(cell)) for cell in cells]


def words(table: Table, column: str) -> tuple[NDArray[np.intp], list[str]]:
    """A code for each row, and the distinct cells, trimmed and in lower case."""
    codes, values, _ = distinct(arrow_text(table.columns[column]))
    return codes, _lowered(values)


def _lowered(values: pa.Array) -> list[str]:
    """A leading tab has an apostrophe before it in the CSV that this program writes."""
    return list(pc.utf8_lower(pc.replace_substring_regex(values, r"^'[\t\r]\s*", "")).to_pylist())


def yes_no(
    table: Table, column: str, hint: str = "", others: Mapping[str, float] | None = None
) -> Floats:
    """1 and 0. `others` gives the meaning of further words; by default `MISSING_WORDS` are NaN."""
    meaning = _MARKS if others is None else _ANSWERS | dict(others)
    codes, found = words(table, column)
    for code, word in enumerate(found):
        if word not in meaning:
            raise table.error(
                int(np.argmax(codes == code)), column, f"expected 1/0 or yes/no{hint}"
            )
    return np.array([meaning[word] for word in found])[codes]


def yes_no_columns(table: Table, columns: Sequence[str]) -> Floats:
    """(columns, rows) `yes_no` for many columns in one pass, as a table may have thousands."""
    if not columns:
        return np.zeros((0, len(table)))
    codes, values, _ = distinct(pa.concat_arrays([arrow_text(table.columns[x]) for x in columns]))
    found = _lowered(values)
    if not _MARKS.keys() >= set(found):  # One by one, for the error's place.
        return np.array([yes_no(table, column) for column in columns])
    return np.array([_MARKS[word] for word in found])[codes].reshape(len(columns), -1)


def is_yes_no(table: Table, column: str) -> bool:
    found = set(words(table, column)[1]) - MISSING_WORDS
    return bool(found) and found <= YES | NO


def is_numeric(table: Table, column: str) -> bool:
    """Whether most filled cells are numbers, so that a stray word is an error and no category."""
    own, written = own_numbers(table.columns[column])
    if written is None:
        return True
    codes, values, missing = distinct(written)
    unread = np.isnan(np.fmax(*number_readings(values)))
    count = np.sum(~unread[codes]) + np.sum(~np.isnan(own))
    return bool(count > np.sum((unread & ~missing)[codes]))


def hours(table: Table, column: str, hint: str = "") -> Floats:
    """The hour on the clock as written; NaN for a bare date or a missing cell."""
    codes, values, missing = distinct(arrow_text(table.columns[column]))
    found = np.array(pd.DatetimeIndex(iso_dates(values)).hour, float)
    for code in np.flatnonzero(~(found > 0) & ~missing):  # Hour 0 may be a bare date's.
        try:
            found[code] = hour_of(values[code].as_py())
        except ValueError as error:
            cause = f"expected a timestamp, an hour or Unix time{hint}"
            raise table.error(int(np.argmax(codes == code)), column, cause) from error
    return found[codes]
