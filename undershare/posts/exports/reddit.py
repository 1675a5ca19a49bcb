"""Reddit: `posts.csv` and `comments.csv`, which are ordinary tables."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from undershare.posts.exports import table
from undershare.posts.exports.platform import Platform, header_with
from undershare.posts.exports.post import Post
from undershare.tables import NoRowsError


def _read(files: list[Path]) -> Iterator[Post]:
    for file in files:
        with suppress(NoRowsError):
            yield from table.read(file, table.Columns(text="body"))


REDDIT = Platform(
    "Reddit",
    _read,
    common_names=r"(posts|comments)\.csv",
    signature=header_with("permalink", "subreddit"),
)
