"""From the circuit to the solver's graph: the ways in which each application proves its claims."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from minexp.arrays import Bits, Floats, Groups, Ints, Mask, runs, unpack
from minexp.rules.circuit import Circuit
from minexp.rules.evidence import Evidence
from minexp.rules.gates import AllOf, AnyOf, AtLeast, Known, Test
from minexp.solver.and_or import AndOr
from minexp.solver.threats import Options, Threats

_MOST_INLINED = 8  # inputs of a shared `and` that each option using it takes over


@dataclass(frozen=True)
class Choices:
    """What is left to choose on some rows, once the fields in `settled` are disclosed.

    Attributes:
        settled: (columns, words) Fields that are on the form in any case.
        options: (options, words) Those that the row meets, of the goals that are still open.
        nodes: (graph nodes, words) Those that are open.
        truth, open: The circuit's nodes that the full row proves, and those still to be proved.
    """

    settled: Bits
    options: Bits
    nodes: Bits
    truth: Bits
    open: Bits


class Proofs:
    """The full graph, of which each application has a part.

    It has a node for each field, then one for each label, then one for each gate that those need.
    Options of a goal that need the same nodes are one. A sum's options depend on the row's values,
    and are made by `Threats`; the node after a sum's own is its weighted goal.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit, self.n_fields = circuit, len(circuit.columns)
        self._first_gate = self.n_fields + len(circuit.labels)
        self._node_of = np.full(len(circuit.nodes), -1)
        self._node_of[circuit.tests] = circuit.test_column
        self._gates: list[int] = []
        self._sums: dict[int, Threats] = {}
        self._alike: dict[tuple[int, frozenset[int]], list[int]] = defaultdict(list)
        for label, root in enumerate(circuit.labels.tolist(), self.n_fields):
            self._add_options(label, root)
        for goal, gate in enumerate(self._gates, self._first_gate):  # The list grows meanwhile.
            if not isinstance(node := circuit.nodes[gate], AtLeast):
                self._add_options(goal, gate)
            elif goal - 1 not in self._sums or self._gates[goal - 1 - self._first_gate] != gate:
                self._sums[goal] = Threats(circuit, node)
                for inner in circuit.inputs(gate):
                    self._node(inner)
        self.n_nodes = self._first_gate + len(self._gates)
        self._members = Groups(self._alike.values())
        self._goal = np.array([goal for goal, _ in self._alike], np.intp)
        self._sizes = np.array([len(nodes) for _, nodes in self._alike], np.intp)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._needs = np.array([x for _, nodes in self._alike for x in sorted(nodes)], np.intp)

    def choices(self, evidence: Evidence, claims: Bits, given: Mask, presolve: bool) -> Choices:
        """For one block of rows. The first step of the presolve is taken here, on bitsets."""
        circuit = self.circuit
        truth = circuit.evaluate(evidence)
        claims = claims & truth[circuit.labels]
        settled = circuit.out_of_bounds(evidence) & np.bitwise_or.reduce(claims)
        settled[given] = ~np.uint64(0)
        if presolve:
            settled |= circuit.essential(claims, truth)
        unproved = truth & ~circuit.evaluate(circuit.showing(evidence, settled))
        is_open = circuit.reached(circuit.claimed_nodes(claims), unproved)
        labels = claims & unproved[circuit.labels]
        nodes = np.vstack([circuit.fields_of(is_open), labels, is_open[self._gates]])
        return Choices(settled, self._members.any(truth) & nodes[self._goal], nodes, truth, is_open)

    def has_open_sums(self, choices: Choices) -> Bits:
        """(words,)"""
        return np.asarray(np.bitwise_or.reduce(choices.nodes[list(self._sums)]))

    def graph(self, evidence: Evidence, choices: Choices, costs: Floats) -> tuple[AndOr, Ints]:
        """One graph for all the rows, and for each node its row times `n_nodes` plus its place."""
        rows, size = len(evidence), self.n_nodes
        is_open = unpack(choices.nodes, rows)
        row, option = _true_cells(choices.options, rows)
        owner = np.repeat(np.arange(len(option)), self._sizes[option])
        needs = self._needs[runs(self._starts[option], self._sizes[option])]
        unpaid = is_open[needs, row[owner]]
        owner, needs = owner[unpaid], needs[unpaid]
        weight = np.ones(len(option))
        parts = [Options(row * size + self._goal[option], weight, owner, row[owner] * size + needs)]
        if self._sums:
            parts += self._options_of_sums(evidence, choices, is_open)

        first = np.cumsum([0, *(len(part.goal) for part in parts)])
        owner = np.concatenate([part.option + x for part, x in zip(parts, first, strict=False)])
        goal, weight, _, node = map(np.concatenate, zip(*parts, strict=True))
        is_used = np.zeros(rows * size, bool)
        is_used[goal] = is_used[node] = True
        origin, place = np.flatnonzero(is_used), np.empty(rows * size, np.intp)
        place[origin] = np.arange(len(origin))
        own = origin % size
        cost = np.r_[costs, np.zeros(size - self.n_fields)][own]
        wanted = (self.n_fields <= own) & (own < self._first_gate)
        graph = AndOr.unordered(cost, wanted, place[goal], weight, owner, place[node])
        if not self._sums:
            return graph, origin
        graph, kept = graph.keeping(graph.in_play(np.ones(graph.n_options, bool)))
        return graph, origin[kept]

    def _options_of_sums(
        self, evidence: Evidence, choices: Choices, is_open: Mask
    ) -> list[Options]:
        ends, parts = self.circuit.ends(evidence, choices.truth), []
        for goal, threats in self._sums.items():
            if len(rows := np.flatnonzero(is_open[goal])):
                own = threats.options(rows, ends, choices.truth, choices.open)
                start = rows[own.goal // 2] * self.n_nodes
                node = np.where(own.node < 0, goal + 1, self._node_of[own.node])
                goals = start + goal + own.goal % 2
                parts.append(Options(goals, own.weight, own.option, start[own.option] + node))
        return parts

    def _add_options(self, goal: int, gate: int) -> None:
        nodes = self.circuit.nodes
        node = nodes[gate]
        for way in node.inputs if isinstance(node, AnyOf) else [gate]:
            inner = nodes[way]
            is_own = way == gate and goal >= self._first_gate
            is_inlined = isinstance(inner, AllOf) and (is_own or self._is_small(inner))
            needs = inner.inputs if isinstance(inner, AllOf) and is_inlined else [way]
            self._alike[goal, frozenset(map(self._node, needs))].append(way)

    def _is_small(self, gate: AllOf) -> bool:
        """A plain rule counts as small, however long it is."""
        inputs = [self.circuit.nodes[number] for number in gate.inputs]
        return sum(not isinstance(node, Test | Known) for node in inputs) <= _MOST_INLINED

    def _node(self, gate: int) -> int:
        if self._node_of[gate] < 0:
            self._node_of[gate] = self._first_gate + len(self._gates)
            self._gates += [gate] * (2 if isinstance(self.circuit.nodes[gate], AtLeast) else 1)
        return int(self._node_of[gate])


def _true_cells(bits: Bits, rows: int) -> tuple[Ints, Ints]:
    """The row and the position of every bit that is set, row by row."""
    used = np.flatnonzero(bits.any(axis=1))
    row, position = np.divmod(np.flatnonzero(unpack(bits[used], rows).T), max(1, len(used)))
    return row, used[position]
