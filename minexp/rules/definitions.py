"""What a rule may name beside plain fields: declared fields, lookup tables and concepts.

They are read from plain mappings, lists and text, whether from a rule file or from Python.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, Self

from minexp.errors import MinExpError
from minexp.rules.expressions import (
    Call,
    Constant,
    Expression,
    Kind,
    Name,
    Quoted,
    Span,
    Value,
    call,
    joined,
    kind_of,
    spelled,
    spelled_result,
)
from minexp.rules.fields import Field
from minexp.rules.syntax import parse_expression, parse_items
from minexp.rules.tokens import Tokens, is_quoted, read_value, unquoted

MAX_FIELDS = 100_000  # once the lists are expanded

Table = tuple[tuple[Value | Span, Value], ...]  # keys and values; a list's keys count from 1

_FIELD = re.compile(
    r"(yes/no|text|date|number|whole number)(?: from (\S+))?(?: (?:up )?to (\S+))?", re.IGNORECASE
)
_KINDS: dict[str, Kind] = {"yes/no": "yes/no", "text": "text", "date": "date"}
_MATCHING = {"first match": "if", "only match": "only"}
_OTHERWISE = "otherwise"


class Written(str):
    """Text from a rule file, which knows its line."""

    place: str

    @classmethod
    def at(cls, place: str, text: str) -> Self:
        written = cls(text)
        written.place = place
        return written


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where a mistake was made. A line of a file needs no other place before it."""
    try:
        yield
    except MinExpError as error:
        if str(error).startswith("line "):
            raise
        raise type(error)(f"{place}: {error}") from None


def place_of(text: object, default: str) -> str:
    return text.place if isinstance(text, Written) else default


@dataclass(frozen=True)
class Definitions:
    """Attributes:
    fields: The declared fields. A list holds the fields of its entries.
    tables: The lookup tables and named lists.
    concepts: The named expressions.
    names_labels: Whether a label's bare name stands for the label. In format 1 it is a field.
    """

    fields: dict[str, Field] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    concepts: dict[str, Expression] = field(default_factory=dict)
    names_labels: bool = False

    @classmethod
    def read(cls, fields: object, tables: object, define: object, format_2: bool = False) -> Self:
        declared = {x.name: x for x in _each(fields, "fields, each with its kind", _field)}
        if sum(map(_columns, declared.values())) > MAX_FIELDS:
            raise MinExpError(f"the fields pass the limit of {MAX_FIELDS:,}")
        lookups = dict(_each(tables, "tables, each with its values", _table))
        names = {*_mapping(define, "concepts"), *_short_names(declared.values())}
        concepts = dict(_each(define, "concepts", lambda name, body: (name, _concept(body, names))))
        for name in concepts:
            if name in declared:
                with located(place_of(name, "define")):
                    raise MinExpError(f"{name!r} is both a field and a concept")
        return cls(declared, lookups, concepts, format_2 or bool(declared or lookups or concepts))

    def merged(self, other: "Definitions") -> "Definitions":
        """A field may be declared in both, and then takes the declaration that says more."""
        for name in self.tables.keys() & other.tables.keys():
            if self.tables[name] != other.tables[name]:
                raise MinExpError(f"the two rule sets have different tables named {name!r}")
        for name in self.concepts.keys() & other.concepts.keys():
            if self.concepts[name] != other.concepts[name]:
                raise MinExpError(f"the two rule sets define {name!r} differently")
        fields = self.fields | other.fields
        for name in self.fields.keys() & other.fields.keys():
            stated = {self.fields[name], other.fields[name]} - {Field(name, fields[name].kind)}
            if len(stated) > 1 or self.fields[name].kind != other.fields[name].kind:
                raise MinExpError(f"the two rule sets declare {name!r} differently")
            fields[name] = stated.pop() if stated else fields[name]
        return Definitions(fields, self.tables | other.tables, self.concepts | other.concepts, True)

    def written(self) -> dict[str, dict[str, Any]]:
        """The sections of a rule file."""
        return {
            "fields": _written_fields(self.fields.values()),
            "tables": {str(name): _written_table(x) for name, x in self.tables.items()},
            "define": {str(name): _written_concept(x) for name, x in self.concepts.items()},
        }


def _mapping(content: object, expected: str) -> Mapping[Any, Any]:
    if content is not None and not isinstance(content, Mapping):
        with located(place_of(content, "a section")):
            raise MinExpError(f"expected {expected}")
    return content or {}


def _each(content: object, expected: str, read: Any) -> Iterator[Any]:
    for name, body in _mapping(content, expected).items():
        with located(place_of(name, repr(name))):
            entry = read(name if isinstance(name, str) else str(name), body)
        yield entry


def _is_list(content: object) -> bool:
    return isinstance(content, Sequence) and not isinstance(content, str)


def _field(name: str, body: Any) -> Field:
    name = str(name)
    if _is_list(body) and body:
        values = (spelled(x) if isinstance(x, bool) else str(x) for x in body)
        return Field(name, "text", values=tuple(values))
    if isinstance(body, Mapping):
        return _list_field(name, body)
    found = _FIELD.fullmatch(" ".join(str(body).split()))
    if not found:
        kinds = "yes/no, text, date, number, whole number, or a list of categories"
        raise MinExpError(f"a field is one of {kinds}; as in `whole number from 0 to 120`")
    kind = _KINDS.get(found[1].lower(), "number")
    low, high = (_end(word, kind) for word in found.groups()[1:])
    if low is not None and high is not None and (high,) < (low,):
        raise MinExpError("the range is empty; write the lower end first")
    return Field(name, kind, low, high, whole=found[1].lower() == "whole number")


