"""A table of posts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from undershare.posts.exports.post import REACH, Post, is_retweet, paragraphs
from undershare.tables import USUAL_NAMES, CellReader, Table, key, read_chunks, texts

_ROWS = 4096
_GONE = ("[deleted]", "[removed]")
_AUDIENCES = {name: name for name in REACH} | {"everyone": "public", "followers_only": "followers"}


@dataclass(frozen=True)
class Columns:
    """How to read a table of posts.

    Attributes:
        text: The column of posts; None looks for the usual names.
        time: The column of dates; None looks for the usual names, and "none" ignores it.
        dates: "dmy" or "mdy", for dates that can be read both ways.
    """

    text: str | None = None
    time: str | None = None
    dates: str | None = None


def read(file: Path, columns: Columns) -> Iterator[Post]:
    names = [columns.text] if columns.text else USUAL_NAMES["text"]
    reader, numbers = CellReader(dates=columns.dates), map(str, count(1))
    for table in read_chunks(file, names, "; name the column of posts with --text", _ROWS):
        bodies, forums = cells(table, *names), cells(table, "subreddit")
        if table.find(["subreddit"]) or (table.find(["title"]) and not columns.text):
            titles = cells(table, "title")
            bodies = [
                paragraphs(*(part for part in parts if part not in _GONE))
                for parts in zip(titles, bodies, strict=True)
            ]
        times = [None] * len(table)
        if column := _time_column(table, columns.time):
            times = reader.dates(table, column, "; --time none ignores it").tolist()
        for own_id, text, when, url, audience, forum in zip(
            cells(table, *USUAL_NAMES["id"]),
            bodies,
            times,
            cells(table, "permalink", "url", "link"),
            cells(table, "audience", "visibility"),
            forums,
            strict=True,
        ):
            number = next(numbers)
            yield Post(
                own_id or number,
                text,
                when,
                url.strip() or None,
                "public" if forum else _AUDIENCES.get(key(audience).replace("-", "_")),
                f"r/{forum}" if forum else None,
                is_retweet(text),
            )


def _time_column(table: Table, choice: str | None) -> str | None:
    if choice is None:
        return table.find(["timestamp", "created_at", "datetime", "date", "time"])
    return None if choice == "none" else table.require(choice)


def cells(table: Table, *names: str) -> list[str]:
    """The first of these columns that the table has, as text, or else blanks."""
    column = table.find(names)
    return texts(table, column) if column else [""] * len(table)
