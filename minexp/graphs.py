"""Full, local and minimised graphs (section 4), and the exposure gain EXP (section 5)."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Mask, pack, unpack
from minexp.circuit import Gates
from minexp.errors import MinExpError
from minexp.logic import AtomicRule, Clause, Predicate
from minexp.minimization import Minimized
from minexp.minimizer import Minimizer
from minexp.names import positions
from minexp.ruleset import RuleSet

Application = pd.DataFrame | pd.Series | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Graph:
    """Predicates, atomic rules and labels. Make one with `Graph.full` or `Graph.local`.

    Attributes:
        rules: For each label, its atomic rules. An exception appears as the ways to refute it.
        cost, bound: Of a minimised graph; they are equal if it is proved to be the cheapest.
    """

    rules: dict[str, list[AtomicRule]]
    _source: RuleSet
    _tests: Bits
    cost: float | None = None
    bound: float | None = None

    @classmethod
    def full(cls, rules: RuleSet) -> Self:
        """That of an imagined application which satisfies every predicate."""
        return cls._where(rules, np.ones((len(rules.circuit.test_field), 1), np.uint64), None)

    @classmethod
    def local(cls, rules: RuleSet, application: Application) -> Self:
        """What one application satisfies."""
        row = _one_row(application)
        true = rules.circuit.predicates(row)
        held = {x for x, bits in zip(rules.circuit.predicate_list, true, strict=True) if bits[0]}
        return cls._where(rules, rules.circuit.tests_of(true), held)

    @classmethod
    def _where(cls, rules: RuleSet, tests: Bits, held: set[Predicate] | None) -> Self:
        fired = iter(unpack(rules.circuit.rules(tests), 1)[:, 0])
        own = {
            label: [_narrowed(rule, held) for rule in alternatives if next(fired)]
            for label, alternatives in rules.rules.items()
        }
        return cls({label: some for label, some in own.items() if some}, rules, tests)

    @property
    def labels(self) -> list[str]:
        return list(self.rules)

    @property
    def atomic_rules(self) -> list[AtomicRule]:
        return [rule for own in self.rules.values() for rule in own]

    @cached_property
    def predicates(self) -> list[Predicate]:
        return list(dict.fromkeys(x for rule in self.atomic_rules for x in rule.predicates()))

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(predicate.field for predicate in self.predicates))

    @property
    def optimal(self) -> bool:
        return self.cost is not None and self.cost == self.bound

    def minimized(self, costs: Mapping[str, float] | None = None, **options: Any) -> Self:
        """One rule for each label, on the cheapest fields. The options are those of `minimize`.

        A required field costs nothing here, as it is on the form in any case.
        """
        source = self._source
        minimizer = Minimizer(source.amended(costs), **options)
        needed, gaps = minimizer.solve(self._tests, 1)
        needed |= minimizer.given[:, None]
        kept = {field for field, shown in zip(source.fields, needed[:, 0], strict=True) if shown}
        held = {predicate for predicate in self.predicates if predicate.field in kept}
        tests = self._tests & pack(needed)[source.circuit.test_field]
        proofs = {
            label: [AtomicRule(tuple(clause[:1] for clause in own[0].conditions))]
            for label, own in self._where(source, tests, held).rules.items()
        }
        cost = float(minimizer.costs @ needed[:, 0])
        return type(self)(proofs, source, tests, cost, max(0, cost - float(gaps[0])))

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
    rules, circuit, rows = result.rules, result.rules.circuit, len(applications)
    true = circuit.predicates(applications)
    fired = circuit.rules(circuit.tests_of(true))
    users = defaultdict(list)
    for index, rule in enumerate(x for own in rules.rules.values() for x in own):
        for clause in rule.clauses():
            for predicate in clause:
                users[predicate].append(index)
    in_graph = true & Gates(users[predicate] for predicate in circuit.predicate_list).any(fired)
    of_field = defaultdict(list)
    for index, predicate in enumerate(circuit.predicate_list):
        of_field[predicate.field].append(index)
    shown: Mask = result.forms.iloc[:, positions(result.forms, rules.fields)].notna().to_numpy()
    sizes = pd.DataFrame(
        {
            "predicates": unpack(in_graph, rows).sum(axis=0),
            "atomic_rules": unpack(fired, rows).sum(axis=0),
            "labels": result.labels.to_numpy().sum(axis=1),
            "fields": unpack(Gates(of_field.values()).any(in_graph), rows).sum(axis=0),
            "kept": shown.sum(axis=1),
        },
        applications.index,
    )
    return sizes.assign(
        exp=1 - sizes["kept"] / sizes["predicates"].where(sizes["predicates"] > 0),
        form_gain=1 - sizes["kept"] / len(rules.fields),
    )


def _one_row(application: Application) -> pd.DataFrame:
    if not isinstance(application, pd.DataFrame):
        return pd.DataFrame([dict(application)])
    if len(application) != 1:
        raise MinExpError(f"expected one application, not {len(application):,}")
    return application


def _narrowed(rule: AtomicRule, held: set[Predicate] | None) -> AtomicRule:
    def true_of(clause: Clause) -> Clause:
        return tuple(predicate for predicate in clause if held is None or predicate in held)

    return AtomicRule(tuple(map(true_of, rule.clauses())))
