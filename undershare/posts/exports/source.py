"""From the path that a user names to its posts."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from undershare.errors import InputError
from undershare.posts.exports import table
from undershare.posts.exports.archive import files_in, folder_files, is_container
from undershare.posts.exports.bluesky import BLUESKY
from undershare.posts.exports.chatgpt import CHATGPT
from undershare.posts.exports.facebook import FACEBOOK
from undershare.posts.exports.instagram import INSTAGRAM, THREADS
from undershare.posts.exports.linkedin import LINKEDIN
from undershare.posts.exports.mastodon import MASTODON
from undershare.posts.exports.platform import Platform
from undershare.posts.exports.post import Post
from undershare.posts.exports.reddit import REDDIT
from undershare.posts.exports.unread import count_by_kind, refuse_unsupported
from undershare.posts.exports.x import X, notes_beside

_PLATFORMS = (X, MASTODON, BLUESKY, THREADS, INSTAGRAM, FACEBOOK, LINKEDIN, REDDIT, CHATGPT)


@dataclass(frozen=True)
class PostSource:
    """An export or a table, open for reading.

    Attributes:
        platforms: The names of the platforms found; none for a table.
        files: The files that the posts come from.
        unread: How many other files of each kind the export holds.
        posts: Read as they are asked for, reposts included.
    """

    platforms: list[str]
    files: list[Path]
    unread: dict[str, int]
    posts: Iterator[Post]

    def own_posts(self) -> Iterator[Post]:
        return (post for post in self.posts if not post.is_repost)


@dataclass(frozen=True)
class Contents:
    """What a `PostSource` holds, once it has been read to its end.

    Attributes:
        inputs: The file itself or every file of the folder, which no result may overwrite.
    """

    platforms: list[str]
    files: list[Path]
    unread: dict[str, int]
    inputs: list[Path]
    own_posts: int
    reposts: int


def survey(path: Path, columns: table.Columns | None = None) -> Contents:
    """Read every post once. That is quick beside checking, so a fault shows before the wait."""
    with open_posts(path, columns) as source:
        counts = Counter(post.is_repost for post in source.posts)
    own, reposts = counts[False], counts[True]
    if not own:
        raise InputError(path, f"it holds no post of your own ({reposts:,} reposts)")
    inputs = folder_files(path) if path.is_dir() else [path]
    return Contents(source.platforms, source.files, source.unread, inputs, own, reposts)


@contextmanager
def open_posts(path: Path, columns: table.Columns | None = None) -> Iterator[PostSource]:
    """Open a folder, an archive, one file out of an export, or a table.

    A file is read as a table if `columns` names its column of posts, or if no platform claims it.
    """
    columns = columns or table.Columns()
    if not path.exists():
        raise InputError(path, "there is no such file or folder")
    if is_container(path):
        with files_in(path) as files:
            yield _whole_export(path, files, columns)
    elif platform := None if columns.text else _platform_of(path):
        files = [path, *notes_beside(path)] if platform is X else [path]
        yield PostSource([platform.name], files, {}, platform.read(files))
    else:
        if not columns.text:
            refuse_unsupported(path, [path])
        yield PostSource([], [path], {}, table.read(path, columns))


def is_export(path: Path) -> bool:
    """Whether the path is a folder, an archive, or one of a platform's files of posts."""
    return is_container(path) or _platform_of(path) is not None


def _platform_of(file: Path) -> Platform | None:
    """By the file's name or, since it may have been renamed, by its content."""
    matches = [platform for platform in _PLATFORMS if platform.holds_posts(file)]
    if not matches:
        matches = [platform for platform in _PLATFORMS if platform.is_renamed(file)]
    return matches[0] if matches else None


def _whole_export(path: Path, files: list[Path], columns: table.Columns) -> PostSource:
    found = {
        platform: sorted(own, key=_in_parts_order)
        for platform in _PLATFORMS
        if (own := list(filter(platform.holds_posts, files)))
    }
    if not found:
        refuse_unsupported(path, files)
        if len(files) == 1 and files[0].suffix.lower() in (".csv", ".tsv", ".json", ".jsonl"):
            return PostSource([], files, {}, table.read(files[0], columns))
        names = ", ".join(platform.name for platform in _PLATFORMS)
        cause = f"it holds no posts of a supported platform ({names}); for a table, name its file"
        raise InputError(path, cause)
    read = [*chain(*found.values())]
    posts = chain.from_iterable(platform.read(own) for platform, own in found.items())
    unread = count_by_kind(path, set(files) - set(read))
    return PostSource([platform.name for platform in found], read, unread, posts)


def _in_parts_order(file: Path) -> tuple[int, str]:
    return len(str(file)), str(file)  # tweets.js, tweets-part9.js, tweets-part10.js
