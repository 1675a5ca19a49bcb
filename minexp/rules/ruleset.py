"""Collection rules: for each label, the atomic rules that grant it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from datetime import date
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import numpy as np
import pandas as pd

from minexp.arrays import Bits, pack, unpack
from minexp.errors import MinExpError
from minexp.names import column_names, listed, near_match
from minexp.rules import rule_file
from minexp.rules.circuit import Circuit
from minexp.rules.compiled import Compiled, Places
from minexp.rules.definitions import Definitions, located, place_of
from minexp.rules.evidence import Evidence
from minexp.rules.expressions import Kind
from minexp.rules.fields import Field
from minexp.rules.logic import AtomicRule, Formula, Literal
from minexp.rules.syntax import parse_rule
from minexp.rules.tokens import read_value
from minexp.scoring import checked_costs

MAX_PREDICATES = 1_000_000

Claim = Iterable[str] | pd.DataFrame | None


class RuleSet:
    """A multi-label classifier made of rules. It never changes.

    Make one with `from_dict`, `load` or `rules_from_model`.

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
        *,
        definitions: Definitions | None = None,
        places: Places | None = None,
    ) -> None:
        if not rules:
            raise MinExpError("there are no labels")
        for label in rules:
            if not isinstance(label, str) or not label.strip():
                raise MinExpError(f"a label must be a name, not {label!r}")
        self._rules = {str(label): tuple(dict.fromkeys(own)) for label, own in rules.items()}
        self.labels = tuple(self._rules)
        self.definitions = definitions or Definitions()
        self._compiled = Compiled(self._rules, self.definitions, places or {})
        self._fields = {name: x.field for name, x in self._compiled.form.columns.items()}
        self.fields: dict[str, Kind] = {name: own.kind for name, own in self._fields.items()}
        self.costs = checked_costs(costs)
        self.required = self._with_entries(required)

    @property
    def rules(self) -> Mapping[str, tuple[AtomicRule, ...]]:
        return MappingProxyType(self._rules)

    @property
    def field_order(self) -> list[str]:
        """The fields that the rules read, as a form would list them: the declared ones first."""
        declared = [name for name in self._compiled.form.declared if name in self.fields]
        return list(dict.fromkeys([*declared, *self.fields]))

    @property
    def has_arithmetic(self) -> bool:
        """Whether some condition is a sum over several fields."""
        return self.circuit.has_sums

    @classmethod
    def from_dict(
        cls,
        rules: Mapping[str, str | Iterable[str]],
        costs: Mapping[str, float] | None = None,
        required: Iterable[str] = (),
        *,
        fields: Mapping[str, Any] | None = None,
        tables: Mapping[str, Any] | None = None,
        define: Mapping[str, Any] | None = None,
    ) -> Self:
        """Rules from text. The arguments are the sections of a rule file.

        Args:
            rules: Each label's alternatives, as in `{"aid": ["age >= 80", "pension <= 10000"]}`.
            costs: Of disclosing a field, where that is not 1.
            required: Fields that every form keeps.
            fields: Kinds and ranges, as in `{"age": "whole number from 0 to 120"}`, and lists.
            tables: Lookup tables and named lists, as in `{"limit": [15000, 20000]}`.
            define: Named concepts, as in `{"spare": "income - 12 * rent"}`.
        """
        parsed, places = _parsed(rules)
        definitions = Definitions.read(fields, tables, define)
        return cls(parsed, costs, required, definitions=definitions, places=places)

    @classmethod
    def from_ordered(
        cls, ordered: Iterable[tuple[Sequence[Literal], Collection[str]]], labels: Iterable[str]
    ) -> Self:
        """From a list of (predicates, labels granted) in which the first match decides.

        Each earlier entry that withholds a label becomes an exception to its rules.
        """
        rules: dict[str, list[AtomicRule]] = {label: [] for label in labels}
        refusals: dict[str, list[Sequence[Literal]]] = {label: [] for label in rules}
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
        """Read a YAML rule file, or a DMN model if the name ends in `.dmn`.

        A mistake is a `MinExpError` that names its line, or in DMN its decision.
        """
        try:
            if Path(path).suffix.lower() == ".dmn":
                from minexp.rules.dmn import read_dmn  # noqa: PLC0415

                rules, definitions = read_dmn(Path(path))
                return cls(rules, definitions=definitions)
            return cls._from_sections(rule_file.read(Path(path)))
        except MinExpError as error:
            joint = ", " if str(error).startswith("line ") else ": "
            raise MinExpError(f"{path}{joint}{error}") from error

    @classmethod
    def _from_sections(cls, sections: dict[str, Any]) -> Self:
        parsed, places = _parsed(sections.get("rules", {}))
        fields, tables, define = map(sections.get, ("fields", "tables", "define"))
        definitions = Definitions.read(fields, tables, define, sections.get("version") == "2")
        costs = {field: _cost(field, text) for field, text in sections.get("costs", {}).items()}
        required = sections.get("required", ())
        rules = cls(parsed, costs, required, definitions=definitions, places=places)
        for field in costs:
            with located(field.place):
                if field not in rules._priced_names():
                    raise MinExpError(f"no rule reads {field!r}{near_match(field, rules.fields)}")
        return rules

    def amended(
        self, costs: Mapping[str, float] | None = None, required: Iterable[str] = ()
    ) -> Self:
        """The same rules, with these costs in place of their own, and more required fields."""
        given, other = checked_costs(costs), copy(self)
        other.costs = self.costs | given
        other.required = self._with_entries([*self.required, *listed(required)])
        if given and (unread := sorted(given.keys() - other._priced_names())):
            hint = near_match(unread[0], other.fields)
            raise MinExpError(f"{unread[0]!r} has a cost, but no rule reads it{hint}")
        return other

    def extended(self, other: "RuleSet | Mapping[str, str | Iterable[str]]") -> "RuleSet":
        """These rules and more, such as written rules beside a model's.

        Args:
            other: A rule set, or rules as text, which may use the labels and concepts here. A
                label that is in both gets the alternatives of both.
        """
        costs, required = self.costs, self.required
        more: Mapping[str, Sequence[AtomicRule]]
        places: Places = {}
        if isinstance(other, RuleSet):
            more, costs, required = other.rules, costs | other.costs, (*required, *other.required)
            definitions = self._explicit_definitions(more).merged(
                other._explicit_definitions(self.labels)
            )
        else:
            more, places = _parsed(other)
            definitions = self._explicit_definitions(more)
        rules = {x: [*self._rules.get(x, ()), *more.get(x, ())] for x in (*self.labels, *more)}
        return RuleSet(rules, costs, required, definitions=definitions, places=places)

    def field(self, name: str) -> Field:
        """What a field holds. For text without stated values, see `words`."""
        if name not in self._fields:
            raise MinExpError(f"no rule reads {name!r}{near_match(name, self.fields)}")
        return self._fields[name]

    def words(self, name: str) -> tuple[str, ...]:
        """The categories that the rules name for a field, or that it is declared to have."""
        words = self._compiled.form.columns[self.field(name).name].words
        return tuple(str(spelling) for _, spelling in words.values())

    def cost(self, name: str) -> float:
        """What disclosing a field costs. `members.age` prices the age of every member."""
        general = self._fields[name].general_name if name in self._fields else name
        return self.costs.get(name, self.costs.get(general, 1.0))

    def to_dict(self) -> dict[str, list[str]]:
        """Each label's atomic rules, as text."""
        return {label: [str(rule) for rule in own] for label, own in self._rules.items()}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a rule file, in format 1 if that can hold the rules."""
        priced = self._priced_names()
        costs = {x: int(y) if y.is_integer() else y for x, y in self.costs.items() if x in priced}
        sections = {"version": 1, "required": list(self.required), "costs": costs}
        has_formulas = any(isinstance(literal, Formula) for literal in self.compiled.literals)
        if has_formulas or self.definitions.names_labels:
            sections |= {"version": 2} | self._explicit_definitions().written()
        rule_file.write(Path(path), sections | {"rules": self.to_dict()})

    def decide(self, applications: pd.DataFrame) -> pd.DataFrame:
        """For each application and label: do the known fields prove it?"""
        return self.label_table(self.circuit.proves(self.read(applications)), applications.index)

    def verify(self, forms: pd.DataFrame, claimed: pd.DataFrame) -> "pd.Series[bool]":
        """Whether each form proves every label claimed for it. `claimed` is like `decide`'s."""
        evidence = self.read(forms, strict=False)
        misses = self.circuit.misses(evidence, self.claims(claimed, forms.index))
        return pd.Series(~unpack(misses, len(forms)), forms.index)

    def check_columns(self, names: Iterable[str]) -> None:
        """Refuse a table with these columns if they suggest that a rule was misunderstood."""
        spelled = {_plain(name): name for name in names}
        for word, field in self._compiled.bare_words.items():
            column = spelled.get(_plain(word), field)
            if _plain(column) != _plain(field) and self.fields.get(word, "text") == "text":
                raise MinExpError(
                    f"the rules compare {field!r} with {word}, which is also a column; "
                    f'write ({word}) to mean the column, or "{word}" to mean the text'
                )
        for label in self.fields.keys() & set(self.labels):
            if _plain(label) not in spelled:
                raise MinExpError(
                    f"there is no column {label!r}; write label({label}) for the label"
                )

    # What the rest of the library works with.

    @property
    def compiled(self) -> Compiled:
        if self._compiled.today not in (None, date.today()):
            self._compiled = Compiled(self._rules, self.definitions, {})
        return self._compiled

    @property
    def circuit(self) -> Circuit:
        return self.compiled.circuit

    def is_in_a_list(self, name: str) -> bool:
        declared = self._compiled.form.declared
        return name in declared and bool(declared[name].slots)

    def read(self, table: pd.DataFrame, strict: bool = True) -> Evidence:
        self.check_columns(column_names(table))
        return self.circuit.read(table, strict)

    def label_table(self, labels: Bits, index: "pd.Index[Any]") -> pd.DataFrame:
        return pd.DataFrame(unpack(labels, len(index)).T, index, list(self.labels))

    def claims(self, claim: Claim, index: "pd.Index[Any]") -> Bits:
        """(labels, words) From some labels, a table like `decide`'s, or None for every label."""
        names = self.labels if claim is None else listed(claim)  # type: ignore[arg-type]
        place = {label: number for number, label in enumerate(self.labels)}
        for name in names:
            if name not in place:
                raise MinExpError(f"there is no label {name!r}{near_match(name, self.labels)}")
        marks: Any = True
        if isinstance(claim, pd.DataFrame):
            if not claim.index.equals(index):
                raise MinExpError("the forms and the claims must have the same index")
            if not claim.isin([True, False]).all(axis=None):
                raise MinExpError("each claim must be True or False")
            marks = claim.to_numpy(bool).T
        claims = np.zeros((len(place), len(index)), bool)
        claims[[place[name] for name in names]] = marks
        return pack(claims)

    def _priced_names(self) -> set[str]:
        declared = self._compiled.form.declared.values()
        general = (own.general_name for own in declared)
        return {*self.fields, *self.required, *self._compiled.form.declared, *general}

    def _with_entries(self, names: Iterable[str]) -> tuple[str, ...]:
        """`members.age` stands for the age of every member."""
        entries: dict[str, list[str]] = {}
        for own in self._compiled.form.declared.values():
            entries.setdefault(own.general_name, []).append(own.name)
        return listed(x for name in listed(names) for x in entries.get(name, [name]))

    def _explicit_definitions(self, labels: Iterable[str] = ()) -> Definitions:
        """For format 2, in which a field that is named like a label must be declared."""
        names = {*self.labels, *labels}
        alike = {x: own for x, own in self._fields.items() if x in names and not own.slots}
        return replace(self.definitions, fields=self.definitions.fields | alike, names_labels=True)

    def _identity(self) -> object:
        tables, concepts = self.definitions.tables, self.definitions.concepts
        return self._rules, self._fields, tables, concepts, self.costs, self.required

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RuleSet):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(frozenset(self._rules.items()))

    def __repr__(self) -> str:
        rules = sum(map(len, self._rules.values()))
        return f"<RuleSet: labels={len(self.labels)}, rules={rules}, fields={len(self.fields)}>"


