"""From a rule's syntax tree to atomic rules.

Negation is pushed down to the predicates. De Morgan's and the distributive laws hold in
three-valued logic, so the atomic rules that come out mean what was written.
"""

import math
from collections.abc import Callable
from itertools import chain, product

from minexp.errors import MinExpError
from minexp.rules.expressions import COMPARATORS, Among, Call, Constant, Expression, Name, Span
from minexp.rules.logic import AtomicRule, Clause, Formula, Literal, Predicate

MAX_EXPANSION = 100_000  # predicates that multiplying out one rule's brackets may give

_Terms = list[tuple[Clause, ...]]  # alternatives, each a conjunction of clauses
_IsBracketed = Callable[[Expression], bool]


def atomic_rules(
    condition: Expression, exceptions: list[Expression], is_bracketed: _IsBracketed
) -> list[AtomicRule]:
    terms = _terms(condition, True, is_bracketed)
    conjunctions: list[tuple[Literal, ...]] = []
    for exception in exceptions:
        for term in _terms(exception, True, is_bracketed):
            _limit(len(terms) * (len(conjunctions) + math.prod(map(len, term))) * len(term))
            conjunctions += product(*term)
    if () in conjunctions:  # unless always
        return []
    return [AtomicRule(term, tuple(conjunctions)) for term in terms]


def _terms(expression: Expression, holds: bool, is_bracketed: _IsBracketed) -> _Terms:
    terms: _Terms
    match expression:
        case Constant(bool(value)):
            return [()] if value == holds else []
        case Call("not", (inner,)):
            terms = _terms(inner, not holds, is_bracketed)
        case Call("and" | "or" as function, arguments):
            parts = [_terms(argument, holds, is_bracketed) for argument in arguments]
            terms = _all_of(parts) if (function == "and") == holds else _any_of(parts)
        case _:
            literal = _literal(expression)
            return [((literal if holds else literal.negated(),),)]
    if terms and is_bracketed(expression) and all(len(term) == 1 for term in terms):
        return [(tuple(chain.from_iterable(clause for (clause,) in terms)),)]  # one clause
    return terms


def _literal(expression: Expression) -> Literal:
    match expression:
        case Name(name):
            return Predicate(name, "=", True)
        case Call("=" | "!=" as comparator, (Name(name), Constant(bool(value)))):
            return Predicate(name, "=", value == (comparator == "="))
        case Call(comparator, (Name(name), Constant(value))):
            if comparator in COMPARATORS and value is not None:
                return Predicate(name, comparator, value)
        case Among(Name(name), tuple(items)):
            values = tuple(item for item in items if not isinstance(item, Span))
            if len(values) == len(items):
                return Predicate(name, "in", values)
    return Formula(expression)


def _any_of(parts: list[_Terms]) -> _Terms:
    terms = list(chain.from_iterable(parts))
    _limit(sum(map(len, terms)))
    return terms


def _all_of(parts: list[_Terms]) -> _Terms:
    longest = sum(max(map(len, part), default=0) for part in parts)
    _limit(math.prod(map(len, parts)) * longest)
    return [tuple(chain.from_iterable(picks)) for picks in product(*parts)]


def _limit(size: int) -> None:
    if size > MAX_EXPANSION:
        raise MinExpError(f"multiplied out, it is past the limit of {MAX_EXPANSION:,} predicates")
