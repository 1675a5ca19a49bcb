"""A sharing decision: one post, and who did and did not get it."""

import datetime
from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from asp_norms.errors import NormsError

# The user, and her own group. Unicode keeps U+FDD0 out of text, so no real name collides.
ME = "\ufdd0me"
# In place of a rule's group of subjects: the rule holds whoever the post is about.
ANYONE = "\ufdd0anyone"

ASPECT = "aspect"  # The attribute that holds what a post reveals.
ASPECT_GROUP = "aspect_group"  # The attribute that a taxonomy derives from it.

Attributes = Mapping[str, object]


class Condition(NamedTuple):
    """An attribute with one of its values."""

    attribute: str
    value: str

    def __str__(self) -> str:
        return f"{self.attribute} is {self.value}"


@dataclass(frozen=True)
class Share:
    """A post, and the user's decision for each person.

    Args:
        subjects: The people whom the post is about. With none, it is about the user. For a post
            about both the user and others, put `ME` among them.
        attributes: For each attribute, one value, several, or None. Values are compared as text.
        shared_with, hidden_from: Who got the post, and who did not. Nothing is learned about a
            person in neither list.
        exceptions: People whose decision is kept, but left out of learning.
        id: The post's name in a repository.
        date: When it was posted. It is only shown; `describe` turns a date into attributes.
        note: A reminder of what the post was. It is only shown.
        source: For an import, any text that stands for the record which the post was read from.
            A record that has been imported once is passed over, even if the groups that it names
            have changed since. Only a digest of it is stored.
    """

    subjects: Collection[str] = ()
    attributes: Attributes = field(default_factory=dict)
    shared_with: Collection[str] = ()
    hidden_from: Collection[str] = ()
    exceptions: Collection[str] = ()
    id: str | None = None
    _: KW_ONLY
    date: datetime.date | None = field(default=None, compare=False)
    note: str = field(default="", compare=False)
    source: str | None = field(default=None, compare=False, repr=False)
    conditions: frozenset[Condition] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for role in ("subjects", "shared_with", "hidden_from", "exceptions"):
            object.__setattr__(self, role, names(getattr(self, role), role))
        if both := set(self.hidden_from).intersection(self.shared_with):
            raise NormsError(f"a post is both shared with and hidden from {min(both)!r}")
        if not isinstance(self.date, datetime.date | None):
            raise NormsError("a post's date must be a date or a datetime")
        object.__setattr__(self, "conditions", conditions_of(self.attributes))
        object.__setattr__(self, "attributes", attributes_of(self.conditions))


def names(people: Iterable[str], role: str) -> tuple[str, ...]:
    """Each name once. A bare string is one name, not its letters."""
    distinct = (people,) if isinstance(people, str) else tuple(dict.fromkeys(people))
    if not all(issubclass(kind, str) for kind in set(map(type, distinct))):
        raise NormsError(f"{role}: names must be text")
    # Many posts may share one long tuple, and should not each get a copy.
    return people if isinstance(people, tuple) and len(people) == len(distinct) else distinct


def conditions_of(attributes: Attributes) -> frozenset[Condition]:
    """Values are compared as text. None and NaN stand for no value."""
    if not isinstance(attributes, Mapping):
        raise NormsError("attributes must map each name to a value, or to a list of values")
    return frozenset(
        Condition(str(attribute), str(value))
        for attribute, given in attributes.items()
        for value in (given if _is_several(given) else [given])  # type: ignore[attr-defined]
        if value is not None and value == value
    )


def attributes_of(conditions: Iterable[Condition]) -> dict[str, str | list[str]]:
    several: dict[str, list[str]] = {}
    for attribute, value in sorted(conditions):
        several.setdefault(attribute, []).append(value)
    return {name: values if values[1:] else values[0] for name, values in several.items()}


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
