"""The made-up users of the paper's section 5: a map, conflicts, and decisions that follow them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, compress, permutations, product
from typing import Any

import numpy as np
from numpy.random import Generator

from asp_norms import Condition, Rule, Share
from undershare.errors import UsageError
from undershare.norms.scores import Bools

TABLE_2 = {
    "location": ["office", "beach", "gym", "shop", "bar", "night_club", "cinema"],
    "time": ["day_time", "night_time", "evening", "work_time"],
    "day": ["weekday", "weekend"],
}
CONTEXTS = [dict(zip(TABLE_2, values, strict=True)) for values in product(*TABLE_2.values())]
DRAWS = ("any", "grouped", "withheld")

_LARGEST_GROUP = 43


@dataclass(frozen=True)
class World:
    """member: (people, groups), the true map. Person 3 is called p3, and group 3 is g3."""

    seed: int
    member: Bools
    conflicts: list[Rule]

    @classmethod
    def generate(
        cls, seed: int, conflicts: int, people: int = 150, groups: int | None = None
    ) -> "World":
        """With 2 to 10 groups, unless their number is given."""
        random = np.random.default_rng([seed, 0])
        member = _social_identities(random, people, groups or int(random.integers(2, 11)))
        return cls.on(member, seed, conflicts)

    @classmethod
    def on(cls, member: Bools, seed: int, conflicts: int) -> "World":
        """Distinct conflicts between two groups, as often with one condition as with two."""
        bodies = [
            [
                dict(zip(names, values, strict=True))
                for names in combinations(TABLE_2, length)
                for values in product(*map(TABLE_2.__getitem__, names))
            ]
            for length in (1, 2)
        ]
        pairs = list(permutations(range(member.shape[1]), 2))
        if conflicts > len(pairs) * sum(map(len, bodies)):
            raise UsageError(f"{member.shape[1]} groups cannot have {conflicts} conflicts")
        random = np.random.default_rng([seed, 1])
        rules: dict[Rule, None] = {}
        while len(rules) < conflicts:
            about, barred = pairs[random.integers(len(pairs))]
            choices = bodies[random.integers(2)]
            rules[Rule(f"g{about}", f"g{barred}", choices[random.integers(len(choices))])] = None
        return cls(seed, member, list(rules))

    @cached_property
    def people(self) -> list[str]:
        return [f"p{person}" for person in range(len(self.member))]

    def seen(self, completeness: float = 1.0) -> Bools:
        """The map with only this fraction of its memberships."""
        pairs = np.random.default_rng([self.seed, 2]).permutation(np.argwhere(self.member))
        seen = np.zeros_like(self.member)
        seen[*pairs[: round(completeness * len(pairs))].T] = True
        return seen

    def groups(self, completeness: float = 1.0) -> dict[str, list[str]]:
        columns = self.seen(completeness).T
        return {f"g{g}": list(compress(self.people, column)) for g, column in enumerate(columns)}

    def history(self, posts: int, draw: str = "any", noise: float = 0.0) -> list[Share]:
        """Distinct posts: any, those about a member of a group, or those withheld from someone.

        A longer history starts with the shorter one. `noise` is the fraction of flipped decisions.
        """
        if draw not in DRAWS:
            raise UsageError(f"draw must be one of {', '.join(DRAWS)}")
        eligible = np.ones((len(CONTEXTS), len(self.member)), bool)
        if draw == "grouped":
            eligible &= self.member.any(axis=1)
        elif draw == "withheld":
            eligible = self._table.any(axis=2) @ self.member.T
        chosen = np.random.default_rng([self.seed, 3]).permutation(np.argwhere(eligible))[:posts]
        slips = np.random.default_rng([self.seed, 4]).random((posts, len(self.member))) < noise
        return [
            self.decide(self.people[subject], CONTEXTS[context], flipped)
            for (context, subject), flipped in zip(chosen, slips, strict=False)
        ]

    def decide(
        self, subject: str, context: Mapping[str, Any], flipped: Bools | bool = False
    ) -> Share:
        barred = self.member[int(subject[1:])] @ self._table[CONTEXTS.index(dict(context))]
        hidden = (self.member @ barred) ^ flipped
        given, withheld = (list(compress(self.people, who.tolist())) for who in (~hidden, hidden))
        return Share([subject], context, given, withheld)

    @cached_property
    def _table(self) -> Bools:
        return _conflict_table(self.conflicts, self.member.shape[1])


def blocked(rules: Iterable[Rule], subjects: Bools, recipients: Bools) -> Bools:
    """(contexts, subjects, recipients), under rules of the paper's kind, for rows of a map."""
    table = _conflict_table(rules, subjects.shape[1]).astype(np.float32)
    return np.asarray(subjects.astype(np.float32) @ table @ recipients.T.astype(np.float32) > 0)


def _conflict_table(rules: Iterable[Rule], groups: int) -> Bools:
    table = np.zeros((len(CONTEXTS), groups, groups), bool)
    for rule in rules:
        about, barred = (int(group[1:]) for group in rule.groups)
        table[_holds(rule.conditions), about, barred] = True
    return table


@cache
def _holds(body: frozenset[Condition]) -> Sequence[int]:
    return [index for index, context in enumerate(CONTEXTS) if body.issubset(context.items())]


def _social_identities(random: Generator, people: int, groups: int) -> Bools:
    """A quarter of the groups stand apart, half overlap, and a quarter lie inside another."""
    apart, overlapping, nested = random.multinomial(groups, [0.25, 0.5, 0.25]).tolist()
    if nested and not overlapping:
        overlapping, nested = 1, nested - 1
    free = random.permutation(people).tolist()
    lists: list[list[int]] = []
    for still_to_come in reversed(range(apart)):
        room = len(free) - still_to_come - (_LARGEST_GROUP if overlapping else 0)
        size = min(int(random.integers(_LARGEST_GROUP)) + 1, room)
        lists.append([free.pop() for _ in range(size)])
    for _ in range(overlapping):
        members = random.choice(free, random.integers(_LARGEST_GROUP) + 1, replace=False).tolist()
        earlier = lists[apart:]
        if earlier and all(set(members).isdisjoint(other) for other in earlier):
            members[-1] = random.choice(earlier[random.integers(len(earlier))])
        lists.append(members)
    for _ in range(nested):
        outer = lists[apart + random.integers(overlapping)]
        lists.append(random.choice(outer, random.integers(len(outer)) + 1, replace=False).tolist())
    member = np.zeros((people, groups), bool)
    for group, members in zip(random.permutation(groups), lists, strict=True):
        member[members, group] = True
    return member
