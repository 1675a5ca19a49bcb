"""Sets of numbers, as sorted closed intervals that do not touch.

An open end is stored as the next float, or the next whole number, inside it.
"""

import math
from collections.abc import Iterable
from functools import lru_cache

Intervals = tuple[tuple[float, float], ...]

EVERYTHING: Intervals = ((-math.inf, math.inf),)


def above(number: float, whole: bool) -> float:
    if math.isinf(number):
        return number
    following = math.nextafter(number, math.inf)
    return float(math.ceil(following)) if whole else following


def below(number: float, whole: bool) -> float:
    return 0.0 - above(-number, whole)


@lru_cache(maxsize=1024)
def compared(comparator: str, number: float, whole: bool) -> Intervals:
    """The x for which `x comparator number` is true."""
    less, greater = (-math.inf, below(number, whole)), (above(number, whole), math.inf)
    equal = [] if whole and number % 1 else [(number, number)]
    parts = {"<": [less], "=": equal, ">": [greater]}
    if comparator == "!=":
        return union([less, greater], whole)
    return union((x for sign in comparator for x in parts[sign]), whole)


def union(intervals: Iterable[tuple[float, float]], whole: bool) -> Intervals:
    merged: list[tuple[float, float]] = []
    for low, high in sorted(intervals):
        if merged and low <= above(merged[-1][1], whole):
            merged[-1] = merged[-1][0], max(high, merged[-1][1])
        else:
            merged.append((low, high))
    return tuple(merged)


def complement(intervals: Intervals, whole: bool) -> Intervals:
    lows = [-math.inf, *(above(high, whole) for _, high in intervals)]
    highs = [*(below(low, whole) for low, _ in intervals), math.inf]
    gaps = zip(lows, highs, strict=True)
    return tuple((low, high) for low, high in gaps if low != math.inf and high != -math.inf)


def intersection(first: Intervals, second: Intervals) -> Intervals:
    if second == EVERYTHING:
        return first
    overlaps = ((max(a, c), min(b, d)) for a, b in first for c, d in second)
    return tuple((low, high) for low, high in overlaps if low <= high)


def covers(outer: Intervals, inner: Intervals) -> bool:
    return all(any(a <= low and high <= b for a, b in outer) for low, high in inner)
