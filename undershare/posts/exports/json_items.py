"""The objects of a long JSON array, one at a time."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TextIO, TypeVar

from undershare.errors import InputError
from undershare.tables.text import open_text

T = TypeVar("T")

MAX_ITEM = 2**24
_BLOCK = 2**16
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_decode = json.JSONDecoder().raw_decode


def read_items(path: Path, opening: str, convert: Callable[[Any], T]) -> Iterator[T]:
    """Convert each item of the array that the pattern `opening` opens.

    An item that lacks what `convert` reads from it is an error that gives its number.
    """
    number = 1
    with open_text(path) as file:
        try:
            for item in _items(path, file, opening):
                yield convert(item)
                number += 1
        except (InputError, UnicodeError):
            raise
        except (json.JSONDecodeError, RecursionError) as error:
            cause = f"the JSON is damaged, cut short, or past {MAX_ITEM:,} characters or too deep"
            raise InputError(path, cause, f"item {number}") from error
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
            cause = "this is not a post as the platform writes it"
            raise InputError(path, cause, f"item {number}") from error


def _items(path: Path, file: TextIO, opening: str) -> Iterator[Any]:
    text = file.read(_BLOCK)
    found = re.search(opening, text)
    if not found:
        raise InputError(path, "it does not start as the platform's list of posts does")
    position = found.end()
    while True:
        position = _BETWEEN_ITEMS.match(text, position).end()  # type: ignore[union-attr]
        if text.startswith("]", position):
            return
        try:
            item, position = _decode(text, position)
        except json.JSONDecodeError:
            text, position = text[position:], 0
            if len(text) > MAX_ITEM or not (more := file.read(max(_BLOCK, len(text)))):
                raise
            text += more
        else:
            yield item
            if "[" not in found[0]:  # A lone object stands for a list of one.
                return
