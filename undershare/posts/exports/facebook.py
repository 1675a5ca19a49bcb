"""Facebook: posts and comments, on the timeline and in groups. They have no link or audience."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from undershare.posts.exports import meta
from undershare.posts.exports.platform import Platform
from undershare.posts.exports.post import Post, from_unix

# Facebook writes a post's title itself, in the user's language: "Jo Marsh is feeling sad."
_STATUS = re.compile(
    r"(?:\S+ ){1,4}?(?:(?:is|was|está|estaba|estava|est|était|ist|war|è|era) "
    r"|(?=se siente|se sent|fühlt sich|si sente|voelt zich))(.+)"
)
_SHARED = re.compile(
    r"\b(shared|compartido|compartió|compartilhou|partilhou|partagé|geteilt|condiviso|gedeeld"
    r"|delade|delte|udostępnił\w*|поделил\w*|paylaştı)\b"
)
_GROUP = re.compile(r".+? posted in (.+)\.")
_WRITTEN_ATTACHMENTS = ("life_event", "note", "poll", "fundraiser", "for_sale_item")


def _post(item: dict[str, Any]) -> Post:
    data = item.get("data", ())
    comments = [part["comment"] for part in data if "comment" in part]
    attached = [part for group in item.get("attachments", ()) for part in group.get("data", ())]
    title = " ".join(meta.text_of(item.get("title")).split())
    status, group = _STATUS.fullmatch(title), _GROUP.fullmatch(title)
    text = meta.text_of(
        *(part.get("post") for part in data),
        *(comment.get("comment") for comment in comments),
        *meta.labelled_values(item),
        *(words for part in attached for words in _attached_words(part)),
        f"— {status[1]}" if status else None,
    )
    venue = group[1] if group else meta.text_of(*(comment.get("group") for comment in comments))
    shares = bool(_SHARED.search(title)) or any("external_context" in part for part in attached)
    time = from_unix(item["timestamp"])
    return Post("", text, time, venue=venue or None, is_repost=shares and not text)


def _attached_words(part: dict[str, Any]) -> Iterator[str | None]:
    yield part.get("text")
    yield part.get("media", {}).get("description")
    written = [part[kind] for kind in _WRITTEN_ATTACHMENTS if kind in part]
    for attachment in written:
        yield from map(attachment.get, ("title", "question", "description", "text"))
        yield from (choice.get("option") for choice in attachment.get("options", ()))
    for holder in (part, *written):
        if place := holder.get("place", {}).get("name"):
            yield f"At {place}"


FACEBOOK = Platform(
    "Facebook",
    partial(meta.read, convert=_post),
    own_names=(
        r"(your_posts(?!_without_notifications)\w*|group_posts_and_comments\w*"
        r"|your_comments_in_groups\w*|posts_on_other_pages_and_profiles\w*)\.json"
    ),
    common_names=r"comments(_\d+)?\.json",
    suffix=".json",
    signature=(
        r'^\s*\{\s*"(status_updates|group_posts|group_comments|comments_v2)'
        r'|"data"\s*:\s*\[\s*\{\s*("post"\s*:\s*"|"comment"\s*:\s*\{)'
    ),
)
