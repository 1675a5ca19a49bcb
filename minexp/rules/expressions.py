"""The syntax tree of a rule. `str` spells an expression so that `syntax` reads it back."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from minexp.rules.words import TRUTH_LITERALS, spelled_number

Value = bool | float | Decimal | date | str  # A Decimal has more digits than a float can hold.
Kind = Literal["yes/no", "number", "date", "text"]

KEYWORDS = frozenset({"and", "or", "not", "in", "unless", "always"})
IN_WORD = r"[\w.\-\u0300-\u036f]"  # with accents that are saved apart from their letters
WORD = re.compile(rf"[^\W\d]{IN_WORD}*")

OPPOSITE = {"=": "!=", "<": ">=", ">": "<=", "in": "not in"}
OPPOSITE |= {second: first for first, second in OPPOSITE.items()}
COMPARATORS = ("=", "!=", "<", "<=", ">", ">=")

# How tightly each operator binds.
OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)
PRECEDENCE = {"or": OR, "and": AND, "not": NOT, "+": SUM, "*": PRODUCT, "/": PRODUCT}
PRECEDENCE |= {"-": SIGN, "^": POWER} | dict.fromkeys(COMPARATORS, COMPARISON)


class Quoted(str):
    """Text that was written in quotes, and so is never taken for the name of a field."""

    __slots__ = ()


@dataclass(frozen=True)
class Constant:
    """None is the undefined value, of which no comparison is true or false."""

    value: Value | None

    def __str__(self) -> str:
        if isinstance(self.value, bool):
            return "always" if self.value else "(not always)"
        return "undefined()" if self.value is None else spelled(self.value)


@dataclass(frozen=True)
class Name:
    """A field, a concept or a label."""

    name: str

    def __str__(self) -> str:
        return spelled_name(self.name)


@dataclass(frozen=True)
class Span:
    """A range of numbers or dates, as in `[18..65)`."""

    low: Value
    high: Value
    includes_low: bool = True
    includes_high: bool = True

    def __str__(self) -> str:
        opening, closing = "[" if self.includes_low else "(", "]" if self.includes_high else ")"
        return f"{opening}{spelled(self.low)}..{spelled(self.high)}{closing}"


Items = tuple[Value | Span, ...]


@dataclass(frozen=True)
class Among:
    """`subject in [items]`. The items may also be the name of a table."""

    subject: "Expression"
    items: Items | str

    def __str__(self) -> str:
        return f"{_operand(self.subject, SUM)} in {spelled_items(self.items)}"


@dataclass(frozen=True)
class Lookup:
    """`table[key]`."""

    table: str
    key: "Expression"

    def __str__(self) -> str:
        return f"{spelled_name(self.table)}[{self.key}]"


@dataclass(frozen=True)
class Aggregate:
    """`some`, `every`, `count` or `sum` over the entries of a list, such as a household."""

    function: str
    entries: str
    where: "Expression | None"
    body: "Expression | None"

    def __str__(self) -> str:
        where = f" where {self.where}" if self.where else ""
        body = f", {self.body}" if self.body else ""
        return f"{self.function}({spelled_name(self.entries)}{where}{body})"


@dataclass(frozen=True)
class Call:
    """An operator or a function. `and`, `or` and `+` take any number of arguments, `-` one."""

    function: str
    arguments: tuple["Expression", ...]

    def __str__(self) -> str:
        function, arguments = self.function, self.arguments
        if function not in PRECEDENCE:
            spell = spelled_result if function in ("if", "only") else str
            return f"{function}({', '.join(map(spell, arguments))})"
        tighter = PRECEDENCE[function] + 1
        if function in ("not", "-"):
            return f"{function} {_operand(arguments[0], tighter)}"
        if function in ("=", "!="):
            return (
                f"{_operand(arguments[0], tighter)} {function} {spelled_result(arguments[1], SUM)}"
            )
        first = _operand(arguments[0], PRODUCT if function in "*/" else tighter)
        return first + "".join(_continued(function, x, tighter) for x in arguments[1:])


Expression = Constant | Name | Among | Lookup | Aggregate | Call


def call(function: str, *arguments: Expression) -> Call:
    return Call(function, arguments)


def joined(function: str, parts: list[Expression]) -> Expression:
    """`and`, `or` or `+` over any number of parts."""
    if len(parts) > 1:
        return Call(function, tuple(parts))
    return parts[0] if parts else Constant(0.0 if function == "+" else function == "and")


def kind_of(value: Value) -> Kind:
    if isinstance(value, bool):
        return "yes/no"
    return "text" if isinstance(value, str) else "date" if isinstance(value, date) else "number"


def spelled(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, date | Decimal):
        return str(value)
    if not isinstance(value, str):
        return spelled_number(value)
    return _quoted(value) if isinstance(value, Quoted) else spelled_name(value)


def spelled_name(name: str) -> str:
    is_reserved = name.lower() in KEYWORDS or name.lower() in TRUTH_LITERALS
    return name if WORD.fullmatch(name) and not is_reserved and ".." not in name else _quoted(name)


def spelled_items(items: Items | str) -> str:
    if isinstance(items, str):
        return spelled_name(items)
    if len(items) == 1 and isinstance(items[0], Span):
        return str(items[0])
    return f"[{', '.join(str(x)[1:-1] if isinstance(x, Span) else spelled(x) for x in items)}]"


def spelled_result(expression: Expression, precedence: int = OR) -> str:
    """For the places where a lone word may be a value: after `=`, and in `if`."""
    match expression:
        case Constant(value) if value is not None:
            return spelled(value)
        case Name() if precedence == SUM or str(expression).startswith('"'):
            return f"({expression})"
    return _operand(expression, precedence)


def _operand(expression: Expression, precedence: int) -> str:
    own = COMPARISON if isinstance(expression, Among) else ATOM
    if isinstance(expression, Call):
        own = PRECEDENCE.get(expression.function, ATOM)
    return str(expression) if own >= precedence else f"({expression})"


def _continued(function: str, argument: Expression, precedence: int) -> str:
    if function == "+" and isinstance(argument, Call) and argument.function == "-":
        return f" - {_operand(argument.arguments[0], precedence)}"
    return f" {function} {_operand(argument, precedence)}"


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
