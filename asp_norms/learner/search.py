"""The learner's steps, from the history to the rules."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from asp_norms.arrays import Ints
from asp_norms.cells import Cells, as_rule, union_of
from asp_norms.knowledge import Knowledge
from asp_norms.learner.bodies import Bodies, list_bodies, with_unless
from asp_norms.learner.draft import draft
from asp_norms.learner.exceptions import with_exceptions
from asp_norms.learner.objective import Objective
from asp_norms.learner.optimum import MAX_CELLS, Choice, Problem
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
            price = objective.price(objective.errors(self._draft[0]))
        if not price and (choice := self._problem(self._bodies).fewest_errors()):
            price = self._price(self._rules(choice.rules))
            if not price:
                return self._proved(choice, price)
        if price is None:
            price = objective.price(objective.errors(self._draft[0]))
        return self._priced(price)

    def _priced(self, price: int) -> Hypothesis:
        drafted, shortlist = self._draft
        ceiling = self._loss(drafted, price)
        patient = self._objective.settings.condition_cost is not None
        problem = self._problem(self._all_bodies)
        choice = problem.cheapest(price, ceiling, patient=patient)
        if choice and self._loss(self._rules(choice.rules), price) <= ceiling:
            return self._proved(choice, price)
        chosen = problem.among(shortlist, price)
        rules = drafted if chosen is None else self._rules(chosen)
        return self._unproved(min(rules, drafted, key=lambda x: self._objective(x, price)), price)

    def _problem(self, bodies: Bodies) -> Problem:
        return Problem(self._objective.known, self._cells, bodies, self._gain, self._deadline)

    @cached_property
    def _all_bodies(self) -> Bodies:
        """With those of "unless" rules, which the search for the fewest errors does not try."""
        known, settings = self._objective.known, self._objective.settings
        if not settings.only_rules:
            return self._bodies
        return with_unless(known, self._cells, self._bodies, settings)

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
    def _draft(self) -> tuple[list[Rule], Ints]:
        objective = self._objective
        errors = objective.errors([])
        chosen, shortlist = draft(
            self._cells,
            self._all_bodies,
            self._gain.astype(np.float32),
            lambda saved: objective.price(errors - saved),
            (time.monotonic() + self._deadline) / 2,
        )
        return self._rules(chosen), shortlist

    def _proved(self, choice: Choice, price: int) -> Hypothesis:
        """What clingo proved holds only if every rule body was tried."""
        rules = self._rules(choice.rules)
        if not self._bodies.complete:
            return self._unproved(rules, price)
        return Hypothesis(tuple(rules), choice.slack, price)

    def _unproved(self, rules: Sequence[Rule], price: int) -> Hypothesis:
        """Rules that were never tried might mend any cell that these get wrong."""
        slack = self._loss(rules, price), sum(rule.size for rule in rules)
        return Hypothesis(tuple(rules), slack, price)

    def _loss(self, rules: Sequence[Rule], price: int) -> int:
        """The cost of the rules, less the errors within cells, which no rule can mend."""
        objective = self._objective
        mendable = int(self._gain.sum(where=self._gain > 0, dtype=np.float64))
        return objective(rules, price)[0] - (objective.errors([]) - mendable)

    def _rules(self, chosen: Ints) -> list[Rule]:
        rules = []
        for body, about, target in chosen.tolist():
            is_unless = body >= self._bodies.first_unless
            conditions = (self._all_bodies if is_unless else self._bodies).conditions[body]
            rule = as_rule(self._objective.known, self._cells.unions, conditions, about, target)
            rules.append(replace(rule, when={}, unless=rule.when) if is_unless else rule)
        return rules
