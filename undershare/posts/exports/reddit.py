"""Reddit: `posts.csv` and `comments.csv`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from undershare.posts.exports import tables
from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.post import Post
from undershare.tables.table import NoRowsError
from undershare.tables.text import read_lines

NAME = "Reddit"


def holds_posts(file: Path) -> bool:
    """Other platforms have files of these names too."""
    named = plain_name(file) in ("posts.csv", "comments.csv")
    return named and "subreddit" in next(read_lines(file), "").casefold()


def read(files: list[Path]) -> Iterator[Post]:
    for file in files:
        with suppress(NoRowsError):
            yield from tables.read(file, tables.Columns(text="body"))
