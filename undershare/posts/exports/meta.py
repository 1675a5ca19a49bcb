"""What the JSON exports of Facebook, Instagram and Threads have in common."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from undershare.errors import InputError
from undershare.posts.exports.platform import converted
from undershare.posts.exports.post import Post, paragraphs
from undershare.tables import open_text

MAX_CHARACTERS = 2**29

_KEYS_OF_A_POST = {"timestamp", "creation_timestamp", "media", "string_map_data", "label_values"}
_TAGGED_PERSON = re.compile(r"@\[\d+:\d+:([^\]]*)\]")


def read(files: list[Path], convert: Callable[[dict[str, Any]], Post]) -> Iterator[Post]:
    """The posts, numbered from 1, because these exports give them no ids."""
    posts = chain.from_iterable(converted(file, _items(_load(file)), convert) for file in files)
    return (replace(post, id=str(number)) for number, post in enumerate(posts, 1))


def text_of(*parts: str | None) -> str:
    """The parts as paragraphs, with their accents repaired and tagged people by name."""
    return paragraphs(*(_TAGGED_PERSON.sub(r"\1", _repaired(part)) for part in parts if part))


def labelled_values(item: dict[str, Any]) -> list[str]:
    """The texts of a post in the newest layout, whose labels are in the user's language."""
    values = (field.get("value") for field in item.get("label_values", ()))
    return [value for value in values if value and not value.startswith("http")]


def _load(file: Path) -> Any:
    with open_text(file) as text:
        content = text.read(MAX_CHARACTERS + 1)
    if len(content) > MAX_CHARACTERS:
        raise InputError(file, f"it is past the limit of {MAX_CHARACTERS:,} characters")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(file, "the JSON is damaged or cut short") from error


def _items(content: Any) -> Iterator[Any]:
    """A file holds a list, lists under keys that change from year to year, or a lone post."""
    if isinstance(content, list):
        yield from content
    elif isinstance(content, dict) and _KEYS_OF_A_POST.isdisjoint(content):
        for value in content.values():
            yield from _items(value)
    else:
        yield content


def _repaired(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
