"""A sharing decision: one post, and who did and did not get it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from asp_norms.errors import NormsError

# The user, and her own group. Unicode keeps U+FDD0 out of text, so no real name collides.
ME = "\ufdd0me"

Attributes = Mapping[str, object]


class Condition(NamedTuple):
    attribute: str
    value: str

    def __str__(self) -> str:
        return f"{self.attribute} is {self.value}"


@dataclass(frozen=True)
class Share:
    """A post about `subjects` (none: the user), and her decision for each person.

    An attribute has one value, several, or None. A person in neither list is no example, and
    nor is one in `exceptions`. `id` names the post in a repository.
    """

    subjects: Collection[str] = ()
    attributes: Attributes = field(default_factory=dict)
    shared_with: Collection[str] = ()
    hidden_from: Collection[str] = ()
    exceptions: Collection[str] = ()
    id: str | None = None
    conditions: frozenset[Condition] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for role in ("subjects", "shared_with", "hidden_from", "exceptions"):
            object.__setattr__(self, role, names(getattr(self, role), role))
        if both := set(self.hidden_from).intersection(self.shared_with):
            raise NormsError(f"a post is both shared with and hidden from {min(both)!r}")
        object.__setattr__(self, "conditions", conditions_of(self.attributes))
        object.__setattr__(self, "attributes", attributes_of(self.conditions))


def names(people: Iterable[str], role: str) -> tuple[str, ...]:
    """Each name once. A bare string is one name, not its letters."""
    distinct = (people,) if isinstance(people, str) else tuple(dict.fromkeys(people))
    if not all(issubclass(kind, str) for kind in set(map(type, distinct))):
        raise NormsError(f"{role}: names must be text")
    return distinct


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
