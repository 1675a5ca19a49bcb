"""A user's norms: learning them, reading them, and asking them about a new post."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from asp_norms.advice import Advice
from asp_norms.arrays import Bools, Ints
from asp_norms.engine import ShareRequest
from asp_norms.errors import NormsError
from asp_norms.habits import accustomed
from asp_norms.history import HIDDEN, SHARED, History
from asp_norms.knowledge import Groups, Knowledge
from asp_norms.learner.search import Hypothesis, search
from asp_norms.programs import program
from asp_norms.rule import Rule, term
from asp_norms.settings import Settings
from asp_norms.share import ANYONE, ASPECT_GROUP, ME, Attributes, Share, conditions_of, names

if TYPE_CHECKING:
    from asp_norms.belief.questions import Question
    from asp_norms.belief.repairs import Repair
    from asp_norms.belief.risk import Belief


@dataclass(frozen=True)
class Decision:
    """That a post was hidden from a person, or shared with them.

    Attributes:
        post: The position of `share` in the history.
    """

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
    condition_cost: int | None = Settings.condition_cost,
    only_rules: bool = Settings.only_rules,
    own_rules: Iterable[Rule] = (),
    taxonomy: Groups | None = None,
    previous: Iterable[Rule] = (),
) -> "Norms":
    """Learn the rules that best explain a user's past decisions.

    The best rules have the lowest cost, and then the fewest conditions. Of equally good ones,
    those that reach the most people and posts are taken. `Settings` explains the options that
    are not listed here; `only_rules=False, condition_cost=0` is the paper's problem.

    Args:
        groups: The members of each group.
        history: The posts, oldest first.
        own_rules: Rules that the user has stated. They hold whatever the history says.
        taxonomy: The aspects in each group of aspects. A post with one of them as its `aspect`
            also has the attribute `aspect_group`, which rules can test.
        previous: Rules that were learned earlier. They are kept where they are as good as others.
    """
    settings = Settings(
        max_conditions, time_limit, leak_cost, block_cost, condition_cost, only_rules
    )
    own = tuple(own_rules)
    named = [rule.person for rule in own if rule.person is not None]
    known = Knowledge(groups, History.of(history), taxonomy, named)
    return Norms(known, own, settings, previous=tuple(previous))


class Norms:
    """A user's rules, and the advice that follows from them. `learn` or a repository makes it.

    Attributes:
        rules: The user's own rules, then the learned ones.
        own_rules, learned: Each kind alone.
        size: The number of conditions in all learned rules.
        condition_cost: What each condition cost: the setting, or what was found from the history.
        optimal: Whether it is proved that no rules about groups have a lower (cost, size).
            Exceptions for one person are chosen afterwards.
    """

    def __init__(
        self,
        known: Knowledge,
        own_rules: Iterable[Rule],
        settings: Settings,
        hypothesis: Hypothesis | None = None,
        previous: tuple[Rule, ...] = (),
    ) -> None:
        self._known, self.settings = known, settings
        self.own_rules = tuple(dict.fromkeys(own_rules))
        known.check(self.own_rules)
        self.hypothesis = hypothesis or search(known, self.own_rules, settings, previous)
        self.learned = self.hypothesis.rules
        self.rules = self.own_rules + self.learned
        self.size = sum(rule.size for rule in self.learned)
        self.condition_cost = self.hypothesis.price
        self.optimal = self.hypothesis.slack == (0, 0)

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules)) or "No rules."

    def __repr__(self) -> str:
        quality = f"errors={self.errors}, size={self.size}, optimal={self.optimal}"
        return f"Norms({len(self.rules)} rules, {quality})"

    @property
    def people(self) -> list[str]:
        """Everyone in a group, in the history, or among a repository's contacts."""
        return self._known.people[1:]

    @property
    def errors(self) -> int:
        """The number of unexplained decisions."""
        return int(np.count_nonzero(self._wrong))

    @property
    def cost(self) -> int:
        """The errors, weighted by `leak_cost` and `block_cost`, plus the cost of the conditions."""
        leaks = int(np.count_nonzero(self._known.decisions[self._wrong] == HIDDEN))
        settings = self.settings
        mistakes = settings.leak_cost * leaks + settings.block_cost * (self.errors - leaks)
        return mistakes + self.condition_cost * self.size

    @property
    def bound(self) -> tuple[int, int]:
        """No rules about groups have a (cost, size) below this."""
        cost, size = self.hypothesis.slack
        return max(0, self.cost - cost), max(0, self.size - size)

    @property
    def threshold(self) -> float:
        """The chance of a norm against a recipient from which `advise` warns, by default."""
        return self._belief.threshold

    @property
    def unexplained(self) -> list[Decision]:
        """The decisions that go against the rules."""
        return self._decisions(*np.nonzero(self._wrong))

    def support(self, rule: Rule, *, alone: bool = False) -> list[Decision]:
        """The decisions that a rule explains: to hide or, for an "always" rule, to share.

        With `alone`, only those that the other rules would leave unexplained.
        """
        posts, explained = self._support(rule)
        if alone:
            explained &= self._known.unexplained(r for r in self.rules if r != rule)[posts]
        rows, people = np.nonzero(explained)
        return self._decisions(posts[rows], people)

    def support_counts(self, rule: Rule) -> dict[str, int]:
        """How many decisions a rule explains in each post, by its id or else its position."""
        posts, explained = self._support(rule)
        counts = zip(posts.tolist(), explained.sum(axis=1).tolist(), strict=True)
        return {self._known.posts[post].id or str(post): count for post, count in counts if count}

    def accustomed(self, subjects: Iterable[str], aspect: str) -> set[str]:
        """The people to whom the user has chosen to show this aspect, in posts on these subjects.

        They were shown it twice, or once with all of a group, since it was last hidden from them.
        """
        found = accustomed(self._known, self.rules, names(subjects, "subjects"), aspect)
        return set(compress(self._known.people, found))

    def asp(self) -> str:
        """The Share program with the map and the rules. Add object, subject and attribute facts."""
        known = self._known
        people, groups = list(map(term, known.people)), list(map(term, known.groups))
        lines = [f"person({person})." for person in people[1:]]
        lines += [f"in_si({people[p]}, {groups[g]})." for p, g in np.argwhere(known.member)]
        tested = [c for rule in self.rules for c in rule.conditions | rule.exemptions]
        named = {c.value for c in tested if c.attribute == ASPECT_GROUP}
        for group in sorted(named.intersection(known.taxonomy)):
            lines += [f"in_taxonomy({term(a)}, {term(group)})." for a in known.taxonomy[group]]
        as_in_paper = not named and all(
            rule.hidden_from is not None and rule.about != ANYONE for rule in self.rules
        )
        header = program("share" if as_in_paper else "share_more")
        return "\n".join([header, *lines, "", *(rule.asp for rule in self.rules), ""])

    def blocked(self, subjects: Iterable[str], attributes: Attributes) -> set[str]:
        """Whom the rules keep from a post, exactly as the Share program has it."""
        return set(compress(self._known.people, self._request(subjects, attributes).blocked))

    def risk(self, subjects: Iterable[str], attributes: Attributes) -> dict[str, float]:
        """For each person, the probability that the user would hide this post from them."""
        _, risks = self._request(subjects, attributes).chances(self._belief)
        return dict(zip(self.people, risks[1:].tolist(), strict=True))

    def advise(
        self,
        subjects: Iterable[str],
        attributes: Attributes,
        recipients: Iterable[str] | None = None,
        threshold: float | None = None,
    ) -> Advice:
        """Say which recipients to remove from a post, each with the reason.

        Args:
            subjects: The people whom the post is about; none for the user.
            recipients: By default, everyone.
            threshold: The chance of a norm against a recipient from which to warn.
        """
        if threshold is not None and not 0 < threshold <= 1:
            raise NormsError("threshold must be above 0, and at most 1")
        audience = self.people if recipients is None else names(recipients, "recipients")
        request = self._request(subjects, attributes)
        return request.advise(self._belief, audience, threshold or self.threshold)

    def question(
        self, values: Attributes | None = None, subjects: Iterable[str] | None = None
    ) -> "Question":
        """The post on which the user's decision would teach the most.

        Args:
            values: The values of each attribute to choose from; by default, those seen so far.
            subjects: The people whom it may be about; by default anyone, and if none, the user.
        """
        from asp_norms.belief.questions import best_question  # noqa: PLC0415

        known = self._known
        seen = frozenset().union(*(post.conditions for post in known.posts))
        conditions = seen if values is None else conditions_of(values)
        if not conditions:
            raise NormsError("no attribute is known yet, so there is nothing to ask about")
        people = known.people if subjects is None else names(subjects, "subjects") or [ME]
        return best_question(known, self._belief.posterior, conditions, people)

    def repairs(self) -> "list[Repair]":
        """Changes to the groups that would explain more decisions, the most helpful first."""
        return self._belief.memberships.repairs()

    @cached_property
    def _belief(self) -> "Belief":
        from asp_norms.belief.risk import Belief  # noqa: PLC0415

        return Belief(self._known, self.learned, self.own_rules, self.settings)

    @cached_property
    def _wrong(self) -> Bools:
        return self._known.unexplained(self.rules)

    def _request(self, subjects: Iterable[str], attributes: Attributes) -> ShareRequest:
        post = names(subjects, "subjects"), conditions_of(attributes)
        return ShareRequest(self._known, self.own_rules, self.learned, *post)

    def _support(self, rule: Rule) -> tuple[Ints, Bools]:
        """The posts to which the rule applies, and (those posts, people): what it explains."""
        known = self._known
        known.check([rule])
        posts = np.flatnonzero(known.fires(rule))
        wanted = HIDDEN if rule.always_to is None else SHARED
        return posts, known.reached(rule) & (known.decisions[posts] == wanted)

    def _decisions(self, posts: Ints, people: Ints) -> list[Decision]:
        known, share = self._known, cache(self._known.history.share)
        hidden = (known.decisions[posts, people] == HIDDEN).tolist()
        return [
            Decision(post, share(post), known.people[person], was_hidden)
            for post, person, was_hidden in zip(
                posts.tolist(), people.tolist(), hidden, strict=True
            )
        ]
