"""For one applicant: what proves each label, and what her form gives away all the same.

Every inference is drawn from the form and the rules alone, as the organisation could draw it.
"""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Mask, pack, unpack
from minexp.names import column_names
from minexp.rules import intervals
from minexp.rules.evidence import Evidence
from minexp.rules.gates import Test
from minexp.rules.logic import AtomicRule, Predicate
from minexp.rules.logic import Literal as Condition
from minexp.rules.ranges import spelled_range
from minexp.rules.ruleset import RuleSet
from minexp.rules.words import spelled_number
from minexp.solver.selection import Selector

_MAX_WAYS = 32  # in which one rule with choices is supposed to hold
_RIVALS = 50  # with which an inference is compared, which keeps the work linear
_SUPPOSING_SECONDS = 10  # A cheaper form is evidence whether or not it is the cheapest.


class Inference(NamedTuple):
    """`ruled_out`, which depends on blank fields, was not true of the full application.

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
    """What one form proves, and what it gives away. `str` lays it out for reading.

    Attributes:
        form: The disclosed fields and their values.
        blank: The other fields, but for those that the form shows not to apply.
        proofs: For each claimed label, a rule that the form proves.
        inferences: What follows about blank fields. Each is sound, but more may follow.
        cost, bound, optimal: As in `Minimized`.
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
        form = {
            name: spelled_number(cell) if isinstance(cell, float) else spelled_range(cell)
            for name, cell in self.form.items()
        }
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
    rules: RuleSet,
    row: pd.DataFrame,
    labels: pd.DataFrame,
    claims_all: bool,
    cost: float,
    bound: float,
    optimal: bool,
) -> Explanation:
    """Of one form. `rules` carries the costs and required fields that it was made with.

    If the applicant chose her claims, a label that she does not claim shows nothing.
    """
    cells = dict(zip(column_names(row), row.astype(object).iloc[0], strict=True))
    form = {field: cell for field, cell in cells.items() if not pd.isna(cell)}
    view = _View(rules, row, {*form, *rules.required}, rules.claims(labels, row.index))
    inferences = list(view.from_unclaimed()) if claims_all else []
    if optimal:
        inferences += view.from_cheapness(Selector(rules, _SUPPOSING_SECONDS))
    blank = [x for x in cells if x not in form and not _is_ruled_out(rules, x, form)]
    return Explanation(form, blank, view.proofs, _strongest(inferences), cost, bound, optimal)


def _is_ruled_out(rules: RuleSet, name: str, form: Mapping[str, Any]) -> bool:
    """Whether the form shows that this field does not apply, as its list is too short."""
    slots = rules.field(name).slots if name in rules.fields else ()
    counts = ((slot.number, form.get(slot.entries)) for slot in slots)
    ends = ((number, x.right if isinstance(x, pd.Interval) else x) for number, x in counts)
    return any(isinstance(most, Real) and most < number for number, most in ends)