def _plain(name: str) -> str:
    return re.sub(r"[\s_]+", "_", name.strip().casefold())


def _cost(field: str, text: object) -> float:
    with located(place_of(text, place_of(field, "costs"))):
        cost = read_value(text) if isinstance(text, str) else None
        if not isinstance(cost, float) or cost < 0:
            raise MinExpError("a cost is a number from 0 up, as in 2 or 0.5")
    return cost


def _parsed(written: Mapping[str, Any]) -> tuple[dict[str, list[AtomicRule]], Places]:
    rules: dict[str, list[AtomicRule]] = {label: [] for label in written}
    places: dict[AtomicRule, str] = {}
    size = 0
    for label, own in written.items():
        is_list = isinstance(own, Iterable) and not isinstance(own, str | Mapping)
        for number, text in enumerate(own if is_list else [own], 1):
            first = next(iter(text), None) if isinstance(text, Mapping | list) else text
            place = place_of(first, place_of(label, f"{label!r}, rule {number}"))
            with located(place):
                if first is not text and place.startswith("line "):
                    raise MinExpError("expected plain text; is a colon or an indent astray?")
                if not isinstance(text, str):
                    raise MinExpError(f"a rule is text, not {type(text).__name__}")
                alternatives = parse_rule(text)
                size += sum(1 for rule in alternatives for _ in rule.predicates())
                if size > MAX_PREDICATES:
                    raise MinExpError(f"the rules pass the limit of {MAX_PREDICATES:,} predicates")
            rules[label] += alternatives
            places |= dict.fromkeys(alternatives, place)
    return rules, places
