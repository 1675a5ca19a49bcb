"""JSON Lines, and JSON arrays of any length."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TextIO

from undershare.errors import InputError
from undershare.tables.header import (
    Chunk,
    NoHeaderError,
    Row,
    check_distinct,
    key,
    names_any,
    transposed,
)
from undershare.tables.text import open_text, read_lines

MAX_ITEM = 2**24

_MAX_KEYS = 2**16
_BLOCK = 2**16
_CHUNK_CHARACTERS = 2**25
_ARRAY = r"^\s*\["
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LONGEST_EXACT = 15  # Characters that a float is sure to keep.

_Record = tuple[int, Any, int]  # its line or item number, its value, and its length as text


def _number(text: str) -> float | Decimal:
    """A float, unless that would round the number."""
    number = float(text)
    is_short = len(text) <= _LONGEST_EXACT and "e" not in text.lower()
    return number if is_short or Decimal(repr(number)) == Decimal(text) else Decimal(text)


_DECODER = json.JSONDecoder(parse_float=_number)


def json_lines_chunks(path: Path, names: Collection[str], rows: int | None) -> Iterator[Chunk]:
    return _chunks(path, partial(_lines, path), "line", names, rows)


def json_array_chunks(path: Path, names: Collection[str], rows: int | None) -> Iterator[Chunk]:
    with open_text(path) as file:
        start = file.read(_BLOCK)
    if re.match(r"\s*\{.*\}\s*\n\s*\{", start):  # JSON Lines is often saved as .json.
        return json_lines_chunks(path, names, rows)
    if not re.match(_ARRAY, start):
        raise InputError(path, 'a table in JSON is an array of objects, as in [{"text": "..."}]')
    return _chunks(path, partial(_items, path, _ARRAY), "item", names, rows)


def json_items(path: Path, opening: str = _ARRAY) -> Iterator[Any]:
    """The items of a JSON array, of which only one is in memory at a time.

    Args:
        path: A file of JSON, or of a script that holds it.
        opening: A pattern near the start of the file, which ends with the array's `[`.
    """
    return (item for _, item, _ in _items(path, opening))


def _chunks(
    path: Path,
    records: Callable[[], Iterator[_Record]],
    unit: str,
    names: Collection[str],
    rows: int | None,
) -> Iterator[Chunk]:
    """Records may differ in their keys, so a first pass collects the columns."""
    spelled: dict[str, str] = {}

    @lru_cache(1024)
    def columns_of(keys: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(spelled.setdefault(key(name), name.strip()) for name in keys)

    for number, record, _ in records():
        if not isinstance(record, dict):
            raise InputError(path, "expected one JSON object", f"{unit} {number}")
        if len(set(columns_of(tuple(record)))) < len(record):
            check_distinct(path, record, f"{unit} {number}")
        if len(spelled) > _MAX_KEYS:
            raise InputError(path, f"past the limit of {_MAX_KEYS:,} keys", f"{unit} {number}")
    columns = tuple(spelled.values())
    if not columns:
        return
    if not names_any(columns, names):
        raise NoHeaderError

    def cells_of(record: dict[str, Any]) -> tuple[Any, ...]:
        if (own := columns_of(tuple(record))) == columns:
            return tuple(record.values())
        return tuple(map(dict(zip(own, record.values(), strict=True)).get, columns))

    body: list[Row] = []
    size = 0
    for number, record, length in records():
        body.append((number, cells_of(record)))
        size += length
        if rows and (len(body) == rows or size > _CHUNK_CHARACTERS):
            yield transposed(dict(enumerate(columns)), body)
            body, size = [], 0
    if body:
        yield transposed(dict(enumerate(columns)), body)


def _lines(path: Path) -> Iterator[_Record]:
    for number, line in enumerate(read_lines(path), 1):
        if line.isspace():
            continue
        try:
            record = _DECODER.decode(line)
        except (ValueError, ArithmeticError, RecursionError):
            record = None  # Reported as a line that holds no object.
        yield number, record, len(line)


def _items(path: Path, opening: str) -> Iterator[_Record]:
    number = 1
    with open_text(path) as file:
        text = file.read(_BLOCK)
        found = re.search(opening, text)
        if not found:
            raise InputError(path, "it does not start as a list of posts or records does")
        try:
            for item, length in _decoded_items(text[found.end() :], file):
                yield number, item, length
                number += 1
        except UnicodeDecodeError:
            raise  # `open_text` reports it.
        except (ValueError, ArithmeticError, RecursionError) as error:
            cause = f"the JSON is damaged, cut short, or past {MAX_ITEM:,} characters or too deep"
            raise InputError(path, cause, f"item {number}") from error


def _decoded_items(text: str, rest: TextIO) -> Iterator[tuple[Any, int]]:
    """Streaming parsers such as ijson garble or refuse the half emoji that end shortened posts."""
    start = 0
    while True:
        start = _BETWEEN_ITEMS.match(text, start).end()  # type: ignore[union-attr]
        if text.startswith("]", start):
            # Two lists in one file, as `cat` makes them, must not lose the second.
            if re.match(r"\]\s*;?\s*(\[|\{|window\.)", text[start:] + rest.read(_BLOCK)):
                raise ValueError("more records follow")
            return
        try:
            item, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError:
            text, start = text[start:], 0
            if len(text) > MAX_ITEM or not (more := rest.read(max(_BLOCK, len(text)))):
                raise
            text += more
        else:
            yield item, end - start
            start = end
