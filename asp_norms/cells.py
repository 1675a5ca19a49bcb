"""Decisions merged into cells, within which no rule about groups can tell one from another.

A situation is a post's conditions with its subjects' groups. An audience is everyone with the
same groups. A cell is a situation with an audience.

A rule is a body, a group of subjects and a target. The target is the people whom it blocks: the
members of one group or, for an "only" rule, everyone outside a union of groups.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Bools, Floats, Ints, classes, packed_rows
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge
from asp_norms.rule import Rule
from asp_norms.share import Condition, attributes_of

Union = tuple[int, ...]  # The groups to which an "only" rule limits a post.

_BLOCK = 2 * 10**6  # So many decisions are counted at a time, to bound the memory used.


@dataclass(frozen=True)
class Cells:
    """Only decisions that a further rule could change are counted.

    Attributes:
        posts: (situations,), a post of each.
        repeats: (situations,), how many posts each has.
        about: (situations, groups), as 0 and 1.
        audiences: (audiences, targets), as 0 and 1. The groups come first, then `unions`.
        hidden, shared: (situations, audiences), numbers of decisions.
    """

    posts: Ints
    repeats: Ints
    about: Floats
    audiences: Floats
    hidden: NDArray[np.int32]
    shared: NDArray[np.int32]
    unions: Sequence[Union]

    @classmethod
    def of(cls, known: Knowledge, given: Sequence[Rule], unions: Sequence[Union]) -> Self:
        decisions, targets = known.open_decisions(given), target_members(known, unions)
        posts = np.flatnonzero(known.about.any(axis=1))
        people = np.flatnonzero(targets.any(axis=1))
        contexts = map(known.contexts.__getitem__, posts.tolist())
        situation, first_post = classes(zip(contexts, packed_rows(known.about[posts]), strict=True))
        audience, first_person = classes(packed_rows(targets[people]))

        counts = np.zeros((2, len(first_post), len(first_person)), np.int32)
        step = max(1, _BLOCK // len(people))
        for start in range(0, len(posts), step):
            block = decisions[posts[start : start + step]][:, people]
            cell = situation[start : start + step, None] * len(first_person) + audience
            for count, kind in zip(counts, (HIDDEN, SHARED), strict=True):
                np.add.at(count.reshape(-1), cell[block == kind], np.int32(1))
        posts, people = posts[first_post], people[first_person]
        about, audiences = known.about[posts].astype(float), targets[people].astype(float)
        return cls(posts, np.bincount(situation), about, audiences, counts[0], counts[1], unions)

    @property
    def further_groups(self) -> Ints:
        """(targets,): the groups that each names after its first. They count as conditions."""
        return np.array([0] * self.about.shape[1] + [len(union) - 1 for union in self.unions])

    def totals(self, extents: NDArray[Any], weights: NDArray[Any]) -> Floats:
        """(bodies, groups, targets): for every rule, the sum of the weights of its cells.

        Args:
            extents: (bodies, situations), where each body holds.
            weights: (situations, audiences).
        """
        return rule_totals(extents, self.about, weights @ self.audiences)

    def blockers(self, extents: NDArray[Any], rules: Bools) -> Floats:
        """(situations, audiences): how many of the rules block each cell."""
        barred = np.zeros((len(self.about), self.audiences.shape[1]))
        for group, situations in enumerate(self.about.T > 0):
            barred[situations] += extents[:, situations].T @ rules[:, group].astype(float)
        return barred @ self.audiences.T

    def coverage(self, extents: Bools, rules: Ints, cells: Bools) -> Bools:
        """(rules, chosen cells): which rule blocks which. `rules` is (rules, 3)."""
        body, about, target = rules.T
        situation, audience = np.nonzero(cells)
        used, body = np.unique(body, return_inverse=True)
        covers: Bools = extents[used][:, situation][body]
        covers &= (self.about[situation].T > 0)[about]
        covers &= (self.audiences[audience].T > 0)[target]
        return covers


def rule_totals(extents: NDArray[Any], about: Floats, by_target: NDArray[Any]) -> Floats:
    """(bodies, groups, targets), from weights of the shape (situations, targets)."""
    totals = np.zeros((len(extents), about.shape[1], by_target.shape[1]))
    for group, situations in enumerate(about.T > 0):
        totals[:, group] = extents[:, situations] @ by_target[situations]
    return totals


def target_members(known: Knowledge, unions: Sequence[Union]) -> Bools:
    """(people, targets): whom each target blocks."""
    outside = [~known.member[:, [0, *union]].any(axis=1) for union in unions]
    return np.column_stack([known.member, *outside]) if unions else known.member


def union_of(known: Knowledge, rule: Rule) -> Union:
    return tuple(sorted(known.group_index[group] for group in rule.only_to))


def as_rule(
    known: Knowledge, unions: Sequence[Union], body: Iterable[Condition], about: int, target: int
) -> Rule:
    groups, when = known.groups, attributes_of(body)
    if target < len(groups):
        return Rule(groups[about], groups[target], when)
    only_to = [groups[group] for group in unions[target - len(groups)]]
    return Rule(groups[about], when=when, only_to=only_to)
