"""Predicates and atomic rules (section 4), and how they are spelled.

Logic is three-valued: a predicate on a missing field is neither true nor false.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minexp.rules.expressions import (
    OPPOSITE,
    Among,
    Call,
    Expression,
    Value,
    spelled,
    spelled_items,
    spelled_name,
)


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
        return Predicate(self.field, OPPOSITE[self.comparator], self.value)

    def implies(self, other: "Literal") -> bool:
        """Sound but not complete: it sees equal predicates, and bounds on the same side."""
        if not isinstance(other, Predicate) or self.field != other.field:
            return False
        side = self.comparator[0]
        if side in "<>" and side == other.comparator[0]:
            if self.value == other.value:
                return self.comparator in (side, other.comparator)
            return (self.values < other.values) == (side == "<")
        return self == other

    def __str__(self) -> str:
        field = spelled_name(self.field)
        if isinstance(self.value, bool) and self.comparator == "=":
            return field if self.value else f"not {field}"
        value = spelled_items(self.value) if isinstance(self.value, tuple) else spelled(self.value)
        return f"{field} {self.comparator} {value}"


class Formula(NamedTuple):
    """A condition that is more than a predicate, such as `income - 12 * rent > 9000`.

    Attributes:
        expression: Its syntax tree.
        holds: False if the rule asks for it to fail.
    """

    expression: Expression
    holds: bool = True

    def negated(self) -> "Formula":
        return Formula(self.expression, not self.holds)

    def implies(self, other: "Literal") -> bool:
        return self == other

    def __str__(self) -> str:
        if self.holds:
            return str(self.expression)
        is_operator = isinstance(self.expression, Call) and self.expression.function in OPPOSITE
        if is_operator or isinstance(self.expression, Among):
            return f"not ({self.expression})"
        return f"not {self.expression}"


Literal = Predicate | Formula
Clause = tuple[Literal, ...]  # holds if one of its literals does


class AtomicRule(NamedTuple):
    """Holds if each of `conditions` has a true predicate, and each of `exceptions` a false one.

    With one predicate in each condition and no exceptions, this is the paper's conjunction.
    """

    conditions: tuple[Clause, ...] = ()
    exceptions: tuple[tuple[Literal, ...], ...] = ()

    @classmethod
    def of(
        cls, predicates: Sequence[Literal], unless: Sequence[Sequence[Literal]] = ()
    ) -> "AtomicRule":
        """The rule that asks for all of `predicates`, and for none of `unless` to hold whole."""
        return cls(tuple((predicate,) for predicate in predicates), tuple(map(tuple, unless)))

    def clauses(self) -> Iterator[Clause]:
        """What a proof must show: one predicate of each."""
        yield from self.conditions
        for exception in self.exceptions:
            yield tuple(predicate.negated() for predicate in exception)

    def predicates(self) -> Iterator[Literal]:
        """Every predicate and formula, as it is written."""
        for group in (*self.conditions, *self.exceptions):
            yield from group

    def __str__(self) -> str:
        conditions = (
            f"({' or '.join(map(str, clause))})" if len(clause) > 1 else str(clause[0])
            for clause in self.conditions
        )
        exceptions = (" and ".join(map(str, exception)) for exception in self.exceptions)
        return " unless ".join((" and ".join(conditions) or "always", *exceptions))
