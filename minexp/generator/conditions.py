"""The predicates that RIPPER may add to a rule, and the search for the best of them.

A set of rows is a Python integer, with a bit for each row.
"""

import math
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Ints, Mask, pack, unpack
from minexp.logic import TRUTH_WORDS, Kind, Predicate, Value, spelled_number
from minexp.names import column_names
from minexp.values import NUMERAL, encode, folded

Rows = int

MIN_COVERED = 2  # positive rows that a rule must keep while it grows


class Condition(NamedTuple):
    predicate: Predicate
    rows: Rows


def as_rows(mask: Mask) -> Rows:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


class Conditions:
    """A field with few values has a bitset for each. Any other is searched in sorted order."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.size = len(table)
        self._kinds: dict[str, Kind] = {}
        spellings = {}
        for position, (field, dtype) in enumerate(
            zip(column_names(table), table.dtypes, strict=True)
        ):
            if dtype.kind in "biuf":
                self._kinds[field] = "yes/no" if dtype.kind == "b" else "number"
            else:
                self._kinds[field], spellings[field] = _survey(table.iloc[:, position])
        vocabularies = {x: {text: i for i, text in enumerate(own)} for x, own in spellings.items()}
        values = encode(table, self._kinds, vocabularies)
        for index in np.flatnonzero(np.isinf(values).any(axis=1)):
            raise ValueError(f"column {list(self._kinds)[index]!r} holds an infinite number")

        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        graded = ((low[:, None] < values) & (values < high[:, None])).any(axis=1)
        self._discrete: list[Predicate] = []
        self._graded: list[str] = []
        places: list[tuple[int, float]] = []
        for index, (field, kind) in enumerate(self._kinds.items()):
            if kind == "text":
                codes, counts = np.unique(values[index][values[index] >= 0], return_counts=True)
                texts = list(spellings[field].values())
                own = [("=", code, texts[int(code)]) for code in codes[counts >= MIN_COVERED]]
            elif graded[index]:
                self._graded.append(field)
                continue
            else:
                signs = ("=", "=") if kind == "yes/no" else (">=", "<=")
                ends = zip(signs, (high[index], low[index]), strict=True)
                own = [(sign, x, _value(x, kind)) for sign, x in ends if low[index] < high[index]]
            self._discrete += [Predicate(field, sign, value) for sign, _, value in own]
            places += [(index, number) for _, number, _ in own]
        self._bits = np.zeros((-(-self.size // 64), len(places)), np.uint64)
        for column, (index, number) in enumerate(places):
            self._bits[:, column] = pack(values[index] == number)

        # `x >= t` is `-x <= -t`, so one search serves both.
        ordered = values[[field in self._graded for field in self._kinds]]
        self._signed = np.vstack([ordered, -ordered])
        ranks = pd.DataFrame(self._signed.T).rank(method="min").fillna(self.size + 1)
        key_type = np.uint16 if 2 * self.size + 3 < 2**16 else np.uint32
        self._keys = np.ascontiguousarray(2 * ranks.to_numpy().T, key_type)
        self._log = np.log2(np.arange(1, self.size + 2))  # of a count plus one
        self.possible = max(1, len(places) + int(ranks.nunique().sum()))  # conditions in all

    def as_mask(self, rows: Rows) -> Mask:
        return unpack(self._words(rows), self.size)

    def best(self, covered: Rows, positive: Rows) -> Condition | None:
        """The condition of most FOIL gain on the covered rows, if any has some."""
        base = self._log[positive.bit_count()] - self._log[covered.bit_count()]
        found = [(0.0, 0, None)]
        if self._discrete:
            found.append(self._best_discrete(covered, positive, base))
        if self._graded:
            found.append(self._best_threshold(covered, positive, base))
        _, kept, condition = max(found, key=lambda candidate: candidate[0])
        return condition if kept >= MIN_COVERED else None

    def _gain(self, positives: Ints, total: Ints, base: float) -> Floats:
        return positives * (self._log[positives] - base - self._log[total])

    def _best_discrete(self, covered: Rows, positive: Rows, base: float) -> tuple[float, int, Any]:
        positives, total = self._counts(positive), self._counts(covered)
        gain = self._gain(positives, total, base)
        best = gain.argmax()
        rows = int.from_bytes(self._bits[:, best].tobytes(), "little")
        return gain[best], positives[best], Condition(self._discrete[best], rows)

    def _counts(self, rows: Rows) -> Ints:
        words = self._words(rows)
        used = np.flatnonzero(words)
        bits = self._bits[used]
        bits &= words[used, None]
        counts = np.bitwise_count(bits).sum(axis=0, dtype=np.min_scalar_type(self.size))
        return np.asarray(counts, np.intp)

    def _best_threshold(self, covered: Rows, positive: Rows, base: float) -> tuple[float, int, Any]:
        """The best threshold lies at a positive row, which sorts last among equal values."""
        rows = np.flatnonzero(self.as_mask(covered))
        keys = self._keys.take(rows, axis=1)
        keys |= self.as_mask(positive)[rows]
        keys.sort(axis=1)
        at = np.flatnonzero((keys & 1).astype(bool)).reshape(len(keys), -1)
        total = at - (np.arange(len(keys)) * len(rows) - 1)[:, None]
        gain = self._gain(np.arange(1, at.shape[1] + 1), total, base)
        gain[keys.take(at) > 2 * self.size + 1] = 0  # The field is missing.
        side, last = divmod(int(gain.argmax()), at.shape[1])
        if gain[side, last] <= 0:
            return 0, 0, None
        ascending = np.sort(self._signed[side, rows])
        threshold = _roundest(*ascending[total[side, last] - 1 :][:2].tolist())
        downward, index = divmod(side, len(self._graded))
        field = self._graded[index]
        value = _value(0 - threshold if downward else threshold, self._kinds[field])
        predicate = Predicate(field, ">=" if downward else "<=", value)
        return (
            gain[side, last],
            last + 1,
            Condition(predicate, as_rows(self._signed[side] <= threshold)),
        )

    def _words(self, rows: Rows) -> Bits:
        return np.frombuffer(rows.to_bytes(8 * len(self._bits), "little"), np.uint64)


def _survey(column: "pd.Series[Any]") -> tuple[Kind, dict[str, str]]:
    """The kind of a column that is not numeric, and how its values are spelled. Categories are text."""
    try:
        cells = {folded(cell): cell for cell in reversed(column.dropna().unique().tolist())}
    except TypeError:
        raise ValueError(f"column {column.name!r} holds lists or mappings") from None
    cells.pop("", None)
    if cells.keys() <= TRUTH_WORDS.keys() and not isinstance(column.dtype, pd.CategoricalDtype):
        return "yes/no", {}
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if all(isinstance(cell, date) for cell in cells.values()):
            return "date", {}
        if all(isinstance(cell, Real | Decimal) or _is_number(x) for x, cell in cells.items()):
            return "number", {}
    return "text", {
        text: spelled_number(cell) if isinstance(cell, float) else str(cell).strip()
        for text, cell in cells.items()
    }


def _is_number(text: str) -> bool:
    return bool(NUMERAL.fullmatch(text)) and not (text[0] == "0" and text[1:2].isdigit())


def _value(number: float, kind: Kind) -> Value:
    if kind == "date":
        return date.fromordinal(int(number))
    return bool(number) if kind == "yes/no" else float(number)


def _roundest(low: float, high: float = math.nan) -> float:
    """A number of few digits from `low` up to, but short of, `high`. It reads better than either."""
    if low < high:
        for digits in range(-math.floor(math.log10(max(-low, high))) - 1, 17):
            for candidate in (round(low / 2 + high / 2, digits), round(low, digits)):
                if low <= candidate < high:
                    return candidate
    return low
