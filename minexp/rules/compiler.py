"""From syntax trees to gates. This is where names are resolved and kinds are checked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import TypeVar

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.rules import intervals
from minexp.rules.algebra import Algebra, Branch
from minexp.rules.amounts import ONE, ZERO, Amount
from minexp.rules.definitions import Definitions, Table, located, place_of
from minexp.rules.expressions import (
    COMPARATORS,
    OPPOSITE,
    Aggregate,
    Among,
    Call,
    Constant,
    Expression,
    Items,
    Kind,
    Lookup,
    Name,
    Quoted,
    Span,
    Value,
    call,
    joined,
    kind_of,
)
from minexp.rules.gates import FALSE, Column, Gates, as_number
from minexp.rules.logic import AtomicRule, Literal, Predicate
from minexp.rules.scopes import Form, OutOfScopeError, Scope
from minexp.rules.words import folded

T = TypeVar("T")


class Compiler:
    """A condition becomes a node for each of "proved" and "refuted", and a value an `Amount`.

    Attributes:
        form: The fields that the rules read.
        literals: The node that proves each predicate and formula of the rules.
        bare_words: Text without quotes that a field is compared with, and that field.
        today: The day on which the rules were compiled, if they depend on it.
    """

    def __init__(self, rules: Mapping[str, Sequence[AtomicRule]], definitions: Definitions) -> None:
        self.gates = Gates()
        self.algebra = Algebra(self.gates)
        self.form = Form(self.gates, definitions.fields)
        self.literals: dict[Literal, int] = {}
        self.bare_words: dict[str, str] = {}
        self.today: date | None = None
        self._rules, self._definitions = rules, definitions
        self._dates = _date_fields(rules)
        self._done: dict[object, object] = {}
        self._under_way: list[str] = []

    def rule(self, rule: AtomicRule, holds: bool = True) -> int:
        """The node that proves the rule, or else refutes it."""
        gates = self.gates
        if holds:
            return gates.all(gates.any(map(self.literal, clause)) for clause in rule.clauses())
        return gates.any(gates.all(self.literal(x.negated()) for x in y) for y in rule.clauses())

    def literal(self, literal: Literal) -> int:
        if isinstance(literal, Predicate):
            node = self._predicate(literal)
        else:
            node = self._proof(literal.expression, literal.holds, ())
        self.literals[literal] = node
        return node

    def value(self, expression: Expression, scope: Scope = (), kind: Kind = "number") -> Amount:
        """`kind` is that of a field which nothing has declared or used so far."""
        match expression:
            case Constant(None):
                return self.algebra.undefined
            case Constant(value) if value is not None:
                return self._constant(value)
            case Name(name) if name in self._definitions.concepts:
                body = self._definitions.concepts[name]
                return self._concept(name, None, scope, lambda at: self.value(body, at, kind))
            case Name(name) if not self._is_label(name, scope):
                return self.algebra.field(self._column(name, scope, kind))
            case Lookup(table, key):
                return self._lookup(self._table(table), key, scope)
            case Aggregate("count" | "sum"):
                return self._total(expression, scope)
            case Call("if" | "only"):
                branches = list(self._branches(expression, FALSE, scope, kind))
                return self.algebra.choice(branches, _common_kind([x for _, x in branches]))
            case Call(function, arguments) if not _is_condition(function):
                return self._arithmetic(function, arguments, scope)
        proved, refuted = (self._proof(expression, holds, scope) for holds in (True, False))
        yes_or_no = [(refuted, self._constant(True)), (proved, self._constant(False))]
        return self.algebra.choice(yes_or_no, "yes/no")

    # Conditions

    def _predicate(self, predicate: Predicate) -> int:
        name, comparator = Name(predicate.field), predicate.comparator
        if isinstance(predicate.value, tuple):
            return self._among(name, predicate.value, comparator == "in", ())
        if isinstance(predicate.value, bool) and comparator in ("=", "!="):
            return self._proof(name, predicate.value == (comparator == "="), ())
        return self._comparison(name, comparator, Constant(predicate.value), ())

    def _proof(self, expression: Expression, holds: bool, scope: Scope) -> int:
        gates = self.gates
        match expression:
            case Call("not", (inner,)):
                return self._proof(inner, not holds, scope)
            case Call("and" | "or" as function, arguments):
                parts = [self._proof(argument, holds, scope) for argument in arguments]
                return gates.all(parts) if (function == "and") == holds else gates.any(parts)
            case Call(sign, (left, right)) if sign in COMPARATORS:
                return self._comparison(left, sign if holds else OPPOSITE[sign], right, scope)
            case Among(subject, items):
                listed = (
                    tuple(x for _, x in self._table(items)) if isinstance(items, str) else items
                )
                return self._among(subject, listed, holds, scope)
            case Aggregate("some" | "every"):
                return self._quantified(expression, holds, scope)
            case Call("label", (argument,)):
                return self._label(argument.name if isinstance(argument, Name) else "", holds)
            case Name(name) if self._is_label(name, scope):
                return self._label(name, holds)
            case Name(name) if name in self._definitions.concepts:
                body = self._definitions.concepts[name]
                return self._concept(name, holds, scope, lambda at: self._proof(body, holds, at))
        return self._comparison(expression, "=", Constant(holds), scope)

    def _comparison(self, left: Expression, sign: str, right: Expression, scope: Scope) -> int:
        if sign in ("=", "!=") and self._names_something(right, left, scope):
            right = Name(str(right.value)) if isinstance(right, Constant) else right
        if isinstance(right, Constant) and right.value is not None:
            _check_order(sign, kind_of(right.value))
            if column := self._plain_column(left, scope, kind_of(right.value)):
                number = self.form.number(column, right.value)
                if sign in ("=", "!=") and type(right.value) is str:
                    self.bare_words[right.value] = column.field.name
                return self.gates.test(column, intervals.compared(sign, number, column.whole))
        if self._is_untyped(left, scope):
            second = self.value(right, scope, "text" if sign in ("=", "!=") else "number")
            first = self.value(left, scope, second.kind or "number")
        else:
            first = self.value(left, scope, _kind_if_constant(right) or "number")
            second = self.value(right, scope, first.kind or "number")
        _check_order(sign, _common_kind([first, second], f"`{left}` and `{right}`"))
        self._check_words(first, [right.value] if isinstance(right, Constant) else [], left)
        return self.algebra.holds(self.algebra.sum([first, second.scaled(-ONE)]), sign)

    def _among(self, subject: Expression, items: Items, holds: bool, scope: Scope) -> int:
        kind = kind_of(items[0].low if isinstance(items[0], Span) else items[0])
        if column := self._plain_column(subject, scope, kind):
            listed = self.form.intervals(column, items)
            allowed = listed if holds else intervals.complement(listed, column.whole)
            return self.gates.test(column, allowed)
        amount = self.value(subject, scope, kind)
        ends = [
            x for own in items for x in ((own.low, own.high) if isinstance(own, Span) else [own])
        ]
        _common_kind([amount, *map(self._constant, ends)], f"`{subject}` and its list")
        self._check_words(amount, ends, subject)
        return self._amount_among(amount, items, holds)

    def _amount_among(self, amount: Amount, items: Items, holds: bool) -> int:
        algebra, gates = self.algebra, self.gates
        by_cases = algebra.in_every_case(amount, lambda x: self._amount_among(x, items, holds))
        if by_cases is not None:
            return by_cases

        def compared(sign: str, value: Value) -> int:
            difference = algebra.sum([amount, self._constant(value).scaled(-ONE)])
            return algebra.holds(difference, sign if holds else OPPOSITE[sign])

        both, either = (gates.all, gates.any) if holds else (gates.any, gates.all)
        proofs = []
        for item in items:
            span = item if isinstance(item, Span) else Span(item, item)
            above = compared(">=" if span.includes_low else ">", span.low)
            proofs.append(both([above, compared("<=" if span.includes_high else "<", span.high)]))
        return either(proofs)

    def _label(self, name: str, holds: bool) -> int:
        if name not in self._rules:
            raise MinExpError(f"there is no label {name!r}{near_match(name, self._rules)}")
        key = "label", name, holds
        if key not in self._done:
            with self._defining(name):
                proofs = [self.rule(rule, holds) for rule in self._rules[name]]
            self._done[key] = self.gates.any(proofs) if holds else self.gates.all(proofs)
        return self._done[key]  # type: ignore[return-value]

    # Lists

    def _quantified(self, aggregate: Aggregate, holds: bool, scope: Scope) -> int:
        """`every` entry is one when not `some` entry is a counterexample."""
        body, is_some = aggregate.body, aggregate.function == "some"
        parts = [aggregate.where, body if is_some or not body else call("not", body)]
        example = joined("and", [part for part in parts if part])
        entries = self.form.entries(aggregate.entries, scope)
        if is_some == holds:
            return self.gates.any(
                self.form.present(x, self._proof(example, True, x)) for x in entries
            )
        return self.gates.all(self.form.absent(x, self._proof(example, False, x)) for x in entries)

    def _total(self, aggregate: Aggregate, scope: Scope) -> Amount:
        is_count, entries = aggregate.function == "count", aggregate.entries
        conditions = [x for x in (aggregate.where, aggregate.body if is_count else None) if x]
        if is_count and not conditions and self.form.find(entries, scope):
            return self.value(Name(entries), scope)
        where = joined("and", conditions)
        body = Constant(1.0) if is_count or not aggregate.body else aggregate.body
        parts = []
        for entry in self.form.entries(entries, scope):
            counted = self.form.present(entry, self._proof(where, True, entry))
            left_out = self.form.absent(entry, self._proof(where, False, entry))
            branches = [(left_out, self._number(body, entry)), (counted, Amount("number"))]
            parts.append(self.algebra.choice(branches, "number"))
        return self.algebra.sum(parts)

    # Values

    def _constant(self, value: Value) -> Amount:
        if isinstance(value, str):
            return Amount("text", Fraction(self.gates.code(value)))
        if isinstance(value, date):
            return Amount("date", Fraction(value.toordinal()))
        exact = Fraction(value if isinstance(value, bool | Decimal) else repr(float(value)))
        return Amount(kind_of(value), exact)

    def _branches(
        self, expression: Expression, excluded: int, scope: Scope, kind: Kind
    ) -> Iterator[Branch]:
        """The results of nested `if`s, each with the node that shows that it does not apply."""
        if not (isinstance(expression, Call) and expression.function in ("if", "only")):
            yield excluded, self.value(expression, scope, kind)
            return
        arguments, gates = expression.arguments, self.gates
        matched = excluded  # by an earlier condition
        for condition, result in zip(arguments[::2], arguments[1::2], strict=False):
            overridden = matched if expression.function == "if" else excluded
            refuted = self._proof(condition, False, scope)
            yield from self._branches(result, gates.any([overridden, refuted]), scope, kind)
            matched = gates.any([matched, self._proof(condition, True, scope)])
        default = arguments[-1] if len(arguments) % 2 else Constant(None)
        yield from self._branches(default, matched, scope, kind)

    def _lookup(self, table: Table, key: Expression, scope: Scope) -> Amount:
        keys = tuple(own for own, _ in table)
        branches = [
            (self._among(key, (own,), False, scope), self._constant(value)) for own, value in table
        ]
        spans = [own if isinstance(own, Span) else Span(own, own) for own in keys]
        if all(_is_whole(span) for span in spans) and self.value(key, scope).whole:
            # Then a range of keys is enough to show that the key is in the table.
            ends = ((as_number(span.low), as_number(span.high)) for span in spans)  # type: ignore[arg-type]
            keys = tuple(Span(*own) for own in intervals.union(ends, whole=True))
        branches.append((self._among(key, keys, True, scope), self.algebra.undefined))
        return self.algebra.choice(branches, _common_kind([x for _, x in branches]))

    def _arithmetic(self, function: str, arguments: Sequence[Expression], scope: Scope) -> Amount:
        algebra = self.algebra
        match function:
            case "+":
                return self._sum(arguments, scope)
            case "today":
                self.today = self.today or date.today()
                return self._constant(self.today)
            case "age":
                days = [*arguments, call("today")][:2]
                return algebra.operation(
                    "age", [self._of("date", x, scope) for x in days], "number"
                )
            case "bounded":
                return self._bounded(arguments, scope)
            case "min" | "max":
                values = [self.value(argument, scope) for argument in arguments]
                kind = _common_kind(values)
                _check_order("<", kind)
                return reduce(lambda a, b: algebra.operation(function, (a, b), kind), values)
        operands = [self._number(argument, scope) for argument in arguments]
        first, last = operands[0], operands[-1]
        if function == "-":
            return first.scaled(-ONE)
        if function == "*" and not (first.terms and last.terms):
            return first.scaled(last.constant) if first.terms else last.scaled(first.constant)
        if function == "/" and not last.terms:
            if last.constant == ZERO:
                raise MinExpError("a division by zero")
            return first.scaled(1 / last.constant)
        return algebra.operation(function, operands, "number")

    def _sum(self, arguments: Sequence[Expression], scope: Scope) -> Amount:
        """A date plus a number of days is a date, and a date less a date is a number of days."""
        parts, dates = [], 0
        for argument in arguments:
            is_subtracted = isinstance(argument, Call) and argument.function == "-"
            inner = (
                argument.arguments[0] if isinstance(argument, Call) and is_subtracted else argument
            )
            part = self.value(inner, scope)
            if part.kind == "date":
                dates += -1 if is_subtracted else 1
            else:
                _check_kind(part, "number", inner)
            parts.append(part.scaled(-ONE) if is_subtracted else part)
        if dates not in (0, 1):
            raise MinExpError("dates cannot be added to each other, or taken from a number")
        return self.algebra.sum(parts, "date" if dates else "number")

    def _bounded(self, arguments: Sequence[Expression], scope: Scope) -> Amount:
        column = self._plain_column(arguments[0], scope, "number")
        low, high = (self._number(argument, scope) for argument in arguments[1:])
        if not column or column.field.kind != "number" or low.terms or high.terms:
            raise MinExpError("bounded() takes a field and two numbers")
        if high.constant < low.constant:
            raise MinExpError("the range is empty; write the lower end first")
        return self.algebra.field(column, (float(low.constant), float(high.constant)))

    def _number(self, expression: Expression, scope: Scope) -> Amount:
        return self._of("number", expression, scope)

    def _of(self, kind: Kind, expression: Expression, scope: Scope) -> Amount:
        amount = self.value(expression, scope, kind)
        _check_kind(amount, kind, expression)
        return amount

    # Names

    def _table(self, name: str) -> Table:
        tables = self._definitions.tables
        if name not in tables:
            hint = near_match(name, tables) or "; a list of values stands in square brackets"
            raise MinExpError(f"there is no table {name!r}{hint}")
        return tables[name]

    def _concept(
        self, name: str, holds: bool | None, scope: Scope, make: Callable[[Scope], T]
    ) -> T:
        """Compile it only once, in the outermost scope in which its names mean the same."""
        for depth in range(len(scope) if self.form.hides_names else 0, len(scope) + 1):
            key = name, holds, scope[:depth]
            if key not in self._done:
                try:
                    with self._defining(name):
                        self._done[key] = make(scope[:depth])
                except OutOfScopeError as error:
                    self._done[key] = error
            if not isinstance(result := self._done[key], OutOfScopeError):
                return result  # type: ignore[return-value]
            failure = result
        raise failure

    @contextmanager
    def _defining(self, name: str) -> Iterator[None]:
        if name in self._under_way:
            circle = " -> ".join([*self._under_way[self._under_way.index(name) :], name])
            raise MinExpError(f"a definition depends on itself: {circle}")
        self._under_way.append(name)
        written = next((x for x in self._definitions.concepts if x == name), name)
        try:
            with located(place_of(written, f"in {name!r}")):
                yield
        finally:
            self._under_way.pop()

    def _is_label(self, name: str, scope: Scope) -> bool:
        if not self._definitions.names_labels or name not in self._rules:
            return False
        return name not in self._definitions.concepts and not self.form.find(name, scope)

    def _column(self, name: str, scope: Scope, kind: Kind) -> Column:
        return self.form.column(name, scope, "date" if name in self._dates else kind)

    def _plain_column(self, expression: Expression, scope: Scope, kind: Kind) -> Column | None:
        """The field that the expression names, if that is all that it does."""
        if not isinstance(expression, Name) or expression.name in self._definitions.concepts:
            return None
        if self._is_label(expression.name, scope):
            return None
        return self._column(expression.name, scope, kind)

    def _is_untyped(self, expression: Expression, scope: Scope) -> bool:
        if not isinstance(expression, Name) or expression.name in self._definitions.concepts:
            return False
        return self.form.kind(expression.name, scope) is None

    def _names_something(self, right: Expression, left: Expression, scope: Scope) -> bool:
        """Whether a bare word after `=` is a declared field or a concept, and so is not text."""
        if not isinstance(right, Constant) or type(right.value) is not str:
            return False
        word, form = right.value, self.form
        own = form.find(left.name, scope) if isinstance(left, Name) else None
        if own and folded(word) in map(folded, own.values):
            return False
        kind = None if self._is_untyped(left, scope) else self.value(left, scope).kind
        if word in self._definitions.concepts or form.find(word, scope):
            named = self.value(Name(word), scope).kind
            if kind is None:  # as in `status = student`, beside a yes/no field `student`
                return named != "yes/no"
            return kind != "text" or named == "text"
        is_number = kind in ("number", "date")
        return is_number and (not isinstance(left, Name) or form.kind(word, scope) == kind)

    def _check_words(self, amount: Amount, words: Sequence[object], name: Expression) -> None:
        """A word that a concept never yields is a misspelling, unless it stands in quotes."""
        bare = [word for word in words if isinstance(word, str) and not isinstance(word, Quoted)]
        if bare and (outcomes := self.algebra.outcomes(amount)) is not None:
            known = [text for text, code in self.gates.codes.items() if code in outcomes]
            for word in bare:
                if folded(word) not in known:
                    raise MinExpError(f"`{name}` is never {word!r}{near_match(word, known)}")


def _is_condition(function: str) -> bool:
    return function in (*COMPARATORS, "and", "or", "not", "label")


def _is_whole(span: Span) -> bool:
    is_closed = span.includes_low and span.includes_high
    return is_closed and all(isinstance(x, float) and x.is_integer() for x in (span.low, span.high))


def _kind_if_constant(expression: Expression) -> Kind | None:
    if isinstance(expression, Constant) and expression.value is not None:
        return kind_of(expression.value)
    return None


def _common_kind(amounts: Sequence[Amount], what: str = "the values") -> Kind | None:
    kinds = list(dict.fromkeys(amount.kind for amount in amounts if amount.kind))
    if len(kinds) > 1:
        raise MinExpError(f"{what} are of two kinds, {kinds[0]} and {kinds[1]}")
    return kinds[0] if kinds else None


def _check_kind(amount: Amount, kind: Kind, expression: Expression) -> None:
    if amount.kind not in (kind, None):
        raise MinExpError(f"`{expression}` is used as {amount.kind} and as {kind}")


def _check_order(sign: str, kind: Kind | None) -> None:
    if sign not in ("=", "!=") and kind in ("text", "yes/no"):
        raise MinExpError(f"{sign} needs a number or a date, as in 12500 or 2025-12-31")


def _date_fields(rules: Mapping[str, Sequence[AtomicRule]]) -> set[str]:
    """The fields that some predicate compares with a date, wherever else they come first."""
    literals = (x for own in rules.values() for rule in own for x in rule.predicates())
    return {x.field for x in literals if isinstance(x, Predicate) and isinstance(x.value, date)}
