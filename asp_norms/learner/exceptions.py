"""Lasting exceptions for one person, learned from what the rules about groups leave."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Bools, bitsets
from asp_norms.history import HIDDEN, SHARED
from asp_norms.knowledge import Knowledge
from asp_norms.learner.objective import Objective
from asp_norms.learner.solver import can_ground, facts_of, solve
from asp_norms.rule import Rule
from asp_norms.share import ANYONE, ASPECT_GROUP, Condition, attributes_of

MIN_REPEATS = 3  # An exception must explain this many more decisions than it contradicts.

_CONFLICTS = 5000
_MAX_CONDITIONS = 500  # The commonest are tried.


def with_exceptions(
    objective: Objective, rules: Sequence[Rule], price: int, deadline: float
) -> list[Rule]:
    """The rules about groups, and the exceptions that are worth their price.

    A rule about groups that only ever hid posts from one person may give way to an exception.
    """
    known, given = objective.known, objective.given
    decisions = _lasting(known, given)
    personal = [rule for rule in rules if _hid_from_one_person(known, rule)]
    kept = [rule for rule in rules if rule not in personal]
    covered = known.blocked([*given, *kept])
    exceptions = list(_candidates(objective, decisions, covered, price))
    if not exceptions:
        return list(rules)

    people = sorted({known.person_index[str(rule.person)] for rule in exceptions})
    hidden = known.decisions[:, people] == HIDDEN
    replaceable = [r for r in personal if hidden[known.fires(r)][:, known.reached(r)[people]].any()]
    candidates = [*replaceable, *exceptions]
    facts = _facts(objective, candidates, people, covered, price)
    if not can_ground(facts.count(";") + facts.count("."), deadline):
        return list(rules)
    answer = solve(["exceptions"], facts, deadline, [f"--solve-limit={_CONFLICTS}"])
    if answer.shown is None:
        return list(rules)
    chosen = [candidates[number] for number in sorted(answer.shown)]
    found = [rule for rule in rules if rule not in replaceable] + chosen
    return min(list(rules), found, key=lambda these: objective(these, price))


def _lasting(known: Knowledge, given: Sequence[Rule]) -> NDArray[np.int8]:
    """The decisions that can teach an exception. That a post's subject got it teaches nothing."""
    decisions = known.decisions.copy()
    for post, share in enumerate(known.posts):
        decisions[post, known.subjects(share.subjects)] = 0
    for rule in given:
        if rule.always_to is not None:  # A learned "never" would override it.
            decisions[:, known.person_index[rule.always_to]] = 0
    return decisions


def _hid_from_one_person(known: Knowledge, rule: Rule) -> bool:
    hidden = (known.decisions[known.fires(rule)] == HIDDEN).any(axis=0)
    return bool(np.count_nonzero(hidden & known.reached(rule)) == 1)


def _candidates(
    objective: Objective, decisions: NDArray[np.int8], covered: Bools, price: int
) -> Iterator[Rule]:
    """The exceptions, each with one condition at most, that repeated decisions support."""
    known = objective.known
    bodies, extents = _bodies(known)
    # Chance alone repeats a slip now and then, so a condition must earn its price on top.
    needed = MIN_REPEATS + price * np.array([len(body) for body in bodies])[:, None]
    # A learned "always" must not be able to override one of the user's own rules.
    forbidden = np.zeros(len(known.people), bool)
    for rule in objective.given:
        forbidden |= known.reached(rule)
    never = np.where(covered, np.int8(0), decisions)
    always = np.where(covered & ~forbidden, -decisions, np.int8(0))
    for votes, field in ((never, "never_to"), (always, "always_to")):
        people = np.flatnonzero((votes > 0).sum(axis=0) >= MIN_REPEATS)
        posts = np.flatnonzero(votes[:, people].any(axis=1))
        supported = extents[:, posts] @ votes[np.ix_(posts, people)].astype(np.float32) >= needed
        for body, person in np.argwhere(supported).tolist():
            whom = {field: known.people[people[person]]}
            yield Rule(ANYONE, when=attributes_of(bodies[body]), **whom)


def _bodies(known: Knowledge) -> tuple[list[tuple[Condition, ...]], NDArray[np.float32]]:
    """No condition, then each single one that picks out other posts; and (bodies, posts)."""
    conditions = sorted(known.conditions, key=lambda c: -int(known.matching([c]).sum()))
    conditions = sorted(conditions[:_MAX_CONDITIONS], key=lambda c: c.attribute == ASPECT_GROUP)
    bodies = [(), *((condition,) for condition in conditions)]
    extents = np.array(list(map(known.matching, bodies)))
    first = {extent: number for number, extent in reversed(list(enumerate(bitsets(extents))))}
    distinct = sorted(first.values())
    return [bodies[number] for number in distinct], extents[distinct].astype(np.float32)


def _facts(
    objective: Objective, candidates: list[Rule], people: list[int], covered: Bools, price: int
) -> str:
    """A decision's number is its position in the (posts, people) matrix of these people."""
    known, settings = objective.known, objective.settings
    decisions = known.decisions[:, people]
    facts = [f"candidate(0..{len(candidates) - 1})."]
    touched = np.zeros(decisions.shape, bool)
    for number, rule in enumerate(candidates):
        applies = np.outer(known.fires(rule), known.reached(rule)[people]) & (decisions != 0)
        touched |= applies
        facts.append(f"{_effect(rule)}({number},({_pool(applies)})).")
    for predicate, where, cost in (
        ("covered", covered[:, people], ""),
        ("hidden", decisions == HIDDEN, f",{settings.leak_cost}"),
        ("shared", decisions == SHARED, f",{settings.block_cost}"),
    ):
        if (where & touched).any():
            facts.append(f"{predicate}(({_pool(where & touched)}){cost}).")
    facts.append(facts_of("length", (rule.size for rule in candidates)))
    facts.append(facts_of("price", (price * rule.size for rule in candidates)))
    facts.append(facts_of("rank", map(_rank, candidates)))
    return "".join(facts)


def _effect(rule: Rule) -> str:
    if rule.person is None:
        return "covers"
    return "forbids" if rule.always_to is None else "allows"


def _rank(rule: Rule) -> int:
    """In a tie, a rule about groups comes first, and an exception over a group of aspects last."""
    return 0 if rule.person is None else 1 + (ASPECT_GROUP in rule.when)


def _pool(where: Bools) -> str:
    return ";".join(map(str, np.flatnonzero(where).tolist()))
