"""From a file to its text."""

from pathlib import Path

import chardet

from undershare.errors import InputError

MAX_BYTES = 2**31

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(path, "the file is past the limit of 2 GiB")


def read_text(path: Path) -> str:
    """The text, with every kind of line ending as a line feed."""
    check_size(path)
    raw = path.read_bytes()
    found = chardet.detect(
        raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS, prefer_superset=True
    )
    if found["encoding"] is None:
        raise InputError(path, "this is not a text file")
    try:
        return path.read_text(found["encoding"])
    except UnicodeError as error:
        raise InputError(path, "the text is not UTF-8, UTF-16 or Windows-1252") from error
