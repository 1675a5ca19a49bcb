"""Posts from a platform's own export, or from a table."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from undershare.errors import InputError
from undershare.posts.exports import facebook, mastodon, reddit, tables, x
from undershare.posts.exports.archive import files_in, is_container
from undershare.posts.exports.post import REACH, Post
from undershare.posts.exports.tables import Columns

__all__ = ["REACH", "Columns", "Export", "Post", "open_export"]

_PLATFORMS = (x, mastodon, reddit, facebook)
_SOUGHT = "X's tweets.js, Mastodon's outbox.json, Reddit's comments.csv or Facebook's your_posts"


@dataclass(frozen=True)
class Export:
    """`posts` are read as they are asked for. `platforms` is empty for a table."""

    platforms: list[str]
    files: list[Path]
    posts: Iterator[Post]


@contextmanager
def open_export(path: Path, columns: Columns | None = None) -> Iterator[Export]:
    """Open a folder, an archive, one file out of an export, or a table."""
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    if is_container(path):
        with files_in(path) as files:
            yield _export(path, files)
    elif path.suffix.lower() in (".js", ".json"):
        # Without the notes that lie beside it, X's long posts would be cut short.
        notes = path.parent.glob("note-tweet*.js") if x.holds_posts(path) else ()
        yield _export(path, list({path, *notes}))
    else:
        yield Export([], [path], tables.read(path, columns or Columns()))


def _export(path: Path, files: list[Path]) -> Export:
    found = {
        platform: sorted(own, key=_in_parts_order)
        for platform in _PLATFORMS
        if (own := list(filter(platform.holds_posts, files)))
    }
    if any(re.fullmatch(r"your_posts\w*\.html", file.name) for file in files) and not found:
        raise InputError(path, "this Facebook export is in HTML; ask Facebook for one in JSON")
    if not found:
        raise InputError(path, f"found no posts: expected {_SOUGHT}_1.json, under that name")
    posts = chain.from_iterable(platform.read(own) for platform, own in found.items())
    return Export([platform.NAME for platform in found], [*chain(*found.values())], posts)


def _in_parts_order(file: Path) -> tuple[int, str]:
    return len(str(file)), str(file)  # tweets.js, tweets-part9.js, tweets-part10.js
