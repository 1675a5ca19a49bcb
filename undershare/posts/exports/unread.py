"""Naming what is not read: the other files of an export, and exports of other platforms."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from undershare.errors import InputError
from undershare.posts.exports.platform import starts_with

# Each pattern is searched for in a file's path within the export, in lower case.
_KINDS = {
    "pictures, videos and sound": r"\.(jpe?g|png|gif|webp|heic|mp4|mov|webm|mp3|m4a|wav|ogg|aac)$",
    "private messages": r"/(direct-message|messages?[/_.]|chat_history|grok-chat)",
    "deleted posts": r"/(deleted-|recently_deleted|trash)",
    "photo albums and their captions": r"/(album/|your_(uncategorized_photos|videos|photos))",
    "articles, notes and reviews": r"/(articles?[/.]|notes\.|\w*reviews)",
    "stories": r"/\w*stories\.",
    "drafts and earlier versions": r"/\w*(drafts?\.|pending_posts|edits_you_made)",
    "posts in a layout that is not known": (
        r"/(your_posts\w*\.html|(posts|comments|shares|media|tweets)(_\d+)?\.(json|csv|html))$"
    ),
    "profile": r"/(profile\w*|actor|personal_information)\.(js|json|csv)$",
}
_OTHER = "other"

# A pattern for a file's path, and one for its text where the name alone says too little.
_UNSUPPORTED = {
    "WhatsApp": (r"/(_chat|[^/]*whatsapp[^/]*)\.txt$", ""),
    "Telegram": (r"/result\.json$", r'"(chats|messages|personal_information)"\s*:'),
    "TikTok": (r"/user_data(_tiktok)?\.json$", r'"(Your Activity|Activity|App Settings)"\s*:'),
    "Snapchat": (r"/(snap|memories)_history\.(json|html)$", ""),
    "Discord": (r"/messages/index\.json$", ""),
    "Slack": (r"/integration_logs\.json$", ""),
    "Messenger": (r"/message_\d+\.json$", r'"participants"\s*:'),
    "Claude": (r"/conversations\.json$", r'"chat_messages"\s*:'),
    "Google Takeout": (r"/(takeout/|archive_browser\.html$)", ""),
}
_IN_HTML = {
    "Facebook": r"/your_posts\w*\.html?$",
    "Instagram": r"/(posts_\d+|threads_and_replies)\.html?$",
}


def count_by_kind(export: Path, files: Iterable[Path]) -> dict[str, int]:
    """How many of the files are pictures, private messages and so on."""
    counts = Counter(_kind(_within(export, file)) for file in files)
    return {kind: counts[kind] for kind in (*_KINDS, _OTHER) if counts[kind]}


def refuse_unsupported(export: Path, files: Iterable[Path]) -> None:
    """Raise `InputError` if the files come from a platform, or in a format, that is not read."""
    paths = {file: _within(export, file) for file in files}
    for platform, name in _IN_HTML.items():
        if any(re.search(name, path) for path in paths.values()):
            cause = f"this {platform} export is in HTML; ask {platform} for one in JSON"
            raise InputError(export, cause)
    for platform, (name, text) in _UNSUPPORTED.items():
        if any(re.search(name, path) and _has(file, text) for file, path in paths.items()):
            advice = "copy your own posts into a table with a column named text"
            raise InputError(export, f"{platform} exports are not supported; {advice}")


def _within(export: Path, file: Path) -> str:
    inside = str(file).removeprefix(str(export)) if str(export) != "." else str(file)
    return "/" + (inside or file.name).replace("\\", "/").lower()


def _kind(path: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if re.search(pattern, path)), _OTHER)


def _has(file: Path, text: str) -> bool:
    return not text or starts_with(file, text)
