"""What the reader of each platform provides, and what they have in common."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from undershare.errors import InputError
from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.post import Post
from undershare.tables import open_text

T = TypeVar("T")

_START = 2**16
# Windows reports a time that is out of range as an OSError.
_WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, OverflowError, OSError)


@dataclass(frozen=True)
class Platform:
    """How to recognise a platform's files of posts, and how to read them.

    Attributes:
        read: Gives the posts of all the files that were recognised.
        own_names: A pattern for the names, in lower case, that only this platform's files have.
        common_names: Likewise for names such as `comments.csv`, which need the signature too.
        signature: A pattern near the start of the file's text.
        suffix: A single file with this suffix is known by the signature alone.
    """

    name: str
    read: Callable[[list[Path]], Iterator[Post]]
    own_names: str = ""
    common_names: str = ""
    signature: str = ""
    suffix: str | None = None

    def holds_posts(self, file: Path) -> bool:
        if re.fullmatch(self.own_names, plain_name(file)):
            return True
        named = re.fullmatch(self.common_names, plain_name(file))
        return named is not None and starts_with(file, self.signature)

    def is_renamed(self, file: Path) -> bool:
        """Whether a file under another name has this platform's content."""
        return file.suffix.lower() == self.suffix and starts_with(file, self.signature)


def header_with(*columns: str) -> str:
    """The signature of a table that has these columns, in any order and case, under any title."""
    return r"\A(?:.*\n){0,20}?" + "".join(f"(?i:(?=.*{name}))" for name in columns)


def starts_with(file: Path, pattern: str) -> bool:
    """Whether the pattern occurs near the start of a text file."""
    with open_text(file) as text:
        return re.search(pattern, text.read(_START)) is not None


def converted(file: Path, items: Iterable[Any], convert: Callable[[Any], T]) -> Iterator[T]:
    """Convert each item of a file. One that lacks what `convert` reads is an error."""
    for number, item in enumerate(items, 1):
        try:
            result = convert(item)
        except _WRONG_SHAPE as error:
            cause = "this is not a post as the platform writes it"
            raise InputError(file, cause, f"item {number}") from error
        yield result
