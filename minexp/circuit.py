"""Every rule on every row at once: layers of gates, on bitsets over the rows.

    intervals -or-> predicates -or-> tests -or-> clauses -and-> atomic rules -or-> labels

A test is what a clause asks of one field. No interval holds NaN, and no gate negates, so a missing
field can never gain a label.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import chain

import numpy as np
import pandas as pd

from minexp.arrays import Bits, pack
from minexp.logic import AtomicRule, Clause, Kind, Predicate, Value
from minexp.values import encode, folded

_CELLS_AT_ONCE = 2**24  # encoded
_CELLS_IN_CACHE = 2**18  # compared


class Gates:
    """A layer of gates, each over some of the bitsets below it."""

    def __init__(self, members: Iterable[Sequence[int]]) -> None:
        self.members = list(members)
        sizes = np.fromiter(map(len, self.members), np.intp)
        self._inputs = np.fromiter(chain.from_iterable(self.members), np.intp)
        self._wired = sizes > 0
        self._starts = (np.cumsum(sizes) - sizes)[self._wired]

    def any(self, below: Bits) -> Bits:
        above = np.zeros((len(self.members), below.shape[1]), np.uint64)
        above[self._wired] = np.bitwise_or.reduceat(below[self._inputs], self._starts)
        return above

    def all(self, below: Bits) -> Bits:
        return ~self.any(~below)


class Circuit:
    """A rule set, compiled.

    Attributes:
        test_predicates: For each test, its predicates, which all read one field.
        test_field: For each test, the number of that field.
    """

    def __init__(
        self, rules: Mapping[str, Sequence[AtomicRule]], kinds: Mapping[str, Kind]
    ) -> None:
        self.kinds = kinds
        self._vocabularies: dict[str, dict[str, int]] = defaultdict(dict)
        clauses: dict[Clause, int] = {}
        self.rule_gates = Gates(
            [clauses.setdefault(clause, len(clauses)) for clause in rule.clauses()]
            for rule in chain.from_iterable(rules.values())
        )
        self.label_gates = Gates(_consecutive(rules.values()))
        tests: dict[Clause, int] = {}
        self.clause_gates = Gates(
            [tests.setdefault(test, len(tests)) for test in _by_field(clause)] for clause in clauses
        )
        self.test_predicates = list(tests)
        number = {field: index for index, field in enumerate(kinds)}
        self.test_field = np.array([number[test[0].field] for test in tests], np.intp)
        predicates: dict[Predicate, int] = {}
        self._test_gates = Gates(
            [predicates.setdefault(predicate, len(predicates)) for predicate in test]
            for test in tests
        )
        self.predicate_list = list(predicates)
        intervals = [self._intervals(predicate) for predicate in predicates]
        self._predicate_gates = Gates(_consecutive(intervals))
        fields = np.array([number[predicate.field] for predicate in predicates], np.intp)
        self._interval_field = fields.repeat(np.fromiter(map(len, intervals), np.intp))
        self._low, self._high = np.reshape(list(chain(*intervals)), (-1, 2)).T[:, :, None]

    def predicates(self, table: pd.DataFrame) -> Bits:
        """(predicates, words): the rows on which each is true."""
        inside = np.zeros((len(self._low), -(-len(table) // 64)), np.uint64)
        words = max(1, _CELLS_AT_ONCE // (64 * len(self.kinds) + 1))
        for word in range(0, inside.shape[1] or 1, words):
            rows = (
                table if words >= inside.shape[1] else table.iloc[64 * word : 64 * (word + words)]
            )
            values = encode(rows, self.kinds, self._vocabularies)
            step = max(1, _CELLS_IN_CACHE // (len(rows) + 1))
            for start in range(0, len(inside), step):
                some = slice(start, start + step)
                read = values[self._interval_field[some]]
                within = (self._low[some] <= read) & (read <= self._high[some])
                inside[some, word : word + words] = pack(within)
        return self._predicate_gates.any(inside)

    def tests_of(self, predicates: Bits) -> Bits:
        return self._test_gates.any(predicates)

    def tests(self, table: pd.DataFrame) -> Bits:
        return self.tests_of(self.predicates(table))

    def rules(self, tests: Bits) -> Bits:
        return self.rule_gates.all(self.clause_gates.any(tests))

    def labels(self, tests: Bits) -> Bits:
        return self.label_gates.any(self.rules(tests))

    def _intervals(self, predicate: Predicate) -> list[tuple[float, float]]:
        """The closed intervals on which the predicate is true."""
        points = sorted(self._number(predicate.field, value) for value in predicate.values)
        if predicate.comparator in ("=", "in"):
            return [(point, point) for point in points]
        starts = [-math.inf, *(math.nextafter(point, math.inf) for point in points)]
        ends = [*(math.nextafter(point, -math.inf) for point in points), math.inf]
        gaps = list(zip(starts, ends, strict=True))
        return {
            "<": gaps[:1],
            ">": gaps[1:],
            "<=": [(-math.inf, points[0])],
            ">=": [(points[0], math.inf)],
            "!=": gaps,
            "not in": gaps,
        }[predicate.comparator]

    def _number(self, field: str, value: Value) -> float:
        if isinstance(value, str):
            vocabulary = self._vocabularies[field]
            return vocabulary.setdefault(folded(value), len(vocabulary))
        return value.toordinal() if isinstance(value, date) else float(value)


def _by_field(clause: Clause) -> Iterable[Clause]:
    own: dict[str, Clause] = {}
    for predicate in clause:
        own[predicate.field] = (*own.get(predicate.field, ()), predicate)
    return own.values()


def _consecutive(groups: Iterable[Sequence[object]]) -> Iterable[range]:
    start = 0
    for group in groups:
        yield range(start, start := start + len(group))
