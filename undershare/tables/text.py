"""From a file to its text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

import chardet

from undershare.errors import InputError

MAX_BYTES = 2**31
MAX_LINE = 2**24

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_EXAMINED_BYTES = 2**25
_BATCH_CHARACTERS = 2**25


def check_size(path: Path) -> None:
    """Refuse a file that is too large to hold in memory."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path, "the file is past the limit of 2 GiB")


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Open a text file in its own encoding. Every kind of line ending reads as a line feed."""
    with path.open("rb") as raw, _decoded(raw, path) as file:
        yield file


def decode(raw: bytes, source: Path) -> str:
    """The text of these bytes, as `open_text` would read them. `source` names them in an error."""
    with _decoded(io.BytesIO(raw), source) as file:
        return file.read()


def read_text(path: Path) -> str:
    """The whole text of a file."""
    check_size(path)
    with open_text(path) as file:
        return file.read()


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a file of any length, each with its line feed."""
    with open_text(path) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                cause = f"the line is past the limit of {MAX_LINE:,} characters"
                raise InputError(path, cause, f"line {number}")
            yield line


def batches(lines: Iterator[str], most: int | None) -> Iterator[list[str]]:
    """Lists of at most `most` lines, and fewer if they are long. It reads no line ahead."""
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
    encoding = chardet.detect(
        raw.read(_EXAMINED_BYTES), max_bytes=_EXAMINED_BYTES, include_encodings=_ENCODINGS
    )["encoding"]
    if encoding is None:
        raise InputError(source, "this is not a text file")
    raw.seek(0)
    try:
        # A file that starts as ASCII may go on as UTF-8, which includes it.
        with io.TextIOWrapper(raw, "utf-8" if encoding == "ascii" else encoding) as file:
            yield file
    except UnicodeDecodeError as error:
        cause = "some characters cannot be decoded; save the file as UTF-8"
        raise InputError(source, cause) from error
