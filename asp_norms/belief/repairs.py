"""Who behaves as if the SI map were wrong about them?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Bools, Floats
from asp_norms.belief.slips import Slips
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge
from asp_norms.rule import Rule
from asp_norms.share import ANYONE

_PRIOR_MISSING, _PRIOR_MEMBERS = 0.05, 20  # Before any evidence, a group lacks 5% of its people.
_OUTCAST = 0.002  # The prior fraction of people who are kept from everything.
_WRONGLY_LISTED = 0.02
_FEWEST_MENDED = 2


@dataclass(frozen=True)
class Repair:
    """Let `person` join `group`, or leave it, and the rules explain `mends` more decisions."""

    person: str
    group: str
    join: bool
    mends: int

    def __str__(self) -> str:
        verb = "behaves" if self.join else "does not behave"
        gain = f"that would explain {self.mends} more decisions"
        return f"{self.person} {verb} like a member of {self.group}: {gain}."


class Memberships:
    """How likely it is that the map lacks a membership, or lists a wrong one.

    Args:
        rules: The rules about groups.
        settled: The exceptions for one person that the user has stated.

    Attributes:
        missing: (people, groups), the chance of a membership that the map lacks.
        outcast: (people,), the chance that someone is kept from everything.
    """

    def __init__(
        self, known: Knowledge, rules: Sequence[Rule], settled: Sequence[Rule], slips: Slips
    ) -> None:
        self._known = known
        decisions = known.open_decisions(settled)
        decided = np.array([decisions == HIDDEN, decisions == SHARED])
        open_ = (decided & ~known.blocked(rules)).astype(np.float32)
        # The decisions that a membership turns from allowed to blocked: hidden ones, then shared.
        turned = _as_recipients(known, rules, decided)
        turned += _as_subjects(known, rules, open_) * ~known.member
        turned[:, 0], turned[:, :, 0] = 0, 0  # The user's own group is no part of the map.
        self._mends = (turned[0] - turned[1]) * np.where(known.member, -1, 1)
        self._evidence = slips.evidence(*turned)
        always = np.log(_OUTCAST) + slips.evidence(*(kind.sum(axis=0) for kind in open_))
        self.missing, self.outcast = self._infer(always)

    def repairs(self) -> list[Repair]:
        known = self._known
        wrong = known.member & (np.log(_WRONGLY_LISTED) > self._evidence)
        likely = ((self.missing > 0.5) | wrong) & (self._mends >= _FEWEST_MENDED)
        repairs = (
            Repair(known.people[p], known.groups[g], not known.member[p, g], int(self._mends[p, g]))
            for p, g in np.argwhere(likely).tolist()
        )
        return sorted(repairs, key=lambda repair: (-repair.mends, repair.person))

    def _infer(self, always: Floats) -> tuple[Floats, Floats]:
        """Groups compete to explain a person. How much the map lacks is found by EM."""
        member = self._known.member
        possible = ~member * (member.sum(axis=0) + 1) / len(member)
        possible[0], possible[:, 0] = 0, 0
        odds = np.log(possible + 1e-300) + self._evidence
        tested = np.abs(self._evidence) > 1
        lacking = _PRIOR_MISSING
        for _ in range(5):
            choices = np.column_stack([odds + np.log(lacking), always, np.zeros(len(member))])
            chances = np.exp(choices - choices.max(axis=1, keepdims=True))
            chances /= chances.sum(axis=1, keepdims=True)
            found = chances[:, :-2][tested].sum() + _PRIOR_MISSING * _PRIOR_MEMBERS
            lacking = found / (possible[tested].sum() + _PRIOR_MEMBERS)
        return chances[:, :-2] * (possible > 0), chances[:, -2]


def _as_recipients(known: Knowledge, rules: Sequence[Rule], decided: Bools) -> Floats:
    """(2, people, groups): the decisions that being in each group blocks, less those it allows."""
    barred = np.zeros(known.about.shape, np.float32)
    admitted = np.ones(known.about.shape, np.float32)  # by every "only" rule that applies
    for rule in rules:
        if rule.hidden_from is not None:
            barred[known.fires(rule), known.group_index[rule.hidden_from]] = 1
        else:
            admitted[known.fires(rule)] *= np.isin(known.groups, list(rule.only_to))
    admitted *= 1 - barred
    member = known.member.T.astype(np.float32)
    blockers = barred @ member
    outside = known.blocked(rule for rule in rules if rule.only_to)

    def count(when_listed: Bools, when_not: Bools, groups: NDArray[np.float32]) -> Floats:
        listed, unlisted = (
            (decided & cases).transpose(0, 2, 1) for cases in (when_listed, when_not)
        )
        return np.where(known.member, listed @ groups, unlisted @ groups).astype(float)

    turned = count(~outside & (blockers == 1), ~outside & (blockers == 0), barred)
    if outside.any():
        admitted[~outside.any(axis=1)] = 0
        one_way_in = admitted @ member == 1
        turned -= count(one_way_in & (blockers == 0), outside & (blockers == 0), admitted)
    return turned


def _as_subjects(known: Knowledge, rules: Sequence[Rule], open_: NDArray[np.float32]) -> Floats:
    """(2, people, groups): the open decisions on someone's posts that joining a group blocks."""
    turned = np.zeros((2, *known.member.shape))
    pairs = [(post, p) for post, s in enumerate(known.posts) for p in known.subjects(s.subjects)]
    posts, subjects = np.array(pairs, np.int64).reshape(-1, 2).T
    for group in {rule.about for rule in rules} - {ANYONE}:
        own = [rule for rule in rules if rule.about == group]
        matching = np.array([known.holds(rule) for rule in own])
        rows = matching.any(axis=0)
        counts = np.zeros((len(known.posts), 2))
        blocked = known.blocked(own, matching[:, rows])
        counts[rows] = np.einsum("kop,op->ok", open_[:, rows], blocked)
        np.add.at(turned[:, :, known.group_index[group]].T, subjects, counts[posts])
    return turned
