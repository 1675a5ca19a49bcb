"""The part of FEEL, DMN's expression language, that decision tables use, as rule expressions."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NoReturn

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.rules.expressions import (
    Among,
    Constant,
    Expression,
    Name,
    Quoted,
    Span,
    Value,
    call,
    joined,
)
from minexp.rules.tokens import read_value


@dataclass(frozen=True)
class Function:
    """A business knowledge model."""

    parameters: list[str]
    apply: Callable[[dict[str, "Meaning"]], "Meaning"]


Meaning = Expression | Function | dict[str, "Meaning"]  # A dict is a context.
Scope = Mapping[str, Callable[[], Meaning]]  # A name's meaning is worked out when it is used.

_KEYWORD = r"(?:and|or|then|else|in|between|instance|if|for|some|every|satisfies|return)\b"
_NAME = rf"(?!{_KEYWORD})[^\W\d]\w*(?:\s+(?!{_KEYWORD})\w+)*"
_NUMBER = r"\d+\.\d+|\d+|\.\d+"
_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_COMPARATOR = r"<=|>=|!=|<|>|="
_LITERALS = {"true": True, "false": False, "null": None}
_ANYTHING = Constant(True)


class Feel:
    """Reads one text.

    Args:
        unknown: Gives the meaning of a name that is not in scope, or raises an error.
    """

    def __init__(self, text: str, scope: Scope, unknown: Callable[[str], Meaning]) -> None:
        self._text = _COMMENT.sub(lambda found: found[1] or " ", text).strip()
        self._at, self._scope, self._unknown = 0, dict(scope), unknown

    def expression(self) -> Meaning:
        meaning = self._expression()
        self._finish()
        return meaning

    def tests(self, subject: Expression) -> Expression:
        """The condition that an input entry such as `<18, >=60` sets on its input."""
        if self._text in ("", "-"):
            return _ANYTHING
        self._scope["?"] = lambda: subject
        is_negated = bool(self._take(r"not\s*\("))
        condition = self._tests(subject)
        if is_negated:
            self._require(r"\)")
        self._finish()
        return call("not", condition) if is_negated else condition

    def _tests(self, subject: Expression) -> Expression:
        tests = [self._test(subject)]
        while self._take(","):
            tests.append(self._test(subject))
        lists = [x.items for x in tests if isinstance(x, Among) and x.subject == subject]
        values = tuple(x for items in lists for x in items if not isinstance(x, Span))
        return Among(subject, values) if len(values) == len(tests) else joined("or", tests)

    def _test(self, subject: Expression) -> Expression:
        if comparator := self._take(_COMPARATOR):
            return _compared(comparator, subject, self._sum())
        start = self._at
        if opening := self._take(r"[\[(\]]"):
            low = self._sum()
            if self._take(r"\.\."):
                return self._range(subject, low, opening == "[")
            self._at = start
            if self._take(r"\["):
                listed = self._tests(subject)
                self._require(r"\]")
                return listed
        value = plain(self._expression())
        if "?" in re.sub(_STRING, "", self._text[start : self._at]):
            return value
        if isinstance(value, Constant) and not isinstance(value.value, bool | None):
            return Among(subject, (value.value,))
        return _compared("=", subject, value)

    def _range(self, subject: Expression, low: Meaning, includes_low: bool) -> Expression:
        high = self._sum()
        includes_high = self._require(r"[\])\[]") == "]"
        ends = [x.value for x in (low, high) if isinstance(x, Constant) and x.value is not None]
        if len(ends) == 2 and not isinstance(ends[0], str):
            return Among(subject, (Span(ends[0], ends[1], includes_low, includes_high),))
        above = _compared(">=" if includes_low else ">", subject, low)
        return call("and", above, _compared("<=" if includes_high else "<", subject, high))

    def _expression(self) -> Meaning:
        if not self._take(r"if\b"):
            return self._series("or", lambda: self._series("and", self._comparison))
        condition = plain(self._expression())
        self._require(r"then\b")
        result = plain(self._expression())
        self._require(r"else\b")
        return call("if", condition, result, plain(self._expression()))

    def _series(self, operator: str, read: Callable[[], Meaning]) -> Meaning:
        parts = [read()]
        while self._take(rf"{operator}\b"):
            parts.append(read())
        return parts[0] if len(parts) == 1 else joined(operator, list(map(plain, parts)))

    def _comparison(self) -> Meaning:
        left = self._sum()
        if comparator := self._take(_COMPARATOR):
            return _compared(comparator, left, self._sum())
        if self._take(r"between\b"):
            above = _compared(">=", left, self._sum())
            self._require(r"and\b")
            return call("and", above, _compared("<=", left, self._sum()))
        if not self._take(r"in\b"):
            return left
        if not self._take(r"\((?![^,()]*\.\.)"):
            return self._test(plain(left))
        tests = self._tests(plain(left))
        self._require(r"\)")
        return tests

    def _sum(self) -> Meaning:
        parts = [self._product()]
        while sign := self._take(r"[-+]"):
            part = plain(self._product())
            parts.append(part if sign == "+" else call("-", part))
        return parts[0] if len(parts) == 1 else joined("+", list(map(plain, parts)))

    def _product(self) -> Meaning:
        left = self._power()
        while operator := self._take(r"[*/]"):
            left = call(operator, plain(left), plain(self._power()))
        return left

    def _power(self) -> Meaning:
        left = self._signed()
        while self._take(r"\*\*"):
            left = call("^", plain(left), plain(self._signed()))
        return left

    def _signed(self) -> Meaning:
        if not self._take("-"):
            return self._path()
        inner = plain(self._signed())
        if isinstance(inner, Constant) and isinstance(inner.value, float | Decimal):
            return Constant(-inner.value)
        return call("-", inner)

    def _path(self) -> Meaning:
        meaning = self._atom()
        while self._take(r"\.(?!\.)"):
            known = meaning if isinstance(meaning, dict) else {}
            member = self._known_name(known) or self._require(_NAME)
            if member in known:
                meaning = known[member]
            elif isinstance(meaning, Name):
                meaning = self._unknown(f"{meaning.name}.{member}")
            else:
                raise MinExpError(f"there is no member {member!r}{near_match(member, known)}")
        return meaning

    def _atom(self) -> Meaning:
        if self._take(r"\("):
            inner = self._expression()
            self._require(r"\)")
            return inner
        if number := self._take(_NUMBER):
            return Constant(read_value(format(Decimal(number).normalize(), "f")))
        if text := self._take(_STRING):
            return Constant(
                Quoted(re.sub(r"\\(.)", r"\1", text[1:-1])) if text[1:-1].strip() else None
            )
        if text := self._take(rf"@{_STRING}"):
            return Constant(_date(text[2:-1]))
        if word := self._take(r"(?:true|false|null)\b"):
            return Constant(_LITERALS[word])
        known = self._known_name(self._scope)
        name = known or " ".join(self._require(rf"date and time|{_NAME}").split())
        meaning = self._scope[known]() if known else None
        if not self._take(r"\("):
            return meaning if meaning is not None else self._unknown(name)
        arguments = self._arguments()
        if not isinstance(meaning, Function):
            return _built_in(name, list(map(plain, arguments)))
        if len(arguments) != len(meaning.parameters):
            raise MinExpError(f"{name!r} takes {len(meaning.parameters)} arguments")
        return meaning.apply(dict(zip(meaning.parameters, arguments, strict=True)))

    def _arguments(self) -> list[Meaning]:
        """A list as the only argument, as in `max([a, b])`, counts as its items."""
        is_list, arguments = bool(self._take(r"\[")), list[Meaning]()
        while not self._take(r"\]\s*\)" if is_list else r"\)"):
            if arguments:
                self._require(",")
            arguments.append(self._expression())
        return arguments

    def _known_name(self, names: Mapping[str, object]) -> str:
        """FEEL's names may hold spaces and signs, so the longest one in scope is meant."""
        for name in sorted(names, key=len, reverse=True):
            if name and self._take(r"\s+".join(map(re.escape, name.split())) + r"(?!\w)"):
                return name
        return ""

    def _take(self, pattern: str) -> str:
        found = re.compile(rf"\s*({pattern})").match(self._text, self._at)
        self._at = found.end() if found else self._at
        return found[1] if found else ""

    def _require(self, pattern: str) -> str:
        return self._take(pattern) or self._refuse()

    def _finish(self) -> None:
        if self._at < len(self._text):
            self._refuse()

    def _refuse(self) -> NoReturn:
        rest = self._text[self._at :].split()
        where = repr(rest[0][:20]) if rest else "the end"
        raise MinExpError(f"FEEL is not supported at {where} in `{self._text[:80]}`")


def plain(meaning: Meaning) -> Expression:
    if isinstance(meaning, dict | Function):
        raise MinExpError("a whole context or function is not supported as a value")
    return meaning


def _compared(comparator: str, left: Meaning, right: Meaning) -> Expression:
    if Constant(None) in (left, right):
        raise MinExpError("a test for null is not supported, since a blank field proves nothing")
    return call(comparator, plain(left), plain(right))


def _date(text: Value | None) -> date:
    day = read_value(text) if isinstance(text, str) else None
    if not isinstance(day, date):
        raise MinExpError(f"of dates, times and durations, only a plain date is supported: {text}")
    return day


def _built_in(name: str, arguments: list[Expression]) -> Expression:
    match name, arguments:
        case "date", [Constant(text)]:
            return Constant(_date(text))
        case "sum" | "min" | "max", [_, _, *_]:
            return call("+" if name == "sum" else name, *arguments)
        case ("not" | "abs" | "floor" | "ceiling", [_]) | ("today", []):
            return call(name, *arguments)
    raise MinExpError(f"the FEEL function {name}() is not supported")
