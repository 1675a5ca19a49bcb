"""Reading a rule, or an expression. From the loosest binding to the tightest:

    rule       = expression {"unless" expression}
    expression = "or" | "and" | "not" | comparison | "+" "-" | "*" "/" | "-" | "^" | atom
    comparison = sum {comparator sum} | sum ["not"] "in" items | sum "between" sum "and" sum
    atom       = number | date | name | name "[" expression "]" | name "(" arguments ")"
               | "(" expression ")" | "always"

A lone word after `=` or `!=` is a value, and so is quoted text as a result of `if`. Anywhere else
a word is a name, with or without quotes. `normal_form` turns a rule into atomic rules.
"""

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.rules import expressions as tree
from minexp.rules.expressions import (
    COMPARATORS,
    PRECEDENCE,
    WORD,
    Aggregate,
    Among,
    Call,
    Constant,
    Expression,
    Items,
    Lookup,
    Name,
    Span,
    Value,
    call,
    joined,
    kind_of,
)
from minexp.rules.logic import AtomicRule
from minexp.rules.normal_form import atomic_rules
from minexp.rules.tokens import Tokens, is_plain, is_quoted, is_signed, read_value, unquoted
from minexp.rules.words import TRUTH_LITERALS

MAX_NESTING = 100

_AGGREGATES = ("some", "every", "count", "sum")
_MANY = 10**6
_ARGUMENTS = {  # the fewest and the most
    "if": (2, _MANY),
    "only": (2, _MANY),
    "min": (2, _MANY),
    "max": (2, _MANY),
    "abs": (1, 1),
    "floor": (1, 1),
    "ceiling": (1, 1),
    "age": (1, 2),
    "bounded": (3, 3),
    "label": (1, 1),
    "today": (0, 0),
    "undefined": (0, 0),
}
_CONTINUES_A_SUM = ("+", "-", "*", "/", "^", "(", "[")


def parse_rule(text: str) -> list[AtomicRule]:
    """The atomic rules that `text` stands for: several, if it has alternatives."""
    parser = _Parser(text)
    condition, exceptions = parser.with_exceptions()
    return atomic_rules(condition, exceptions, parser.is_bracketed)


def parse_expression(text: str) -> Expression:
    condition, exceptions = _Parser(text).with_exceptions()
    return joined("and", [condition, *(call("not", exception) for exception in exceptions)])


