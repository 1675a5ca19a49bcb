"""The normal form of every value in a rule: a constant plus a weighted sum of terms.

A term is a choice among cases, such as the rows of a table or the leaves of a tree. A case is a
constant plus a multiple of a quantity, which is a field or an operation that is not linear. The
least that a term can be is the least of its cases that the form does not exclude.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from minexp.rules.expressions import Kind

ZERO, ONE = Fraction(0), Fraction(1)


@dataclass(frozen=True, eq=False)
class Quantity:
    """A field, or an operation on amounts.

    Attributes:
        known: The node that is true when the form gives its value, or a range for it.
        low, high: Its bounds otherwise. NaN if it may then be undefined.
        column: The number of its field, or -1 for an operation.
    """

    known: int
    low: float
    high: float
    whole: bool
    column: int = -1
    operation: str = ""
    operands: tuple["Amount", ...] = ()


class Case(NamedTuple):
    """`constant + factor * quantity`, unless the node `excluded` is true. None is undefined."""

    excluded: int
    constant: Fraction | None
    factor: Fraction = ZERO
    quantity: Quantity | None = None

    @property
    def value(self) -> tuple[Fraction | None, Fraction, Quantity | None]:
        return self.constant, self.factor, self.quantity

    def least(self, sign: int) -> float:
        """The least that `sign` times this case can be while its quantity is not known."""
        if self.constant is None:
            return math.nan
        if self.quantity is None:
            return sign * float(self.constant)
        factor = sign * float(self.factor)
        end = self.quantity.low if factor > 0 else self.quantity.high
        return sign * float(self.constant) + factor * end


@dataclass(frozen=True, eq=False)
class Term:
    cases: tuple[Case, ...]

    @cached_property
    def is_table(self) -> bool:
        """Whether every case is a constant."""
        return all(case.quantity is None for case in self.cases)


@dataclass(frozen=True, eq=False)
class Amount:
    """Text is its code, a date its day's number, and yes and no are 1 and 0.

    The kind is None for the undefined value, which fits anywhere.
    """

    kind: Kind | None
    constant: Fraction = ZERO
    terms: dict[Term, Fraction] = field(default_factory=dict)

    def scaled(self, factor: Fraction) -> "Amount":
        terms = {term: weight * factor for term, weight in self.terms.items() if factor}
        return Amount(self.kind, self.constant * factor, terms)

    @property
    def key(self) -> object:
        return self.constant, frozenset(self.terms.items())

    @property
    def whole(self) -> bool:
        """Whether it is sure to be a whole number."""
        numbers = [self.constant]
        for term, weight in self.terms.items():
            for case in term.cases:
                if case.quantity and not case.quantity.whole:
                    return False
                numbers += [weight * (case.constant or ZERO), weight * case.factor]
        return all(number.denominator == 1 for number in numbers)

    def least(self, sign: int) -> float:
        """The least that `sign` times this amount can be on a blank form."""
        least = sign * float(self.constant)
        for term, weight in self.terms.items():
            levels = [case.least(sign if weight > 0 else -sign) for case in term.cases]
            least += abs(float(weight)) * (
                math.nan if any(map(math.isnan, levels)) else min(levels)
            )
        return least

    def cases(self) -> Iterator[Case]:
        for term in self.terms:
            yield from term.cases

    def quantities(self) -> Iterator[Quantity]:
        return (case.quantity for case in self.cases() if case.quantity)


@dataclass(frozen=True, eq=False)
class Total:
    """An amount that must reach 0, and what threatens it.

    Each case is a threat to the sum, which the form averts by excluding the case. A case with a
    quantity is a second threat, at the quantity's worse bound, which knowing it averts too.

    Attributes:
        averted_bounds: For each case in turn, the node that averts its second threat. It is TRUE
            if there is none, or if the bound is infinite.
        bounded: The node that averts all the infinite threats. The circuit requires it apart.
    """

    amount: Amount
    averted_bounds: tuple[int, ...]
    bounded: int