class _View:
    """The rules as the organisation sees them, with the form in hand."""

    def __init__(self, rules: RuleSet, form: pd.DataFrame, settled: set[str], claims: Bits) -> None:
        circuit = self._circuit = rules.circuit
        self._evidence, self._node = rules.read(form, strict=False), rules.compiled.literals
        self._claimed = unpack(claims, 1)
        self._shown = np.array([field in settled for field in rules.fields], bool)
        truth = circuit.evaluate(self._evidence)
        possible = circuit.possible(self._evidence, truth, pack(~self._shown[:, None]))
        is_true, is_possible = unpack(truth, 1)[:, 0].tolist(), unpack(possible, 1)[:, 0].tolist()
        self.proofs: dict[str, AtomicRule] = {}
        # Each rule that could have held, with what each of its open clauses offers.
        self._undecided: list[tuple[str, list[list[Condition]]]] = []
        for label, own in rules.rules.items():
            for rule in own:
                clauses = [x for x in rule.clauses() if not any(is_true[self._node[y]] for y in x)]
                rest = [[x for x in clause if is_possible[self._node[x]]] for clause in clauses]
                if rest and all(rest):
                    self._undecided.append((label, rest))
        fired = iter(rules.compiled.rules.tolist())
        for (label, own), is_claimed in zip(rules.rules.items(), self._claimed[:, 0], strict=True):
            proved = [rule for rule in own if is_true[next(fired)]]
            if is_claimed:  # A range may straddle two rules, and so prove neither alone.
                self.proofs[label] = proved[0] if proved else _either(own)

    def from_unclaimed(self) -> Iterator[Inference]:
        for label, clauses in self._undecided:
            if label not in self.proofs:
                yield Inference(_rule(clauses), label, "unclaimed")

    def from_cheapness(self, selector: Selector) -> Iterator[Inference]:
        """Suppose that another rule held. If a cheaper form then proves every label, it did not."""
        ways = [
            (label, way)
            for label, clauses in self._undecided
            if label in self.proofs and math.prod(map(len, clauses)) <= _MAX_WAYS
            for way in product(*clauses)
            if all(isinstance(self._circuit.nodes[self._node[x]], Test) for x in way)
        ]
        form = self._evidence.take(np.zeros(len(ways), np.intp))
        supposed = unpack(form.tests, len(ways))
        for column, (_, way) in enumerate(ways):
            supposed[[test for x in way for test in self._implied_tests(x)], column] = True
        claims = pack(self._claimed.repeat(len(ways), axis=1))
        needed, _ = selector.solve(Evidence(pack(supposed), form.low, form.high), claims)
        for (label, way), fields in zip(ways, needed.T, strict=True):
            if _is_cheaper(fields, self._shown, selector.costs):
                yield Inference(_rule([[condition] for condition in way]), label, "cheaper")

    def _implied_tests(self, condition: Condition) -> list[int]:
        circuit = self._circuit
        test = circuit.nodes[self._node[condition]]
        assert isinstance(test, Test)
        return [
            x
            for x in circuit.tests_by_column.members[test.column]
            if isinstance(circuit.nodes[circuit.tests[x]], Test)
            and intervals.covers(circuit.test_intervals[x], test.intervals)
        ]


def _rule(clauses: list[list[Condition]]) -> AtomicRule:
    return AtomicRule(tuple(dict.fromkeys(map(tuple, clauses))))


def _either(rules: Sequence[AtomicRule]) -> AtomicRule:
    """The alternatives that have a single clause, as one."""
    clauses = [own[0] for rule in rules if len(own := list(rule.clauses())) == 1]
    return AtomicRule((tuple(chain.from_iterable(clauses)),))


def _subject(condition: Condition) -> str:
    return condition.field if isinstance(condition, Predicate) else str(condition.expression)


def _is_cheaper(fields: Mask, than: Mask, costs: Floats) -> bool:
    """By more than the solver's tolerance, which an optimal form may be off by."""
    return bool(costs @ fields < costs @ than * (1 - 1e-9) - 1e-5 * costs[costs > 0].min(initial=1))


def _strongest(inferences: list[Inference]) -> list[Inference]:
    """The shortest first, without those that plainly follow from others."""
    by_fields = defaultdict[frozenset[str], list[Inference]](list)
    for new in inferences:
        alike = by_fields[frozenset(map(_subject, new.ruled_out.predicates()))]
        if not any(_entails(new.ruled_out, old.ruled_out) for old in alike[-_RIVALS:]):
            weaker = [old for old in alike[-_RIVALS:] if _entails(old.ruled_out, new.ruled_out)]
            alike[-_RIVALS:] = [old for old in alike[-_RIVALS:] if old not in weaker] + [new]
    kept, untrue = [], defaultdict[str, list[Condition]](list)
    for new in sorted(chain(*by_fields.values()), key=lambda x: len(x.ruled_out.conditions)):
        clauses = new.ruled_out.conditions
        if not any(
            all(_narrower([x], untrue[_subject(x)][-_RIVALS:]) for x in own) for own in clauses
        ):
            kept.append(new)
            for predicate in clauses[0] if len(clauses) == 1 else ():
                untrue[_subject(predicate)].append(predicate)
    return kept


def _entails(rule: AtomicRule, other: AtomicRule) -> bool:
    return all(any(_narrower(x, y) for x in rule.conditions) for y in other.conditions)


def _narrower(clause: Sequence[Condition], other: Sequence[Condition]) -> bool:
    return all(any(x.implies(y) for y in other) for x in clause)
