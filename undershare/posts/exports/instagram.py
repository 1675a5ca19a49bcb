"""Instagram and Threads, which share an export: captions, posts and comments, without links."""

from functools import partial
from typing import Any

from undershare.posts.exports import meta
from undershare.posts.exports.platform import Platform
from undershare.posts.exports.post import Post, from_unix


def _post(item: dict[str, Any]) -> Post:
    """A caption is the `title` of the post or, if it has one picture, of that picture."""
    holders = [item, *item.get("media", ())]
    fields = item.get("string_map_data", {})
    if fields:
        # A comment's text comes first, under a label in the user's language.
        texts = [fields.get("Comment", next(iter(fields.values()))).get("value")]
    elif "string_list_data" in item:
        texts = [entry.get("value") for entry in item["string_list_data"]]
    else:
        texts = [*(holder["title"] for holder in holders if "title" in holder)]
        texts += meta.labelled_values(item)
    holders += [*fields.values(), *item.get("string_list_data", ())]
    times = [holder.get("creation_timestamp") or holder.get("timestamp") for holder in holders]
    if not texts and not any(times):
        raise KeyError("title")
    return Post("", meta.text_of(*texts), from_unix(next(filter(None, times), None)))


INSTAGRAM = Platform(
    "Instagram",
    partial(meta.read, convert=_post),
    own_names=r"(post_comments(_\d+)?|reels_comments|igtv_videos)\.json",
    common_names=r"(posts(_\d+)?|archived_posts|reels|stories|other_content|hype)\.json",
    suffix=".json",
    signature=(
        r'^\s*\{\s*"(ig_\w+|comments_story_comments)"\s*:'
        r'|"media"\s*:\s*\[\s*(\{\s*"(uri|title|creation_timestamp)"|\],\s*"label_values")'
    ),
)
THREADS = Platform(
    "Threads",
    partial(meta.read, convert=_post),
    own_names=r"threads_and_replies(_\d+)?\.json",
    suffix=".json",
    signature=r'^\s*\{\s*"text_post_app_text_posts"',
)
