"""Full, local and minimised graphs (section 4), and the exposure gain EXP (section 5)."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any, Self

import numpy as np
import pandas as pd

from minexp.arrays import Groups, pack, unpack
from minexp.errors import MinExpError
from minexp.forms.minimization import Minimized
from minexp.forms.questions import Application, one_row
from minexp.rules.evidence import Evidence
from minexp.rules.logic import AtomicRule, Clause, Literal
from minexp.rules.ruleset import RuleSet
from minexp.solver.selection import Selector


@dataclass(frozen=True, eq=False)
class Graph:
    """Predicates, atomic rules and labels. Make one with `Graph.full` or `Graph.local`.

    Attributes:
        rules: For each label, its atomic rules. An exception appears as the ways to refute it.
        cost, bound: Of a minimised graph; they are equal if it is proved to be the cheapest.
    """

    rules: dict[str, list[AtomicRule]]
    _source: RuleSet
    _evidence: Evidence
    cost: float | None = None
    bound: float | None = None

    @classmethod
    def full(cls, rules: RuleSet) -> Self:
        """That of an imagined application which satisfies every predicate."""
        if rules.has_arithmetic:
            raise MinExpError("rules with arithmetic have no full graph; use Graph.local")
        tests, no_values = np.ones((len(rules.circuit.tests), 1), np.uint64), np.zeros((0, 1))
        return cls._of(rules, Evidence(tests, no_values, no_values))

    @classmethod
    def local(cls, rules: RuleSet, application: Application) -> Self:
        """What one application satisfies."""
        return cls._of(rules, rules.read(one_row(application)))

    @classmethod
    def _of(cls, rules: RuleSet, evidence: Evidence) -> Self:
        is_true = unpack(rules.circuit.evaluate(evidence), 1)[:, 0]
        held = {literal for literal, node in rules.compiled.literals.items() if is_true[node]}
        fired = iter(is_true[rules.compiled.rules])
        own = {
            label: [_narrowed(rule, held) for rule in alternatives if next(fired)]
            for label, alternatives in rules.rules.items()
        }
        return cls({label: some for label, some in own.items() if some}, rules, evidence)

    @property
    def labels(self) -> list[str]:
        return list(self.rules)

    @property
    def atomic_rules(self) -> list[AtomicRule]:
        return [rule for own in self.rules.values() for rule in own]

    @cached_property
    def predicates(self) -> list[Literal]:
        return list(dict.fromkeys(x for rule in self.atomic_rules for x in rule.predicates()))

    @property
    def fields(self) -> list[str]:
        """The fields that bear on the predicates, in the rule set's order."""
        circuit, nodes = self._source.circuit, self._source.compiled.literals
        marks = np.zeros((len(circuit.nodes), 1), np.uint64)
        marks[[nodes[predicate] for predicate in self.predicates]] = 1
        read = circuit.fields_of(circuit.reached(marks, circuit.evaluate(self._evidence)))
        return list(compress(self._source.fields, unpack(read, 1)[:, 0]))

    @property
    def optimal(self) -> bool:
        return self.cost is not None and self.cost == self.bound

    def minimized(self, costs: Mapping[str, float] | None = None, **options: Any) -> Self:
        """One rule for each label, on the cheapest fields. The options are those of `minimize`.

        A required field costs nothing here, as it is on the form in any case.
        """
        source = self._source
        selector = Selector(source.amended(costs), **options)
        every_label = np.ones((len(source.labels), 1), np.uint64)
        needed, gaps = selector.solve(self._evidence, every_label)
        evidence = source.circuit.showing(self._evidence, pack(needed))
        proofs = {
            label: [AtomicRule(tuple(clause[:1] for clause in own[0].conditions))]
            for label, own in self._of(source, evidence).rules.items()
        }
        cost = float(selector.costs @ needed[:, 0])
        return type(self)(proofs, source, evidence, cost, max(0, cost - float(gaps[0])))

    def exp(self, minimized: "Graph") -> float:
        """EXP = (p - p_min) / p, for the p predicates here and the p_min fields that are kept."""
        return 1 - len(minimized.fields) / len(self.predicates) if self.predicates else np.nan

    def __repr__(self) -> str:
        sizes = len(self.predicates), len(self.atomic_rules), len(self.labels)
        return "<Graph: predicates={}, atomic rules={}, labels={}>".format(*sizes)


def exposure(applications: pd.DataFrame, result: Minimized) -> pd.DataFrame:
    """For each application: the size of its local graph, and the two gains of its form.

    `exp` is the paper's, on the local graph, and NaN if that is empty. `form_gain` is the share of
    the fields that any rule reads which are withheld.
    """
    rules, circuit = result.rules, result.rules.circuit
    literals, users = rules.compiled.literals, defaultdict(list)
    for node, rule in zip(rules.compiled.rules, chain(*rules.rules.values()), strict=True):
        for literal in chain(*rule.clauses()):
            users[literal].append(node)
    nodes, rules_of = np.array([literals[x] for x in users], np.intp), Groups(users.values())
    counts = []
    for _, block in rules.read(applications).blocks(circuit.block_words):
        truth = circuit.evaluate(block)
        in_graph, marks = truth[nodes] & rules_of.any(truth), np.zeros_like(truth)
        np.bitwise_or.at(marks, nodes, in_graph)
        own = (
            in_graph,
            truth[rules.compiled.rules],
            circuit.fields_of(circuit.reached(marks, truth)),
        )
        counts.append([unpack(bits, len(block)).sum(axis=0) for bits in own])
    predicates, atomic_rules, fields = np.hstack(counts)
    is_read = [str(name) in rules.fields for name in result.forms.columns]
    sizes = pd.DataFrame(
        {
            "predicates": predicates,
            "atomic_rules": atomic_rules,
            "labels": result.labels.to_numpy().sum(axis=1),
            "fields": fields,
            "kept": result.forms.loc[:, is_read].notna().to_numpy().sum(axis=1),
        },
        applications.index,
    )
    return sizes.assign(
        exp=1 - sizes["kept"] / sizes["predicates"].where(sizes["predicates"] > 0),
        form_gain=1 - sizes["kept"] / len(rules.fields),
    )


def _narrowed(rule: AtomicRule, held: set[Literal]) -> AtomicRule:
    def true_of(clause: Clause) -> Clause:
        return tuple(predicate for predicate in clause if predicate in held)

    return AtomicRule(tuple(map(true_of, rule.clauses())))
