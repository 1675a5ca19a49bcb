"""Collection rules: for each label, the atomic rules that grant it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Self

import pandas as pd

from minexp import rule_file
from minexp.arrays import unpack
from minexp.circuit import Circuit
from minexp.errors import MinExpError
from minexp.logic import AtomicRule, Kind, Predicate, kind_of
from minexp.names import listed, near_match
from minexp.rule_file import Written
from minexp.scoring import checked_costs
from minexp.syntax import parse

MAX_PREDICATES = 1_000_000


class RuleSet:
    """A multi-label classifier made of rules. It never changes.

    Attributes:
        rules: The atomic rules of each label. Any one of them grants it.
        labels: Every label, in order.
        fields: Every field that a rule reads, with its kind: yes/no, number, date or text.
        costs: What disclosing a field costs, where that is not 1.
        required: Fields that every form keeps.
    """

    def __init__(
        self,
        rules: Mapping[str, Iterable[AtomicRule]],
        costs: Mapping[str, float] | None = None,
        required: Iterable[str] = (),
    ) -> None:
        self._rules = {label: tuple(dict.fromkeys(own)) for label, own in rules.items()}
        self.labels = tuple(self._rules)
        if not self.labels:
            raise MinExpError("there are no labels")
        self.fields: dict[str, Kind] = {}
        for label, own in self._rules.items():
            if not isinstance(label, str) or not label.strip():
                raise MinExpError(f"a label must be a name, not {label!r}")
            _note_kinds(own, self.fields)
        self.costs = checked_costs(costs)
        self.required = listed(required)

    @property
    def rules(self) -> Mapping[str, tuple[AtomicRule, ...]]:
        return MappingProxyType(self._rules)

    @classmethod
    def from_dict(
        cls,
        rules: Mapping[str, str | Iterable[str]],
        costs: Mapping[str, float] | None = None,
        required: Iterable[str] = (),
    ) -> Self:
        """From each label's alternatives, as in `{"aid": ["age >= 80", "pension <= 10000"]}`."""
        written = {
            label: [
                Written(text, f"{label!r}, rule {number}")
                for number, text in enumerate(own if _is_list(own) else [own], 1)
            ]
            for label, own in rules.items()
        }
        return cls(_parsed(written), costs, required)

    @classmethod
    def from_ordered(
        cls, ordered: Iterable[tuple[Sequence[Predicate], Collection[str]]], labels: Iterable[str]
    ) -> Self:
        """From a list of (predicates, labels granted) in which the first match decides.

        Each earlier entry that withholds a label becomes an exception to its rules.
        """
        rules: dict[str, list[AtomicRule]] = {label: [] for label in labels}
        refusals: dict[str, list[Sequence[Predicate]]] = {label: [] for label in rules}
        for predicates, granted in ordered:
            for label, own in rules.items():
                if label in granted:
                    own.append(AtomicRule.of(predicates, refusals[label]))
                else:
                    refusals[label].append(predicates)
            if not predicates:
                break
        return cls(rules)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a YAML rule file. A mistake is a ValueError that names its line."""
        try:
            content = rule_file.read(Path(path))
            rules = cls(_parsed(content.rules), content.costs, content.required)
            for field, place in content.priced_at.items():
                if field not in rules.fields and field not in rules.required:
                    hint = near_match(field, rules.fields)
                    raise MinExpError(f"{place}: no rule reads {field!r}{hint}")
        except ValueError as error:
            joint = ", " if str(error).startswith("line ") else ": "
            raise MinExpError(f"{path}{joint}{error}") from error
        return rules

    def amended(
        self, costs: Mapping[str, float] | None = None, required: Iterable[str] = ()
    ) -> Self:
        """The same rules, with these costs in place of their own, and more required fields."""
        given, other = checked_costs(costs), copy(self)
        other.costs, other.required = (
            self.costs | given,
            listed([*self.required, *listed(required)]),
        )
        known = {*other.fields, *other.required}
        for field in sorted(given.keys() - known):
            raise MinExpError(
                f"{field!r} has a cost, but no rule reads it{near_match(field, known)}"
            )
        other.circuit = self.circuit
        return other

    def to_dict(self) -> dict[str, list[str]]:
        return {label: [str(rule) for rule in own] for label, own in self._rules.items()}

    def save(self, path: str | PathLike[str]) -> None:
        used = {x: cost for x, cost in self.costs.items() if x in self.fields or x in self.required}
        rule_file.write(Path(path), self.to_dict(), used, self.required)

    def decide(self, applications: pd.DataFrame) -> pd.DataFrame:
        """For each application and label: do the known fields prove it?"""
        circuit = self.circuit
        granted = unpack(circuit.labels(circuit.tests(applications)), len(applications))
        return pd.DataFrame(granted.T, applications.index, list(self.labels))

    def verify(self, forms: pd.DataFrame, claimed: pd.DataFrame) -> "pd.Series[bool]":
        """Whether each form proves every label claimed for it. `claimed` is like `decide`'s."""
        for label in claimed.columns.difference(list(self.labels)):
            raise MinExpError(f"there is no label {label!r}{near_match(label, self.labels)}")
        if not claimed.index.equals(forms.index):
            raise MinExpError("the forms and the claims must have the same index")
        if not claimed.isin([True, False]).all(axis=None):
            raise MinExpError("each claim must be True or False")
        return (self.decide(forms)[claimed.columns] | ~claimed.astype(bool)).all(axis=1)

    @cached_property
    def circuit(self) -> Circuit:
        return Circuit(self._rules, self.fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RuleSet):
            return NotImplemented
        mine, theirs = ((x._rules, x.fields, x.costs, x.required) for x in (self, other))
        return mine == theirs

    def __hash__(self) -> int:
        return hash(frozenset(self._rules.items()))

    def __repr__(self) -> str:
        rules = sum(map(len, self._rules.values()))
        return f"<RuleSet: labels={len(self.labels)}, rules={rules}, fields={len(self.fields)}>"


def _is_list(rules: object) -> bool:
    return isinstance(rules, Iterable) and not isinstance(rules, str | Mapping)


def _parsed(written: Mapping[str, list[Written]]) -> dict[str, list[AtomicRule]]:
    rules: dict[str, list[AtomicRule]] = {label: [] for label in written}
    kinds: dict[str, Kind] = {}
    size = 0
    for label, own in written.items():
        for text, place in own:
            try:
                if not isinstance(text, str):
                    raise MinExpError(f"a rule is text, not {type(text).__name__}")
                alternatives = parse(text)
                size += _note_kinds(alternatives, kinds)
                if size > MAX_PREDICATES:
                    raise MinExpError(f"the rules pass the limit of {MAX_PREDICATES:,} predicates")
            except ValueError as error:
                raise MinExpError(f"{place}: {error}") from error
            rules[label] += alternatives
    return rules


def _note_kinds(rules: Iterable[AtomicRule], kinds: dict[str, Kind]) -> int:
    """Record the kind of each field, which must be the same throughout. Counts the predicates."""
    predicates = [predicate for rule in rules for predicate in rule.predicates()]
    for predicate in predicates:
        for kind in map(kind_of, predicate.values):
            if (earlier := kinds.setdefault(predicate.field, kind)) != kind:
                hint = "; quotes make a value text" if "text" in (kind, earlier) else ""
                raise MinExpError(f"{predicate.field!r} is used as {earlier} and as {kind}{hint}")
    return len(predicates)
