"""Which cells does every hypothesis with the fewest errors block, and which does none?

Errors do not depend on how long rules are, so the narrowest rules suffice to answer that, and
they fall into small independent sets. What is settled here need not be searched again.
"""

from collections.abc import Iterator

import numpy as np

from asp_norms.arrays import Bools, Floats, Ints, bitsets
from asp_norms.cells import Cells
from asp_norms.learner.cover import Cover
from asp_norms.learner.solver import can_ground, solve

MAX_COVERAGE = 2 * 10**8  # rules x cells
_CAUTIOUS = ("--opt-mode=optN", "--enum-mode=cautious", "0")
_FEW_CELLS = 60  # The final search settles this many sooner than another call of clingo would.


def settle(cells: Cells, narrowest: Bools, gain: Floats, deadline: float) -> Floats:
    """The gain of each cell: +inf if it must be blocked, -inf if it must not, 0 if it cannot be."""
    harmless = cells.totals(narrowest, gain < 0) == 0
    # A harmless rule could be added to any hypothesis, so an optimum leaks none of its cells.
    required = (gain > 0) & (cells.blockers(narrowest, harmless) > 0)
    rest = np.where(required, 0, gain)
    rules, reached = tempting(cells, narrowest, rest)
    settled = np.where(reached, rest, np.where(gain < 0, -np.inf, 0))
    doubtful = reached & (rest != 0)
    if _FEW_CELLS < doubtful.sum() <= MAX_COVERAGE / max(1, rules.sum()):
        covers = cells.coverage(narrowest, np.argwhere(rules), doubtful)
        settled[doubtful] = _agreed(covers, rest[doubtful], deadline)
    settled[required] = np.inf
    return settled


def tempting(
    cells: Cells, extents: Bools, gain: Floats, price: Ints | int = 0, among: Bools | bool = True
) -> tuple[Bools, Bools]:
    """The rules that might mend as much as they break and cost, and their cells.

    A rule is out if the harm that it alone does outweighs all its good. That leaves others
    alone with their harm, so the test repeats.

    Args:
        price: What each rule costs, in a shape that broadcasts to (bodies, groups, targets).
        among: The rules to consider, in the same shape.
    """
    good = cells.totals(extents, np.maximum(gain, 0)) - price
    rules = (good > 0) & among
    while rules.any():
        blockers = cells.blockers(extents, rules)
        own_harm = cells.totals(extents, np.minimum(gain, 0) * (blockers == 1))
        out = rules & (good + own_harm < 0)
        if not out.any():
            return rules, blockers > 0
        rules &= ~out
    return rules, np.zeros(gain.shape, bool)


def _agreed(covers: Bools, gain: Floats, deadline: float) -> Floats:
    settled = gain.copy()
    for rules in _independent_sets(covers):
        if not can_ground(int(covers[rules].sum()), deadline):
            continue
        part = np.flatnonzero(covers[rules].any(axis=0))
        facts = Cover(covers[np.ix_(rules, part)], gain[part], rules).facts()
        answer = solve(["explain", "agreed"], facts, deadline, _CAUTIOUS)
        if answer.proved and answer.shown:
            fates = np.array(answer.shown)
            where = part[np.abs(fates) - 1]
            as_decided = (fates > 0) == (gain[where] > 0)
            settled[where] = np.where(as_decided, gain[where] * np.inf, 0)
    return settled


def _independent_sets(covers: Bools) -> Iterator[Ints]:
    """Sets of rules that have no cell in common with any other set, the smallest first."""
    sets: dict[int, list[int]] = {}
    for rule, own in enumerate(bitsets(covers)):
        rules, cells = [rule], own
        for touched in [other for other in sets if other & own]:
            cells |= touched
            rules += sets.pop(touched)
        sets[cells] = rules
    return map(np.array, sorted(sets.values(), key=len))
