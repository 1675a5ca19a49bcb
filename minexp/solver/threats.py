"""A sum as options for the solver.

On the full application the sum passes its threshold by some slack. Each case of a term that is
worse than the term's own value is a threat: unless the form averts it, the term may be that much
lower. A term loses as much as its worst threat that is not averted, and the losses of all terms
together must fit in the slack.

A threat greater than the slack must be averted. For the rest, sort each term's threats from the
worst down. Averting the first k wins back the step from the kth loss to the next, so that is one
option of a weighted goal.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from minexp.arrays import Bits, Floats, Ints, Mask, bit, bits_at, run_starts, runs, total
from minexp.rules.circuit import Circuit
from minexp.rules.gates import TRUE, AnyOf, AtLeast, Known, Test
from minexp.rules.sums import Sums

_MILLIONTHS = 1e6


class Options(NamedTuple):
    """Options and edges, as in `AndOr`."""

    goal: Ints
    weight: Floats
    option: Ints
    node: Ints


class _Active(NamedTuple):
    """Threats on particular rows."""

    row: Ints
    term: Ints
    loss: Floats
    averted_by: Ints  # a node of the circuit

    def where(self, chosen: Mask | Ints) -> "_Active":
        return _Active._make(array[chosen] for array in self)


class Threats:
    """The threats to one sum."""

    def __init__(self, circuit: Circuit, gate: AtLeast) -> None:
        sums = self._sums = Sums([gate.total.amount], circuit.quantities, [gate.strict])
        bounds = np.array(gate.total.averted_bounds, np.intp)
        self._bounded_cases = np.flatnonzero(bounds != TRUE)
        self._averted_by = np.r_[sums.excluded, bounds[self._bounded_cases]]
        self._term = np.r_[sums.term, sums.term[self._bounded_cases]]
        self._weight = sums.weights.toarray()[0, self._term, None]

        # Where any of a few fields averts a threat, as for a tree's leaf: the tests that do so.
        tests = {x: _tests_of(circuit, x) for x in dict.fromkeys(self._averted_by.tolist())}
        self._n_tests = np.zeros(len(circuit.nodes), np.intp)
        self._n_tests[list(tests)] = [len(own) for own in tests.values()]
        self._first_test = np.cumsum(self._n_tests) - self._n_tests
        self._tests = np.array([x for node in sorted(tests) for x in tests[node]], np.intp)
        columns = circuit.test_column[np.searchsorted(circuit.tests, self._tests)]
        self._test_field = np.unique(columns, return_inverse=True)[1]
        self._has_trees = sum(x.is_table and len(x.cases) > 2 for x in gate.total.amount.terms) > 2
        self._has_trees &= bool(len(self._tests))

    def options(self, rows: Ints, ends: Floats, truth: Bits, is_open: Bits) -> Options:
        """Goal 2i is the sum on the ith of `rows`, and goal 2i + 1 its weighted goal.

        The nodes are the circuit's, and -1 for that weighted goal.
        """
        threats, slack = self._active(rows, ends, truth, is_open)
        if self._has_trees:
            threats = self._without_implied(threats, rows, truth)
        is_fatal = threats.loss > slack[threats.row]
        fatal, threats = threats.where(is_fatal), threats.where(~is_fatal)
        is_worst = run_starts(threats.row, threats.term)
        at_stake = total(threats.row[is_worst], threats.loss[is_worst], len(rows))
        lacking = at_stake - slack
        threats = threats.where(lacking[threats.row] > 0)

        is_worst = run_starts(threats.row, threats.term)
        step = threats.loss - np.where(np.roll(is_worst, -1), 0, np.roll(threats.loss, -1))
        last = np.flatnonzero(step > 0)
        first = np.flatnonzero(is_worst)[np.cumsum(is_worst)[last] - 1]
        lacking = _rounded_up(lacking, threats.row[last], step[last])
        weight = np.minimum(step[last] / lacking[threats.row[last]], 1)
        choosing = np.flatnonzero(lacking > 0)
        steps = np.repeat(len(rows) + np.arange(len(last)), last - first + 1)
        averting = threats.averted_by[runs(first, last - first + 1)]
        return Options(
            np.r_[2 * np.arange(len(rows)), 2 * threats.row[last] + 1],
            np.r_[np.ones(len(rows)), weight],
            np.r_[fatal.row, choosing, steps],
            np.r_[fatal.averted_by, np.full(len(choosing), -1), averting],
        )

    def _active(
        self, rows: Ints, ends: Floats, truth: Bits, is_open: Bits
    ) -> tuple[_Active, Floats]:
        """The threats that are still open, by row, term and falling loss, and each row's slack."""
        sums = self._sums
        levels = sums.levels(ends, rows)
        terms = sums.worst_terms(levels, bits_at(truth[sums.excluded], rows))
        slack = sums.added(terms)[0]
        blank = np.repeat(sums.blank_levels[self._bounded_cases, None], len(rows), axis=1)
        loss = self._weight * (terms[self._term] - np.vstack([levels, blank]))
        loss[np.isnan(loss)] = np.inf
        threat, row = np.nonzero((loss > 0) & bits_at(is_open[self._averted_by], rows))
        active = _Active(row, self._term[threat], loss[threat, row], self._averted_by[threat])
        return active.where(np.lexsort((-active.loss, active.term, active.row))), slack

    def _without_implied(self, threats: _Active, rows: Ints, truth: Bits) -> _Active:
        """Drop a threat if averting one at least as bad, of the same term, averts it too.

        Threats that the same fields avert are then given the same node.
        """
        fields = self._averting_fields(threats, rows, truth)
        size = np.bitwise_count(fields).sum(axis=1)
        order = np.lexsort((size, -threats.loss, threats.term, threats.row))
        threats, fields, is_clause = threats.where(order), fields[order], size[order] > 0
        group: Ints = np.cumsum(run_starts(threats.row, threats.term), dtype=np.intp)
        is_kept, waiting = ~is_clause, np.flatnonzero(is_clause)
        while len(waiting):
            is_first = run_starts(group[waiting])
            is_kept[waiting[is_first]] = True
            first = waiting[is_first][np.cumsum(is_first) - 1]
            waiting = waiting[(fields[first] & ~fields[waiting]).any(axis=1)]
        threats, fields = threats.where(is_kept), fields[is_kept]
        others = np.where(is_clause[is_kept], -1, threats.averted_by)
        alike = pd.DataFrame({"node": threats.averted_by}).groupby([threats.row, others, *fields.T])
        return threats._replace(averted_by=alike["node"].transform("first").to_numpy(np.intp))

    def _averting_fields(self, threats: _Active, rows: Ints, truth: Bits) -> NDArray[np.uint64]:
        """(threats, words) A bitset of fields; empty for a threat that is no clause of tests."""
        counts = self._n_tests[threats.averted_by]
        test = runs(self._first_test[threats.averted_by], counts)
        threat = np.repeat(np.arange(len(counts)), counts)
        holds = bit(truth, self._tests[test], rows[threats.row[threat]]).astype(np.uint64)
        field = self._test_field[test]
        fields = np.zeros((len(counts), self._test_field.max() // 64 + 1), np.uint64)
        np.bitwise_or.at(fields, (threat, field >> 6), holds << (field & 63).astype(np.uint64))
        return fields


def _rounded_up(lacking: Floats, row: Ints, steps: Floats) -> Floats:
    """To a multiple of what divides all of the row's steps, as it does with votes or points.

    No choice of steps wins back an amount in between. The solver then sees, through its own
    tolerance, that a tie does not pass a strict threshold.
    """
    scaled = steps * _MILLIONTHS
    is_round = (np.abs(scaled - np.rint(scaled)) < 1e-3) & (scaled >= 1) & (scaled < 2**53)
    divisor = np.zeros(len(lacking), np.int64)
    np.gcd.at(divisor, row, np.rint(np.where(is_round, scaled, 1)).astype(np.int64))
    unit = divisor.clip(1) / _MILLIONTHS
    return np.where(divisor > 1, np.ceil(lacking / unit) * unit, lacking)


def _tests_of(circuit: Circuit, number: int) -> list[int]:
    node = circuit.nodes[number]
    inputs = list(node.inputs) if isinstance(node, AnyOf) else [number]
    return inputs if all(isinstance(circuit.nodes[x], Test | Known) for x in inputs) else []
