"""ChatGPT: the user's own turns in `conversations.json`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from undershare.posts.exports.platform import Platform, converted
from undershare.posts.exports.post import Post, from_unix, paragraphs
from undershare.tables import json_items


def _read(files: list[Path]) -> Iterator[Post]:
    convert = partial(_turns, set())
    for file in files:
        for turns in converted(file, json_items(file), convert):
            yield from turns


def _turns(instructions: set[str], conversation: dict[str, Any]) -> list[Post]:
    """Every branch counts, since a turn that was edited has been sent as well.

    Each conversation repeats the user's custom instructions. `instructions` holds those seen.
    """
    own_id = conversation.get("conversation_id") or conversation.get("id")
    url = f"https://chatgpt.com/c/{own_id}" if own_id else None
    turns = []
    for node_id, node in conversation["mapping"].items():
        message = node.get("message")
        if not message or message["author"]["role"] != "user":
            continue
        content = message["content"]
        # A part that is no string is a picture, or speech with its transcript.
        parts = [x.get("text") if isinstance(x, dict) else x for x in content.get("parts") or ()]
        text = paragraphs(*parts, content.get("text"))
        if profile := paragraphs(content.get("user_profile"), content.get("user_instructions")):
            if profile in instructions:
                continue
            instructions.add(text := profile)
        time = from_unix(message.get("create_time") or conversation.get("create_time"))
        turns.append(Post(node_id, text, time, url, venue=conversation.get("title")))
    return turns


CHATGPT = Platform(
    "ChatGPT",
    _read,
    common_names=r"conversations([-_]\d+)?\.json",
    suffix=".json",
    signature=r'"mapping"\s*:\s*\{\s*"[^"]+"\s*:\s*\{',
)
