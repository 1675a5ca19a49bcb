"""Arithmetic on amounts, and the nodes that prove a comparison of them."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np

from minexp.rules import intervals, operations
from minexp.rules.amounts import ONE, ZERO, Amount, Case, Quantity, Term, Total
from minexp.rules.expressions import Kind
from minexp.rules.gates import FALSE, TRUE, AtLeast, Column, Gates, Known, Test

Branch = tuple[int, Amount]  # the node that excludes it, and its value

_HOLDS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
_HOLDS |= {">": operator.gt, ">=": operator.ge}
_MIRRORED = str.maketrans("<>", "><")
_MOST_OUTCOMES = 1000


class Algebra:
    """Builds amounts. Equal terms and quantities are one object, and so are evaluated once."""

    def __init__(self, gates: Gates) -> None:
        self._gates = gates
        self._terms: dict[tuple[Case, ...], Term] = {}
        self._quantities: dict[object, Quantity] = {}
        self._totals: dict[object, Total] = {}
        self.undefined = Amount(None, ZERO, {self._term([Case(FALSE, None)]): ONE})

    def field(self, column: Column, bounds: tuple[float, float] | None = None) -> Amount:
        """A blank field stands for any value within `bounds`, by default its domain."""
        low, high = bounds or (column.domain[0][0], column.domain[-1][1])
        known = self._gates.add(Known(column.number))
        quantity = Quantity(known, low, high, column.whole, column.number)
        return self._alone(column.field.kind, (column.number, low, high), quantity)

    def operation(self, name: str, operands: Sequence[Amount], kind: Kind | None) -> Amount:
        """It is known once each operand is."""
        blank = [(np.array([x.least(1)]), np.array([-x.least(-1)])) for x in operands]
        low, high = (float(end[0]) for end in operations.apply(name, *blank))
        if not any(operand.terms for operand in operands):
            return Amount(kind, Fraction(repr(low))) if math.isfinite(low) else self.undefined
        known = self._gates.all(self._settled(term) for x in operands for term in x.terms)
        keeps_whole = name not in "/^" and all(operand.whole for operand in operands)
        whole = keeps_whole or name in ("age", "floor", "ceiling")
        quantity = Quantity(known, low, high, whole, operation=name, operands=tuple(operands))
        return self._alone(kind, (name, *(operand.key for operand in operands)), quantity)

    def sum(self, parts: Iterable[Amount], kind: Kind | None = "number") -> Amount:
        constant, terms = ZERO, defaultdict[Term, Fraction](Fraction)
        for part in parts:
            constant += part.constant
            for term, weight in part.terms.items():
                terms[term] += weight
        weighted = {term: weight for term, weight in terms.items() if weight}
        for term in terms.keys() - weighted.keys():  # What may be undefined does not cancel out.
            if any(case.constant is None for case in term.cases):
                zeros = (Case(x.excluded, x.constant and ZERO) for x in term.cases)
                weighted[self._term(zeros)] = ONE
        return Amount(kind, constant, self._with_tables_merged(weighted))

    def choice(self, branches: Sequence[Branch], kind: Kind | None) -> Amount:
        """The value of whichever branch applies. A branch that is a sum gives several terms."""
        branches = [(excluded, value) for excluded, value in branches if excluded != TRUE]
        if len(branches) == 1:
            return Amount(kind, branches[0][1].constant, branches[0][1].terms)
        main: list[Case] = []
        parts: list[list[Case]] = [main]
        for index, (excluded, value) in enumerate(branches):
            if len(value.terms) <= 1:
                main += self._cases(value, excluded)
                continue
            main.append(Case(excluded, value.constant))
            taken = self._gates.all(x for i, (x, _) in enumerate(branches) if i != index)
            for term, weight in value.terms.items():
                alone = Amount(kind, ZERO, {term: weight})
                parts.append([*self._cases(alone, excluded), Case(taken, ZERO)])
        return self.sum((self._amount(cases) for cases in parts), kind)

    def holds(self, amount: Amount, comparator: str) -> int:
        """The node that proves `amount comparator 0`."""
        gates = self._gates
        if not amount.terms:
            return TRUE if _HOLDS[comparator](amount.constant, 0) else FALSE
        if found := self.lone_field(amount):
            column, factor = found
            sign = comparator if factor > 0 else comparator.translate(_MIRRORED)
            threshold = float(-amount.constant / factor)
            column.is_graded |= threshold not in (0, 1)
            return gates.test(column, intervals.compared(sign, threshold, column.whole))
        by_cases = self.in_every_case(amount, lambda value: self.holds(value, comparator))
        if by_cases is not None:
            return by_cases
        sides = [amount] if ">" in comparator else [amount.scaled(-ONE)]
        if comparator in ("=", "!="):
            sides.append(amount)
        proofs = [self._at_least(side, strict=comparator in ("<", ">", "!=")) for side in sides]
        return gates.any(proofs) if comparator == "!=" else gates.all(proofs)

    def in_every_case(self, amount: Amount, proof: Callable[[Amount], int]) -> int | None:
        """For an amount with one choice: each case is excluded, or has the proof. Otherwise None.

        This turns `income <= limit[size]` into plain tests, which need no arithmetic on the rows.
        """
        choices = [term for term in amount.terms if not _is_plain(term)]
        if len(choices) != 1:
            return None
        (choice,) = choices
        rest = Amount(amount.kind, amount.constant, dict(amount.terms))
        weight = rest.terms.pop(choice)
        if rest.terms and not (choice.is_table and self.lone_field(rest)):
            return None
        proofs = []
        for case in choice.cases:
            value = self.sum([rest, self._amount([case._replace(excluded=FALSE)]).scaled(weight)])
            own = FALSE if case.constant is None else proof(value)
            proofs.append(self._gates.any([case.excluded, own]))
        return self._gates.all(proofs)

    def lone_field(self, amount: Amount) -> tuple[Column, Fraction] | None:
        """The field and its factor, if the amount is a multiple of one field plus a constant."""
        if len(amount.terms) == 1:
            ((term, weight),) = amount.terms.items()
            quantity = term.cases[0].quantity
            if _is_plain(term) and quantity and quantity.column >= 0:
                return self._gates.columns[quantity.column], weight
        return None

    def outcomes(self, amount: Amount) -> set[Fraction] | None:
        """Every value that it can have, and perhaps more. None if they cannot be listed."""
        found = {amount.constant}
        for term, weight in amount.terms.items():
            own: set[Fraction] = set()
            for case in term.cases:
                values = self._outcomes_of(case.quantity) if case.quantity else {ZERO}
                if values is None:
                    return None
                if case.constant is not None:
                    own |= {case.constant + case.factor * value for value in values}
            found = {before + weight * value for before in found for value in own}
            if len(found) > _MOST_OUTCOMES:
                return None
        return found

    def _outcomes_of(self, quantity: Quantity) -> set[Fraction] | None:
        if quantity.column >= 0:
            column = self._gates.columns[quantity.column]
            if column.field.values:
                return {Fraction(code) for code, _ in column.words.values()}
            return {ZERO, ONE} if column.field.kind == "yes/no" else None
        each = [self.outcomes(operand) for operand in quantity.operands]
        listed = [own for own in each if own is not None]
        if len(listed) < len(each) or math.prod(map(len, listed)) > _MOST_OUTCOMES:
            return None
        results = (
            self.operation(quantity.operation, [Amount("number", x) for x in values], "number")
            for values in product(*listed)
        )
        return {result.constant for result in results if not result.terms}

    def _at_least(self, amount: Amount, strict: bool) -> int:
        gates = self._gates
        if amount.key not in self._totals:
            amount.least(1)  # A number past a float's range raises its error here.
            finite, unbounded = [], []
            for term, weight in amount.terms.items():
                for case in term.cases:
                    known = case.quantity.known if case.quantity else TRUE
                    averted = gates.any([case.excluded, known]) if case.quantity else TRUE
                    is_finite = math.isfinite(case.least(1 if weight > 0 else -1))
                    finite.append(averted if is_finite else TRUE)
                    unbounded.append(TRUE if is_finite else averted)
            self._totals[amount.key] = Total(amount, tuple(finite), gates.all(unbounded))
        total = self._totals[amount.key]
        return gates.all([total.bounded, gates.add(AtLeast(total, strict))])

    def _settled(self, term: Term) -> int:
        """The node that is true when one value is left, and its quantity is known."""
        gates, ways = self._gates, []
        for value, case in {case.value: case for case in term.cases}.items():
            if case.constant is not None:
                others = (other.excluded for other in term.cases if other.value != value)
                ways.append(gates.all([*others, case.quantity.known if case.quantity else TRUE]))
        return gates.any(ways)

    def _alone(self, kind: Kind | None, key: object, quantity: Quantity) -> Amount:
        quantity = self._quantities.setdefault(key, quantity)
        return Amount(kind, ZERO, {self._term([Case(FALSE, ZERO, ONE, quantity)]): ONE})

    def _cases(self, amount: Amount, excluded: int) -> list[Case]:
        """Of an amount with at most one term, as a branch that this node excludes."""
        if not amount.terms:
            return [Case(excluded, amount.constant)]
        ((term, weight),) = amount.terms.items()
        return [
            Case(
                self._gates.any([excluded, case.excluded]),
                None if case.constant is None else amount.constant + weight * case.constant,
                weight * case.factor,
                case.quantity,
            )
            for case in term.cases
        ]

    def _amount(self, cases: list[Case]) -> Amount:
        term = self._term(cases)
        first = term.cases[0]
        if len(term.cases) > 1 or first.constant is None:
            return Amount("number", ZERO, {term: ONE})
        if first.quantity is None:
            return Amount("number", first.constant)
        plain = self._term([Case(FALSE, ZERO, ONE, first.quantity)])
        return Amount("number", first.constant, {plain: first.factor})

    def _term(self, cases: Iterable[Case]) -> Term:
        possible = tuple(dict.fromkeys(case for case in cases if case.excluded != TRUE))
        if len({case.value for case in possible}) < 2:
            possible = (possible[0]._replace(excluded=FALSE) if possible else Case(FALSE, None),)
        return self._terms.setdefault(possible, Term(possible))

    def _with_tables_merged(self, terms: dict[Term, Fraction]) -> dict[Term, Fraction]:
        """Add up the tables that read the same single field, as a scorecard's bands do.

        Apart, each could be at its worst at once, although no value of the field does that.
        """
        by_column = defaultdict(list)
        for term in terms if len(terms) > 1 else ():
            tests = [self._gates.nodes[case.excluded] for case in term.cases]
            columns = {test.column if isinstance(test, Test) else -1 for test in tests}
            if term.is_table and len(columns) == 1 and -1 not in columns:
                by_column[columns.pop()].append(term)
        for alike in by_column.values():
            if len(alike) > 1:
                tables = [self._cases(Amount(None, ZERO, {x: terms.pop(x)}), FALSE) for x in alike]
                merged = self._term(reduce(self._added_tables, tables))
                terms[merged] = terms.get(merged, ZERO) + ONE
        return terms

    def _added_tables(self, first: list[Case], second: list[Case]) -> list[Case]:
        gates, cases = self._gates, []
        for a, b in product(first, second):
            excluded = gates.any([a.excluded, b.excluded])
            test = gates.nodes[excluded]
            if isinstance(test, Test) and test.intervals != gates.columns[test.column].domain:
                undefined = a.constant is None or b.constant is None
                total = (a.constant or ZERO) + (b.constant or ZERO)
                cases.append(Case(excluded, None if undefined else total))
        return cases


def _is_plain(term: Term) -> bool:
    """Whether it is just a quantity."""
    return len(term.cases) == 1 and term.cases[0].value[:2] == (ZERO, ONE)
