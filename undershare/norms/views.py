"""What the service takes and returns. `dataclasses.asdict` turns each result into JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from asp_norms import Party


@dataclass(frozen=True)
class Post:
    """A post as a user describes it.

    Attributes:
        about: People or groups; none, or `me`, is the user.
        attributes: One value or several for each attribute.
        text: Gives the attribute `aspect`, through the detector. It is never stored.
        when: Gives the attributes `day` and `time`.
        new: Whether a name or value that looks like a mistake is meant.
    """

    about: Sequence[str] = ()
    attributes: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    text: str | None = None
    when: date | None = None
    new: bool = False


@dataclass(frozen=True)
class Group:
    """A group and its circle. The people who are in no group come under the name None."""

    name: str | None
    circle: str | None
    people: Sequence[str]


@dataclass(frozen=True)
class Entry:
    """A post in the history.

    Attributes:
        date: As YYYY-MM-DD, if it is known.
        title: Its id, subjects and attributes in one line.
        shared_with, hidden_from, exceptions: The people, by group.
    """

    id: str
    date: str | None
    note: str
    title: str
    about: Sequence[str]
    attributes: Mapping[str, object]
    shared_with: Sequence[Party]
    hidden_from: Sequence[Party]
    exceptions: Sequence[Party]


@dataclass(frozen=True)
class RuleEntry:
    """A rule, and the decisions behind it.

    Attributes:
        number: For a rule that the user stated, its number from 1; None for a learned one.
        support: For the id of each post, how many of its decisions the rule explains.
    """

    sentence: str
    number: int | None
    support: Mapping[str, int]


@dataclass(frozen=True)
class Learning:
    """What a change did to the learned rules.

    Attributes:
        added, dropped: The rules, as sentences.
        summary: How many rules there are now, and how much they leave unexplained.
        warnings: What the user should know about her input.
    """

    added: Sequence[str]
    dropped: Sequence[str]
    summary: str
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Recorded:
    """A post that was recorded, corrected or undone, and what that did to the rules."""

    entry: Entry
    learning: Learning


@dataclass(frozen=True)
class GroupsImport:
    """How many groups and people a file held, and the memberships changed, as (group, person)."""

    groups: int
    people: int
    joined: Sequence[tuple[str, str]]
    left: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class HistoryImport:
    """How many posts a file held, how many were new or changed, and the attributes found."""

    posts: int
    changed: int
    attributes: Sequence[str]
    learning: Learning


@dataclass(frozen=True)
class Recipient:
    """The verdict on one person: a name of `asp_norms.Verdict` in lower case."""

    verdict: str
    risk: float | None
    reason: str


@dataclass(frozen=True)
class Recommendation:
    """What the user's norms say about a post.

    Attributes:
        remove: The people to remove.
        remove_by_group, post_to: Those people, and the others, by group.
        lines: The same in sentences. The last one gives the audience to use.
    """

    remove: Sequence[str]
    attributes: Mapping[str, object]
    recipients: Mapping[str, Recipient]
    remove_by_group: Sequence[Party]
    post_to: Sequence[Party]
    lines: Sequence[str]
    warnings: Sequence[str]


@dataclass(frozen=True)
class Prompt:
    """A question for the user. To answer it, record a decision on `post`."""

    sentence: str
    post: Post
