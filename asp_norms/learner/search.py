"""The paper's optimum: the fewest unexplained decisions, then the fewest conditions."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from asp_norms.cells import Cells
from asp_norms.knowledge import Floats, Ints, Knowledge
from asp_norms.learner.bodies import Bodies, list_bodies
from asp_norms.learner.cover import Cover
from asp_norms.learner.greedy import greedy, widen
from asp_norms.learner.settle import MAX_COVERAGE, settle
from asp_norms.learner.solver import Answer, solve
from asp_norms.rule import Rule
from asp_norms.settings import Settings
from asp_norms.share import attributes_of

_MAX_FACTS = 2_000_000
_FACTS_A_SECOND = 100_000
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
        raise ValueError("the decisions times their costs are past clingo's limit of 2**31")

    longest = settings.max_conditions
    while True:
        bodies = list_bodies(known, cells, np.any(gain > 0, axis=1), longest)
        settled = settle(cells, bodies.extents[bodies.narrowest], gain, start + seconds / 2)
        candidates, length, reach = _candidates(known, cells, bodies, settled)
        live = (settled != 0) & (settled != -np.inf)
        if len(candidates) * live.sum() <= MAX_COVERAGE:
            break
        if not (longest := len(bodies.conditions[-1]) - 1):
            raise ValueError(f"candidate rules times cells is past the limit of {MAX_COVERAGE:,}")

    covers = cells.coverage(bodies.extents, candidates, live)
    cover = Cover(covers, settled[live], np.arange(len(candidates))).reduced()
    chosen, slack = _choose(cover, length[cover.rules], reach[cover.rules], start + seconds)
    chosen = np.sort(cover.rules[chosen])
    if not bodies.complete or longest != settings.max_conditions:
        # Rules that were never tried might mend any cell that these get wrong.
        blocked = cells.coverage(bodies.extents, candidates[chosen], gain != 0)
        loss = Cover(blocked, gain[gain != 0], chosen).loss(np.arange(len(chosen)))
        slack = int(loss), int(length[chosen].sum())
    rules = (
        Rule(known.groups[about], known.groups[barred], attributes_of(bodies.conditions[body]))
        for body, about, barred in candidates[chosen].tolist()
    )
    return Hypothesis(tuple(rules), slack)


def _candidates(
    known: Knowledge, cells: Cells, bodies: Bodies, settled: Floats
) -> tuple[Ints, Ints, Floats]:
    """The rules that do some good and block no forbidden cell, the shortest and widest first."""
    useful = cells.totals(bodies.extents, settled > 0) > 0
    rules = np.argwhere(useful & (cells.totals(bodies.extents, settled == -np.inf) == 0))
    body, about, barred = rules.T
    sizes = known.member.sum(axis=0)
    length = np.array(list(map(len, bodies.conditions)), np.int64)[body]
    reach = bodies.breadth[body] * sizes[about] * sizes[barred]
    order = np.lexsort((-reach, length))
    return rules[order], length[order], reach[order]


def _choose(
    cover: Cover, length: Ints, reach: Floats, deadline: float
) -> tuple[Ints, tuple[int, int]]:
    """The chosen rules, and their slack."""
    if not len(length):
        return cover.rules, (0, 0)
    answer = Answer()
    # Grounding cannot be interrupted, so it starts only if it can end in time.
    if cover.covers.sum() <= min(_MAX_FACTS, _FACTS_A_SECOND * (deadline - time.monotonic())):
        facts = cover.facts() + _facts("length", length)
        # At a fixed total length, to minimise this is to maximise the total reach.
        ties = _facts("narrowness", np.rint(_REACH_STEPS * (length - reach / reach.max())))
        answer = solve("shortest", facts + ties, deadline, [f"--solve-limit={_TIE_CONFLICTS}"])
        if answer.proved:
            return np.array(answer.shown, np.int64), (0, 0)
        answer = solve("shortest", facts, deadline)
    found = [] if answer.shown is None else [np.array(answer.shown, np.int64)]
    if answer.proved:
        return widen(cover, found[0]), (0, 0)

    found = [widen(cover, rules) for rules in (*found, greedy(cover, length))]
    best = min(found, key=lambda rules: (cover.loss(rules), length[rules].sum()))
    # Clingo reports no bound for a level that has no statements.
    lower = [0.0] * bool(np.isinf(cover.gain).all()) + answer.lower + [0.0, 0.0]
    gap = int(cover.loss(best) - lower[0])
    return best, (gap, int(length[best].sum() - (0 if gap else lower[1])))


def _facts(predicate: str, amounts: Floats | Ints) -> str:
    return "".join(f"{predicate}({rule},{n:.0f})." for rule, n in enumerate(amounts.tolist()))
