"""The best rules about groups: the lowest cost, then the fewest conditions, then the most reach."""

import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from asp_norms.arrays import Bools, Floats, Ints
from asp_norms.cells import Cells, target_members
from asp_norms.knowledge import Knowledge
from asp_norms.learner.bodies import Bodies
from asp_norms.learner.cover import Cover
from asp_norms.learner.greedy import greedy, widen
from asp_norms.learner.settle import MAX_COVERAGE, settle, tempting
from asp_norms.learner.solver import Answer, can_ground, facts_of, solve

_PROGRAMS = ("explain", "shortest")
_MAX_UNSETTLED = 10**6  # rules x cells
_REACH_STEPS = 10_000
# Budgets in conflicts, unlike one in seconds, give the same rules on each run.
_TIE_CONFLICTS = 500
_PROOF_CONFLICTS = 5000


@dataclass(frozen=True)
class Choice:
    """Attributes:
    rules: (rules, 3), the body, the group of subjects and the target of each.
    slack: The most by which other rules could undercut these, in cost and in size. None if the
        search was too narrow to say.
    """

    rules: Ints
    slack: tuple[int, int] | None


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
        allowed, settled = self._settled
        return self._best(allowed, np.where(settled == -np.inf, 0, settled), 0)

    def cheapest(self, price: int, ceiling: float, patient: bool) -> Choice | None:
        """The optimum if each condition has this price. None if the problem is too large.

        Args:
            ceiling: The loss, with the price of their conditions, of some rules that are known.
            patient: Whether to go on looking for a proof until the deadline.
        """
        cells, extents, gain = self._cells, self._bodies.extents, self._gain
        prices = price * self._length
        # A rule is out if its own harm and price exceed the whole cost of the known rules.
        affordable = prices - cells.totals(extents, np.minimum(gain, 0)) <= ceiling
        allowed, reached = tempting(cells, extents, gain, prices, affordable)
        if allowed.sum() * reached.sum() <= _MAX_UNSETTLED:
            return self._best(allowed, gain * reached, price, patient)
        # Settling assumes that errors come before size, so here it is only a good guess.
        allowed, settled = self._settled
        guess = self._best(allowed, np.where(settled == -np.inf, 0, gain), price, patient)
        return guess and Choice(guess.rules, None)

    @cached_property
    def _settled(self) -> tuple[Bools, Floats]:
        """The rules that can be part of a hypothesis with the fewest errors, and `settle`."""
        cells, bodies = self._cells, self._bodies
        halfway = (time.monotonic() + self._deadline) / 2
        settled = settle(cells, bodies.extents[bodies.narrowest], self._gain, halfway)
        useful = cells.totals(bodies.extents, settled > 0) > 0
        return useful & (cells.totals(bodies.extents, settled == -np.inf) == 0), settled

    def _best(
        self, allowed: Bools, gain: Floats, price: int, patient: bool = True
    ) -> Choice | None:
        if allowed.sum() * np.count_nonzero(gain) > MAX_COVERAGE:
            return None
        candidates, length, reach = self._by_preference(allowed)
        covers = self._cells.coverage(self._bodies.extents, candidates, gain != 0)
        cover = Cover(covers, gain[gain != 0], np.arange(len(candidates))).reduced()
        budget = [] if patient else [f"--solve-limit={_PROOF_CONFLICTS}"]
        chosen, slack = _choose(
            cover, length[cover.rules], reach[cover.rules], price, self._deadline, budget
        )
        return Choice(candidates[np.sort(cover.rules[chosen])], slack)

    def _by_preference(self, allowed: Bools) -> tuple[Ints, Ints, Floats]:
        """The rules, their lengths and their reach: the shortest first, and of those the widest."""
        rules = np.argwhere(allowed)
        body, about, target = rules.T
        sizes = target_members(self._known, self._cells.unions).sum(axis=0).astype(float)
        # "Only" blocks people who were never decided on, so in a tie it yields to "not".
        sizes[len(self._known.groups) :] /= 2 * len(self._known.people)
        length = self._length[body, 0, target]
        reach = self._bodies.breadth[body] * sizes[about] * sizes[target]
        order = np.lexsort((-reach, length))
        return rules[order], length[order], reach[order]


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
        narrowness = np.rint(_REACH_STEPS * (length - reach / reach.max()))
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
