"""The SI map and the share history as matrices: what the learner and the advice both read."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Bools
from asp_norms.errors import NormsError
from asp_norms.history import HIDDEN, SHARED, History, Numbering, check_limits, owners
from asp_norms.rule import Rule
from asp_norms.share import ANYONE, ASPECT, ASPECT_GROUP, ME, Condition, names

Groups = Mapping[str, Iterable[str]]
Context = frozenset[Condition]  # All that is true of one post.


class Knowledge:
    """The user is person 0, and alone in group 0.

    Args:
        taxonomy: The aspects in each group of aspects.
        contacts: Further people, who may be in no group and no post.

    Attributes:
        member: (people, groups), the SI map.
        about: (posts, groups), the groups of each post's subjects.
        decisions: (posts, people), HIDDEN, SHARED, or 0 where there is no example.
        contexts: The conditions of each post, with the groups of its aspects.
    """

    def __init__(
        self,
        groups: Groups,
        history: History,
        taxonomy: Groups | None = None,
        contacts: Iterable[str] = (),
    ) -> None:
        check_limits(groups=len(groups))
        self.members = {g: names(groups[g], g) for g in sorted(names(groups, "groups"))}
        members = {ME: (ME,)} | self.members
        self.history, self.posts = history, history.posts
        self.taxonomy = {g: names(aspects, g) for g, aspects in (taxonomy or {}).items()}
        self._aspect_groups = {
            Condition(ASPECT, aspect): Condition(ASPECT_GROUP, group)
            for group, aspects in self.taxonomy.items()
            for aspect in aspects
        }
        self.contexts = [self.context(post.conditions) for post in self.posts]

        self.groups = list(members)
        self.group_index = {name: index for index, name in enumerate(members)}
        numbering = Numbering()
        listed = numbering.number(members.values())
        decided = numbering.number([history.people])
        numbering.number([*(post.subjects for post in self.posts), contacts])
        self.person_index, self.people = dict(numbering), list(numbering)
        check_limits(posts=len(self.posts), people=len(self.people) - 1)

        self.member = np.zeros((len(self.people), len(members)), bool)
        self.member[listed, owners(members.values())] = True
        self.decisions = np.zeros((len(self.posts), len(self.people)), np.int8)
        self.about = np.zeros((len(self.posts), len(members)), bool)
        for post, share in enumerate(self.posts):
            self.decisions[post][decided] = history.decisions[post]
            for subject in self.subjects(share.subjects):
                self.about[post] |= self.member[subject]

    def latest(self, posts: int) -> "Knowledge":
        """The same people, in the same order, with only the most recent posts."""
        history = self.history.since(len(self.posts) - posts)
        return Knowledge(self.members, history, self.taxonomy, self.people)

    def context(self, conditions: Context) -> Context:
        """A post's conditions, and the group of each of its aspects."""
        groups = self._aspect_groups
        return conditions.union(groups[c] for c in conditions if c in groups)

    def subjects(self, subjects: Iterable[str]) -> list[int]:
        """No subject at all is the user; a stranger is nobody."""
        index = self.person_index
        return [index[name] for name in tuple(subjects) or (ME,) if name in index]

    def identities(self, subjects: Iterable[str]) -> Bools:
        """(groups,): where any of the subjects belongs."""
        return np.asarray(self.member[self.subjects(subjects)].any(axis=0))

    def matching(self, conditions: Iterable[Condition]) -> Bools:
        """(posts,): which have all these conditions."""
        found = np.ones(len(self.posts), bool)
        for condition in conditions:
            found &= self._posts_with.get(condition, False)
        return found

    def holds(self, rule: Rule) -> Bools:
        """(posts,): which meet the rule's conditions, whoever they are about."""
        found = self.matching(rule.conditions)
        for exemption in rule.exemptions:
            found &= ~self.matching([exemption])
        return found

    def fires(self, rule: Rule) -> Bools:
        """(posts,): to which the rule applies."""
        if rule.about == ANYONE:
            return self.holds(rule)
        return self.holds(rule) & self.about[:, self.group_index[rule.about]]

    def reached(self, rule: Rule) -> Bools:
        """(people,): whom the rule blocks or, if it is an "always" rule, lets through."""
        if rule.hidden_from is not None:
            return self.member[:, self.group_index[rule.hidden_from]]
        if rule.person is not None:
            return np.asarray(np.arange(len(self.people)) == self.person_index[rule.person])
        allowed = [0, *map(self.group_index.__getitem__, rule.only_to)]
        return np.asarray(~self.member[:, allowed].any(axis=1))

    def blocked(self, rules: Iterable[Rule], fires: Bools | None = None) -> Bools:
        """(posts, people): whom the rules keep from each post.

        "Always" overrides the rules about groups, and "never" overrides "always".

        Args:
            fires: (rules, posts), where each rule applies; by default, the history's posts.
        """
        rules = list(rules)
        posts = len(self.posts) if fires is None else fires.shape[1]
        applies = list(map(self.fires, rules) if fires is None else fires)
        blocked = np.zeros((posts, len(self.people)), bool)
        for rule, where in sorted(zip(rules, applies, strict=True), key=_precedence):
            if rule.person is None:
                blocked[where] |= self.reached(rule)
            else:
                blocked[where, self.person_index[rule.person]] = rule.always_to is None
        return blocked

    def open_decisions(self, given: Collection[Rule]) -> NDArray[np.int8]:
        """(posts, people): the decisions, without those that the given rules already settle."""
        if not given:
            return self.decisions
        decisions = np.where(self.blocked(given), np.int8(0), self.decisions)
        for rule in given:
            if rule.always_to is not None:
                decisions[self.fires(rule), self.person_index[rule.always_to]] = 0
        return decisions

    def unexplained(self, rules: Iterable[Rule]) -> Bools:
        """(posts, people): the decisions that go against the rules."""
        against = np.where(self.blocked(rules), np.int8(SHARED), np.int8(HIDDEN))
        return np.asarray(self.decisions == against)

    def knows(self, rule: Rule) -> bool:
        """Whether all the groups and people that the rule names exist."""
        has_person = rule.person is None or rule.person in self.person_index
        return has_person and all(group in self.group_index for group in rule.groups)

    def check(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            if missing := [group for group in rule.groups if group not in self.group_index]:
                raise NormsError(f"a rule names {missing[0]!r}, and there is no such group")
            if not self.knows(rule):
                raise NormsError(f"a rule names {rule.person!r}, and there is no such person")

    @cached_property
    def conditions(self) -> list[Condition]:
        """All that have been true of some post."""
        return sorted(Context().union(*self.contexts))

    @cached_property
    def value_counts(self) -> Counter[str]:
        """How many values each attribute has had."""
        return Counter(condition.attribute for condition in self.conditions)

    @cached_property
    def _posts_with(self) -> dict[Condition, Bools]:
        posts = {condition: np.zeros(len(self.posts), bool) for condition in self.conditions}
        for post, context in enumerate(self.contexts):
            for condition in context:
                posts[condition][post] = True
        return posts


def _precedence(applied: tuple[Rule, Bools]) -> tuple[bool, bool]:
    rule, _ = applied
    return rule.person is not None, rule.never_to is not None