def parse_items(text: str) -> Items:
    """What may follow `in`: `[a, b]` or `[18..65)`."""
    parser = _Parser(text)
    items = parser.items()
    parser.finish()
    return items


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = Tokens(text)
        self._depth = 0
        self._bracketed: dict[int, Expression] = {}

    def is_bracketed(self, expression: Expression) -> bool:
        return id(expression) in self._bracketed

    def with_exceptions(self) -> tuple[Expression, list[Expression]]:
        condition, exceptions = self._expression(), []
        while self._tokens.take("unless"):
            exceptions.append(self._expression())
        self.finish()
        return condition, exceptions

    def finish(self) -> None:
        if self._tokens.next == ",":
            raise MinExpError("a comma stands outside a list; write 12500 or 12.5, and use `and`")
        if self._tokens.next:
            self._tokens.expected("`and`, `or` or `unless` (text with spaces needs quotes)")

    def items(self) -> Items:
        tokens = self._tokens
        includes_low = not tokens.take("(")
        if includes_low:
            tokens.require("[")
        items = [self._item()]
        while tokens.take(","):
            items.append(self._item())
        includes_high = not tokens.take(")")
        if includes_high and not tokens.take("]"):
            tokens.expected("`,` or `]` (text with spaces needs quotes)")
        if includes_low and includes_high:
            return tuple(items)
        if len(items) > 1 or not isinstance(items[0], Span):
            raise MinExpError("a list stands in square brackets, as in [rented, owned]")
        return (Span(items[0].low, items[0].high, includes_low, includes_high),)

    def _item(self) -> Value | Span:
        low = self._tokens.value()
        if not self._tokens.take(".."):
            return low
        high = self._tokens.value()
        if kind_of(low) != kind_of(high) or kind_of(low) not in ("number", "date"):
            raise MinExpError("a range has two numbers or two dates at its ends, as in [18..64]")
        if (high,) < (low,):
            raise MinExpError(f"the range {Span(low, high)} is empty; write the lower end first")
        return Span(low, high)

    def _expression(self, loosest: int = tree.OR) -> Expression:
        """Read on while the operators bind at least as tightly as `loosest`."""
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise MinExpError(f"brackets nest past the limit of {MAX_NESTING}")
        left, tokens = self._prefixed(), self._tokens
        while True:
            tokens.split_sign()
            operator = tokens.next.lower()
            if operator in ("or", "and") and loosest <= PRECEDENCE[operator]:
                left = self._series(operator, left)
            elif self._at_comparison() and loosest <= tree.COMPARISON:
                left = self._comparison(left)
            elif operator in ("+", "-") and loosest <= tree.SUM:
                left = self._sum(left)
            elif operator in ("*", "/") and loosest <= tree.PRODUCT:
                left = call(tokens.pop(), left, self._expression(tree.SIGN))
            elif operator == "^":
                left = call(tokens.pop(), left, self._expression(tree.POWER))
            else:
                self._depth -= 1
                return left

    def _series(self, operator: str, first: Expression) -> Expression:
        parts = [first]
        while self._tokens.take(operator):
            parts.append(self._expression(PRECEDENCE[operator] + 1))
        return joined(operator, parts)

    def _sum(self, first: Expression) -> Expression:
        parts = [first]
        while self._tokens.next in ("+", "-"):
            sign, part = self._tokens.pop(), self._expression(tree.PRODUCT)
            parts.append(part if sign == "+" else call("-", part))
        return joined("+", parts)

    def _at_comparison(self) -> bool:
        return self._tokens.next.lower() in (*COMPARATORS, "in", "not") or self._at_between()

    def _at_between(self) -> bool:
        """Only before a number or a date, since the word may be part of a field's name."""
        tokens = self._tokens
        return tokens.next.lower() == "between" and tokens.after_next.lstrip("+-")[:1].isdigit()

    def _comparison(self, left: Expression) -> Expression:
        tokens = self._tokens
        if tokens.take("not"):
            tokens.require("in")
            return call("not", self._among(left))
        if tokens.take("in"):
            return self._among(left)
        if tokens.take("between"):
            low = self._expression(tree.SUM)
            tokens.require("and")
            return call("and", call(">=", left, low), call("<=", left, self._expression(tree.SUM)))
        links: list[Expression] = []  # `18 <= age < 65` has two.
        while tokens.next in COMPARATORS:
            comparator = tokens.pop()
            right = self._compared(comparator)
            links.append(call(comparator, left, right))
            left = right
        return joined("and", links)

    def _among(self, subject: Expression) -> Among:
        if self._tokens.next in ("[", "("):
            return Among(subject, self.items())
        return Among(subject, self._word("a list in square brackets, or the name of a table"))

    def _compared(self, comparator: str) -> Expression:
        tokens = self._tokens
        starts_operand = tokens.next in ("(", "-", "+") or tokens.next.lower() == "always"
        if not (starts_operand or is_plain(tokens.next) or is_quoted(tokens.next)):
            tokens.expected("a value")
        is_lone = not (
            starts_operand or tokens.after_next in _CONTINUES_A_SUM or is_signed(tokens.after_next)
        )
        if comparator in ("=", "!=") and is_lone:
            return Constant(tokens.value())
        return self._expression(tree.SUM)

    def _prefixed(self) -> Expression:
        tokens = self._tokens
        if tokens.take("not"):
            return call("not", self._expression(tree.NOT))
        if is_signed(tokens.next) and (not tokens.next[1].isdigit() or tokens.after_next == "^"):
            tokens.split_sign()
        if tokens.take("-"):
            return call("-", self._expression(tree.SIGN))
        if tokens.take("always"):
            return Constant(True)
        if tokens.take("("):
            inner = self._expression()
            tokens.require(")")
            self._bracketed[id(inner)] = inner
            return inner
        if is_plain(tokens.next) and not WORD.fullmatch(tokens.next):
            return self._number()
        if tokens.after_next == "(" and is_plain(tokens.next):
            return self._function()
        name = self._name()
        if not tokens.take("["):
            return Name(name)
        key = self._expression()
        tokens.require("]")
        return Lookup(name, key)

    def _number(self) -> Constant:
        word = self._tokens.pop()
        value = read_value(word)
        if isinstance(value, str):
            hint = "; put spaces around a minus" if "-" in word[1:] else ""
            cause = "needs a number or a date, as in 12500 or 2025-12-31"
            raise MinExpError(f"in place of {word[:40]!r}, the rule {cause}{hint}")
        return Constant(value)

    def _word(self, expected: str) -> str:
        tokens = self._tokens
        if is_quoted(tokens.next):
            return unquoted(tokens.pop())
        if not WORD.fullmatch(tokens.next) or not is_plain(tokens.next):
            tokens.expected(expected)
        return tokens.pop()

    def _name(self) -> str:
        tokens = self._tokens
        if is_quoted(tokens.next):
            return unquoted(tokens.pop())
        words = [self._word("a field")]
        while is_plain(tokens.next) and not is_signed(tokens.next) and not self._at_between():
            words.append(tokens.pop())
        return " ".join(words)

    def _function(self) -> Expression:
        tokens = self._tokens
        function = tokens.pop().lower()
        tokens.require("(")
        if function in _AGGREGATES:
            return self._aggregate(function)
        if function not in _ARGUMENTS:
            hint = near_match(function, [*_ARGUMENTS, *_AGGREGATES])
            hint = hint or "; a name with brackets needs quotes"
            raise MinExpError(f"there is no function {function!r}{hint}")
        arguments: list[Expression] = []
        while not tokens.take(")"):
            if arguments and not tokens.take(","):
                tokens.expected("`,` or `)`")
            is_value = function in ("if", "only") and self._at_lone_value()
            arguments.append(Constant(tokens.value()) if is_value else self._expression())
        fewest, most = _ARGUMENTS[function]
        if not fewest <= len(arguments) <= most:
            raise MinExpError(f"{function}() cannot take {len(arguments)} arguments")
        return Constant(None) if function == "undefined" else Call(function, tuple(arguments))

    def _at_lone_value(self) -> bool:
        token = self._tokens.next
        is_value = is_quoted(token) or token.lower() in TRUTH_LITERALS
        return is_value and self._tokens.after_next in (",", ")")

    def _aggregate(self, function: str) -> Aggregate:
        tokens = self._tokens
        entries = self._word("the name of a list, such as members")
        where = self._expression() if tokens.take("where") else None
        body = self._expression() if tokens.take(",") else None
        tokens.require(")")
        if function in ("every", "sum") and body is None:
            raise MinExpError(f"{function}() needs a second part, as in {function}(members, ...)")
        return Aggregate(function, entries, where, body)
