"""From a file to its text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

import chardet

from undershare.errors import InputError

MAX_BYTES = 2**31
MAX_LINE = 2**24

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_BLOCK = 2**14
_SAMPLED_BLOCKS = 16
_BATCH_CHARACTERS = 2**25


def check_size(path: Path) -> None:
    """For a file that is held in memory."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path, "the file is past the limit of 2 GiB")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The text, with every kind of line ending as a line feed."""
    with path.open("rb") as raw, _decoded(raw, path) as file:
        yield file


def decode(raw: bytes, source: Path) -> str:
    """`source` names the bytes in an error."""
    with _decoded(io.BytesIO(raw), source) as file:
        return file.read()


def read_text(path: Path) -> str:
    check_size(path)
    with open_text(path) as file:
        return file.read()


def read_lines(path: Path) -> Iterator[str]:
    with open_text(path) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                cause = f"the line is past the limit of {MAX_LINE:,} characters"
                raise InputError(path, cause, f"line {number}")
            yield line


def batches(lines: Iterator[str], most: int | None) -> Iterator[list[str]]:
    """At most so many lines at a time, and fewer if they are long. It reads no line ahead."""
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if most and (len(batch) == most or size > _BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def _decoded(raw: BinaryIO, source: Path) -> Iterator[TextIO]:
    found = chardet.detect(
        _sample(raw),
        max_bytes=_SAMPLED_BLOCKS * _BLOCK,
        include_encodings=_ENCODINGS,
        prefer_superset=True,
    )
    if found["encoding"] is None:
        raise InputError(source, "this is not a text file")
    raw.seek(0)
    try:
        with io.TextIOWrapper(raw, found["encoding"]) as file:
            yield file
    except UnicodeError as error:
        raise InputError(source, "the text is not UTF-8, UTF-16 or Windows-1252") from error


def _sample(raw: BinaryIO) -> bytes:
    """The start and the blocks that are not plain ASCII: the first é may be a gigabyte in."""
    blocks = iter(partial(raw.read, _BLOCK), b"")
    start = next(blocks, b"")
    telling = (block for block in blocks if not block.isascii())
    return start + b"".join(islice(telling, _SAMPLED_BLOCKS))
