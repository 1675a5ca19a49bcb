"""From a data frame to numbers. Each cell becomes the least and the greatest value that it allows.

Yes and no are 1 and 0, a date is its day's number, text is a code, and a missing value is NaN.
"""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from minexp.arrays import Floats, Ints, Mask
from minexp.errors import CellError, MinExpError
from minexp.names import column_names, near_match
from minexp.rules import intervals
from minexp.rules.expressions import spelled
from minexp.rules.gates import Column
from minexp.rules.intervals import EVERYTHING, Intervals
from minexp.rules.ranges import RANGE_PATTERN, category_set, interval_ends
from minexp.rules.words import MISSING_WORDS, NO_WORDS, YES_WORDS, folded

NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", re.ASCII)

_RANGE = re.compile(RANGE_PATTERN)
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)\.\d+", re.ASCII)
_EXACT = 2**53  # A float holds every whole number below this.
_BLANK = math.nan, math.nan
_EXPECTED = {
    "yes/no": "yes or no",
    "number": "a plain number, such as 12500 or 12.5",
    "date": "a date, such as 2025-12-31",
}


@dataclass(frozen=True)
class Cells:
    """Attributes:
    low, high: (columns, rows) They are one array if no cell is a range.
    sets: By column, each set of categories among its cells, and the rows that hold it.
    """

    low: Floats
    high: Floats
    sets: dict[int, list[tuple[Intervals, Mask]]]


def read_cells(
    table: pd.DataFrame, columns: Sequence[Column], codes: Mapping[str, int], strict: bool = True
) -> Cells:
    """A cell that does not fit its field is an error.

    Args:
        codes: Of the text that the rules name. Any other text gets a code of its own.
        strict: Also refuse a text field whose cells all spell numbers.
    """
    positions = _positions(table, columns)
    low = np.empty((len(columns), len(table)))
    low[positions < 0] = np.nan
    is_plain = _read_plain_numbers(table, columns, positions, low)
    high, sets, codes = low, {}, dict(codes)
    for index in np.flatnonzero(~is_plain & (positions >= 0)).tolist():
        reader = _ColumnReader(columns[index], table.iloc[:, positions[index]], codes)
        low[index], own_high = reader.ends(strict)
        if reader.has_ranges and high is low:
            high = low.copy()
        high[index], sets[index] = own_high, reader.sets
    cells = Cells(low, high, {index: own for index, own in sets.items() if own})
    _check_ranges(table, columns, cells)
    _check_lists(table, columns, positions, cells)
    return cells


def _positions(table: pd.DataFrame, columns: Sequence[Column]) -> Ints:
    """-1 for a field of a list's entry that has no column. No row may then have that entry."""
    place = {name: position for position, name in enumerate(column_names(table))}
    for own in (column.field for column in columns):
        if own.name not in place and not own.slots:
            raise MinExpError(f"there is no column {own.name!r}{near_match(own.name, place)}")
    return np.array([place.get(column.field.name, -1) for column in columns], np.intp)


def _read_plain_numbers(
    table: pd.DataFrame, columns: Sequence[Column], positions: Ints, values: Floats
) -> Mask:
    """Read all the numeric columns at once. Says which of them need no closer look."""
    is_numeric = np.array([dtype.kind in "biuf" for dtype in table.dtypes] + [False])[positions]
    yes_no = np.array([column.field.kind == "yes/no" for column in columns], bool)
    number = np.array([x.field.kind == "number" and not x.long_numbers for x in columns], bool)
    plain: Mask = is_numeric & (yes_no | number)
    for kind in (yes_no, number):
        own = np.flatnonzero(plain & kind)
        cells = table.iloc[:, positions[own]].to_numpy(float, na_value=np.nan).T
        values[own] = cells
        if kind is yes_no:
            is_other = (cells != 0) & (cells != 1) & ~np.isnan(cells)
        else:
            is_other = np.abs(cells) >= _EXACT
        plain[own] = ~is_other.any(axis=1)
    return plain


