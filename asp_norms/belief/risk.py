"""The chance that a post should be hidden from each person."""

from collections.abc import Sequence

import numpy as np

from asp_norms.belief.posterior import Body, Posterior
from asp_norms.belief.repairs import Memberships
from asp_norms.belief.slips import Slips
from asp_norms.knowledge import HIDDEN, SHARED, Floats, Knowledge
from asp_norms.rule import Rule

_MARGIN = 0.01


class Belief:
    """The posterior over rules, applied to a map that may lack members.

    threshold: a chance worth a warning. It stands a margin above how often the user hides
        anything, so that neither an open nor a guarded user is warned of everything.
    """

    def __init__(self, known: Knowledge, learned: Sequence[Rule], given: Sequence[Rule]) -> None:
        self._known = known
        rules = [*given, *learned]
        blocked = known.blocked(rules)
        hidden, shared = known.decisions == HIDDEN, known.decisions == SHARED
        counts = (hidden, shared, hidden & blocked, shared & blocked)
        self.slips = Slips.counted(*(float(np.count_nonzero(count)) for count in counts))
        rate = (hidden.sum() + 1) / (np.count_nonzero(known.decisions) + 2)
        self.threshold = min(float(rate) + _MARGIN, 0.5) if hidden.any() else 0.5
        self.posterior = Posterior(known, learned, given, self.slips)
        self.memberships = Memberships(known, rules, self.slips)
        self._audiences, self._audience = np.unique(known.member, axis=0, return_inverse=True)

    def forbidden(self, subjects: Sequence[str], context: Body) -> Floats:
        """(people,): the chance that the user's true norms block each person."""
        known, missing = self._known, self.memberships.missing
        rows = known.subjects(subjects)
        about = 1 - np.prod(1 - np.maximum(known.member[rows], missing[rows]), axis=0)
        clear = self.posterior.clear(context, about)
        as_listed = np.exp(clear @ self._audiences.T).mean(axis=0)[self._audience]
        as_unlisted = 1 - missing @ (1 - np.exp(clear).mean(axis=0)) - self.memberships.outcast
        return np.asarray(np.clip(1 - as_listed * as_unlisted, 0, 1))

    def with_slips(self, forbidden: Floats) -> Floats:
        return forbidden * (1 - self.slips.sharing) + (1 - forbidden) * self.slips.hiding
