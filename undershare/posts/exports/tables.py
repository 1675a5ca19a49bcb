"""A table of posts. Reddit's export is two such tables, `posts.csv` and `comments.csv`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from undershare.posts.exports.post import REACH, Post, paragraphs
from undershare.posts.exports.x import is_retweet
from undershare.tables.cells import CellReader, texts
from undershare.tables.header import USUAL_NAMES
from undershare.tables.table import Table, key, read_chunks

_ROWS = 4096
_GONE = ("[deleted]", "[removed]")
_AUDIENCES = {name: name for name in REACH} | {"everyone": "public", "followers_only": "followers"}


@dataclass(frozen=True)
class Columns:
    """None looks for the usual names. `dates` is "dmy" or "mdy"."""

    text: str | None = None
    time: str | None = None
    dates: str | None = None


def read(file: Path, columns: Columns) -> Iterator[Post]:
    names = [columns.text] if columns.text else USUAL_NAMES["text"]
    reader, numbers = CellReader(dates=columns.dates), map(str, count(1))
    for table in read_chunks(file, names, "; name the column of posts with --text", _ROWS):
        bodies, forums = _cells(table, *names), _cells(table, "subreddit")
        if table.find(["subreddit"]):
            titles = _cells(table, "title")
            bodies = [
                paragraphs(*(part for part in parts if part not in _GONE))
                for parts in zip(titles, bodies, strict=True)
            ]
        time = _time_column(table, columns.time)
        for own_id, text, when, url, audience, forum in zip(
            _cells(table, *USUAL_NAMES["id"]),
            bodies,
            reader.dates(table, time, "; --time none ignores it").tolist()
            if time
            else [None] * len(table),
            _cells(table, "permalink", "url"),
            _cells(table, "audience", "visibility"),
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


def _cells(table: Table, *names: str) -> list[str]:
    column = table.find(names)
    return texts(table, column) if column else [""] * len(table)
