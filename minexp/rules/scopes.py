"""Which field a name means, inside and outside the entries of a list."""

import math
from collections.abc import Mapping
from decimal import Decimal

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.rules import intervals
from minexp.rules.expressions import Items, Kind, Span, Value, kind_of
from minexp.rules.fields import Field, Slot
from minexp.rules.gates import AllOf, AnyOf, Column, Gates, Known, Test, as_number
from minexp.rules.intervals import Intervals
from minexp.rules.words import folded

Scope = tuple[Slot, ...]  # the entries being looked at, from the outermost list inwards


class OutOfScopeError(MinExpError):
    """A field of a list's entries is named outside that list."""


class Form:
    """The declared fields, and a column for each field that the rules read.

    Attributes:
        declared: By name, with the lists expanded.
        columns: By name, in the order of their first use.
        hides_names: Whether a field of an entry is named like a field outside it.
    """

    def __init__(self, gates: Gates, declared: Mapping[str, Field]) -> None:
        self._gates = gates
        self.declared = {x.name: x for own in declared.values() for x in own.expanded()}
        self.columns: dict[str, Column] = {}
        self._lists = {
            inner.name: own.general_name for own in self.declared.values() for inner in own.each
        }
        self.hides_names = _hides_names(tuple(declared.values()), set())
        self._shows_entry: dict[tuple[int, Slot], bool] = {}

    def find(self, name: str, scope: Scope) -> Field | None:
        """The declared field of this name in the innermost entry that has one."""
        for slot in reversed(scope):
            if slot.prefix + name in self.declared:
                return self.declared[slot.prefix + name]
        return self.declared.get(name)

    def kind(self, name: str, scope: Scope) -> Kind | None:
        own = self.find(name, scope)
        return own.kind if own else self.columns[name].field.kind if name in self.columns else None

    def column(self, name: str, scope: Scope, kind: Kind) -> Column:
        own = self.find(name, scope)
        if own is None:
            self._check_undeclared(name, scope)
        if (column := self.columns.get(own.name if own else name)) is None:
            for slot in own.slots if own else ():
                self.column(slot.entries, (), "number")
            column = self._gates.add_column(own or Field(name, kind))
            self.columns[column.field.name] = column
        return column

    def number(self, column: Column, value: Value) -> float:
        """A value as the column holds it."""
        own, kind = column.field, kind_of(value)
        if kind != own.kind:
            hint = "; quotes make a value text" if "text" in (kind, own.kind) else ""
            if isinstance(value, str) and own.kind != "yes/no":
                hint = f"; if {value!r} is a field, write it in (brackets)"
            raise MinExpError(f"{own.general_name!r} is used as {own.kind} and as {kind}{hint}")
        if isinstance(value, str):
            if own.values and folded(value) not in column.words:
                hint = near_match(value, own.values)
                raise MinExpError(f"{value!r} is not a value of {own.general_name!r}{hint}")
            return column.words.setdefault(folded(value), (self._gates.code(value), value))[0]
        number = float(value) if isinstance(value, Decimal) else as_number(value)
        column.is_graded |= number not in (0, 1)
        if isinstance(value, Decimal) or abs(number) >= 2**53:
            self._note_long_number(column, Decimal(str(value)))
        return number

    def intervals(self, column: Column, items: Items) -> Intervals:
        listed: list[tuple[float, float]] = []
        for item in items:
            span = item if isinstance(item, Span) else Span(item, item)
            low, high = self.number(column, span.low), self.number(column, span.high)
            above = intervals.compared(">=" if span.includes_low else ">", low, column.whole)
            below = intervals.compared("<=" if span.includes_high else "<", high, column.whole)
            listed += intervals.intersection(above, below)
        return intervals.union(listed, column.whole)

    def entries(self, path: str, scope: Scope) -> list[Scope]:
        """Each entry of a list, or with a path such as `members.incomes` of a list of lists."""
        own = self.find(path, scope)
        if own and own.each:
            return [(*scope, slot) for slot in own.entries()]
        outer, _, inner = path.rpartition(".")
        if outer:
            return [x for entry in self.entries(outer, scope) for x in self.entries(inner, entry)]
        self._check_undeclared(path, ())
        lists = {own.general_name for own in self.declared.values() if own.each}
        hint = near_match(path, lists) or "; declare it under `fields:`, with `count` and `each`"
        raise MinExpError(f"there is no list {path!r}{hint}")

    def present(self, entry: Scope, proof: int) -> int:
        """The entry exists, and has this proof. A cell of the entry is enough to show the first."""
        slot = entry[-1]
        if self._shows(proof, slot):
            return proof
        return self._gates.all([self._count_test(slot, ">="), proof])

    def absent(self, entry: Scope, refutation: int) -> int:
        """The entry does not exist, or has this refutation."""
        slots = [*self.declared[entry[-1].entries].slots, entry[-1]]
        return self._gates.any([*(self._count_test(slot, "<") for slot in slots), refutation])

    def _count_test(self, slot: Slot, sign: str) -> int:
        gates, count = self._gates, self.column(slot.entries, (), "number")
        test = gates.test(count, intervals.compared(sign, slot.number, whole=True))
        if sign == ">=" and count.field.slots:  # A list may be sure of an entry that is not.
            return self.present(count.field.slots, test)
        return test

    def _shows(self, number: int, slot: Slot) -> bool:
        """Whether the node can be true only if some cell of this entry is filled in."""
        key, node = (number, slot), self._gates.nodes[number]
        if key not in self._shows_entry:
            if isinstance(node, Test | Known):
                shows = slot in self._gates.columns[node.column].field.slots
            elif isinstance(node, AnyOf):
                shows = all(self._shows(x, slot) for x in node.inputs)
            else:
                shows = isinstance(node, AllOf) and any(self._shows(x, slot) for x in node.inputs)
            self._shows_entry[key] = shows
        return self._shows_entry[key]

    def _check_undeclared(self, name: str, scope: Scope) -> None:
        if name in self._lists:
            where = f"some({self._lists[name]} where ...)"
            raise OutOfScopeError(f"{name!r} belongs to a list; use it as in {where}")
        if scope:
            hint = near_match(name, self._lists) or "; declare it under `fields:`"
            raise MinExpError(f"there is no field {name!r}{hint}")

    def _note_long_number(self, column: Column, value: Decimal) -> None:
        """A cell is moved one float away from a number that it only rounds to. It needs room."""
        number = float(value)
        for other, exact in column.long_numbers.items():
            if exact != value and abs(other - number) <= math.ulp(number):
                cause = "are too long to tell apart as numbers; put them in quotes to compare text"
                raise MinExpError(f"{exact} and {value} {cause}")
        column.long_numbers[number] = value


def _hides_names(fields: tuple[Field, ...], outer: set[str]) -> bool:
    names = {field.name for field in fields}
    return bool(names & outer) or any(_hides_names(x.each, names | outer) for x in fields if x.each)
