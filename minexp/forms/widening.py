"""From a form's exact values to the widest ranges that still prove its claims.

A wider cell proves no more than a narrower one, so each end can be found by bisection, with the
circuit as the judge. The costliest field goes first. Fields that share a sum first divide its slack
among them: if one took it all, the ends of the others would be their exact values.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Ints, Mask, bits_at, pack, unpack
from minexp.rules import intervals
from minexp.rules.circuit import Circuit
from minexp.rules.evidence import Evidence
from minexp.rules.gates import Column
from minexp.rules.ranges import NoneOf, as_interval
from minexp.rules.ruleset import RuleSet

_DAYS_OF_GRACE = 90
_TRIALS_AT_ONCE = 512  # With fewer rows than this, each tries several ends in one evaluation.

# An end that arithmetic sets has six significant digits, and lies between 1e-9 and 1e15.
_PER_DECADE, _SMALLEST_EXPONENT, _DECADES = 900_000, -14, 24
_GRID_POINTS = _PER_DECADE * _DECADES  # on each side of zero


def widen(
    rules: RuleSet, forms: pd.DataFrame, evidence: Evidence, claims: Bits, shown: Mask
) -> pd.DataFrame:
    """The forms, with the cells in `shown` (columns, rows) widened. `evidence` is the forms'."""
    circuit = rules.circuit
    compared_text = [x for x in circuit.columns if x.field.kind == "text" and x.is_computed]
    columns = [
        column
        for column in circuit.columns
        if column.field.kind != "yes/no" and shown[column.number].any()
        if not column.long_numbers and column not in compared_text
    ]
    columns.sort(key=lambda column: (-rules.cost(column.field.name), not column.is_computed))
    by_name = {str(name): name for name in forms.columns}
    state = _State(circuit, evidence, claims)
    ranges = {
        column: _Range(state, column, np.flatnonzero(shown[column.number]), forms, by_name)
        for column in columns
        if column.field.kind != "text"
    }
    computed = [column for column in ranges if column.is_computed]
    sharing = shown[[column.number for column in computed]].sum(axis=0)
    for column in reversed(computed):
        ranges[column].take_share(sharing[ranges[column].rows])
        sharing -= shown[column.number]

    forms = forms.copy(deep=False)
    for column in columns:
        rows, name = np.flatnonzero(shown[column.number]), by_name[column.field.name]
        cells = np.full(len(forms), None, object)
        if column in ranges:
            cells[rows] = ranges[column].widest(is_ageing=rules.compiled.today is not None)
        else:
            cells[rows] = _widest_sets(state, column, rows, forms[name].to_numpy(object)[rows])
        forms[name] = pd.Series(cells, forms.index, object)
    return forms


class _State:
    """The evidence of the forms as they are widened."""

    def __init__(self, circuit: Circuit, evidence: Evidence, claims: Bits) -> None:
        self.circuit, self.claims = circuit, claims
        self.evidence = Evidence(evidence.tests.copy(), evidence.low.copy(), evidence.high.copy())

    def rows(self, rows: Ints) -> tuple[Evidence, Bits]:
        return self.evidence.take(rows), pack(bits_at(self.claims, rows))

    def holds(self, evidence: Evidence, claims: Bits) -> Mask:
        return ~unpack(self.circuit.misses(evidence, claims), len(evidence))

    def set_tests(self, tests: list[int], rows: Ints, truth: Mask) -> None:
        own = unpack(self.evidence.tests[tests], len(self.evidence))
        own[:, rows] = truth
        self.evidence.tests[tests] = pack(own)


