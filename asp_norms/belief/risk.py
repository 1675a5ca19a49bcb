"""The chance that a post should be hidden from each person."""

from collections.abc import Sequence

import numpy as np

from asp_norms.arrays import Floats, classes, packed_rows
from asp_norms.belief.posterior import Body, Posterior
from asp_norms.belief.repairs import Memberships
from asp_norms.belief.slips import Slips
from asp_norms.cells import target_members, union_of
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge
from asp_norms.learner.objective import Objective
from asp_norms.learner.unions import suggested_unions
from asp_norms.rule import Rule
from asp_norms.settings import Settings

MAX_PAIRS = 10**6  # posts x people. Of a longer history, only the latest posts are weighed.

_MARGIN = 0.01
_MAX_WEIGHED = 30  # Of more learned rules, those with the least evidence are weighed.


class Belief:
    """The posterior over rules, applied to a map that may lack members.

    Attributes:
        certain: The learned rules that are not weighed: exceptions for one person, "unless" rules
            and the best supported of very many. All are certain if older posts were left out.
        threshold: A chance worth a warning. It stands a margin above how often the user hides
            anything, so that neither an open nor a guarded user is warned of everything.
    """

    def __init__(
        self, known: Knowledge, learned: Sequence[Rule], given: Sequence[Rule], settings: Settings
    ) -> None:
        room = max(1, MAX_PAIRS // len(known.people))
        weighed = [rule for rule in learned if rule.person is None and not rule.exemptions]
        if len(known.posts) > room:
            known, weighed = known.latest(room), []
        elif len(weighed) > _MAX_WEIGHED:
            saving = dict(
                zip(weighed, Objective(known, given, settings).savings(weighed), strict=True)
            )
            weighed = sorted(weighed, key=saving.__getitem__)[:_MAX_WEIGHED]
        self._known = known
        self.certain = [rule for rule in learned if rule not in weighed]

        rules = [*given, *learned]
        blocked = known.blocked(rules)
        hidden, shared = known.decisions == HIDDEN, known.decisions == SHARED
        counts = (hidden, shared, hidden & blocked, shared & blocked)
        self.slips = Slips.counted(*(float(np.count_nonzero(count)) for count in counts))
        rate = (hidden.sum() + 1) / (np.count_nonzero(known.decisions) + 2)
        self.threshold = min(float(rate) + _MARGIN, 0.5) if hidden.any() else 0.5

        unions = [union_of(known, rule) for rule in weighed if rule.only_to]
        unions = list(
            dict.fromkeys(unions + (suggested_unions(known) if settings.only_rules else []))
        )
        self.posterior = Posterior(known, weighed, [*given, *self.certain], unions, self.slips)
        about_groups = [rule for rule in rules if rule.person is None]
        stated = [rule for rule in given if rule.person is not None]
        self.memberships = Memberships(known, about_groups, stated, self.slips)
        targets = target_members(known, unions)
        self._audience, first = classes(packed_rows(targets))
        self._audiences = targets[first]

    def forbidden(self, subjects: Sequence[str], context: Body) -> Floats:
        """(people,): the chance that the rules which are weighed block each person."""
        known, missing = self._known, self.memberships.missing
        rows = known.subjects(subjects)
        about = 1 - np.prod(1 - np.maximum(known.member[rows], missing[rows]), axis=0)
        clear = self.posterior.clear(context, about)
        as_listed = np.exp(clear @ self._audiences.T).mean(axis=0)[self._audience]
        barred = 1 - np.exp(clear[:, : len(known.groups)]).mean(axis=0)
        as_unlisted = 1 - missing @ barred - self.memberships.outcast
        return np.asarray(np.clip(1 - as_listed * as_unlisted, 0, 1))

    def with_slips(self, forbidden: Floats) -> Floats:
        return forbidden * (1 - self.slips.sharing) + (1 - forbidden) * self.slips.hiding
