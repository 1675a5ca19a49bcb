"""The audience recommendation engine. It never calls the solver."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from asp_norms.advice import Advice, Reason, Verdict
from asp_norms.arrays import Bools, Floats
from asp_norms.content import TIMING
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Context, Knowledge
from asp_norms.rule import Rule
from asp_norms.share import ANYONE, ASPECT, ME, attributes_of

if TYPE_CHECKING:
    from asp_norms.belief.risk import Belief

_UNPROVED = "you have hidden other posts, and little like this has reached them."


class ShareRequest:
    """One post that is about to be shared, held against the rules and the history."""

    def __init__(
        self,
        known: Knowledge,
        own: Sequence[Rule],
        learned: Sequence[Rule],
        subjects: Sequence[str],
        conditions: Context,
    ) -> None:
        self._known, self._own, self._learned, self._subjects = known, own, learned, subjects
        self._full_context = known.context(conditions)
        # Every post has a time, so one that the history never noted does not make a post new.
        unnoted = {name for name in TIMING if not known.value_counts[name]}
        self._context = frozenset(c for c in self._full_context if c.attribute not in unnoted)
        self._about = known.identities(subjects)
        self._applying = [rule for rule in (*own, *learned) if self._applies(rule)]

    @cached_property
    def blocked(self) -> Bools:
        """(people,): whom the rules keep from the post."""
        return self._blocked_by(self._applying)

    def chances(self, belief: "Belief") -> tuple[Floats, Floats]:
        """(people,) twice: that the norms forbid it, and that it is hidden, slips included."""
        forbidden = belief.forbidden(self._subjects, self._context)
        forbidden[self._blocked_by(filter(self._applies, belief.certain))] = 1
        allowing = [rule for rule in self._applying if rule.always_to is not None]
        for rule in allowing:
            forbidden[self._known.reached(rule) & ~self.blocked] = 0
        own = self._blocked_by(filter(self._applies, self._own))
        return forbidden, np.where(own, 1, belief.with_slips(forbidden))

    def advise(self, belief: "Belief", recipients: Sequence[str], threshold: float) -> Advice:
        known = self._known
        forbidden, risks = (chance.tolist() for chance in self.chances(belief))
        blocked, precedents = self.blocked.tolist(), self._precedents().tolist()
        grouped = known.member.sum(axis=1).tolist()
        forbidding = self._by_person(r for r in self._applying if r.always_to is None)
        allowing = self._by_person(r for r in self._applying if r.always_to is not None)
        widened = self._by_person(self._widened())
        suspects = self._by_person(belief.posterior.suspects(self._context, self._about))

        def reason(name: str) -> Reason:
            person = known.person_index.get(name)
            risk = None if person is None else risks[person]
            if name in self._subjects or name == ME:
                rules = forbidding[person] if person is not None and blocked[person] else ()
                if never := tuple(rule for rule in rules if rule.person is not None):
                    return _by_rule(Verdict.FORBIDDEN, risk, never)
                return Reason(Verdict.SUBJECT, risk, rules=rules)
            if person is None:
                if rules := tuple(rule for rule in self._applying if rule.only_to):
                    return _by_rule(Verdict.FORBIDDEN, risk, rules)
                return Reason(Verdict.NO_EVIDENCE, risk, "not in your groups or your history")
            if blocked[person]:
                return _by_rule(Verdict.FORBIDDEN, risk, forbidding[person])
            stated = any(rule in self._own for rule in allowing[person])
            if precedents[person] == HIDDEN and not stated:
                return Reason(Verdict.UNWANTED, risk, "you hid the last such post from them")
            if allowing[person]:
                return _by_rule(Verdict.ALLOWED, risk, allowing[person])
            if precedents[person] == SHARED:
                return Reason(Verdict.SHARED_BEFORE, risk)
            if rules := widened[person][:1]:
                why = f"you hide related posts. Perhaps: {rules[0]}"
                return Reason(Verdict.UNWANTED, risk, why, rules)
            if forbidden[person] >= threshold:
                rules = suspects[person][:1]
                why = f"Perhaps: {rules[0]}" if rules else _UNPROVED
                return Reason(Verdict.UNWANTED, risk, why, rules)
            return Reason(Verdict.NO_EVIDENCE, risk, "" if grouped[person] else "in no group")

        return Advice({name: reason(name) for name in recipients}, known.members)

    def _applies(self, rule: Rule) -> bool:
        about = rule.about == ANYONE or self._about[self._known.group_index[rule.about]]
        return bool(about) and rule.holds(self._full_context)

    def _blocked_by(self, rules: Iterable[Rule]) -> Bools:
        rules = list(rules)
        return np.asarray(self._known.blocked(rules, np.ones((len(rules), 1), bool))[0])

    def _by_person(self, rules: Iterable[Rule]) -> list[tuple[Rule, ...]]:
        """For each person, the rules that reach them."""
        found: list[tuple[Rule, ...]] = [()] * len(self._known.people)
        for rule in rules:
            for person in np.flatnonzero(self._known.reached(rule)).tolist():
                found[person] += (rule,)
        return found

    def _widened(self) -> list[Rule]:
        """Learned rules that would apply if they named their aspect's group, not the aspect.

        The learner names the aspect if the group explains no more. The wider rule is as good,
        unless posts that only it would block were mostly shared.
        """
        known, widened = self._known, []
        for rule in self._learned:
            groups = known.context(rule.conditions) - rule.conditions
            if not groups or rule.always_to is not None or rule in self._applying:
                continue
            others = [condition for condition in rule.conditions if condition.attribute != ASPECT]
            wider = replace(rule, when=attributes_of([*others, *groups]))
            if self._applies(wider):
                further = known.decisions[known.fires(wider) & ~known.fires(rule)]
                if further[:, known.reached(rule)].sum() * HIDDEN >= 0:
                    widened.append(wider)
        return widened

    def _precedents(self) -> NDArray[np.int8]:
        """For each person, the latest decision on a post with these attributes and identities."""
        known = self._known
        latest = np.zeros(len(known.people), np.int8)
        untimed = _without(self._context, TIMING)
        alike = known.matching(untimed) & (known.about == self._about).all(axis=1)
        for post in np.flatnonzero(alike).tolist():
            context = known.contexts[post]
            # A post that was recorded without its time is a precedent at any time.
            unknown = TIMING.keys() - {condition.attribute for condition in context}
            # Subjects who are in no group have nothing in common but their names.
            same = self._about.any() or set(known.posts[post].subjects) == set(self._subjects)
            if same and context == _without(self._context, unknown):
                latest = np.where(known.decisions[post], known.decisions[post], latest)
        return latest


def _by_rule(verdict: Verdict, risk: float | None, rules: tuple[Rule, ...]) -> Reason:
    return Reason(verdict, risk, " ".join(map(str, rules)), rules)


def _without(context: Context, attributes: Container[str]) -> Context:
    return frozenset(condition for condition in context if condition.attribute not in attributes)