class _Range:
    """One number or date on the rows that show it. Side 0 is the lower end, and is held negated,
    so that both ends widen upwards.
    """

    def __init__(
        self, state: _State, column: Column, rows: Ints, forms: pd.DataFrame, names: dict[str, Any]
    ) -> None:
        self._state, self._column, self.rows = state, column, rows
        circuit = state.circuit
        alone = replace(column, field=replace(column.field, slots=()))
        cells = circuit.cells(forms[[names[column.field.name]]].iloc[rows], [alone])
        self._ends = np.array([-cells.low[0], cells.high[0]])
        self._tests = list(circuit.tests_by_column.members[column.number])
        self._intervals = [circuit.test_intervals[test] for test in self._tests]
        self._limits = -column.domain[0][0], column.domain[0][1]
        ends = [(-low, high) for own in self._intervals for low, high in own]
        self._stops = [
            np.unique(np.minimum([*(pair[side] for pair in ends), limit], limit))
            for side, limit in enumerate(self._limits)
        ]

    def take_share(self, sharing: Ints) -> None:
        """Use a part of the room on each row that has other fields still to widen."""
        own = np.flatnonzero(sharing > 1)
        for side in (0, 1) if len(own) else ():
            start, furthest = self._ends[side, own], self._furthest(side, own)
            room = np.where(furthest < self._limits[side], furthest - start, 0) / sharing[own]
            shared = _roundest(start + room / 2, start + room, start, self._column.whole)
            self._move(side, own, np.where(furthest < self._limits[side], shared, furthest))

    def widest(self, is_ageing: bool) -> Any:
        """Widen both ends as far as they go. Returns the cells.

        If the rules depend on today's date, the earliest date that is safe today is not tomorrow.
        """
        every = np.arange(len(self.rows))
        for side in (1, 0):
            furthest = self._furthest(side, every)
            if is_ageing and side == 0 and self._column.field.kind == "date":
                furthest -= np.minimum(np.floor((furthest - self._ends[0]) / 2), _DAYS_OF_GRACE)
            self._move(side, every, furthest)
        lows, highs = (pd.factorize(ends) for ends in self._ends)
        which, pairs = pd.factorize(lows[0] * len(highs[1]) + highs[0])
        low, high = np.divmod(pairs, len(highs[1]))
        is_date, cells = self._column.field.kind == "date", np.empty(len(pairs), object)
        ends = zip((-lows[1][low]).tolist(), highs[1][high].tolist(), strict=True)
        cells[:] = [as_interval(*pair, is_date) for pair in ends]
        return cells[which]

    def _furthest(self, side: int, own: Ints) -> Floats:
        """The furthest end on these rows: one of the tests' own, or for a sum one on a grid."""
        stops, ends = self._stops[side], self._ends[side, own]
        first = np.searchsorted(stops, ends)
        found = self._bisect(side, own, first - 1, np.full(len(own), len(stops)), stops.take)
        ends = np.where(found >= first, stops[found], ends)
        if self._column.is_computed and len(short := np.flatnonzero(found + 1 < len(stops))):
            start, stop = ends[short], stops[found[short] + 1]
            step = _grid_index(start), np.minimum(_grid_index(stop), _GRID_POINTS) + 1
            found = self._bisect(side, own[short], *step, self._grid)
            ends[short] = np.maximum(start, self._grid(found))
            # A cent is fine enough for an amount of some size, as in `earnings > 0`.
            cents = np.floor(ends * 100 + 1e-7) / 100
            is_tiny = (np.abs(ends) < 0.01) & (np.abs(self._ends[side, own]) >= 10) & (cents < ends)
            ends = np.where(is_tiny & (cents >= self._ends[side, own]), cents, ends)
        return ends

    def _grid(self, index: Ints) -> Floats:
        return np.floor(_grid_point(index)) if self._column.whole else _grid_point(index)

    def _bisect(
        self, side: int, own: Ints, good: Ints, bad: Ints, end_at: Callable[[Ints], Floats]
    ) -> Ints:
        """For each row, the last index from `good` and before `bad` whose end is safe."""
        good, bad, active = good.copy(), bad.copy(), np.zeros(0, np.intp)
        while (is_open := bad - good > 1).any():
            if is_open.sum() <= len(active) // 2 or not len(active):
                active = np.flatnonzero(is_open)
                width = max(1, min(_TRIALS_AT_ONCE // len(active), int((bad - good).max()) - 1))
                trying = np.repeat(own[active], width)
                evidence, claims = self._state.rows(self.rows[trying])
            gaps = (bad - good)[active, None]
            trials = good[active, None] + -(-gaps * np.arange(1, width + 1) // (width + 1))
            trials = np.minimum(trials, bad[active, None] - 1).clip(good.min() + 1)
            ends = self._ends[:, trying]
            ends[side] = np.maximum(ends[side], end_at(trials.ravel()))
            self._put(evidence, ends)
            holds = self._state.holds(evidence, claims).reshape(trials.shape) | (gaps < 2)
            moving = gaps > 1
            good[active] = np.where(holds & moving, trials, good[active, None]).max(axis=1)
            bad[active] = np.where(holds, bad[active, None], trials).min(axis=1)
        return good

    def _truth(self, ends: Floats) -> Mask:
        low, high = -ends[0], ends[1]
        truth = np.zeros((len(self._tests), len(low)), bool)
        for test, allowed in enumerate(self._intervals):
            for least, greatest in allowed:
                truth[test] |= (least <= low) & (high <= greatest)
        return truth

    def _put(self, evidence: Evidence, ends: Floats) -> None:
        evidence.tests[self._tests] = pack(self._truth(ends))
        if self._column.is_computed:
            row = self._state.circuit.computed.index(self._column.number)
            evidence.low[row], evidence.high[row] = -ends[0], ends[1]

    def _move(self, side: int, own: Ints, ends: Floats) -> None:
        self._ends[side, own] = ends
        state = self._state
        state.set_tests(self._tests, self.rows, self._truth(self._ends))
        if self._column.is_computed:
            row = state.circuit.computed.index(self._column.number)
            state.evidence.low[row, self.rows] = -self._ends[0]
            state.evidence.high[row, self.rows] = self._ends[1]


def _widest_sets(state: _State, column: Column, rows: Ints, cells: Any) -> Any:
    """Admit each other category in turn, wherever the claims can do without excluding it."""
    circuit = state.circuit
    tests = list(circuit.tests_by_column.members[column.number])
    words: dict[int, str | None] = {code: str(word) for code, word in column.words.values()}
    if not column.field.values:
        words[-1] = None  # any text that the rules do not name
    alike: dict[tuple[bool, ...], list[str | None]] = {}
    for code, word in words.items():
        passed = (intervals.covers(circuit.test_intervals[x], ((code, code),)) for x in tests)
        alike.setdefault(tuple(passed), []).append(word)

    evidence, claims = state.rows(rows)
    admitted = np.zeros((len(rows), len(alike)), bool)
    for index, passed_tests in enumerate(alike):
        failed = [test for test, passes in zip(tests, passed_tests, strict=True) if not passes]
        before, evidence.tests[failed] = evidence.tests[failed], 0
        admitted[:, index] = state.holds(evidence, claims)
        evidence.tests[failed] = before & ~pack(admitted[:, index])
    state.set_tests(tests, rows, unpack(evidence.tests[tests], len(rows)))

    packed = np.packbits(admitted, axis=1)
    which, patterns = pd.factorize(packed.view(f"V{packed.shape[1]}")[:, 0].astype(object))
    for index in range(len(patterns)):
        own = which == index
        groups = zip(alike.values(), admitted[own.argmax()], strict=True)
        allowed = {word for group, is_admitted in groups if is_admitted for word in group}
        excluded = frozenset(word for word in words.values() if word and word not in allowed)
        if None in allowed and excluded:
            cells[own] = NoneOf(excluded)
        elif None not in allowed and len(allowed) > 1:
            cells[own] = frozenset(allowed)
    return cells


def _grid_point(index: Ints) -> Floats:
    """The grid ascends with its index, and index 0 is the number 0."""
    decade, step = np.divmod(np.abs(index) - 1, _PER_DECADE)
    exponent, digits = decade + _SMALLEST_EXPONENT, step + 100_000.0
    size = np.where(exponent < 0, digits / 10.0**-exponent, digits * 10.0**exponent)
    return np.asarray(np.sign(index) * size)


def _grid_index(numbers: Floats) -> Ints:
    """Of the last grid point that is at most each number."""
    low = np.full(len(numbers), -_GRID_POINTS - 1)
    for power in reversed(range(math.ceil(math.log2(2 * _GRID_POINTS + 2)))):
        trial = np.minimum(low + 2**power, _GRID_POINTS)
        low = np.where(_grid_point(trial) <= numbers, trial, low)
    return low


def _roundest(low: Floats, high: Floats, otherwise: Floats, whole: bool) -> Floats:
    """The number with the fewest digits from `low` to `high`."""
    roundest = otherwise
    for exponent in range(0 if whole else -9, 16):
        unit = 10.0 ** abs(exponent)
        candidate = np.floor(high / unit) * unit if exponent > 0 else np.floor(high * unit) / unit
        roundest = np.where((low <= candidate) & (candidate <= high), candidate, roundest)
    return roundest
