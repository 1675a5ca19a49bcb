"""Keeping the rules that the user already knows, where they are as good as new ones."""

from collections.abc import Sequence
from math import inf

from asp_norms.learner.objective import Objective
from asp_norms.rule import Rule
from asp_norms.share import ASPECT_GROUP

_MAX_WORK = 2 * 10**8  # Decisions to score, over all the swaps that are tried.


def keep_previous(
    objective: Objective, rules: Sequence[Rule], previous: Sequence[Rule], price: int
) -> list[Rule]:
    """The rules, with as many of the `previous` ones as is free, and in their order."""
    allowed = [rule for rule in previous if _could_be_learned(rule, objective)]
    if set(rules) == set(allowed):
        return allowed
    if not allowed:
        return list(rules)
    best = objective(rules, price)
    if objective(allowed, price) <= best:
        return allowed

    current = list(rules)
    swaps = [
        (old, new)
        for old in allowed
        for new in rules
        if old not in rules and new not in allowed and _are_rivals(old, new, objective)
    ]
    for old, new in swaps[: _MAX_WORK // max(1, objective.known.decisions.size)]:
        if new in current and old not in current:
            swapped = [old if rule == new else rule for rule in current]
            if objective(swapped, price) <= best:
                current = swapped
    position = {rule: number for number, rule in enumerate(allowed)}
    return sorted(current, key=lambda rule: position.get(rule, len(position)))


def _could_be_learned(rule: Rule, objective: Objective) -> bool:
    """The settings, or the user's own rules, may have changed since it was learned."""
    settings, known = objective.settings, objective.known
    if len(rule.conditions | rule.exemptions) > (settings.max_conditions or inf):
        return False
    if rule.person is not None:
        person = known.person_index[rule.person]
        stated = [own for own in objective.given if known.reached(own)[person]]
        overridden = [own for own in stated if (own.always_to or rule.always_to) is not None]
        return settings.only_rules and not overridden
    as_in_paper = not (rule.only_to or rule.exemptions or ASPECT_GROUP in rule.when)
    return settings.only_rules or as_in_paper


def _are_rivals(old: Rule, new: Rule, objective: Objective) -> bool:
    known = objective.known
    return bool(
        old.size == new.size
        and (known.fires(old) & known.fires(new)).any()
        and (known.reached(old) & known.reached(new)).any()
    )
