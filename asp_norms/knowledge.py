"""The SI map and the share history as matrices: what every engine reads."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sized
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from asp_norms.errors import NormsError
from asp_norms.rule import Rule
from asp_norms.share import ME, Condition, Share, names

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Groups = Mapping[str, Iterable[str]]

MAX_GROUPS = 200
MAX_PAIRS = 10**8  # posts x people

HIDDEN, SHARED = 1, -1


class Knowledge:
    """The user is person 0, and alone in group 0.

    member: (people, groups), the SI map.
    about: (posts, groups), the groups of each post's subjects.
    decisions: (posts, people), HIDDEN, SHARED, or 0 where there is no example.
    """

    def __init__(self, groups: Groups, history: Iterable[Share]) -> None:
        check_groups(len(groups))
        members = {ME: (ME,)} | {g: names(groups[g], g) for g in sorted(names(groups, "groups"))}
        self.history = tuple(history)
        self.groups = list(members)
        self.group_index = {name: index for index, name in enumerate(members)}
        lists = [part for s in self.history for part in (s.hidden_from, s.shared_with)]
        self.person_index = _Numbering({ME: 0})
        listed = self.person_index.number(members.values())
        decided = self.person_index.number(lists)
        self.person_index.number(share.subjects for share in self.history)
        self.people = list(self.person_index)
        if len(self.history) * len(self.people) > MAX_PAIRS:
            raise NormsError(f"posts times people is past the limit of {MAX_PAIRS:,}")

        self.member = np.zeros((len(self.people), len(members)), bool)
        self.member[listed, _owners(members.values())] = True
        self.decisions = np.zeros((len(self.history), len(self.people)), np.int8)
        owners = _owners(lists)
        self.decisions[owners >> 1, decided] = np.where(owners & 1, SHARED, HIDDEN)
        self.about = np.zeros((len(self.history), len(members)), bool)
        for post, share in enumerate(self.history):
            for subject in self.subjects(share.subjects):
                self.about[post] |= self.member[subject]
            if share.exceptions:
                self.decisions[post, self._known(share.exceptions)] = 0

    def subjects(self, subjects: Iterable[str]) -> list[int]:
        """No subject at all is the user; a stranger is nobody."""
        return self._known(tuple(subjects) or (ME,))

    def identities(self, subjects: Iterable[str]) -> Bools:
        """(groups,): where any of the subjects belongs."""
        return np.asarray(self.member[self.subjects(subjects)].any(axis=0))

    def matching(self, conditions: Iterable[Condition]) -> Bools:
        """(posts,): which have all these conditions."""
        found = np.ones(len(self.history), bool)
        for condition in conditions:
            found &= self._posts_with.get(condition, False)
        return found

    def fires(self, rule: Rule) -> Bools:
        """(posts,): to which the rule applies."""
        return self.matching(rule.conditions) & self.about[:, self.group_index[rule.about]]

    def barred(self, rules: Iterable[Rule]) -> Bools:
        """(posts, groups): which groups the rules keep from each post."""
        barred = np.zeros_like(self.about)
        for rule in rules:
            barred[:, self.group_index[rule.hidden_from]] |= self.fires(rule)
        return barred

    def blocked(self, rules: Iterable[Rule]) -> Bools:
        """(posts, people): the Share program's `conflict`."""
        return self.barred(rules).astype(np.float32) @ self.member.T.astype(np.float32) > 0

    def unexplained(self, rules: Iterable[Rule]) -> Bools:
        """(posts, people): the decisions that go against the rules."""
        against = np.where(self.blocked(rules), np.int8(SHARED), np.int8(HIDDEN))
        return np.asarray(self.decisions == against)

    def check(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            for group in (rule.about, rule.hidden_from):
                if group not in self.group_index:
                    raise NormsError(f"a rule names {group!r}, and there is no such group")

    @cached_property
    def conditions(self) -> list[Condition]:
        return sorted(frozenset[Condition]().union(*(s.conditions for s in self.history)))

    @cached_property
    def value_counts(self) -> Counter[str]:
        """How many values each attribute has had."""
        return Counter(condition.attribute for condition in self.conditions)

    @cached_property
    def _posts_with(self) -> dict[Condition, Bools]:
        posts = {condition: np.zeros(len(self.history), bool) for condition in self.conditions}
        for post, share in enumerate(self.history):
            for condition in share.conditions:
                posts[condition][post] = True
        return posts

    def _known(self, people: Iterable[str]) -> list[int]:
        return [self.person_index[name] for name in people if name in self.person_index]


def check_groups(count: int) -> None:
    if count > MAX_GROUPS:
        raise NormsError(f"{count:,} groups are past the limit of {MAX_GROUPS}")


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]

    def number(self, lists: Iterable[Iterable[str]]) -> Ints:
        return np.fromiter(map(self.__getitem__, chain.from_iterable(lists)), np.int64)


def _owners(lists: Iterable[Sized]) -> Ints:
    """For each item of the lists laid end to end, the number of its list."""
    sizes = list(map(len, lists))
    return np.repeat(np.arange(len(sizes)), sizes)
