"""For one applicant: what proves each label, and what her form gives away all the same.

Every inference is drawn from the form and the rules alone, as the organisation could draw it.
"""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Floats, Mask, pack, unpack
from minexp.logic import AtomicRule, Predicate, spelled_number
from minexp.minimizer import Minimizer
from minexp.names import column_names
from minexp.ruleset import RuleSet

_MAX_WAYS = 32  # in which one rule with choices is supposed to hold
_RIVALS = 50  # with which an inference is compared, which keeps the work linear
_SUPPOSING_SECONDS = 10  # A cheaper form is evidence whether or not it is the cheapest.


class Inference(NamedTuple):
    """`ruled_out`, which reads blank fields only, was not true of the full application.

    Either it is false, or the applicant could not fill in a field that it reads.
    """

    ruled_out: AtomicRule
    label: str
    reason: Literal["unclaimed", "cheaper"]

    def __str__(self) -> str:
        clauses = self.ruled_out.conditions
        if len(clauses) == 1 or all(len(clause) == 1 for clause in clauses):
            joint = " and " if len(clauses) == 1 else " or "
            fact = joint.join(str(x.negated()) for clause in clauses for x in clause)
        else:
            fact = f"not ({self.ruled_out})"
        if self.reason == "unclaimed":
            return f"{fact}, since {self.label} is not claimed"
        return f"{fact}, since {self.label} would have had a cheaper proof"


@dataclass(frozen=True)
class Explanation:
    """Attributes:
    form: The disclosed fields and their values.
    blank: The other fields.
    proofs: For each label, a rule that the form proves.
    inferences: What follows about blank fields. Each is sound, but more may follow.
    """

    form: dict[str, Any]
    blank: list[str]
    proofs: dict[str, AtomicRule]
    inferences: list[Inference]
    cost: float
    bound: float
    optimal: bool

    def sections(self) -> dict[str, list[str]]:
        """Headings, and the lines under each."""
        proved = "proved the least" if self.optimal else f"none is below {self.bound:g}"
        form = {x: spelled_number(v) if isinstance(v, float) else v for x, v in self.form.items()}
        sections = {
            f"Disclosed, at a cost of {self.cost:g} ({proved}):": _lines(form),
            "Proved:": _lines(self.proofs),
            "Left blank, which does not make them secret:": textwrap.wrap(
                ", ".join(self.blank), 96
            ),
            "What follows if those were filled in (more may follow):": list(
                map(str, self.inferences)
            ),
        }
        return {title: lines or ["-"] for title, lines in sections.items()}

    def __str__(self) -> str:
        return "\n".join("\n  ".join([title, *lines]) for title, lines in self.sections().items())


def _lines(entries: Mapping[str, object]) -> list[str]:
    return [f"{name}: {value}" for name, value in entries.items()]


def explain(
    rules: RuleSet, row: pd.DataFrame, cost: float, bound: float, optimal: bool
) -> Explanation:
    """Of one form. `rules` carries the costs and required fields that it was made with."""
    cells = dict(zip(column_names(row), row.astype(object).iloc[0], strict=True))
    form = {field: cell for field, cell in cells.items() if not pd.isna(cell)}
    view = _View(rules, row, {*form, *rules.required})
    inferences = list(view.from_unclaimed())
    if optimal:
        inferences += view.from_cheapness(Minimizer(rules, _SUPPOSING_SECONDS))
    blank = [field for field in cells if field not in form]
    return Explanation(form, blank, view.proofs, _strongest(inferences), cost, bound, optimal)


class _View:
    """The rules as the organisation sees them, with the form in hand."""

    def __init__(self, rules: RuleSet, form: pd.DataFrame, settled: set[str]) -> None:
        circuit = self._circuit = rules.circuit
        self._true = unpack(circuit.tests(form), 1)[:, 0]
        self._shown = np.array([field in settled for field in rules.fields], bool)
        unknown = ~self._shown[circuit.test_field]
        self.proofs: dict[str, AtomicRule] = {}
        # Each rule that could have held, with the tests that each of its open clauses offers.
        self._undecided: list[tuple[str, list[list[int]]]] = []
        owned = ((label, rule) for label, own in rules.rules.items() for rule in own)
        for (label, rule), clauses in zip(owned, circuit.rule_gates.members, strict=True):
            tests = (circuit.clause_gates.members[clause] for clause in clauses)
            rest = [[x for x in own if unknown[x]] for own in tests if not self._true[own].any()]
            if not rest:
                self.proofs.setdefault(label, rule)
            elif all(rest):
                self._undecided.append((label, rest))

    def from_unclaimed(self) -> Iterator[Inference]:
        for label, clauses in self._undecided:
            if label not in self.proofs:
                yield Inference(self._rule(clauses), label, "unclaimed")

    def from_cheapness(self, minimizer: Minimizer) -> Iterator[Inference]:
        """Suppose that another rule held. If a cheaper form then proves every label, it did not."""
        ways = [
            (label, list(tests))
            for label, clauses in self._undecided
            if label in self.proofs and math.prod(map(len, clauses)) <= _MAX_WAYS
            for tests in product(*clauses)
        ]
        supposed = np.repeat(self._true[:, None], len(ways), axis=1)
        for column, (_, tests) in enumerate(ways):
            supposed[tests, column] = True
        needed, _ = minimizer.solve(pack(supposed), len(ways))
        for (label, tests), fields in zip(ways, needed.T, strict=True):
            if _is_cheaper(fields, self._shown, minimizer.costs):
                yield Inference(self._rule([[test] for test in tests]), label, "cheaper")

    def _rule(self, clauses: list[list[int]]) -> AtomicRule:
        predicates = self._circuit.test_predicates
        joined = (tuple(x for test in tests for x in predicates[test]) for tests in clauses)
        return AtomicRule(tuple(dict.fromkeys(joined)))


def _is_cheaper(fields: Mask, than: Mask, costs: Floats) -> bool:
    """By more than the solver's tolerance, which an optimal form may be off by."""
    return bool(costs @ fields < costs @ than * (1 - 1e-9) - 1e-5 * costs[costs > 0].min(initial=1))


def _strongest(inferences: list[Inference]) -> list[Inference]:
    """The shortest first, without those that plainly follow from others."""
    by_fields = defaultdict[frozenset[str], list[Inference]](list)
    for new in inferences:
        alike = by_fields[frozenset(x.field for x in new.ruled_out.predicates())]
        if not any(_entails(new.ruled_out, old.ruled_out) for old in alike[-_RIVALS:]):
            weaker = [old for old in alike[-_RIVALS:] if _entails(old.ruled_out, new.ruled_out)]
            alike[-_RIVALS:] = [old for old in alike[-_RIVALS:] if old not in weaker] + [new]
    kept, untrue = [], defaultdict[str, list[Predicate]](list)
    for new in sorted(chain(*by_fields.values()), key=lambda x: len(x.ruled_out.conditions)):
        clauses = new.ruled_out.conditions
        if not any(all(_narrower([x], untrue[x.field][-_RIVALS:]) for x in own) for own in clauses):
            kept.append(new)
            for predicate in clauses[0] if len(clauses) == 1 else ():
                untrue[predicate.field].append(predicate)
    return kept


def _entails(rule: AtomicRule, other: AtomicRule) -> bool:
    return all(any(_narrower(x, y) for x in rule.conditions) for y in other.conditions)


def _narrower(clause: Sequence[Predicate], other: Sequence[Predicate]) -> bool:
    return all(any(x.implies(y) for y in other) for x in clause)
