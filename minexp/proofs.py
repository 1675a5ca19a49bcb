"""The ways to prove each label, as the solver's graph, and those open to each application."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from minexp.arrays import Bits, Floats, Ints, Mask, unpack
from minexp.circuit import Circuit, Gates
from minexp.solver.graph import AndOr

_WORDS_AT_ONCE = 15  # of rows: turning more of them on their side would leave the cache


class Proofs:
    """`graph` has a node for each field, then for each label, then for each clause with a choice.

    Rules of one label that need the same nodes are one option. A `given` field is on the form in
    any case, so no option needs it.
    """

    def __init__(self, circuit: Circuit, costs: Floats, given: Mask) -> None:
        self._circuit, self.n_fields = circuit, len(costs)
        field, clauses = circuit.test_field.tolist(), circuit.clause_gates.members
        free = set(np.flatnonzero(given).tolist())
        first_choice = self.n_fields + len(circuit.label_gates.members)
        self._choices = [clause for clause, tests in enumerate(clauses) if len(tests) > 1]
        node_of = [field[tests[0]] for tests in clauses]
        for node, clause in enumerate(self._choices, first_choice):
            node_of[clause] = node

        alike = defaultdict(list)
        users: dict[int, list[int]] = {clause: [] for clause in self._choices}
        for label, rules in enumerate(circuit.label_gates.members, self.n_fields):
            for rule in rules:
                own = circuit.rule_gates.members[rule]
                alike[label, frozenset(node_of[clause] for clause in own) - free].append(rule)
                for clause in users.keys() & own:
                    users[clause].append(rule)
        self._rule_gates, self._user_gates = Gates(alike.values()), Gates(users.values())
        witnesses = [
            (c, test) for c, clause in enumerate(self._choices) for test in clauses[clause]
        ]
        self._witness_choice, self._witness_test = np.array(witnesses, np.intp).reshape(-1, 2).T

        options = [*alike, *((first_choice + c, {field[test]} - free) for c, test in witnesses)]
        edges = sorted((g, node, i) for i, (g, nodes) in enumerate(options) for node in nodes)
        _, edge_node, edge_option = np.array(edges, np.intp).reshape(-1, 3).T.copy()
        nodes = np.arange(first_choice + len(self._choices))
        self.graph = AndOr(
            np.r_[costs, np.zeros(len(nodes) - self.n_fields)],
            (self.n_fields <= nodes) & (nodes < first_choice),
            np.array([goal for goal, _ in options], np.intp),
            edge_option,
            edge_node,
        )

    def local(self, tests: Bits, rows: int) -> tuple[NDArray[np.uint8], Ints]:
        """The distinct local graphs, each as its packed options, and which of them each row has."""
        fired = self._circuit.rules(tests)
        witnesses = tests[self._witness_test] & self._user_gates.any(fired)[self._witness_choice]
        options = np.vstack([self._rule_gates.any(fired), witnesses])
        packed = np.zeros((rows, -(-len(options) // 8)), np.uint8)
        for word in range(0, options.shape[1], _WORDS_AT_ONCE):
            some = packed[64 * word : 64 * (word + _WORDS_AT_ONCE)]
            some[:] = np.packbits(
                unpack(options[:, word:][:, :_WORDS_AT_ONCE], len(some)).T.copy(), 1
            )
        which = pd.factorize(np.array([row.tobytes() for row in packed], object))[0]
        return packed[np.unique(which, return_index=True)[1]], which
