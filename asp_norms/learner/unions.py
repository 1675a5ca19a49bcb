"""The unions of groups that are worth trying in an "only these groups" rule.

There are too many unions to try them all, so they are read off the history: a post suggests the
groups that it went to, if it was hidden from most of the people outside them.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Bools, classes, packed_rows
from asp_norms.cells import Union, target_members
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge

MAX_UNIONS = 40
MAX_UNION_SIZE = 6

_MAX_DECISIONS = 2 * 10**6  # If there are more, an evenly spaced sample of the posts is read.
# What one person who did not get the post counts against a group. The lenient weight finds a
# group that another rule cut into, and the strict one passes over a group that merely overlaps.
_WEIGHTS = (1, 8)


def suggested_unions(known: Knowledge) -> list[Union]:
    """The unions that the history suggests, those of the most posts first."""
    hidden = known.decisions == HIDDEN
    # People in no group are outside every union, so a post that reached most of them is no use.
    posts = np.flatnonzero(2 * hidden.sum(axis=1) > np.count_nonzero(~known.member.any(axis=1)))
    _, distinct = classes(packed_rows(hidden[posts]))
    step = 1 + len(distinct) * len(known.people) // _MAX_DECISIONS
    decisions = known.decisions[posts[distinct[::step]], 1:]
    member = known.member[1:].astype(np.float32)

    suggested: Counter[Union] = Counter()
    for weight in _WEIGHTS:
        suggested.update(_audiences(decisions == SHARED, decisions == HIDDEN, member, weight))
    ranked = sorted(suggested, key=lambda union: (-suggested[union], len(union)))[:MAX_UNIONS]
    # A post may have met two rules, or reached a small group by a slip, so parts count too.
    parts = [part for union in ranked for part in _parts(union)]
    unions = [tuple(sorted(union)) for union in [*ranked, *parts]]
    # A union is needless if a group, or an earlier union, blocks just the same people.
    _, firsts = classes(packed_rows(target_members(known, unions).T))
    novel = [first - len(known.groups) for first in firsts.tolist() if first >= len(known.groups)]
    return [unions[number] for number in novel[:MAX_UNIONS]]


def _audiences(
    shared: Bools, hidden: Bools, member: NDArray[np.float32], weight: int
) -> list[Union]:
    """Cover each post's recipients with groups, each time taking the group that adds the most."""
    worth = shared - np.float32(weight) * hidden
    outside = np.ones(shared.shape, bool)
    picks = np.zeros((len(shared), MAX_UNION_SIZE), np.int64)
    for step in range(MAX_UNION_SIZE):
        gains = (worth * outside) @ member
        picks[:, step] = gains.argmax(axis=1)  # Group 0 has no members here, and means "none".
        if not picks[:, step].any():
            break
        outside &= member.T[picks[:, step]] == 0
    limited = 2 * (hidden & outside).sum(axis=1) > outside.sum(axis=1)
    return [tuple(filter(None, groups)) for groups in picks[limited].tolist() if groups[0]]


def _parts(union: Union) -> Iterator[Union]:
    """The union without each one of its groups, then its beginnings, then each group alone."""
    if len(union) > 1:
        yield from (union[:at] + union[at + 1 :] for at in reversed(range(len(union))))
        yield from (union[:end] for end in range(2, len(union) - 1))
        yield from ((group,) for group in union)
