"""Mastodon: `outbox.json`, the one export that records who could see each post."""

from collections.abc import Iterator
from datetime import datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from undershare.posts.exports.platform import Platform, converted
from undershare.posts.exports.post import Post, paragraphs, utc
from undershare.tables import json_items

# Exports of mid-2024 have the key twice, first with an empty list.
_OPENING = r'"orderedItems"\s*:\s*\[(?!\s*\]\s*,[^\[]*"orderedItems")'
_PUBLIC = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")


def _read(files: list[Path]) -> Iterator[Post]:
    for file in files:
        yield from converted(file, json_items(file, _OPENING), _post)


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


MASTODON = Platform(
    "Mastodon", _read, own_names=r"outbox\.json", suffix=".json", signature=_OPENING + r"\s*\{"
)
