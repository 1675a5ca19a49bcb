"""The audience recommendation engine. It never calls the solver."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from asp_norms.advice import Advice, Reason, Verdict
from asp_norms.content import TIMING
from asp_norms.knowledge import HIDDEN, SHARED, Bools, Floats, Knowledge
from asp_norms.rule import Rule
from asp_norms.share import ME, Condition

if TYPE_CHECKING:
    from asp_norms.belief.risk import Belief

_UNPROVED = "You have hidden other posts, and little like this has reached them."


class ShareRequest:
    """One post that is about to be shared, held against the rules and the history."""

    def __init__(
        self,
        known: Knowledge,
        rules: Sequence[Rule],
        subjects: Sequence[str],
        context: frozenset[Condition],
    ) -> None:
        self._known, self._subjects = known, subjects
        # Every post has a time, so one that the history never noted does not make a post new.
        unnoted = {name for name in TIMING if not known.value_counts[name]}
        self._context = frozenset(c for c in context if c.attribute not in unnoted)
        self._about = known.identities(subjects)
        self._conflicts = dict.fromkeys(
            rule
            for rule in rules
            if rule.conditions <= context and self._about[known.group_index[rule.about]]
        )

    @cached_property
    def blocked(self) -> Bools:
        return self.members(self._conflicts)

    def members(self, rules: Iterable[Rule]) -> Bools:
        """(people,): who is in a group barred by one of these rules that applies here."""
        index = self._known.group_index
        barred = [index[rule.hidden_from] for rule in rules if rule in self._conflicts]
        return np.asarray(self._known.member[:, barred].any(axis=1))

    def chances(self, belief: "Belief", own: Sequence[Rule]) -> tuple[Floats, Floats]:
        """(people,) twice: that her norms forbid it, and that she would hide it, slips included."""
        forbidden = belief.forbidden(self._subjects, self._context)
        return forbidden, np.where(self.members(own), 1, belief.with_slips(forbidden))

    def advise(
        self, belief: "Belief", own: Sequence[Rule], recipients: Sequence[str], threshold: float
    ) -> Advice:
        known = self._known
        forbidden, risks = (chance.tolist() for chance in self.chances(belief, own))
        blocked, precedents = self.blocked.tolist(), self._precedents()
        suspects = belief.posterior.suspects(self._context, self._about)
        grouped = known.member.sum(axis=1).tolist()

        def reason(name: str) -> Reason:
            person = known.person_index.get(name)
            risk = None if person is None else risks[person]
            if name in self._subjects or name == ME:
                return Reason(Verdict.SUBJECT, risk)
            if person is None:
                return Reason(Verdict.NO_EVIDENCE, risk, "not in your groups or your history")
            if blocked[person]:
                rules = self._barring(person, self._conflicts)
                return Reason(Verdict.FORBIDDEN, risk, " ".join(map(str, rules)), rules)
            if precedents[person] == HIDDEN:
                return Reason(Verdict.UNWANTED, risk, "you hid the last such post from them")
            if precedents[person] == SHARED:
                return Reason(Verdict.SHARED_BEFORE, risk)
            if forbidden[person] >= threshold:
                rules = self._barring(person, suspects)[:1]
                why = f"Perhaps: {rules[0]}" if rules else _UNPROVED
                return Reason(Verdict.UNWANTED, risk, f"the risk is {risk:.0%}. {why}", rules)
            return Reason(Verdict.NO_EVIDENCE, risk, "" if grouped[person] else "in no group")

        return Advice({name: reason(name) for name in recipients})

    def _barring(self, person: int, rules: Iterable[Rule]) -> tuple[Rule, ...]:
        groups, index = self._known.member[person], self._known.group_index
        return tuple(rule for rule in rules if groups[index[rule.hidden_from]])

    def _precedents(self) -> list[int]:
        """For each person, the latest decision on a post with these attributes and identities."""
        known = self._known
        latest = np.zeros(len(known.people), np.int8)
        alike = known.matching(self._context) & (known.about == self._about).all(axis=1)
        for post in np.flatnonzero(alike).tolist():
            share = known.history[post]
            # Subjects who are in no group have nothing in common but their names.
            same_subjects = self._about.any() or set(share.subjects) == set(self._subjects)
            if share.conditions == self._context and same_subjects:
                latest = np.where(known.decisions[post], known.decisions[post], latest)
        return list(latest.tolist())
