"""The one evaluator: every rule on every row at once, as gates over bitsets.

    cells -> tests of one field -> layers of `or`, `and` and sums -> labels

Deciding, minimising, widening, asking and verifying all go through `Circuit.evaluate`. To withhold
a field is to make its tests false.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Groups, Ints, pack, unpack
from minexp.rules import intervals
from minexp.rules.amounts import Amount, Quantity
from minexp.rules.cells import Cells, read_cells
from minexp.rules.evidence import Evidence
from minexp.rules.gates import AllOf, AnyOf, AtLeast, Column, Gates, Known, Node, Test
from minexp.rules.intervals import EVERYTHING
from minexp.rules.sums import Operations, Sums

_CELLS_AT_ONCE = 2**23  # read from a table
_CELLS_IN_CACHE = 2**18  # compared
_BYTES_IN_A_BLOCK = 2**24


@dataclass(frozen=True)
class _Layer:
    """Gates of one type, whose inputs all lie in earlier layers."""

    type: type
    nodes: Ints
    inputs: Groups
    sums: Sums | None = None
    operations: Sequence[Operations] = ()  # those that no earlier layer needed, in order

    @cached_property
    def users(self) -> tuple[Ints, Groups]:
        """The layer's inputs, and which of its gates use each."""
        users = defaultdict(list)
        for gate, inputs in enumerate(self.inputs.members):
            for node in inputs:
                users[node].append(gate)
        return np.array(list(users), np.intp), Groups(users.values())


