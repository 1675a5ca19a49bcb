"""From the names that a user types to the people and values that her repository holds."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Self

from asp_norms import ME, Repository, Share
from undershare.errors import UsageError, did_you_mean
from undershare.tables.header import key

ASPECT = "aspect"  # the attribute under which norms know what a post reveals

_key = cache(key)


class Directory:
    """Case and spacing do not matter. A group stands for its members, and `everyone` for all.

    strangers: the names met so far that are new to the repository.
    """

    def __init__(
        self,
        groups: Mapping[str, Collection[str]],
        people: Iterable[str] = (),
        history: Iterable[Share] = (),
    ) -> None:
        self._groups = groups
        self._contacts = dict.fromkeys([*people, *(p for each in groups.values() for p in each)])
        posts = list(history)
        met = set[str]().union(
            *(part for s in posts for part in (s.subjects, s.shared_with, s.hidden_from))
        )
        self._people = {_key(person): person for person in [*sorted(met), *self._contacts]}
        self._group_names = {_key(group): group for group in groups}
        conditions = {condition for share in posts for condition in share.conditions}
        self._words = {_key(word): word for condition in sorted(conditions) for word in condition}
        self.strangers: dict[str, str] = {}

    @classmethod
    def of(cls, repository: Repository) -> Self:
        return cls(repository.groups(), repository.people(), repository.history())

    @property
    def names(self) -> list[str]:
        return [*self._contacts, *self._groups]

    def respelled(self, groups: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
        """Groups, new or not, with each known name as it is spelled here."""
        return {
            self._group_names.get(_key(group), group): list(map(self.person, members))
            for group, members in groups.items()
        }

    def knows(self, name: str) -> bool:
        return _key(name) in self._people or _key(name) in self._group_names

    def group(self, name: str) -> str:
        if name in self._groups:
            return name
        if _key(name) not in self._group_names:
            raise UsageError(f"there is no group {name!r}{did_you_mean(name, self._groups)}")
        return self._group_names[_key(name)]

    def person(self, name: str) -> str:
        if name in self._contacts:
            return name
        return self._people.get(_key(name)) or self.strangers.setdefault(_key(name), name)

    def expand(self, names: Iterable[str]) -> list[str]:
        people, grouped, everyone = self._sort(names)
        return list(dict.fromkeys([*people, *grouped, *everyone]))

    def subjects(self, names: Collection[str]) -> list[str]:
        """`me` is the user."""
        others = [name for name in names if _key(name) != "me"]
        with_user = others and any(_key(name) == "me" for name in names)
        return [ME, *self.expand(others)] if with_user else self.expand(others)

    def audience(self, shared: Iterable[str], hidden: Iterable[str]) -> tuple[list[str], list[str]]:
        """A person's own name outweighs a group, and a group `everyone`. At a tie, hiding wins."""
        decided: dict[str, bool] = {}
        levels = list(zip(self._sort(shared), self._sort(hidden), strict=True))
        if both := set(levels[0][0]).intersection(levels[0][1]):
            raise UsageError(f"the post is both shared with and hidden from {min(both)!r}")
        for given, withheld in reversed(levels):
            decided |= dict.fromkeys(given, True) | dict.fromkeys(withheld, False)
        return [p for p in decided if decided[p]], [p for p in decided if not decided[p]]

    def attributes(self, pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """As spelled in the history, or else in lower case with underscores."""
        attributes: dict[str, list[str]] = {}
        for pair in pairs:
            name, value = (self._words.get(_key(word), _key(word)) for word in pair)
            attributes.setdefault(name, []).append(value)
        return attributes

    def _sort(self, names: Iterable[str]) -> tuple[list[str], list[str], list[str]]:
        """Those named, those in a named group, and everyone if that was said."""
        people, grouped, everyone = [], list[str](), []
        for name in names:
            if name in self._contacts:
                people.append(name)
            elif _key(name) in self._group_names:
                grouped += self._groups[self.group(name)]
            elif _key(name) in ("everyone", "everyone_else"):
                everyone = list(self._contacts)
            else:
                people.append(self.person(name))
        return people, grouped, everyone
