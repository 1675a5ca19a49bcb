"""X, formerly Twitter: `tweets.js` and its relatives, and the archives of before 2019."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from undershare.posts.exports import table
from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.platform import Platform, converted, header_with
from undershare.posts.exports.post import Post, is_retweet, utc
from undershare.tables import json_items

_OPENING = r"^\s*([\w.]+\s*=\s*)?\["
_MONTH_FILE = r"\d{4}_\d\d\.js"
_OLD_TABLE = header_with("tweet.id", "retweeted.status.id")
_SHARED_START = 20


def notes_beside(file: Path) -> list[Path]:
    """The files without which the long posts of `file` would be cut short."""
    return sorted(set(file.parent.glob("note-tweet*.js")) - {file})


def _read(files: list[Path]) -> Iterator[Post]:
    """A long post is cut short in `tweets.js`. Its whole text is a note, which has no post's id."""
    notes: dict[datetime | None, list[Post]] = {}
    for file in filter(_holds_notes, files):
        for note in converted(file, json_items(file, _OPENING), _note):
            notes.setdefault(note.time, []).append(note)
    # An old archive has its posts twice: in a file for each month, and in one table.
    has_months = any(re.fullmatch(_MONTH_FILE, plain_name(file)) for file in files)
    for file in files:
        if file.suffix.lower() == ".csv":
            yield from () if has_months else map(_from_table, table.read(file, table.Columns()))
        elif not _holds_notes(file):
            audience = "close_friends" if "circle" in plain_name(file) else None
            for post in converted(file, json_items(file, _OPENING), partial(_post, audience)):
                yield _completed(post, notes)
    for unmatched in notes.values():
        yield from unmatched


def _holds_notes(file: Path) -> bool:
    return plain_name(file).startswith("note-")


def _link(number: str) -> str:
    return f"https://x.com/i/web/status/{number}"


def _post(audience: str | None, item: dict[str, Any]) -> Post:
    tweet = item.get("tweet", item)
    text = html.unescape(tweet["full_text"] if "full_text" in tweet else tweet["text"])
    number, created = str(tweet.get("id_str") or tweet["id"]), tweet["created_at"]
    layout = "%Y-%m-%d %H:%M:%S %z" if created[0].isdigit() else "%a %b %d %H:%M:%S %z %Y"
    time = utc(datetime.strptime(created, layout))
    return Post(number, text, time, _link(number), audience, is_repost=is_retweet(text))


def _from_table(post: Post) -> Post:
    return replace(post, text=html.unescape(post.text), url=_link(post.id))


def _note(item: dict[str, Any]) -> Post:
    note = item["noteTweet"]
    time = utc(datetime.fromisoformat(note["createdAt"]))
    return Post(str(note["noteTweetId"]), html.unescape(note["core"]["text"]), time)


def _completed(post: Post, notes: dict[datetime | None, list[Post]]) -> Post:
    if not notes or post.is_repost or post.time is None:
        return post
    for seconds in (0, -1, 1):
        candidates = notes.get(post.time + timedelta(seconds=seconds), [])
        for note in candidates:
            if note.text and note.text[:_SHARED_START] in post.text:
                candidates.remove(note)
                return replace(post, text=note.text)
    return post


X = Platform(
    "X",
    _read,
    own_names=r"(tweets?|community-tweet|twitter-circle-tweet|note-tweet)(-part\d+)?\.js",
    common_names=rf"{_MONTH_FILE}|tweets\.csv",
    suffix=".js",
    signature=rf"^\s*(window\.YTD\.tweets?|Grailbird\.data)\.|{_OLD_TABLE}",
)
