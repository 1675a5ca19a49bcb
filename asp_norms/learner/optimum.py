"""The best rules about groups: the lowest cost, then the fewest conditions, then the most reach."""

import time
from dataclasses import dataclass

import numpy as np

from asp_norms.arrays import Bools, Floats, Ints
from asp_norms.cells import Cells, target_members
from asp_norms.knowledge import Knowledge
from asp_norms.learner.bodies import Bodies
from asp_norms.learner.cover import Cover, merged
from asp_norms.learner.greedy import greedy, widen
from asp_norms.learner.settle import MAX_COVERAGE, settle, tempting
from asp_norms.learner.solver import Answer, can_ground, facts_of, solve

MAX_CELLS = 4 * 10**6  # With more, no optimum is proved.

_MAX_GAIN = 2**31  # Clingo's integers wrap here.
_PROGRAMS = ("explain", "shortest")
_MAX_UNSETTLED = 10**6  # rules x cells
_REACH_STEPS = 10_000
# Budgets in conflicts, unlike one in seconds, give the same rules on each run.
_TIE_CONFLICTS = 500
_PROOF_CONFLICTS = 5000


@dataclass(frozen=True)
class Choice:
    """The rules that a search chose.

    Attributes:
        rules: (rules, 3), the body, the group of subjects and the target of each.
        slack: The most by which other rules could undercut these, in cost and in size.
    """

    rules: Ints
    slack: tuple[int, int]


class Problem:
    """The rules that could be learned, and what blocking each cell would gain.

    Args:
        gain: (situations, audiences), the cost saved by blocking each cell.
        deadline: In `time.monotonic`.
    """

    def __init__(
        self, known: Knowledge, cells: Cells, bodies: Bodies, gain: Floats, deadline: float
    ) -> None:
        self._known, self._cells, self._bodies = known, cells, bodies
        self._gain, self._deadline = gain, deadline
        self._length = bodies.length[:, None, None] + cells.further_groups

    def fewest_errors(self) -> Choice | None:
        """The paper's optimum, in which conditions are free. None if the problem is too large."""
        cells, bodies = self._cells, self._bodies
        if not self._is_tractable():
            return None
        halfway = (time.monotonic() + self._deadline) / 2
        settled = settle(cells, bodies.extents[bodies.narrowest], self._gain, halfway)
        forbidden = settled == -np.inf
        useful = cells.totals(bodies.extents, settled > 0) > 0
        allowed = useful & (cells.totals(bodies.extents, forbidden) == 0)
        gain = np.where(forbidden, 0, settled)
        if allowed.sum() * np.count_nonzero(gain) > MAX_COVERAGE:
            return None
        rules = self._by_preference(np.argwhere(allowed))
        covers = cells.coverage(bodies.extents, rules, gain != 0)
        return self._best(rules, covers, gain[gain != 0], 0, patient=True)

    def cheapest(self, price: int, ceiling: float, *, patient: bool) -> Choice | None:
        """The optimum if each condition has this price. None if the problem is too large.

        Args:
            ceiling: The loss, with the price of their conditions, of some rules that are known.
            patient: Whether to go on looking for a proof until the deadline.
        """
        cells, extents, gain = self._cells, self._bodies.extents, self._gain
        if not self._is_tractable():
            return None
        prices = price * self._length
        # A rule is out if its own harm and price exceed the whole cost of the known rules.
        affordable = prices - cells.totals(extents, np.minimum(gain, 0)) <= ceiling
        allowed, reached = tempting(cells, extents, gain, prices, affordable)
        if allowed.sum() * reached.sum() > _MAX_UNSETTLED:
            return None
        rules, in_play = self._by_preference(np.argwhere(allowed)), reached & (gain != 0)
        covers, gains = merged(cells.coverage(extents, rules, in_play), gain[in_play])
        return self._best(rules, covers, gains, price, patient=patient)

    def among(self, shortlist: Ints, price: int) -> Ints | None:
        """The best choice from a few rules. None if even that is too large."""
        cells, rules = self._cells, self._by_preference(shortlist)
        body, about, target = rules.T
        fires = self._bodies.extents[body] & (cells.about.T > 0)[about]
        reaches = (cells.audiences.T > 0)[target]
        # So few rules tell few situations and audiences apart.
        fires, gain = merged(fires, self._gain)
        reaches, gain = merged(reaches, gain.T)
        if len(rules) * gain.size > MAX_COVERAGE or np.abs(gain).sum() >= _MAX_GAIN:
            return None
        covers = (reaches[:, :, None] & fires[:, None, :]).reshape(len(rules), gain.size)
        return self._best(rules, *merged(covers, gain.ravel()), price, patient=False).rules

    def _is_tractable(self) -> bool:
        return bool(self._gain.size <= MAX_CELLS and np.abs(self._gain).sum() < _MAX_GAIN)

    def _best(
        self, rules: Ints, covers: Bools, gain: Floats, price: int, *, patient: bool
    ) -> Choice:
        cover = Cover(covers[:, gain != 0], gain[gain != 0], np.arange(len(rules))).reduced()
        length, reach = self._measures(rules[cover.rules])
        budget = [] if patient else [f"--solve-limit={_PROOF_CONFLICTS}"]
        chosen, slack = _choose(cover, length, reach, price, self._deadline, budget)
        return Choice(rules[np.sort(cover.rules[chosen])], slack)

    def _by_preference(self, rules: Ints) -> Ints:
        """The shortest first, and of those the widest."""
        length, reach = self._measures(rules)
        return rules[np.lexsort((-reach, length))]

    def _measures(self, rules: Ints) -> tuple[Ints, Floats]:
        """The length of each rule, and its reach."""
        body, about, target = rules.T
        sizes = target_members(self._known, self._cells.unions).sum(axis=0).astype(float)
        # "Only" blocks people who were never decided on, so in a tie it yields to "not".
        sizes[len(self._known.groups) :] /= 2 * len(self._known.people)
        reach = self._bodies.breadth[body] * sizes[about] * sizes[target]
        return self._length[body, 0, target], reach


