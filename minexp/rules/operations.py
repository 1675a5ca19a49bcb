"""Interval arithmetic, for what is not linear. NaN means that the result may be undefined."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from minexp.arrays import Floats

Bounds = tuple[Floats, Floats]

_DAYS_BEFORE_1970 = 719_163


def apply(operation: str, *operands: Bounds) -> Bounds:
    """The least and the greatest result, over all operands within their bounds."""
    with np.errstate(all="ignore"):
        return _OPERATIONS[operation](*operands)


def _at_corners(function: Callable[[Floats, Floats], Floats], a: Bounds, b: Bounds) -> Bounds:
    corners = [function(x, y) for x in a for y in b]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _only_where(defined: np.ndarray, bounds: Bounds) -> Bounds:
    return np.where(defined, bounds[0], np.nan), np.where(defined, bounds[1], np.nan)


def _product(a: Bounds, b: Bounds) -> Bounds:
    def times(x: Floats, y: Floats) -> Floats:
        is_zero = ((x == 0) & np.isinf(y)) | (np.isinf(x) & (y == 0))
        return np.where(is_zero, 0, x * y)

    return _at_corners(times, a, b)


def _quotient(a: Bounds, b: Bounds) -> Bounds:
    def over(x: Floats, y: Floats) -> Floats:
        return np.where(np.isinf(x) & np.isinf(y), 0, x / y)  # Another corner is infinite.

    return _only_where((b[0] > 0) | (b[1] < 0), _at_corners(over, a, b))


def _power(a: Bounds, b: Bounds) -> Bounds:
    """The corners hold the extremes unless the base can change its sign."""
    is_fixed_whole = (b[0] == b[1]) & (b[0] % 1 == 0)
    low, high = _at_corners(np.power, a, b)
    spans_zero = (a[0] <= 0) & (a[1] >= 0)
    low = np.where(spans_zero & (b[0] > 0), np.minimum(low, 0), low)
    defined = ((a[0] >= 0) | is_fixed_whole) & (~spans_zero | (b[0] > 0))
    return _only_where(defined, (low, high))


def _absolute(a: Bounds) -> Bounds:
    return np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])


def _age(born: Bounds, day: Bounds) -> Bounds:
    return _whole_years(born[1], day[0]), _whole_years(born[0], day[1])


def _whole_years(start: Floats, end: Floats) -> Floats:
    """Someone born on 29 February is a year older on 1 March."""
    years = (_as_digits(end) - _as_digits(start)) // 10_000
    return np.where(np.isfinite(start) & np.isfinite(end), years, end - start)


def _as_digits(ordinals: Floats) -> Floats:
    """20251231 for that day."""
    finite = np.nan_to_num(ordinals, posinf=0, neginf=0).clip(-1e9, 1e9)
    days = (finite - _DAYS_BEFORE_1970).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    year, month = np.divmod(months.astype(np.int64), 12)
    return np.asarray(year * 10_000 + month * 100 + (days - months).astype(np.int64), float)


_OPERATIONS: dict[str, Callable[..., Bounds]] = {
    "*": _product,
    "/": _quotient,
    "^": _power,
    "min": lambda a, b: (np.minimum(a[0], b[0]), np.minimum(a[1], b[1])),
    "max": lambda a, b: (np.maximum(a[0], b[0]), np.maximum(a[1], b[1])),
    "abs": _absolute,
    "floor": lambda a: (np.floor(a[0].round(9)), np.floor(a[1].round(9))),
    "ceiling": lambda a: (np.ceil(a[0].round(9)), np.ceil(a[1].round(9))),
    "age": _age,
}
