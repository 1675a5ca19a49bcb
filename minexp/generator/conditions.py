"""The predicates that RIPPER may add to a rule, and the search for the best of them.

A set of rows is a Python integer, with a bit for each row.
"""

import math
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Ints, Mask, pack, unpack
from minexp.generator.features import read_features
from minexp.rules.logic import Predicate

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
        fields, values = read_features(table)
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        graded = ((low[:, None] < values) & (values < high[:, None])).any(axis=1)
        self._discrete: list[Predicate] = []
        bits = []
        for index, (field, row) in enumerate(zip(fields, values, strict=True)):
            options = []
            if field.kind == "text":
                graded[index] = False
                codes, counts = np.unique(row[row >= 0], return_counts=True)
                options = [("=", code) for code in codes[counts >= MIN_COVERED]]
            elif low[index] < high[index] and not graded[index]:
                options = [(">=", high[index]), ("<=", low[index])]
            self._discrete += [field.predicate(*option) for option in options]
            bits += [pack(row == number) for _, number in options]
        self._bits = np.array(bits, np.uint64).reshape(len(bits), -(-self.size // 64)).T.copy()

        # `x >= t` is `-x <= -t`, so one search serves both.
        self._graded, ordered = list(compress(fields, graded)), values[graded]
        self._signed = np.vstack([ordered, -ordered])
        ranks = pd.DataFrame(self._signed.T).rank(method="min").fillna(self.size + 1)
        # Not 16 bits, which NumPy sorts with vector instructions only under AVX-512.
        self._keys = np.ascontiguousarray(2 * ranks.to_numpy().T, np.uint32)
        self._log = np.log2(np.arange(1, self.size + 2))  # of a count plus one
        self.possible = max(1, len(bits) + int(ranks.nunique().sum()))  # conditions in all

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
        bound = (">=", 0 - threshold) if downward else ("<=", threshold)
        passing = as_rows(self._signed[side] <= threshold)
        return gain[side, last], last + 1, Condition(self._graded[index].predicate(*bound), passing)

    def _words(self, rows: Rows) -> Bits:
        return np.frombuffer(rows.to_bytes(8 * len(self._bits), "little"), np.uint64)


def _roundest(low: float, high: float = math.nan) -> float:
    """A number of few digits from `low` up to, but short of, `high`."""
    if low < high:
        for digits in range(-math.floor(math.log10(max(-low, high))) - 1, 17):
            for candidate in (round(low / 2 + high / 2, digits), round(low, digits)):
                if low <= candidate < high:
                    return candidate
    return low
