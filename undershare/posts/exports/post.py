"""A post, whichever platform it came from."""

from dataclasses import dataclass
from datetime import UTC, datetime

# The circles that each kind of audience reaches.
REACH = {
    "public": ("family", "close_friends", "casual_friends", "outsiders"),
    "unlisted": ("family", "close_friends", "casual_friends", "outsiders"),
    "followers": ("family", "close_friends", "casual_friends"),
    "friends": ("family", "close_friends", "casual_friends"),
    "close_friends": ("close_friends",),
    "family": ("family",),
    "direct": (),
}


@dataclass(frozen=True, slots=True)
class Post:
    """A post, a comment or a turn of a conversation.

    Attributes:
        id: The platform's id, or else the post's number in the export.
        audience: A key of `REACH`, or None if the export does not say.
        venue: Where on the platform it was posted, such as a subreddit or a group.
        is_repost: Whether the words are someone else's.
    """

    id: str
    text: str
    time: datetime | None = None
    url: str | None = None
    audience: str | None = None
    venue: str | None = None
    is_repost: bool = False


def paragraphs(*parts: str | None) -> str:
    """One text from a post's title, body and captions, which often repeat each other."""
    return "\n\n".join(filter(None, dict.fromkeys(part.strip() for part in parts if part)))


def utc(time: datetime) -> datetime:
    return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None, microsecond=0)


def from_unix(seconds: float | str | None) -> datetime | None:
    return None if seconds is None else utc(datetime.fromtimestamp(float(seconds), UTC))


def is_retweet(text: str) -> bool:
    return text.startswith("RT @")
