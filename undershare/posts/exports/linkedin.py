"""LinkedIn: `Shares.csv` and `Comments.csv`. Each has its own way of quoting."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path

from undershare.posts.exports import table
from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.platform import Platform, converted, header_with
from undershare.posts.exports.post import Post
from undershare.tables import CellReader, NoRowsError, read_chunks, read_lines

_COMMENT_START = r'"?(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)"?,"?([^,"]*)"?,'
_COMMENTS = rf'^"?Date"?,"?Link"?,"?Message"?\s*($|{_COMMENT_START})'

_Row = tuple[str, datetime | None, str, bool]  # text, time, link, and whether it is a repost


def _read(files: list[Path]) -> Iterator[Post]:
    rows = chain.from_iterable(
        _shares(file) if plain_name(file).startswith("shares") else _comments(file)
        for file in files
    )
    for number, (text, time, url, is_repost) in enumerate(rows, 1):
        yield Post(str(number), text, time, url or None, is_repost=is_repost)


def _shares(file: Path) -> Iterator[_Row]:
    reader = CellReader()
    with suppress(NoRowsError):
        for chunk in read_chunks(file, ["ShareCommentary"]):
            for text, time, url, shared in zip(
                table.cells(chunk, "ShareCommentary"),
                reader.dates(chunk, chunk.require("Date")).tolist(),
                table.cells(chunk, "ShareLink"),
                table.cells(chunk, "SharedUrl"),
                strict=True,
            ):
                # Every line of a post is wrapped in quotes of its own.
                yield text.replace('"\n"', "\n"), time, url, bool(shared) and not text


def _comments(file: Path) -> Iterator[_Row]:
    """Quotes are escaped by a backslash or not at all, so only a date marks where a row starts."""
    rows: list[list[str]] = []
    for line in read_lines(file):
        if start := re.match(_COMMENT_START, line):
            rows.append([start[1], start[2], line[start.end() :]])
        elif rows:
            rows[-1].append(line)
    return converted(file, rows, _comment)


def _comment(row: list[str]) -> _Row:
    time, url, *lines = row
    text = "".join(lines).strip()
    if quoted := re.fullmatch(r'"(.*)"', text, re.DOTALL):
        text = re.sub(r'\\"|""', '"', quoted[1])
    return text, datetime.fromisoformat(time), url, False


LINKEDIN = Platform(
    "LinkedIn",
    _read,
    common_names=r"(shares|comments)(_\d+)?\.csv",
    signature=f"{header_with('ShareCommentary')}|{_COMMENTS}",
)
