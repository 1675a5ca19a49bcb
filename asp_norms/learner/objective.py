"""What a set of rules costs, and what a condition should cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge
from asp_norms.rule import Rule
from asp_norms.settings import MAX_COST, Settings

_PRIOR_DECISIONS = 50  # The user is taken to have made this many decisions without a slip.
_OVERDISPERSED = 4  # For independent slips, the variance of a count is at most its mean.
_NEGLIGIBLE = 0.002  # Slips that are rarer than this seldom line up to earn a rule.


@dataclass(frozen=True)
class Objective:
    """Scores learned rules against the history, beside the rules that are `given`."""

    known: Knowledge
    given: Sequence[Rule]
    settings: Settings

    def __call__(self, rules: Sequence[Rule], price: int) -> tuple[int, int]:
        """(cost, size), which are minimised in this order."""
        size = sum(rule.size for rule in rules)
        return self.errors(rules) + price * size, size

    def errors(self, rules: Sequence[Rule]) -> int:
        """The weighted sum of leaks and needless blocks."""
        wrong = self.known.decisions[self.known.unexplained([*self.given, *rules])]
        leaks = int(np.count_nonzero(wrong == HIDDEN))
        return self.settings.leak_cost * leaks + self.settings.block_cost * (len(wrong) - leaks)

    def errors_cluster(self, rules: Sequence[Rule]) -> bool:
        """Whether the errors come a whole post at a time, unlike independent slips."""
        by_post = self.known.unexplained([*self.given, *rules]).sum(axis=1)
        return bool(by_post.var() > _OVERDISPERSED * by_post.mean())

    def savings(self, rules: Sequence[Rule]) -> list[int]:
        """For each rule about groups, the errors that dropping it alone would add."""
        known, settings = self.known, self.settings
        decisions = known.open_decisions(self.given)
        blockers = np.zeros(decisions.shape, np.int16)
        areas = [(known.fires(rule), known.reached(rule)) for rule in rules]
        for posts, people in areas:
            blockers[posts] += people
        savings = []
        for posts, people in areas:
            own = decisions[posts][(blockers[posts] == 1) & people]
            mended, broken = np.count_nonzero(own == HIDDEN), np.count_nonzero(own == SHARED)
            savings.append(int(settings.leak_cost * mended - settings.block_cost * broken))
        return savings

    def price(self, slips: float) -> int:
        """The price of a condition, if slips cost this much in all. A setting overrides it.

        This is minimum description length. To name a condition takes log(conditions) nats, and to
        write a decision off as a slip takes the log odds against a slip. The price is their ratio,
        and at least one decision.
        """
        settings = self.settings
        if settings.condition_cost is not None:
            return settings.condition_cost
        unit = min(settings.leak_cost, settings.block_cost)
        rate = min(slips / unit / (self._decisions + _PRIOR_DECISIONS), 0.25)
        if rate < _NEGLIGIBLE:
            return 0
        ratio = math.log(max(len(self.known.conditions), 1)) / math.log((1 - rate) / rate)
        return min(max(int(unit * ratio), unit), MAX_COST)

    @cached_property
    def _decisions(self) -> int:
        return int(np.count_nonzero(self.known.decisions))
