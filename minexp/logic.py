"""Predicates and atomic rules (section 4), and how they are spelled.

Logic is three-valued: a predicate on a missing field is neither true nor false.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

Value = bool | float | date | str
Kind = Literal["yes/no", "number", "date", "text"]

KEYWORDS = frozenset({"and", "or", "not", "in", "unless", "always"})
TRUTH_WORDS = {"yes": True, "true": True, "no": False, "false": False}
IN_WORD = r"[\w.\-\u0300-\u036f]"  # with accents that are saved apart from their letters
WORD = rf"[^\W\d]{IN_WORD}*"

_OPPOSITE = {"=": "!=", "<": ">=", ">": "<=", "in": "not in"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}


class Predicate(NamedTuple):
    """`field comparator value`. The value of `in` and `not in` is a tuple."""

    field: str
    comparator: str
    value: Value | tuple[Value, ...]

    @property
    def values(self) -> tuple[Value, ...]:
        return self.value if isinstance(self.value, tuple) else (self.value,)

    def negated(self) -> "Predicate":
        """The predicate that holds when this one is known to fail."""
        if isinstance(self.value, bool) and self.comparator == "=":
            return Predicate(self.field, "=", not self.value)
        return Predicate(self.field, _OPPOSITE[self.comparator], self.value)

    def implies(self, other: "Predicate") -> bool:
        """Sound but not complete: it sees equal predicates, and bounds on the same side."""
        if self.field != other.field:
            return False
        side = self.comparator[0]
        if side in "<>" and side == other.comparator[0]:
            if self.value == other.value:
                return self.comparator in (side, other.comparator)
            return (self.values < other.values) == (side == "<")
        return self == other

    def __str__(self) -> str:
        field = _spelled(self.field)
        if isinstance(self.value, bool) and self.comparator == "=":
            return field if self.value else f"not {field}"
        values = ", ".join(map(_spelled, self.values))
        listed = isinstance(self.value, tuple)
        return f"{field} {self.comparator} {f'[{values}]' if listed else values}"


Clause = tuple[Predicate, ...]  # holds if one of its predicates does


class AtomicRule(NamedTuple):
    """Holds if each of `conditions` has a true predicate, and each of `exceptions` a false one.

    With one predicate in each condition and no exceptions, this is the paper's conjunction.
    """

    conditions: tuple[Clause, ...] = ()
    exceptions: tuple[tuple[Predicate, ...], ...] = ()

    @classmethod
    def of(
        cls, predicates: Sequence[Predicate], unless: Sequence[Sequence[Predicate]] = ()
    ) -> "AtomicRule":
        return cls(tuple((predicate,) for predicate in predicates), tuple(map(tuple, unless)))

    def clauses(self) -> Iterator[Clause]:
        """What a proof must show: one predicate of each."""
        yield from self.conditions
        for exception in self.exceptions:
            yield tuple(predicate.negated() for predicate in exception)

    def predicates(self) -> Iterator[Predicate]:
        for group in (*self.conditions, *self.exceptions):
            yield from group

    def __str__(self) -> str:
        conditions = (
            f"({' or '.join(map(str, clause))})" if len(clause) > 1 else str(clause[0])
            for clause in self.conditions
        )
        exceptions = (" and ".join(map(str, exception)) for exception in self.exceptions)
        return " unless ".join((" and ".join(conditions) or "always", *exceptions))


def kind_of(value: Value) -> Kind:
    if isinstance(value, bool):
        return "yes/no"
    return "text" if isinstance(value, str) else "date" if isinstance(value, date) else "number"


def spelled_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _spelled(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str):
        return spelled_number(value)
    reserved = value.lower() in KEYWORDS or value.lower() in TRUTH_WORDS
    if re.fullmatch(WORD, value) and not reserved:
        return value
    return '"' + value.replace('"', '""') + '"'