class _ColumnReader:
    """Reads each distinct cell of one column once."""

    def __init__(self, column: Column, cells: "pd.Series[Any]", codes: dict[str, int]) -> None:
        self._column, self._kind, self._cells, self._codes = column, column.field.kind, cells, codes
        self._which, self._distinct = _factorized(cells)
        self.sets: list[tuple[Intervals, Mask]] = []
        self.has_ranges = False

    def ends(self, strict: bool) -> tuple[Floats, Floats]:
        if self._kind == "text":
            self._check_not_numbers(strict)
        ends = np.full((len(self._distinct) + 1, 2), np.nan)  # The last is for the code -1.
        for code, cell in enumerate(self._distinct):
            try:
                ends[code] = self._text(cell, code) if self._kind == "text" else self._value(cell)
            except MinExpError as error:
                raise _cell_error(self._cells, self._which == code, str(error)) from None
        return ends[self._which, 0], ends[self._which, 1]

    def _text(self, cell: object, code: int) -> tuple[float, float]:
        text = folded(cell)
        if text not in self._column.words and (found := category_set(cell)):
            words, excluded = found
            listed = intervals.union(((x, x) for x in map(self._code, words)), whole=True)
            allowed = intervals.complement(listed, whole=True) if excluded else listed
            if not (allowed := intervals.intersection(allowed, self._column.domain)):
                raise MinExpError("this set leaves no category")
            self.sets.append((allowed, self._which == code))
            self.has_ranges = True
            return self._column.domain[0][0], self._column.domain[-1][1]
        if text in MISSING_WORDS and text not in self._column.words:
            return _BLANK
        if text not in self._column.words and _DECIMAL.fullmatch(text):
            # A float is saved as `1.0`. Between two fields, `5.50` is `5.5` as well.
            plain = text.rstrip("0").rstrip(".")
            text = plain if self._column.is_computed or "." not in plain else text
        return (number := self._code(text)), number

    def _code(self, text: str) -> int:
        values = self._column.field.values
        if values and text not in self._column.words:
            listed = ", ".join(values) if len(values) <= 8 else "the categories that the rules list"
            raise MinExpError(f"expected one of {listed}{near_match(text, values)}")
        return self._codes.setdefault(text, len(self._codes))

    def _value(self, cell: object) -> tuple[float, float]:
        column, is_date = self._column, self._kind == "date"
        is_range = isinstance(cell, pd.Interval) or (isinstance(cell, str) and _RANGE.match(cell))
        if is_range and isinstance(cell, pd.Interval | str) and self._kind != "yes/no":
            ends = (interval_ends(cell, is_date, column.whole),)
            if (
                not (within := intervals.intersection(ends, column.domain))
                or ends[0][0] > ends[0][1]
            ):
                raise MinExpError("this range holds no value that the field can have")
            self.has_ranges = True
            return within[0]
        number = self._number(cell)
        return number, number

    def _number(self, cell: object) -> float:
        kind = self._kind
        if kind == "date" and isinstance(cell, date):
            return cell.toordinal()
        text = folded(cell)
        if text in MISSING_WORDS:
            return math.nan
        if kind == "number" and (NUMERAL.fullmatch(text) or isinstance(cell, float)):
            return self._nearest_float(Decimal(text))
        if kind == "date":
            with suppress(ValueError):
                return datetime.fromisoformat(text.upper()).toordinal()
        elif text in YES_WORDS or text in NO_WORDS:
            is_graded = self._column.is_graded or self._column.is_computed
            if kind == "yes/no" or isinstance(cell, bool) or not is_graded:
                return float(text in YES_WORDS)
        raise MinExpError(f"expected {_EXPECTED[kind]}")

    def _nearest_float(self, exact: Decimal) -> float:
        """A float that compares with each of the rules' numbers as the exact number does."""
        number, column = float(exact), self._column
        if math.isinf(number) and (exact.is_finite() or column.is_computed):
            raise MinExpError("this number is too large")
        if column.is_computed and abs(number) >= _EXACT and Decimal(number) != exact:
            raise MinExpError("this number has too many digits for arithmetic")
        meant = column.long_numbers.get(number, Decimal(repr(number)))
        is_apart = abs(number) >= _EXACT and number not in column.long_numbers
        if exact == meant or is_apart:
            return number
        return math.nextafter(number, math.inf if exact > meant else -math.inf)

    def _check_not_numbers(self, strict: bool) -> None:
        """A rule that looks for a word among numbers was misunderstood, or has the wrong column."""
        cells, words = self._cells, self._column.words
        is_numeric = cells.dtype.kind in "iuf"
        if not self._distinct or isinstance(cells.dtype, pd.CategoricalDtype):
            return
        numerals = [word for word in words if NUMERAL.fullmatch(word)]
        lost = [x for x in numerals if is_numeric and x not in (folded(float(x)), x.lstrip("0"))]
        if lost:
            cause = f"the rules look for the text {lost[0]!r}; read the column as text"
            raise _cell_error(cells, self._which >= 0, f"the column holds numbers, but {cause}")
        filled = [text for text in map(folded, self._distinct) if text not in MISSING_WORDS]
        is_numeric |= strict and bool(filled) and all(map(NUMERAL.fullmatch, filled))
        if is_numeric and words and not numerals:
            word = next(iter(words.values()))[1]
            cause = f"the rules compare it with the text {str(word)!r}"
            raise _cell_error(cells, self._which >= 0, f"the column holds numbers, but {cause}")


