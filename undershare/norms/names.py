"""From the names that a user types to the people and groups in her repository."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Self

from asp_norms import ME, Repository
from undershare.errors import UsageError
from undershare.tables import key

EVERYONE = "everyone"

_TYPO = 0.8  # How alike two words must be for one to be a mistyping of the other.
_SERIAL = re.compile(r"_?\d+|_.$")
_key = lru_cache(2**16)(key)

Audience = tuple[tuple[str, ...], tuple[str, ...]]  # Who got a post, and who did not.


class Directory:
    """Resolves names for every command and every Python call, so that they all agree.

    Case and spacing do not matter. A group stands for its members, `everyone` for all people,
    and `me` for the user. Any other name is an error that gives the nearest known one.

    Args:
        people: Further people, who may be in no group.
        admit: Whether a new name is a new person instead of an error.
        hint: What to say, after the error, about adding a new person.

    Attributes:
        people: Everyone who was known to begin with.
        admitted: The new people met so far.
    """

    def __init__(
        self,
        groups: Mapping[str, Collection[str]],
        people: Iterable[str] = (),
        *,
        admit: bool = False,
        hint: str = "",
    ) -> None:
        self.groups = groups
        self.people = list(dict.fromkeys([*people, *(p for each in groups.values() for p in each)]))
        self.admitted: list[str] = []
        self._admit, self._hint = admit, hint
        self._people, self._groups = _spellings(self.people), _spellings(groups)

    @classmethod
    def of(cls, repository: Repository, *, admit: bool = False, hint: str = "") -> Self:
        return cls(repository.groups(), repository.people(former=True), admit=admit, hint=hint)

    def knows(self, name: str) -> bool:
        return _key(name) in self._people or _key(name) in self._groups

    def is_person(self, name: str) -> bool:
        """Whether the name is a person's, and no group's."""
        return _key(name) in self._people and _key(name) not in self._groups

    def group(self, name: str) -> str:
        """The group, as the repository spells it."""
        if (found := _lookup(name, self._groups)) is None:
            raise UsageError(f"there is no group {name!r}{nearest(name, self.groups)}")
        return found

    def person(self, name: str) -> str:
        """The person, as the repository spells them."""
        found = _lookup(name, self._people)
        return self._new(name, "nobody is called", self.people) if found is None else found

    def respelled(self, groups: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
        """Groups, new or not, with each known name as it is spelled here."""
        return {
            _lookup(group, self._groups) or group: list(map(self.person, members))
            for group, members in groups.items()
        }

    def expand(self, names: Iterable[str]) -> list[str]:
        """The people whom these names stand for, without the user."""
        people, grouped, everyone = self._sort(names)
        return list(dict.fromkeys([*people, *grouped, *everyone]))

    def subjects(self, names: Iterable[str]) -> list[str]:
        """Whom a post is about, as `Share` takes it."""
        given = as_list(names)
        others = self.expand(name for name in given if not is_me(name))
        if given and not others and not any(map(is_me, given)):
            raise UsageError(f"a post cannot be about {given[0]!r}, which has no members")
        return [ME, *others] if others and any(map(is_me, given)) else others

    def audience(self, shared: Iterable[str], hidden: Iterable[str]) -> Audience:
        """A person's own name outweighs a group, and a group `everyone`. At a tie, hiding wins."""
        levels = list(zip(self._sort(shared), self._sort(hidden), strict=True))
        if both := set(levels[0][0]).intersection(levels[0][1]):
            raise UsageError(f"the post is both shared with and hidden from {min(both)!r}")
        if all(levels[2]):
            raise UsageError("the post is both shared with and hidden from everyone")
        decided: dict[str, bool] = {}
        for given, withheld in reversed(levels):
            decided |= dict.fromkeys(given, True) | dict.fromkeys(withheld, False)
        return tuple(p for p in decided if decided[p]), tuple(p for p in decided if not decided[p])

    def _sort(self, names: Iterable[str]) -> tuple[list[str], list[str], list[str]]:
        """Those named, those in a named group, and everyone if that was said."""
        people: list[str] = []
        grouped: list[str] = []
        everyone: list[str] = []
        for name in as_list(names):
            if is_everyone(name):  # No group or person of this name can narrow it.
                everyone = self.people
                continue
            person, group = _lookup(name, self._people), _lookup(name, self._groups)
            if person is not None and group is not None and (person == name) != (group == name):
                person, group = (person, None) if person == name else (None, group)
            if person is not None:
                people.append(person)
            if group is not None:
                grouped += self.groups[group]
            elif person is None and not is_me(name):
                known = [*self.groups, *self.people, EVERYONE]
                people.append(self._new(name, "there is no person or group", known))
        return people, grouped, everyone

    def _new(self, name: str, complaint: str, known: Iterable[str]) -> str:
        if not name.strip():
            raise UsageError("a name is empty")
        if not self._admit:
            raise UsageError(f"{complaint} {name!r}{nearest(name, known)}{self._hint}")
        self.admitted.append(name)
        self._people[_key(name)].append(name)
        return name


def as_list(names: Iterable[str]) -> list[str]:
    """A bare string is one name, not its letters."""
    listed = [names] if isinstance(names, str) else list(names)
    if not all(isinstance(name, str) for name in listed):
        raise UsageError("names must be text")
    return listed


def is_me(name: str) -> bool:
    return name == ME or _key(name) == "me"


def is_everyone(name: str) -> bool:
    return _key(name) in (EVERYONE, "everyone_else")


def is_typo(word: str, known: Iterable[str]) -> bool:
    """Whether a new word is almost a known one. Room 1 and room 2, or team A and B, are not."""
    stem = _SERIAL.sub("", _key(word))
    others = [_key(other) for other in known if _SERIAL.sub("", _key(other)) != stem]
    return bool(get_close_matches(_key(word), others, n=1, cutoff=_TYPO))


def nearest(name: str, known: Iterable[str]) -> str:
    """The end of an error message that suggests the closest known word, however far it is."""
    spelled = {_key(word): word for word in known}
    containing = [word for word in spelled if _key(name) in word] if name[2:] else []
    near = get_close_matches(_key(name), containing, 1, 0) or get_close_matches(_key(name), spelled)
    if near:
        return f" (did you mean {spelled[near[0]]!r}?)"
    far = get_close_matches(_key(name), spelled.keys() - {EVERYONE}, 1, 0)
    return f" (the nearest is {spelled[far[0]]!r})" if far else ""


def _spellings(names: Iterable[str]) -> defaultdict[str, list[str]]:
    spellings = defaultdict(list)
    for name in names:
        spellings[_key(name)].append(name)
    return spellings


def _lookup(name: str, spellings: Mapping[str, Sequence[str]]) -> str | None:
    """Python callers can store both "Bob" and "bob". Then only the exact name will do."""
    found = spellings.get(_key(name), ())
    if name in found:
        return name
    if found[1:]:
        raise UsageError(f"{name!r} could be {found[0]!r} or {found[1]!r}; spell it exactly")
    return found[0] if found else None