def _end(word: str | None, kind: Kind) -> float | date | None:
    value = None if word is None else read_value(word)
    if value is None or (isinstance(value, float | date) and kind_of(value) == kind):
        return value
    raise MinExpError(f"{word!r} cannot be an end of this field's range")


def _list_field(name: str, body: Mapping[Any, Any]) -> Field:
    counts = re.fullmatch(r"(\d{1,4}) to (\d{1,4})", str(body.get("count", "")))
    if set(body) != {"count", "each"} or not counts or int(counts[1]) > int(counts[2]):
        raise MinExpError("a list has a `count`, as in `1 to 8`, and `each`, its entries' fields")
    each = tuple(_each(body["each"], "the fields of an entry", _field))
    return Field(name, "number", float(counts[1]), float(counts[2]), whole=True, each=each)


def _columns(field: Field) -> int:
    return 1 + len(field.entries()) * sum(map(_columns, field.each))


def _short_names(fields: Collection[Field]) -> Iterator[str]:
    for own in fields:
        yield own.name
        yield from _short_names(own.each)


def _table(name: str, body: Any) -> tuple[str, Table]:
    rows: Table
    if _is_list(body) and body:
        rows = tuple((float(number), _value(x)) for number, x in enumerate(body, 1))
    elif isinstance(body, Mapping) and body:
        rows = tuple((_key(key), _value(value)) for key, value in body.items())
    else:
        raise MinExpError("a table is a list of values, or keys with their values")
    return name, rows


def _value(cell: object) -> Value:
    if isinstance(cell, bool | date | Decimal):
        return cell
    if isinstance(cell, Real):
        return read_value(repr(float(cell)))
    if not isinstance(cell, str):
        raise MinExpError(f"a table holds numbers, dates or text, not {type(cell).__name__}")
    if is_quoted(cell) and not Tokens(cell).after_next:
        return Quoted(unquoted(cell))
    value = read_value(str(cell))
    return Quoted(value) if isinstance(value, str) else value


def _key(cell: object) -> Value | Span:
    if isinstance(cell, str) and ".." in cell and not is_quoted(cell):
        return parse_items(cell if cell[0] in "[(" else f"[{cell}]")[0]
    return _value(cell)


def _expression(text: object) -> Expression:
    if isinstance(text, Real | date):
        return Constant(_value(text))
    if not isinstance(text, str):
        raise MinExpError(f"expected an expression, not {type(text).__name__}")
    if not isinstance(text, Written):
        return parse_expression(text)
    with located(text.place):
        return parse_expression(text)


def _concept(body: Any, names: Collection[str]) -> Expression:
    if _is_list(body):
        return joined("or", [_expression(text) for text in body])
    if not isinstance(body, Mapping):
        return _expression(body)
    form, rows = next(iter(body.items())) if len(body) == 1 else ("", ())
    if form == "sum" and _is_list(rows):
        return joined("+", [_expression(text) for text in rows])
    if form == "points" and isinstance(rows, Mapping):
        zero = Constant(0.0)
        scores = [call("if", _expression(x), _expression(y), zero) for x, y in rows.items()]
        return joined("+", [*scores])
    if form in _MATCHING and isinstance(rows, Mapping) and rows:
        return _matching(_MATCHING[form], rows, names)
    forms = "`first match:`, `only match:` or `points:` over conditions, or `sum:` over a list"
    raise MinExpError(f"a concept is an expression, a list of alternatives, {forms}")


def _matching(function: str, rows: Mapping[Any, Any], names: Collection[str]) -> Expression:
    if _OTHERWISE in list(rows)[:-1] or list(rows) == [_OTHERWISE]:
        raise MinExpError(f"`{_OTHERWISE}` comes last, after the conditions")
    results = [_expression(result) for result in rows.values()]
    words = [x.name for x in results if isinstance(x, Name) and x.name not in names]
    if len(words) == len(results):  # Unknown words with no number among them are outcomes.
        results = [Constant(_value(word)) for word in words]
    arguments: list[Expression] = []
    for condition, result in zip(rows, results, strict=True):
        arguments += [result] if condition == _OTHERWISE else [_expression(condition), result]
    return Call(function, tuple(arguments))


def _written_fields(fields: Collection[Field]) -> dict[str, Any]:
    return {own.name: _written_field(own) for own in fields}


def _written_field(own: Field) -> Any:
    if own.values:
        return list(own.values)
    low, high = (None if end is None else spelled(end) for end in (own.low, own.high))
    if own.each:
        return {"count": f"{low} to {high}", "each": _written_fields(own.each)}
    kind = "whole number" if own.whole else own.kind
    return kind + (f" from {low}" if low else "") + (f" to {high}" if high else "")


def _written_table(table: Table) -> Any:
    values = [spelled(value) for _, value in table]
    keys = [str(key) if isinstance(key, Span) else spelled(key) for key, _ in table]
    is_list = keys == [str(number) for number in range(1, len(keys) + 1)]
    return values if is_list else dict(zip(keys, values, strict=True))


def _written_concept(expression: Expression) -> Any:
    if isinstance(expression, Call) and expression.function == "+":
        return {"sum": [str(part) for part in expression.arguments]}
    if isinstance(expression, Constant) and isinstance(expression.value, str):
        return f"if(always, {spelled_result(expression)})"
    return str(expression)
