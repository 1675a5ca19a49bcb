"""For one applicant: what proves each label, and what her form gives away all the same.

Every inference is drawn from the form and the rules alone, as the organisation could draw it.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Floats, Mask, pack, unpack
from minexp.graphs import Application, one_row
from minexp.logic import AtomicRule, Clause, spelled_number
from minexp.minimization import Minimizer, field_costs, minimize
from minexp.names import column_names, listed
from minexp.ruleset import RuleSet

_MAX_WAYS = 32  # in which one rule with choices is supposed to hold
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

    def __str__(self) -> str:
        proved = "proved the least" if self.optimal else f"none is below {self.bound:g}"
        shown = (spelled_number(x) if isinstance(x, float) else x for x in self.form.values())
        sections: dict[str, Iterable[object]] = {
            f"Disclosed, at a cost of {self.cost:g} ({proved}):": map(
                "{}: {}".format, self.form, shown
            ),
            "Proved:": map("{}: {}".format, self.proofs, self.proofs.values()),
            "Left blank:": [", ".join(self.blank)] * bool(self.blank),
            "Given away all the same, if the fields were filled in:": self.inferences,
        }
        lines = []
        for title, entries in sections.items():
            lines += [title, *([f"  {entry}" for entry in entries] or ["  nothing found"])]
        return "\n".join([*lines, "Blank is not secret: more may follow, or be guessed."])


def explain(
    rules: RuleSet,
    application: Application,
    costs: Mapping[str, float] | None = None,
    required: Iterable[str] = (),
    **options: Any,
) -> Explanation:
    """Minimise one application, and explain the form. The arguments are those of `minimize`."""
    row, kept = one_row(application), listed((*rules.required, *listed(required)))
    result = minimize(rules, row, costs, kept, **options)
    cells = dict(zip(column_names(row), result.forms.astype(object).iloc[0], strict=True))
    form = {field: cell for field, cell in cells.items() if not pd.isna(cell)}
    view = _View(rules, result.forms, {*form, *kept})
    inferences = list(view.from_unclaimed())
    if result.optimal.iloc[0]:
        prices = field_costs(rules, costs, cells)
        inferences += view.from_cheapness(Minimizer(rules, prices, kept, _SUPPOSING_SECONDS))
    return Explanation(
        form,
        [field for field in cells if field not in form],
        view.proofs,
        _strongest(inferences),
        float(result.cost.iloc[0]),
        float(result.bound.iloc[0]),
        bool(result.optimal.iloc[0]),
    )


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
    """The shortest first, and none that another one implies."""
    kept: list[Inference] = []
    for new in sorted(inferences, key=lambda inference: len(inference.ruled_out.conditions)):
        if not any(_entails(new.ruled_out, old.ruled_out) for old in kept):
            kept = [old for old in kept if not _entails(old.ruled_out, new.ruled_out)] + [new]
    return kept


def _entails(rule: AtomicRule, other: AtomicRule) -> bool:
    return all(any(_narrower(x, y) for x in rule.conditions) for y in other.conditions)


def _narrower(clause: Clause, other: Clause) -> bool:
    return all(any(x.implies(y) for y in other) for x in clause)
