"""X, formerly Twitter: `tweets.js` and its relatives."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.json_items import read_items
from undershare.posts.exports.post import Post, utc

NAME = "X"

_FILES = r"(tweets?|community-tweet|twitter-circle-tweet|note-tweet)(-part\d+)?\.js"
_OPENING = r"^\s*(window\.[\w.]+\s*=\s*)?\["
_SHARED_START = 20


def holds_posts(file: Path) -> bool:
    return re.fullmatch(_FILES, plain_name(file)) is not None


def read(files: list[Path]) -> Iterator[Post]:
    """A long post is cut short in `tweets.js`. Its whole text is a note, which has no post's id."""
    notes: dict[datetime | None, list[Post]] = {}
    for file in filter(_holds_notes, files):
        for note in read_items(file, _OPENING, _note):
            notes.setdefault(note.time, []).append(note)
    for file in files:
        if not _holds_notes(file):
            audience = "close_friends" if "circle" in plain_name(file) else None
            for post in read_items(file, _OPENING, partial(_post, audience)):
                yield _completed(post, notes)
    for unmatched in notes.values():
        yield from unmatched


def is_retweet(text: str) -> bool:
    return text.startswith("RT @")


def _holds_notes(file: Path) -> bool:
    return plain_name(file).startswith("note-")


def _post(audience: str | None, item: dict[str, Any]) -> Post:
    tweet = item.get("tweet", item)
    text, number = html.unescape(tweet["full_text"]), str(tweet.get("id_str") or tweet["id"])
    time = datetime.strptime(tweet["created_at"], "%a %b %d %H:%M:%S %z %Y")
    url = f"https://x.com/i/web/status/{number}"
    return Post(number, text, utc(time), url, audience, is_repost=is_retweet(text))


def _note(item: dict[str, Any]) -> Post:
    note = item["noteTweet"]
    time = utc(datetime.fromisoformat(note["createdAt"]))
    return Post(str(note["noteTweetId"]), html.unescape(note["core"]["text"]), time)


def _completed(post: Post, notes: dict[datetime | None, list[Post]]) -> Post:
    for seconds in (0, -1, 1) if notes and not post.is_repost else ():
        candidates = notes.get(post.time and post.time + timedelta(seconds=seconds), [])
        for note in candidates:
            if note.text and note.text[:_SHARED_START] in post.text:
                candidates.remove(note)
                return replace(post, text=note.text)
    return post