class Circuit:
    """A rule set, compiled. `truth` is always (nodes, words): the rows on which each is proved.

    Attributes:
        nodes: Every node that was built. Those that no root needs are never true.
        columns: The fields that the rules read.
        labels: The node of each label.
        tests: The nodes that read a single field, and `test_column` the number of that field.
        quantities: The number of each field and operation that a sum needs, from 1 up.
        computed: The numbers of the fields among those.
    """

    def __init__(self, gates: Gates, labels: Sequence[int], other_roots: Sequence[int]) -> None:
        self.nodes, self.columns, self._codes = gates.nodes, gates.columns, gates.codes
        self.labels = np.array(labels, np.intp)
        self.quantities: dict[Quantity, int] = {}
        depths = _depths(self.nodes, [*labels, *other_roots])
        tests = {x: node for x in depths if isinstance(node := self.nodes[x], Test | Known)}
        self.tests = np.array(list(tests), np.intp)
        self.test_column = np.array([test.column for test in tests.values()], np.intp)
        self.test_intervals = [
            x.intervals if isinstance(x, Test) else EVERYTHING for x in tests.values()
        ]
        self.tests_by_column = Groups(_grouped(self.test_column.tolist(), len(self.columns)))

        layers = defaultdict(list)
        for number in depths.keys() - tests.keys():
            layers[depths[number], type(self.nodes[number]).__name__].append(number)
        self._layers = [self._layer(sorted(layers[key])) for key in sorted(layers)]
        self._fields = [quantity for quantity in self.quantities if quantity.column >= 0]
        self.computed = sorted({quantity.column for quantity in self._fields})
        for number in self.computed:
            self.columns[number].is_computed = True
        cases = sum(len(layer.sums.term) for layer in self._layers if layer.sums)
        self.block_words = max(1, _BYTES_IN_A_BLOCK // (8 * len(self.nodes) + 128 * cases))

    @property
    def has_sums(self) -> bool:
        return any(layer.sums for layer in self._layers)

    def cells(self, table: pd.DataFrame, columns: Sequence[Column]) -> Cells:
        return read_cells(table, columns, self._codes, strict=False)

    def read(self, table: pd.DataFrame, strict: bool = True) -> Evidence:
        """See `read_cells` for `strict`."""
        step = 64 * max(1, _CELLS_AT_ONCE // (64 * len(self.columns) + 1))
        parts = []
        for start in range(0, max(1, len(table)), step):
            rows = table if step >= len(table) else table.iloc[start : start + step]
            cells = read_cells(rows, self.columns, self._codes, strict and not start)
            parts.append((self._tested(cells), cells.low[self.computed], cells.high[self.computed]))
        return Evidence(*(np.hstack(own) for own in zip(*parts, strict=True)))

    def showing(self, evidence: Evidence, fields: Bits) -> Evidence:
        """The evidence of forms that hold only these fields (columns, words)."""
        return replace(evidence, tests=evidence.tests & fields[self.test_column])

    def evaluate(self, evidence: Evidence) -> Bits:
        """The truth of every node. For many rows, use `proves`."""
        truth = np.zeros((len(self.nodes), evidence.tests.shape[1]), np.uint64)
        truth[self.tests] = evidence.tests
        ends = self._field_ends(evidence, truth)
        for layer in self._layers:
            if layer.sums:
                for operations in layer.operations:
                    operations.fill_in(ends, truth)
                truth[layer.nodes] = pack(layer.sums.least(ends, truth) >= 0)
            else:
                gate = layer.inputs.all if layer.type is AllOf else layer.inputs.any
                truth[layer.nodes] = gate(truth)
        return truth

    def proves(self, evidence: Evidence, nodes: Ints | None = None) -> Bits:
        """The truth of these nodes, by default the labels."""
        nodes = self.labels if nodes is None else nodes
        return np.hstack([self.evaluate(x)[nodes] for _, x in evidence.blocks(self.block_words)])

    def misses(self, evidence: Evidence, claims: Bits) -> Bits:
        """(words,) The rows that do not prove all of their claims (labels, words)."""
        return np.asarray(np.bitwise_or.reduce(claims & ~self.proves(evidence)))

    def ends(self, evidence: Evidence, truth: Bits) -> Floats:
        """The bounds of every quantity, as `Sums` takes them."""
        ends = self._field_ends(evidence, truth)
        for layer in self._layers:
            for operations in layer.operations:
                operations.fill_in(ends, truth)
        return ends

    def possible(self, evidence: Evidence, truth: Bits, unanswered: Bits) -> Bits:
        """The nodes that are true, or might be once these fields (columns, words) are filled in."""
        possible, ends = truth.copy(), self.ends(evidence, truth)
        possible[self.tests] |= unanswered[self.test_column]
        for layer in self._layers:
            if layer.sums:
                within_reach = pack(layer.sums.greatest(ends, truth) >= 0)
                possible[layer.nodes] |= within_reach & layer.inputs.any(possible & ~truth)
            else:
                gate = layer.inputs.all if layer.type is AllOf else layer.inputs.any
                possible[layer.nodes] = gate(possible)
        return possible

    def claimed_nodes(self, claims: Bits) -> Bits:
        """(nodes, words) From (labels, words)."""
        marks = np.zeros((len(self.nodes), claims.shape[1]), np.uint64)
        for node, own in zip(self.labels, claims, strict=True):
            marks[node] |= own
        return marks

    def reached(self, starts: Bits, through: Bits) -> Bits:
        """The nodes on the paths down from `starts` that stay within `through`."""
        return self._descend(starts.copy(), through, lambda _: ~np.uint64(0))

    def essential(self, claims: Bits, truth: Bits) -> Bits:
        """(columns, words) Some of the fields that every proof of the claims needs."""

        def leaves_no_choice(layer: _Layer) -> Bits | np.uint64:
            if layer.type is AnyOf:
                return ~layer.inputs.several(truth)
            return ~np.uint64(0) if layer.type is AllOf else np.uint64(0)

        return self.fields_of(self._descend(self.claimed_nodes(claims), truth, leaves_no_choice))

    def fields_of(self, nodes: Bits) -> Bits:
        """(columns, words) The fields that the tests among these nodes read."""
        return self.tests_by_column.any(nodes[self.tests])

    def out_of_bounds(self, evidence: Evidence) -> Bits:
        """(columns, words) Cells outside the range that a blank would stand for in some sum."""
        outside = np.zeros((len(self.columns), evidence.tests.shape[1]), np.uint64)
        for field in self._fields:
            row = self._computed_row[field.column]
            low, high = evidence.low[row], evidence.high[row]
            outside[field.column] |= pack((high < field.low) | (low > field.high))
        return outside

    def inputs(self, number: int) -> Sequence[int]:
        """The nodes whose truth can make this one true."""
        return _inputs(self.nodes[number])

    def _descend(self, marks: Bits, through: Bits, passes: "_Passes") -> Bits:
        for layer in reversed(self._layers):
            marks[layer.nodes] &= through[layer.nodes]
            inputs, users = layer.users
            marks[inputs] |= users.any(marks[layer.nodes] & passes(layer))
        marks[self.tests] &= through[self.tests]
        return marks

    def _layer(self, numbers: list[int]) -> _Layer:
        nodes = [self.nodes[number] for number in numbers]
        layer = _Layer(type(nodes[0]), np.array(numbers), Groups(map(_inputs, nodes)))
        sums = [node for node in nodes if isinstance(node, AtLeast)]
        if not sums:
            return layer
        amounts = [node.total.amount for node in sums]
        depths: dict[Quantity, int] = {}
        for amount in amounts:
            self._number_quantities(amount, depths)
        alike = defaultdict(list)
        for quantity, depth in depths.items():
            alike[depth, quantity.operation].append(quantity)
        return replace(
            layer,
            sums=Sums(amounts, self.quantities, [node.strict for node in sums]),
            operations=[Operations(alike[key], self.quantities) for key in sorted(alike)],
        )

    def _number_quantities(self, amount: Amount, depths: dict[Quantity, int]) -> int:
        """Also notes how deeply each new operation nests others. Returns the greatest depth."""
        for quantity in amount.quantities():
            if quantity not in self.quantities:
                self.quantities[quantity] = len(self.quantities) + 1
                if inner := [self._number_quantities(x, depths) for x in quantity.operands]:
                    depths[quantity] = 1 + max(inner)
        return max((depths.get(quantity, 0) for quantity in amount.quantities()), default=0)

    @cached_property
    def _computed_row(self) -> dict[int, int]:
        return {column: row for row, column in enumerate(self.computed)}

    @cached_property
    def _blank_ends(self) -> Floats:
        return np.array([(0, 0), *((x.low, -x.high) for x in self.quantities)], float).reshape(
            -1, 1
        )

    def _field_ends(self, evidence: Evidence, truth: Bits) -> Floats:
        if not self.quantities:
            return np.zeros((2, len(evidence) * self.has_sums))
        ends = np.repeat(self._blank_ends, len(evidence), axis=1)
        places = np.array([2 * self.quantities[field] for field in self._fields], np.intp)
        rows = [self._computed_row[field.column] for field in self._fields]
        known = unpack(truth[[field.known for field in self._fields]], len(evidence))
        ends[places] = np.where(known, evidence.low[rows], ends[places])
        ends[places + 1] = np.where(known, -evidence.high[rows], ends[places + 1])
        return ends

    @cached_property
    def _flat_intervals(self) -> tuple[Groups, Ints, Floats, Floats]:
        sizes = np.fromiter(map(len, self.test_intervals), np.intp)
        flat = [interval for own in self.test_intervals for interval in own]
        low, high = np.array(flat, float).reshape(-1, 2).T[:, :, None]
        groups = Groups(map(range, np.cumsum(sizes) - sizes, np.cumsum(sizes)))
        return groups, self.test_column.repeat(sizes), low, high

    def _tested(self, cells: Cells) -> Bits:
        groups, columns, low, high = self._flat_intervals
        rows = cells.low.shape[1]
        inside = np.zeros((len(columns), -(-rows // 64)), np.uint64)
        step = max(1, _CELLS_IN_CACHE // (rows + 1))
        for start in range(0, len(inside), step):
            some = slice(start, start + step)
            least = cells.low[columns[some]]
            greatest = least if cells.high is cells.low else cells.high[columns[some]]
            inside[some] = pack((low[some] <= least) & (greatest <= high[some]))
        tests = groups.any(inside)
        for column, sets in cells.sets.items():
            for allowed, holders in sets:
                own = self.tests_by_column.members[column]
                passed = [x for x in own if intervals.covers(self.test_intervals[x], allowed)]
                tests[passed] |= pack(holders)
        return tests


_Passes = Callable[[_Layer], Bits | np.uint64]


def _inputs(node: Node) -> Sequence[int]:
    if isinstance(node, AtLeast):
        excluded = (case.excluded for case in node.total.amount.cases())
        return sorted({*excluded, *node.total.averted_bounds, node.total.bounded})
    return node.inputs if isinstance(node, AnyOf | AllOf) else ()


def _read_by(amount: Amount, seen: set[Quantity]) -> Iterator[int]:
    """Every node that evaluating the amount looks at."""
    yield from (case.excluded for case in amount.cases())
    for quantity in amount.quantities():
        if quantity not in seen:
            seen.add(quantity)
            yield quantity.known
            for operand in quantity.operands:
                yield from _read_by(operand, seen)


def _depths(nodes: Sequence[Node], roots: Sequence[int]) -> dict[int, int]:
    """For each node that the roots need, in order: the longest path from it down to a test."""
    needs: dict[int, Sequence[int]] = dict.fromkeys(roots, ())
    for number in reversed(range(len(nodes))):
        if number in needs:
            node = nodes[number]
            read = _read_by(node.total.amount, set()) if isinstance(node, AtLeast) else ()
            needs[number] = [*_inputs(node), *read]
            needs |= dict.fromkeys(needs[number], ())
    depths: dict[int, int] = {}
    for number in sorted(needs):
        depths[number] = 1 + max((depths[x] for x in needs[number]), default=-1)
    return depths


def _grouped(keys: Sequence[int], size: int) -> list[list[int]]:
    """For each key from 0 up, the positions that hold it."""
    groups: list[list[int]] = [[] for _ in range(size)]
    for position, key in enumerate(keys):
        groups[key].append(position)
    return groups
