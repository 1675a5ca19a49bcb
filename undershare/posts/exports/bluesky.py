"""Bluesky: the account's repository, `repo.car`. Everything in it is public."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import libipld

from undershare.errors import InputError
from undershare.posts.exports.platform import Platform, converted
from undershare.posts.exports.post import Post, paragraphs, utc

MAX_BYTES = 2**29

_POSTS, _REPOSTS = "app.bsky.feed.post/", "app.bsky.feed.repost/"


def _read(files: list[Path]) -> Iterator[Post]:
    for file in files:
        with file.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(file, "it is past the limit of 512 MiB")
        try:
            header, blocks = libipld.decode_car(content)
            commit = blocks[header["roots"][0]]
            account, records = commit["did"], dict(_records(blocks, commit["data"]))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            cause = "this Bluesky repository is incomplete or damaged; download it again"
            raise InputError(file, cause) from error
        yield from converted(file, sorted(records.items()), partial(_post, account))


def _records(blocks: dict[bytes, Any], root: bytes) -> Iterator[tuple[str, Any]]:
    """Each post's path and record, from the tree of https://atproto.com/specs/repository."""
    waiting = [root]
    while waiting:
        node, path = blocks.pop(waiting.pop()), b""
        waiting += filter(None, [node["l"], *(entry["t"] for entry in node["e"])])
        for entry in node["e"]:
            path = path[: entry["p"]] + entry["k"]  # It shares a start with the path before.
            if path.decode().startswith((_POSTS, _REPOSTS)):
                yield path.decode(), blocks[entry["v"]]


def _post(account: str, item: tuple[str, dict[str, Any]]) -> Post:
    path, record = item
    key = path.partition("/")[2]
    if path.startswith(_REPOSTS):
        return Post(key, "", is_repost=True)
    embedded = record.get("embed") or {}
    media = embedded.get("media", embedded)  # A quotation keeps its pictures one level down.
    descriptions = [picture.get("alt") for picture in (media, *media.get("images", ()))]
    url = f"https://bsky.app/profile/{account}/post/{key}"
    return Post(key, paragraphs(record["text"], *descriptions), _time(record), url, "public")


def _time(record: dict[str, Any]) -> datetime | None:
    """Any app may write a record, and some get the date wrong."""
    with suppress(KeyError, ValueError, OverflowError):
        return utc(datetime.fromisoformat(record["createdAt"]))
    return None


BLUESKY = Platform("Bluesky", _read, own_names=r".+\.car")
