"""Cells that give less than a value: a range of numbers or dates, or a set of categories.

A range is a `pandas.Interval`. In a file, each is spelled as in a rule: `>= 80`, `[18..64]`,
`in [rented, shared]` or `not in [owned]`.
"""

import math
import re
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from minexp.errors import MinExpError
from minexp.rules import intervals
from minexp.rules.expressions import Span, Value, spelled, spelled_items
from minexp.rules.syntax import parse_items
from minexp.rules.tokens import read_value
from minexp.rules.words import folded

RANGE_PATTERN = r"^\s*(?:[<>]|[\[(].*\.\.|any\s*$)"

_SET = re.compile(r"(not )?in (\[.+\])", re.DOTALL)
_ONE_SIDED = re.compile(r"([<>]=?) *(\S+)")
_FIRST_DAY, _LAST_DAY = date.min.toordinal(), date.max.toordinal()
_CLOSED: dict[tuple[bool, bool], Any] = {
    (True, True): "both",
    (True, False): "left",
    (False, True): "right",
    (False, False): "neither",
}


@dataclass(frozen=True)
class NoneOf:
    """A cell that holds some category, but none of `values`."""

    values: frozenset[str]

    def __contains__(self, value: object) -> bool:
        return folded(value) not in map(folded, self.values)

    def __str__(self) -> str:
        return f"not {spelled_range(self.values)}"


def spelled_range(cell: Any) -> str:
    """A range, a set of categories or a `NoneOf` as text that `decide` and `verify` read back."""
    if isinstance(cell, set | frozenset):
        return f"in {spelled_items(tuple(sorted(map(str, cell))))}"
    if not isinstance(cell, pd.Interval):
        return str(cell)
    low, high = _written_end(cell.left), _written_end(cell.right)
    if low is not None and high is not None:
        span = Span(low, high, cell.closed_left, cell.closed_right)
        return spelled(low) if low == high else str(span)
    if low is not None:
        return f"{'>=' if cell.closed_left else '>'} {spelled(low)}"
    return "any" if high is None else f"{'<=' if cell.closed_right else '<'} {spelled(high)}"


def as_interval(low: float, high: float, is_date: bool) -> "pd.Interval[Any]":
    """From closed ends as the circuit holds them. An end just inside a rounder number is open."""
    if is_date:
        days = (date.fromordinal(int(min(max(x, _FIRST_DAY), _LAST_DAY))) for x in (low, high))
        first, last = (pd.Timestamp(np.datetime64(day, "s")) for day in days)
        return pd.Interval(first, last, "both")
    left, includes_left = _rounder(low, -math.inf)
    right, includes_right = _rounder(high, math.inf)
    return pd.Interval(left, right, _CLOSED[includes_left, includes_right])


def interval_ends(
    cell: "pd.Interval[Any] | str", is_date: bool, whole: bool
) -> tuple[float, float]:
    """The closed ends of an interval, or of its spelling."""
    if isinstance(cell, str):
        ends, closed = _read_range(cell.strip())
    else:
        ends = _written_end(cell.left), _written_end(cell.right)
        closed = cell.closed_left, cell.closed_right
    low, high = -math.inf, math.inf
    if ends[0] is not None:
        low = _number(ends[0], is_date)
        low = intervals.compared(">=" if closed[0] else ">", low, whole)[0][0]
    if ends[1] is not None:
        high = _number(ends[1], is_date)
        high = intervals.compared("<=" if closed[1] else "<", high, whole)[0][1]
    return low, high


def category_set(cell: object) -> tuple[set[str], bool] | None:
    """If the cell is a set or spells one: its folded words, and whether it excludes them."""
    if isinstance(cell, NoneOf):
        return set(map(folded, cell.values)), True
    if isinstance(cell, set | frozenset):
        return set(map(folded, cell)), False
    if isinstance(cell, str) and (found := _SET.fullmatch(cell.strip())):
        return set(map(folded, parse_items(found[2]))), bool(found[1])
    return None


def _read_range(text: str) -> tuple[tuple[Value | None, Value | None], tuple[bool, bool]]:
    if text == "any":
        return (None, None), (False, False)
    if found := _ONE_SIDED.fullmatch(text):
        end, closed = read_value(found[2]), "=" in found[1]
        return ((end, None) if ">" in found[1] else (None, end)), (closed, closed)
    span, *others = parse_items(text)
    if others or not isinstance(span, Span):
        raise MinExpError("expected one range")
    return (span.low, span.high), (span.includes_low, span.includes_high)


def _written_end(end: Any) -> float | date | None:
    if isinstance(end, pd.Timestamp):
        return end.date() if _FIRST_DAY < end.toordinal() < _LAST_DAY else None
    if isinstance(end, pd.Timedelta):
        raise MinExpError("expected a range of numbers or dates")
    return float(end) if math.isfinite(end) else None


def _number(end: Value, is_date: bool) -> float:
    if isinstance(end, str | bool) or isinstance(end, date) != is_date:
        raise MinExpError("the range is of another kind than its field")
    return float(end.toordinal() if isinstance(end, date) else end)


def _rounder(end: float, outwards: float) -> tuple[float, bool]:
    if math.isinf(end):
        return end, False
    beyond = math.nextafter(end, outwards) + 0.0
    is_open = len(repr(beyond)) + 2 < len(repr(end))
    return (beyond, False) if is_open else (end + 0.0, True)