def _choose(
    cover: Cover, length: Ints, reach: Floats, price: int, deadline: float, budget: list[str]
) -> tuple[Ints, tuple[int, int]]:
    """The chosen rules, and their slack."""
    if not len(length):
        return cover.rules, (0, 0)
    answer = Answer()
    if can_ground(int(cover.covers.sum()), deadline):
        facts = cover.facts() + facts_of("length", length.tolist())
        if price:
            facts += facts_of("price", (price * length).tolist())
        # At a fixed total length, to minimise this is to maximise the total reach.
        narrowness = np.rint(_REACH_STEPS * (length - reach / (reach.max() or 1)))
        ties = facts_of("narrowness", narrowness.tolist())
        answer = solve(_PROGRAMS, facts + ties, deadline, [f"--solve-limit={_TIE_CONFLICTS}"])
        if answer.proved:
            return np.array(answer.shown, np.int64), (0, 0)
        answer = solve(_PROGRAMS, facts, deadline, budget)
    found = [] if answer.shown is None else [np.array(answer.shown, np.int64)]
    if answer.proved:
        return widen(cover, found[0]), (0, 0)

    def objective(rules: Ints) -> tuple[int, int]:
        size = int(length[rules].sum())
        return int(cover.loss(rules)) + price * size, size

    found.append(greedy(cover, length, price * length))
    best = min((widen(cover, rules) for rules in found), key=objective)
    cost, size = objective(best)
    # Clingo reports no bound for a level that has no statements.
    lower = [0.0] * bool(np.isinf(cover.gain).all()) + answer.lower + [0.0, 0.0]
    gap = cost - int(lower[0])
    return best, (gap, size - (0 if gap else int(lower[1])))
