"""To whom the user is in the habit of showing an aspect."""

from collections.abc import Collection, Sequence

import numpy as np

from asp_norms.arrays import Bools
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge
from asp_norms.rule import Rule
from asp_norms.share import ASPECT, Condition

_TIMES = 2


def accustomed(
    known: Knowledge, rules: Sequence[Rule], subjects: Collection[str], aspect: str
) -> Bools:
    """(people,): who was shown the aspect twice, or once with a whole group, since it was hidden.

    One decision for one person is too little: a colleague may just have been the right one to
    tell that day. Only posts about the same subjects count.
    """
    conditions = known.context(frozenset([Condition(ASPECT, aspect)]))
    posts = [
        post
        for post in np.flatnonzero(known.matching(conditions)).tolist()
        if set(known.posts[post].subjects) == set(subjects)
    ][::-1]
    # If a settled habit about something else in a post explains hiding it, this aspect was not why.
    others = [
        rule
        for rule in rules
        if ASPECT in rule.when and not rule.conditions & conditions and _is_settled(known, rule)
    ]
    fires = np.array([known.fires(rule)[posts] for rule in others], bool)
    excused = known.blocked(others, fires.reshape(len(others), len(posts)))
    shared, hidden = known.decisions[posts] == SHARED, known.decisions[posts] == HIDDEN
    hidden_since = np.logical_or.accumulate(hidden & ~excused)  # The newest post comes first.

    shown = shared & ~hidden_since
    sizes = known.member.sum(axis=0)
    shown_by_group = shown.astype(np.float32) @ known.member
    whole_groups = (shown_by_group == sizes).any(axis=0) & (sizes > 1)
    return np.asarray((shown.sum(axis=0) >= _TIMES) | known.member[:, whole_groups].any(axis=1))


def _is_settled(known: Knowledge, rule: Rule) -> bool:
    return bool(known.fires(rule).sum() >= _TIMES)
