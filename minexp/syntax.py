"""Reading one rule.

    rule      = ("always" | either) {"unless" either}
    either    = both {"or" both}
    both      = factor {"and" factor}
    factor    = "not" factor | "(" either ")" | predicate
    predicate = field [comparator value | ["not"] "in" "[" value {"," value} "]"]

Negation is pushed down to the predicates as they are read. De Morgan's and the distributive laws
hold in three-valued logic, so the atomic rules that come out mean what was written.
"""

import math
import re
from collections.abc import Callable
from datetime import date
from itertools import chain, product
from typing import NoReturn

from minexp.errors import MinExpError
from minexp.logic import (
    IN_WORD,
    KEYWORDS,
    TRUTH_WORDS,
    WORD,
    AtomicRule,
    Clause,
    Predicate,
    Value,
    kind_of,
)

MAX_NESTING = 32
MAX_EXPANSION = 100_000  # predicates that multiplying out one rule's brackets may give

_Terms = list[tuple[Clause, ...]]  # alternatives, each a conjunction of clauses

_COMPARATORS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_COMPARATORS |= {sign: sign for sign in ("=", "!=", "<", "<=", ">", ">=")}
_QUOTED = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^”]*+”"""
_TOKEN = re.compile(rf"{_QUOTED}|[<>!=]=|<>|[-+.]?\w{IN_WORD}*(?:(?<=\d[eE])\+\d+)?|\S")
_WORD = re.compile(WORD)
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*(_\d{3})*)(\.\d+)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}\.\d\d0")


def parse(text: str) -> list[AtomicRule]:
    """The atomic rules that `text` stands for: several, if it has alternatives."""
    return _Parser(text).rule()


class _Parser:
    def __init__(self, text: str) -> None:
        self._ahead = ["", *reversed(_TOKEN.findall(text))]
        self._depth = 0

    def rule(self) -> list[AtomicRule]:
        terms: _Terms = [()] if self._take("always") else self._either(negate=False)
        exceptions: list[tuple[Predicate, ...]] = []
        while self._take("unless"):
            for term in self._either(negate=False):
                _limit(len(terms) * (len(exceptions) + math.prod(map(len, term))) * len(term))
                exceptions += product(*term)
        if self._ahead[-1] == ",":
            raise MinExpError("a comma stands outside a list; write 12500 or 12.5, and use `and`")
        if self._ahead[-1]:
            self._expected("`and`, `or` or `unless` (text with spaces needs quotes)")
        return [AtomicRule(term, tuple(exceptions)) for term in terms]

    def _either(self, negate: bool) -> _Terms:
        parts = self._series("or", lambda: self._both(negate))
        return _all_of(parts) if negate else _any_of(parts)

    def _both(self, negate: bool) -> _Terms:
        parts = self._series("and", lambda: self._factor(negate))
        return _any_of(parts) if negate else _all_of(parts)

    def _series(self, separator: str, read: Callable[[], _Terms]) -> list[_Terms]:
        parts = [read()]
        while self._take(separator):
            parts.append(read())
        return parts

    def _factor(self, negate: bool) -> _Terms:
        while self._take("not"):
            negate = not negate
        if not self._take("("):
            predicate = self._predicate()
            return [((predicate.negated() if negate else predicate,),)]
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise MinExpError(f"brackets nest past the limit of {MAX_NESTING}")
        terms = self._either(negate)
        self._require(")")
        self._depth -= 1
        if all(len(term) == 1 for term in terms):  # A bracket of plain choices stays one clause.
            return [(tuple(chain.from_iterable(clause for (clause,) in terms)),)]
        return terms

    def _predicate(self) -> Predicate:
        field = self._field()
        if self._take("not"):
            self._require("in")
            return Predicate(field, "not in", self._list())
        if self._take("in"):
            return Predicate(field, "in", self._list())
        if self._ahead[-1] not in _COMPARATORS:
            return Predicate(field, "=", True)
        comparator, value = _COMPARATORS[self._ahead.pop()], self._value()
        if comparator not in ("=", "!=") and kind_of(value) not in ("number", "date"):
            raise MinExpError(f"{comparator} needs a number or a date, as in 12500 or 2025-12-31")
        if isinstance(value, bool):
            return Predicate(field, "=", value == (comparator == "="))
        return Predicate(field, comparator, value)

    def _field(self) -> str:
        if _is_quoted(self._ahead[-1]):
            return _unquoted(self._ahead.pop())
        if not _WORD.fullmatch(self._ahead[-1]) or not _is_plain(self._ahead[-1]):
            self._expected("a field")
        words = [self._ahead.pop()]
        while _is_plain(self._ahead[-1]):
            words.append(self._ahead.pop())
        return " ".join(words)

    def _list(self) -> tuple[Value, ...]:
        self._require("[")
        values = [self._value()]
        while self._take(","):
            values.append(self._value())
        if not self._take("]"):
            self._expected("`,` or `]` (text with spaces needs quotes)")
        return tuple(values)

    def _value(self) -> Value:
        if _is_quoted(self._ahead[-1]):
            return _unquoted(self._ahead.pop())
        if not _is_plain(self._ahead[-1]):
            self._expected("a value")
        return read_value(self._ahead.pop())

    def _take(self, token: str) -> bool:
        return self._ahead[-1].lower() == token and bool(self._ahead.pop())

    def _require(self, token: str) -> None:
        if not self._take(token):
            self._expected(f"`{token}`")

    def _expected(self, what: str) -> NoReturn:
        found = self._ahead[-1]
        if found in ('"', "'", "“"):
            raise MinExpError("a quote is not closed")
        raise MinExpError(f"expected {what}, but found {repr(found[:40]) if found else 'the end'}")


def read_value(word: str) -> Value:
    """What a word without quotes stands for. `007` is text."""
    if word.lower() in TRUTH_WORDS:
        return TRUTH_WORDS[word.lower()]
    if _GROUPED_OR_DECIMAL.fullmatch(word):
        raise MinExpError(f"{word} is ambiguous: write {word.replace('.', '')} or {float(word):g}")
    if _NUMBER.fullmatch(word):
        if not math.isfinite(float(word)):
            raise MinExpError(f"{word[:40]} is too large")
        return float(word)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return date.fromisoformat(word)
    return word


def _any_of(parts: list[_Terms]) -> _Terms:
    terms = list(chain.from_iterable(parts))
    _limit(sum(map(len, terms)))
    return terms


def _all_of(parts: list[_Terms]) -> _Terms:
    _limit(math.prod(map(len, parts)) * sum(max(map(len, part)) for part in parts))
    return [tuple(chain.from_iterable(picks)) for picks in product(*parts)]


def _limit(size: int) -> None:
    if size > MAX_EXPANSION:
        raise MinExpError(f"multiplied out, it is past the limit of {MAX_EXPANSION:,} predicates")


def _is_plain(token: str) -> bool:
    return (token[-1:].isalnum() or bool(_WORD.fullmatch(token))) and token.lower() not in KEYWORDS


def _is_quoted(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'“"


def _unquoted(token: str) -> str:
    text = token[1:-1].replace(token[-1] * 2, token[-1])
    if not text.strip():
        raise MinExpError("the quotes are empty; a blank field satisfies no predicate")
    return text
