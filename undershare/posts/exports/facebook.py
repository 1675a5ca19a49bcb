"""Facebook: `your_posts_1.json` and its sequels, which give no id, link or audience."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from undershare.posts.exports.archive import plain_name
from undershare.posts.exports.json_items import read_items
from undershare.posts.exports.post import Post, paragraphs, utc

NAME = "Facebook"

# A list, an older export's list under one key, or a lone post.
_OPENING = r'^\s*(\[|\{\s*"status_updates\w*"\s*:\s*\[|(?=\{))'


def holds_posts(file: Path) -> bool:
    return re.fullmatch(r"your_posts\w*\.json", plain_name(file)) is not None


def read(files: list[Path]) -> Iterator[Post]:
    convert = partial(_post, count(1))
    for file in files:
        yield from read_items(file, _OPENING, convert)


def _post(numbers: Iterator[int], item: dict[str, Any]) -> Post:
    attached = [part for group in item.get("attachments", ()) for part in group.get("data", ())]
    parts = [
        *(part.get("post") for part in item.get("data", ())),
        *(part["media"].get("description") for part in attached if "media" in part),
        *(part.get("text") for part in attached),
        *(f"At {part['place']['name']}" for part in attached if "name" in part.get("place", ())),
    ]
    text = paragraphs(*(_repaired(part) for part in parts if part))
    shares = " shared " in item.get("title", "") or any("external_context" in x for x in attached)
    time = utc(datetime.fromtimestamp(int(item["timestamp"]), UTC))
    return Post(str(next(numbers)), text, time, is_repost=shares and not text)


def _repaired(text: str) -> str:
    """Facebook writes each byte of UTF-8 as a character of its own."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