def _factorized(cells: "pd.Series[Any]") -> tuple[Ints, list[Any]]:
    try:
        which, distinct = pd.factorize(cells)
    except TypeError:
        if not all(isinstance(cell, set | frozenset | str | Real) for cell in cells.dropna()):
            raise MinExpError(f"column {cells.name!r} holds lists or mappings") from None
        which, distinct = pd.factorize(cells.map(lambda x: frozenset(x) if type(x) is set else x))
    return which, [int(x) if isinstance(x, np.integer) else x for x in distinct.tolist()]


def _check_ranges(table: pd.DataFrame, columns: Sequence[Column], cells: Cells) -> None:
    for column, low, high in zip(columns, cells.low, cells.high, strict=True):
        own = column.field
        if own.kind in ("number", "date") and (own.whole or column.domain != EVERYTHING):
            ((least, greatest),) = column.domain
            wrong = (low < least) | (high > greatest) | (own.whole & (np.floor(low) < low))
            if wrong.any():
                expected = f"a whole {own.kind}" if own.whole else f"a {own.kind}"
                for word, end in (("from", own.low), ("up to", own.high)):
                    expected += "" if end is None else f" {word} {spelled(end)}"
                raise _cell_error(table, wrong, f"expected {expected}", own.name)


def _check_lists(
    table: pd.DataFrame, columns: Sequence[Column], positions: Ints, cells: Cells
) -> None:
    """An entry past the end of its list does not apply, and must be blank."""
    place = {column.field.name: index for index, column in enumerate(columns)}
    for index, own in enumerate(column.field for column in columns):
        if own.slots and positions[index] < 0:
            slot = own.slots[-1]
            if (has_entry := cells.low[place[slot.entries]] >= slot.number).any():
                cause = f"there is no column {own.name!r} for this many"
                raise _cell_error(table, has_entry, cause, slot.entries)
            continue
        for slot in own.slots:
            lacks_entry = cells.high[place[slot.entries]] < slot.number
            if (stray := lacks_entry & ~np.isnan(cells.low[index])).any():
                cause = f"this is filled in, but {slot.entries!r} is less than {slot.number}"
                raise _cell_error(table, stray, cause, own.name)


def _cell_error(
    table: "pd.DataFrame | pd.Series[Any]", rows: Mask, cause: str, column: str = ""
) -> CellError:
    return CellError(table.index[rows][:1].tolist()[0], column or str(table.name), cause)
