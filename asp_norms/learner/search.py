"""The paper's optimum: the fewest unexplained decisions, then the fewest conditions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asp_norms.cells import Cells
from asp_norms.errors import NormsError
from asp_norms.knowledge import Bools, Floats, Ints, Knowledge
from asp_norms.learner.bodies import Bodies, list_bodies
from asp_norms.learner.cover import Cover
from asp_norms.learner.greedy import greedy, widen
from asp_norms.learner.settle import MAX_COVERAGE, settle, tempting
from asp_norms.learner.solver import Answer, can_ground, solve
from asp_norms.rule import Rule
from asp_norms.settings import Settings
from asp_norms.share import attributes_of

_MAX_UNSETTLED = 10**6  # rules x cells
_REACH_STEPS = 10_000
_TIE_CONFLICTS = 500  # A budget in conflicts, unlike one in seconds, gives the same rules each run.


@dataclass(frozen=True)
class Hypothesis:
    """`slack` is the most by which other rules could undercut these, in cost and in size."""

    rules: tuple[Rule, ...] = ()
    slack: tuple[int, int] = (0, 0)


def search(known: Knowledge, given: Sequence[Rule], settings: Settings) -> Hypothesis:
    """The best rules to add to those `given`."""
    start = time.monotonic()
    seconds = np.inf if settings.time_limit is None else settings.time_limit
    cells = Cells.of(known, given)
    gain = settings.leak_cost * cells.hidden - settings.block_cost * cells.shared
    if not (gain > 0).any():
        return Hypothesis()
    if np.abs(gain).sum() >= 2**31:
        raise NormsError("the decisions times their costs are past clingo's limit of 2**31")

    price, longest = settings.condition_cost, settings.max_conditions
    while True:
        bodies = list_bodies(known, cells, np.any(gain > 0, axis=1), longest)
        allowed, settled, exact = _narrow(cells, bodies, gain, price, start + seconds / 2)
        if allowed.sum() * np.count_nonzero(settled) <= MAX_COVERAGE:
            break
        if not (longest := int(bodies.length.max()) - 1):
            raise NormsError(f"candidate rules times cells is past the limit of {MAX_COVERAGE:,}")

    candidates, length, reach = _by_preference(known, bodies, allowed)
    covers = cells.coverage(bodies.extents, candidates, settled != 0)
    cover = Cover(covers, settled[settled != 0], np.arange(len(candidates))).reduced()
    chosen, slack = _choose(cover, length[cover.rules], reach[cover.rules], price, start + seconds)
    chosen = np.sort(cover.rules[chosen])
    if not (exact and bodies.complete and longest == settings.max_conditions):
        # Rules that were never tried might mend any cell that these get wrong.
        blocked = cells.coverage(bodies.extents, candidates[chosen], gain != 0)
        loss = Cover(blocked, gain[gain != 0], chosen).loss(np.arange(len(chosen)))
        size = int(length[chosen].sum())
        slack = int(loss) + price * size, size
    rules = (
        Rule(known.groups[about], known.groups[barred], attributes_of(bodies.conditions[body]))
        for body, about, barred in candidates[chosen].tolist()
    )
    return Hypothesis(tuple(rules), slack)


def _narrow(
    cells: Cells, bodies: Bodies, gain: Floats, price: int, deadline: float
) -> tuple[Bools, Floats, bool]:
    """The candidate rules, the gain of the cells still in play, and whether the optimum is kept.

    Settling assumes that errors come before size. If conditions have a price it is only a good
    guess, which is taken when the whole problem would be too large.
    """
    if price:
        allowed, reached = tempting(cells, bodies.extents, gain, price * bodies.length)
        if allowed.sum() * reached.sum() <= _MAX_UNSETTLED:
            return allowed, gain * reached, True
    settled = settle(cells, bodies.extents[bodies.narrowest], gain, deadline)
    forbidden = settled == -np.inf
    useful = cells.totals(bodies.extents, settled > 0) > 0
    allowed = useful & (cells.totals(bodies.extents, forbidden) == 0)
    return allowed, np.where(forbidden, 0, gain if price else settled), not price


def _by_preference(known: Knowledge, bodies: Bodies, allowed: Bools) -> tuple[Ints, Ints, Floats]:
    """The rules, their lengths and their reach: the shortest first, and of those the widest."""
    rules = np.argwhere(allowed)
    body, about, barred = rules.T
    sizes = known.member.sum(axis=0)
    length, reach = bodies.length[body], bodies.breadth[body] * sizes[about] * sizes[barred]
    order = np.lexsort((-reach, length))
    return rules[order], length[order], reach[order]


def _choose(
    cover: Cover, length: Ints, reach: Floats, price: int, deadline: float
) -> tuple[Ints, tuple[int, int]]:
    """The chosen rules, and their slack."""
    if not len(length):
        return cover.rules, (0, 0)
    answer = Answer()
    if can_ground(int(cover.covers.sum()), deadline):
        facts = cover.facts() + _facts("length", length)
        facts += _facts("price", price * length) if price else ""
        # At a fixed total length, to minimise this is to maximise the total reach.
        ties = _facts("narrowness", np.rint(_REACH_STEPS * (length - reach / reach.max())))
        answer = solve("shortest", facts + ties, deadline, [f"--solve-limit={_TIE_CONFLICTS}"])
        if answer.proved:
            return np.array(answer.shown, np.int64), (0, 0)
        answer = solve("shortest", facts, deadline)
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


def _facts(predicate: str, amounts: Floats | Ints) -> str:
    return "".join(f"{predicate}({rule},{n:.0f})." for rule, n in enumerate(amounts.tolist()))
