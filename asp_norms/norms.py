"""A user's norms: learning them, reading them, and asking them about a new post."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from asp_norms.advice import Advice
from asp_norms.engine import ShareRequest
from asp_norms.errors import NormsError
from asp_norms.knowledge import HIDDEN, Bools, Groups, Ints, Knowledge
from asp_norms.learner.search import Hypothesis, search
from asp_norms.programs import program
from asp_norms.rule import Rule, term
from asp_norms.settings import Settings
from asp_norms.share import ME, Attributes, Share, conditions_of, names

if TYPE_CHECKING:
    from asp_norms.belief.questions import Question
    from asp_norms.belief.repairs import Repair
    from asp_norms.belief.risk import Belief


@dataclass(frozen=True)
class Decision:
    """`post` is the share's place in the history."""

    post: int
    share: Share
    person: str
    hidden: bool


def learn(
    groups: Groups,
    history: Iterable[Share],
    *,
    max_conditions: int | None = Settings.max_conditions,
    time_limit: float | None = Settings.time_limit,
    leak_cost: int = Settings.leak_cost,
    block_cost: int = Settings.block_cost,
    condition_cost: int = Settings.condition_cost,
    own_rules: Iterable[Rule] = (),
) -> "Norms":
    """The rules that leave the fewest decisions unexplained, and then have the fewest conditions.

    Of equal optima, the one whose rules reach the most people and posts. `own_rules` are taken
    as given. `Settings` explains the other options.
    """
    settings = Settings(max_conditions, time_limit, leak_cost, block_cost, condition_cost)
    return Norms(Knowledge(groups, history), own_rules, settings)


class Norms:
    """Made by `learn`, or by a repository.

    learned, own_rules: the rules; `rules` is both.
    size: the conditions in all learned rules.
    optimal: whether it is proved that no rules have a lower (cost, size).
    """

    def __init__(
        self,
        known: Knowledge,
        own_rules: Iterable[Rule],
        settings: Settings,
        hypothesis: Hypothesis | None = None,
    ) -> None:
        self._known, self.settings = known, settings
        self.own_rules = tuple(dict.fromkeys(own_rules))
        known.check(self.own_rules)
        self.hypothesis = hypothesis or search(known, self.own_rules, settings)
        self.learned = self.hypothesis.rules
        self.rules = self.own_rules + self.learned
        self.size = sum(len(rule.conditions) for rule in self.learned)
        self.optimal = self.hypothesis.slack == (0, 0)

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules)) or "No rules."

    def __repr__(self) -> str:
        quality = f"errors={self.errors}, size={self.size}, optimal={self.optimal}"
        return f"Norms({len(self.rules)} rules, {quality})"

    @property
    def people(self) -> list[str]:
        """Everyone in a group or in the history."""
        return self._known.people[1:]

    @property
    def errors(self) -> int:
        """The number of unexplained decisions."""
        return int(np.count_nonzero(self._wrong))

    @property
    def cost(self) -> int:
        """The errors, weighted by `leak_cost` and `block_cost`, plus any cost of conditions."""
        leaks = int(np.count_nonzero(self._known.decisions[self._wrong] == HIDDEN))
        settings = self.settings
        mistakes = settings.leak_cost * leaks + settings.block_cost * (self.errors - leaks)
        return mistakes + settings.condition_cost * self.size

    @property
    def bound(self) -> tuple[int, int]:
        """No rules have a (cost, size) below this."""
        cost, size = self.hypothesis.slack
        return self.cost - cost, self.size - size

    @property
    def threshold(self) -> float:
        """From which chance of a norm against it `advise` warns, unless told otherwise."""
        return self._belief.threshold

    @property
    def unexplained(self) -> list[Decision]:
        return self._decisions(*np.nonzero(self._wrong))

    def support(self, rule: Rule) -> list[Decision]:
        """The decisions to hide that this rule explains."""
        known = self._known
        known.check([rule])
        barred = known.member[:, known.group_index[rule.hidden_from]]
        posts = np.flatnonzero(known.fires(rule))
        rows, people = np.nonzero(barred & (known.decisions[posts] == HIDDEN))
        return self._decisions(posts[rows], people)

    def asp(self) -> str:
        """The Share program with the map and the rules. Add object, subject and attribute facts."""
        known = self._known
        people, groups = list(map(term, known.people)), list(map(term, known.groups))
        lines = [f"person({person})." for person in people[1:]]
        lines += [f"in_si({people[p]}, {groups[g]})." for p, g in np.argwhere(known.member)]
        return "\n".join([program("share"), *lines, "", *(rule.asp for rule in self.rules), ""])

    def blocked(self, subjects: Iterable[str], attributes: Attributes) -> set[str]:
        """Whom the rules keep from a post, exactly as the Share program has it."""
        return set(compress(self._known.people, self._request(subjects, attributes).blocked))

    def risk(self, subjects: Iterable[str], attributes: Attributes) -> dict[str, float]:
        """For each person, the probability that the user would hide this post from them."""
        _, risks = self._request(subjects, attributes).chances(self._belief, self.own_rules)
        return dict(zip(self.people, risks[1:].tolist(), strict=True))

    def advise(
        self,
        subjects: Iterable[str],
        attributes: Attributes,
        recipients: Iterable[str] | None = None,
        threshold: float | None = None,
    ) -> Advice:
        """Which of the recipients (by default, everyone) to remove, each with the reason."""
        if threshold is not None and not 0 < threshold <= 1:
            raise NormsError("threshold must be above 0, and at most 1")
        audience = self.people if recipients is None else names(recipients, "recipients")
        request = self._request(subjects, attributes)
        return request.advise(self._belief, self.own_rules, audience, threshold or self.threshold)

    def question(
        self, values: Attributes | None = None, subjects: Iterable[str] | None = None
    ) -> "Question":
        """The post to ask the user about next.

        It is chosen from these `values` of each attribute (by default, those seen so far) and
        these `subjects` (by default, anyone).
        """
        from asp_norms.belief.questions import best_question  # noqa: PLC0415

        known = self._known
        conditions = known.conditions if values is None else conditions_of(values)
        if not conditions:
            raise NormsError("no attribute is known yet, so there is nothing to ask about")
        people = known.people if subjects is None else names(subjects, "subjects") or [ME]
        return best_question(known, self._belief.posterior, conditions, people)

    def repairs(self) -> "list[Repair]":
        """Changes to the map that would explain more decisions, the most helpful first."""
        return self._belief.memberships.repairs()

    @cached_property
    def _belief(self) -> "Belief":
        from asp_norms.belief.risk import Belief  # noqa: PLC0415

        return Belief(self._known, self.learned, self.own_rules)

    @cached_property
    def _wrong(self) -> Bools:
        return self._known.unexplained(self.rules)

    def _request(self, subjects: Iterable[str], attributes: Attributes) -> ShareRequest:
        subjects = names(subjects, "subjects")
        return ShareRequest(self._known, self.rules, subjects, conditions_of(attributes))

    def _decisions(self, posts: Ints, people: Ints) -> list[Decision]:
        known = self._known
        hidden = (known.decisions[posts, people] == HIDDEN).tolist()
        return [
            Decision(post, known.history[post], known.people[person], was_hidden)
            for post, person, was_hidden in zip(
                posts.tolist(), people.tolist(), hidden, strict=True
            )
        ]
