"""The learner's steps, from the history to the rules."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asp_norms.arrays import Ints
from asp_norms.cells import Cells, as_rule, union_of
from asp_norms.knowledge import Knowledge
from asp_norms.learner.bodies import Bodies, list_bodies, well_supported, with_unless
from asp_norms.learner.draft import draft
from asp_norms.learner.exceptions import with_exceptions
from asp_norms.learner.objective import Objective
from asp_norms.learner.optimum import MAX_CELLS, Problem
from asp_norms.learner.stability import keep_previous
from asp_norms.learner.unions import suggested_unions
from asp_norms.rule import Rule
from asp_norms.settings import Settings

_FEW_CELLS = 5000
_COINCIDENCE = 2  # A rule that explains no more decisions per condition may rest on slips.
_SMALL_HABITS = 3  # But so many such conditions are normal for someone with small groups.


@dataclass(frozen=True)
class Hypothesis:
    """Learned rules, and what is known about them.

    Attributes:
        slack: The most by which other rules about groups could undercut these, in cost and in size.
        price: What each condition cost when they were learned.
    """

    rules: tuple[Rule, ...] = ()
    slack: tuple[int, int] = (0, 0)
    price: int = 0


def search(
    known: Knowledge, given: Sequence[Rule], settings: Settings, previous: Sequence[Rule] = ()
) -> Hypothesis:
    """The best rules to add to those `given`. Of equally good ones, the `previous` are kept."""
    seconds = np.inf if settings.time_limit is None else settings.time_limit
    deadline = time.monotonic() + seconds
    objective = Objective(known, given, settings)
    previous = [rule for rule in previous if known.knows(rule) and rule not in given]
    found = _GroupRules(objective, previous, deadline).best()
    rules = list(found.rules)
    if settings.only_rules:
        rules = with_exceptions(objective, rules, found.price, deadline)
    return replace(found, rules=tuple(keep_previous(objective, rules, previous, found.price)))


class _Draft(NamedTuple):
    rules: list[Rule]
    shortlist: Ints
    bodies: Bodies  # Those that were tried, which the priced search tries too.


class _GroupRules:
    """The search for the rules about groups."""

    def __init__(self, objective: Objective, previous: Sequence[Rule], deadline: float) -> None:
        known, settings = objective.known, objective.settings
        self._objective, self._deadline = objective, deadline
        unions = []
        if settings.only_rules:
            earlier = [union_of(known, rule) for rule in previous if rule.only_to]
            unions = list(dict.fromkeys([*suggested_unions(known), *earlier]))
        self._cells = cells = Cells.of(known, objective.given, unions)
        precision = np.float32 if cells.hidden.size > MAX_CELLS else np.float64
        self._gain = np.multiply(cells.hidden, settings.leak_cost, dtype=precision)
        self._gain -= np.multiply(cells.shared, settings.block_cost, dtype=precision)
        wanted = np.asarray((self._gain > 0).any(axis=1))
        self._bodies = list_bodies(known, cells, wanted, settings)

    def best(self) -> Hypothesis:
        objective, price = self._objective, self._objective.settings.condition_cost
        if not (self._gain > 0).any():
            return Hypothesis(price=self._price([]))
        # The paper's optimum shows the slips best, but in a large history a draft does as well.
        if price is None and self._gain.size > _FEW_CELLS:
            price = objective.price(objective.errors(self._draft.rules))
        if not price and (choice := self._problem(self._bodies).fewest_errors()):
            rules = self._rules(choice.rules, self._bodies)
            if not (price := self._price(rules)):
                return self._proved(rules, choice.slack, price)
        if price is None:
            price = objective.price(objective.errors(self._draft.rules))
        return self._priced(price)

    def _priced(self, price: int) -> Hypothesis:
        drafted, shortlist, bodies = self._draft
        problem, ceiling = self._problem(bodies), self._loss(drafted, price)
        patient = self._objective.settings.condition_cost is not None
        if choice := problem.cheapest(price, ceiling, patient=patient):
            rules = self._rules(choice.rules, bodies)
            if self._loss(rules, price) <= ceiling:
                return self._proved(rules, choice.slack, price)
        chosen = problem.among(shortlist, price)
        rules = drafted if chosen is None else self._rules(chosen, bodies)
        return self._unproved(min(rules, drafted, key=lambda x: self._objective(x, price)), price)

    def _problem(self, bodies: Bodies) -> Problem:
        return Problem(self._objective.known, self._cells, bodies, self._gain, self._deadline)

    def _price(self, rules: Sequence[Rule]) -> int:
        """Slips are what even the best free rules leave unexplained, or barely explain."""
        objective, settings = self._objective, self._objective.settings
        if settings.condition_cost is not None:
            return settings.condition_cost
        coincidences, conditions = 0, 0
        for rule, saving in zip(rules, objective.savings(rules), strict=True):
            if saving <= _COINCIDENCE * settings.leak_cost * rule.size:
                conditions += rule.size
                coincidences += saving if conditions > _SMALL_HABITS else 0
        if settings.only_rules:
            rules = with_exceptions(objective, rules, 0, self._deadline)
        return objective.price(objective.errors(rules) + coincidences)

    @cached_property
    def _draft(self) -> _Draft:
        objective = self._objective
        drafted = self._drafted(self._bodies)
        if objective.settings.condition_cost is None and objective.errors_cluster(drafted.rules):
            return self._drafted(well_supported(self._cells, self._bodies))
        return drafted

    def _drafted(self, bodies: Bodies) -> _Draft:
        objective, errors = self._objective, self._objective.errors([])
        if objective.settings.only_rules:
            bodies = with_unless(objective.known, self._cells, bodies, objective.settings)
        chosen, shortlist = draft(
            self._cells,
            bodies,
            self._gain.astype(np.float32),
            lambda saved: objective.price(errors - saved),
            (time.monotonic() + self._deadline) / 2,
        )
        return _Draft(self._rules(chosen, bodies), shortlist, bodies)

    def _proved(self, rules: list[Rule], slack: tuple[int, int], price: int) -> Hypothesis:
        """What clingo proved holds only if every rule body was tried."""
        if not self._bodies.complete:
            return self._unproved(rules, price)
        return Hypothesis(tuple(rules), slack, price)

    def _unproved(self, rules: Sequence[Rule], price: int) -> Hypothesis:
        """Rules that were never tried might mend any cell that these get wrong."""
        slack = self._loss(rules, price), sum(rule.size for rule in rules)
        return Hypothesis(tuple(rules), slack, price)

    def _loss(self, rules: Sequence[Rule], price: int) -> int:
        """The cost of the rules, less the errors within cells, which no rule can mend."""
        objective = self._objective
        mendable = int(self._gain.sum(where=self._gain > 0, dtype=np.float64))
        return objective(rules, price)[0] - (objective.errors([]) - mendable)

    def _rules(self, chosen: Ints, bodies: Bodies) -> list[Rule]:
        known, unions, rules = self._objective.known, self._cells.unions, []
        for body, about, target in chosen.tolist():
            rule = as_rule(known, unions, bodies.conditions[body], about, target)
            is_unless = body >= bodies.first_unless
            rules.append(replace(rule, when={}, unless=rule.when) if is_unless else rule)
        return rules
