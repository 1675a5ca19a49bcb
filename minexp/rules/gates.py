"""The nodes of a circuit, and the builder that shares and simplifies them.

A node is true when the form proves it. No node negates another, so withholding a field can only
make nodes false. A node's number is greater than the numbers of its inputs.
"""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from minexp.rules import intervals
from minexp.rules.fields import Field
from minexp.rules.intervals import EVERYTHING, Intervals
from minexp.rules.words import folded

if TYPE_CHECKING:
    from minexp.rules.amounts import Total

FALSE, TRUE = 0, 1

_MOST_INLINED = 64  # inputs of an `or` that another `or` takes over


@dataclasses.dataclass(eq=False)
class Column:
    """A field as the circuit reads it: yes and no are 1 and 0, a date is its day's number, and
    text is a code.

    Attributes:
        domain: The numbers that it can hold.
        words: The text that the rules or the declaration name, with its code.
        long_numbers: The rules' numbers that a float cannot hold, by their nearest float.
        is_computed: Whether some arithmetic needs its value, beyond the tests on it.
        is_graded: Whether the rules take it for more than 0 or 1.
    """

    field: Field
    number: int
    domain: Intervals
    words: dict[str, tuple[int, str]]
    long_numbers: dict[float, Decimal] = dataclasses.field(default_factory=dict)
    is_computed: bool = False
    is_graded: bool = False

    @property
    def whole(self) -> bool:
        return self.field.whole or self.field.kind != "number"

    @property
    def is_restricted(self) -> bool:
        return self.field.kind != "yes/no" and self.domain != EVERYTHING


class Test(NamedTuple):
    """Every value that the cell allows lies in these intervals."""

    column: int
    intervals: Intervals


class Known(NamedTuple):
    """The cell is filled in."""

    column: int


class AnyOf(NamedTuple):
    inputs: tuple[int, ...]


class AllOf(NamedTuple):
    inputs: tuple[int, ...]


class AtLeast(NamedTuple):
    """A sum reaches 0, or passes it if `strict`, in the worst case over the withheld fields."""

    total: "Total"
    strict: bool


Node = Test | Known | AnyOf | AllOf | AtLeast


class Gates:
    """Builds nodes. Equal nodes get the same number.

    Attributes:
        codes: The code of each text that is named anywhere, by its folded spelling.
        spellings: Each code's text, as it was first written.
    """

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.columns: list[Column] = []
        self.codes: dict[str, int] = {}
        self.spellings: list[str] = []
        self._numbers: dict[tuple[type, Node], int] = {}
        self.add(AnyOf(()))
        self.add(AllOf(()))

    def add(self, node: Node) -> int:
        number = self._numbers.setdefault((type(node), node), len(self.nodes))
        if number == len(self.nodes):
            self.nodes.append(node)
        return number

    def code(self, text: str) -> int:
        code = self.codes.setdefault(folded(text), len(self.codes))
        if code == len(self.spellings):
            self.spellings.append(str(text))
        return code

    def add_column(self, own: Field) -> Column:
        words = {folded(value): (self.code(value), value) for value in own.values}
        domain: Intervals
        if own.values:
            domain = intervals.union(((code, code) for code, _ in words.values()), whole=True)
        elif own.kind == "yes/no":
            domain = ((0, 1),)
        else:
            ((least, greatest),) = EVERYTHING
            domain = ((as_number(own.low, least), as_number(own.high, greatest)),)
        self.columns.append(Column(own, len(self.columns), domain, words))
        return self.columns[-1]

    def test(self, column: Column, allowed: Intervals) -> int:
        """A test that every value in a stated range passes needs no cell."""
        allowed = intervals.intersection(allowed, column.domain)
        if column.is_restricted and allowed == column.domain:
            return TRUE
        return self.add(Test(column.number, allowed)) if allowed else FALSE

    def all(self, inputs: Iterable[int]) -> int:
        distinct = set(inputs) - {TRUE}
        if FALSE in distinct:
            return FALSE
        return distinct.pop() if len(distinct) == 1 else self.add(AllOf(tuple(sorted(distinct))))

    def any(self, inputs: Iterable[int]) -> int:
        """Tests on the same field become one, so that a range may straddle them."""
        if len(inputs := list(inputs)) == 1:
            return inputs[0]
        distinct: set[int] = set()
        for number in inputs:
            node = self.nodes[number]
            is_inlined = isinstance(node, AnyOf) and len(node.inputs) <= _MOST_INLINED
            distinct.update(node.inputs if isinstance(node, AnyOf) and is_inlined else [number])
        tests: dict[int, dict[int, Intervals]] = defaultdict(dict)
        for number in distinct:
            if isinstance(node := self.nodes[number], Test):
                tests[node.column][number] = node.intervals
        for index, alike in tests.items():
            if len(alike) > 1:
                column, parts = self.columns[index], (x for own in alike.values() for x in own)
                distinct.difference_update(alike)
                distinct.add(self.test(column, intervals.union(parts, column.whole)))
        if TRUE in distinct:
            return TRUE
        return distinct.pop() if len(distinct) == 1 else self.add(AnyOf(tuple(sorted(distinct))))


def as_number(value: float | date | None, default: float = 0) -> float:
    if value is None:
        return default
    return float(value.toordinal() if isinstance(value, date) else value)
