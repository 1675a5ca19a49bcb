"""Mastodon: `outbox.json`, the one export that records who could see each post."""

from collections.abc import Iterator
from datetime import datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.json_items import read_items
from undershare.posts.exports.post import Post, paragraphs, utc

NAME = "Mastodon"

_PUBLIC = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")


def holds_posts(file: Path) -> bool:
    return plain_name(file) == "outbox.json"


def read(files: list[Path]) -> Iterator[Post]:
    for file in files:
        yield from read_items(file, r'"orderedItems"\s*:\s*\[', _post)


def _post(activity: dict[str, Any]) -> Post:
    if activity["type"] == "Announce":
        return Post(str(activity.get("id")), "", is_repost=True)
    note = activity["object"]
    captions = [attachment.get("name") for attachment in note.get("attachment") or ()]
    choices = [choice.get("name") for choice in note.get("oneOf") or note.get("anyOf") or ()]
    return Post(
        id=note["id"].rpartition("/")[2],
        text=paragraphs(note.get("summary"), _plain(note["content"] or ""), *choices, *captions),
        time=utc(datetime.fromisoformat(note["published"])),
        url=str(note.get("url") or note["id"]),
        audience=_audience(note["to"], note.get("cc") or []),
    )


def _audience(to: str | list[str], cc: str | list[str]) -> str:
    to, cc = ([names] if isinstance(names, str) else names for names in (to, cc))
    if any(name in _PUBLIC for name in to):
        return "public"
    if any(name in _PUBLIC for name in cc):
        return "unlisted"
    return "followers" if any(name.endswith("/followers") for name in to + cc) else "direct"


class _Text(HTMLParser):
    text = ""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.text += {"p": "\n\n", "br": "\n", "li": "\n"}.get(tag, "")

    def handle_data(self, data: str) -> None:
        self.text += data


def _plain(content: str) -> str:
    parser = _Text()
    parser.feed(content)
    parser.close()
    return parser.text
