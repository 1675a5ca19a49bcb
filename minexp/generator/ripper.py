"""RIPPER (Cohen 1995), with the settings of Weka's JRip, which the paper uses."""

from collections.abc import Iterable
from functools import reduce
from itertools import accumulate
from operator import and_, or_

import numpy as np

from minexp.arrays import Ints, marked
from minexp.generator.conditions import Condition, Conditions, Rows, as_rows
from minexp.generator.description_length import error_bits, rule_bits
from minexp.rules.logic import Predicate

_Rule = tuple[Condition, ...]

_SURPLUS_BITS = 64  # Rules are added until the description is this far above its shortest.


def ripper(
    conditions: Conditions, classes: Ints, optimizations: int, random: np.random.Generator
) -> list[tuple[list[Predicate], int]]:
    """An ordered list of (predicates, class), rare classes first. The commonest is the default.

    A row of class -1 is left out.
    """
    counts = np.bincount(classes[classes >= 0])
    *rarer, default = np.argsort(counts, kind="stable").tolist()
    rows, remaining, ordered = as_rows(classes >= 0), counts.sum(), []
    for value in rarer:
        positive = as_rows(classes == value) & rows
        learner = _OneClass(conditions, rows, positive, counts[value] / remaining, random)
        rules = learner.learn(optimizations)
        ordered += [(_tidied(rule), value) for rule in rules]
        rows &= ~learner.cover(rules)
        remaining -= counts[value]
    return [*ordered, ([], default)]


class _OneClass:
    """Rules that set the positive rows apart from the other rows."""

    def __init__(
        self,
        conditions: Conditions,
        rows: Rows,
        positive: Rows,
        prior: float,
        random: np.random.Generator,
    ) -> None:
        self._conditions, self._rows, self._positive = conditions, rows, positive
        self._prior, self._random = prior, random

    def learn(self, optimizations: int) -> list[_Rule]:
        rules = self._extended([])
        for _ in range(optimizations):
            rules = self._shortened(self._extended(self._revised(rules)))
        return rules

    def cover(self, rules: Iterable[_Rule]) -> Rows:
        return reduce(or_, map(self._rows_of, rules), 0)

    def _extended(self, rules: list[_Rule]) -> list[_Rule]:
        """IREP*: add rules for the positive rows that are left."""
        shortest = self._bits(rules)
        while (left := self._rows & ~self.cover(rules)) & self._positive:
            growing, pruning = self._split(left)
            rule = self._pruned_for_precision(self._grown((), growing), pruning)
            right, wrong = self._hits(self._rows_of(rule) & left)
            bits = self._bits([*rules, rule])
            if not rule or wrong >= right or bits > shortest + _SURPLUS_BITS:
                break
            rules, shortest = [*rules, rule], min(shortest, bits)
        return rules

    def _revised(self, rules: list[_Rule]) -> list[_Rule]:
        """Each rule against a longer version of itself, and against one grown afresh."""
        for index in range(len(rules)):
            before, rule, after = rules[:index], rules[index], rules[index + 1 :]
            growing, pruning = self._split(self._rows & ~self.cover(before))
            pruning &= ~self.cover(after)
            rivals = (
                self._pruned_for_accuracy(self._grown(x, growing), pruning) for x in (rule, ())
            )
            lists = ([*before, variant, *after] for variant in (rule, *filter(None, rivals)))
            rules = min(lists, key=self._bits)
        return rules

    def _shortened(self, rules: list[_Rule]) -> list[_Rule]:
        """Without the rules that lengthen the description, from the last one back."""
        for index in reversed(range(len(rules))):
            rules = min(rules[:index] + rules[index + 1 :], rules, key=self._bits)
        return rules

    def _grown(self, rule: _Rule, rows: Rows) -> _Rule:
        rows &= self._rows_of(rule)
        while (positive := rows & self._positive) and positive != rows:
            condition = self._conditions.best(rows, positive)
            if condition is None:
                break
            rule, rows = (*rule, condition), rows & condition.rows
        return rule

    def _pruned_for_precision(self, rule: _Rule, rows: Rows) -> _Rule:
        worth = [(right + 1) / (right + wrong + 2) for right, wrong in self._prefixes(rule, rows)]
        return rule[: worth.index(max(worth))]

    def _pruned_for_accuracy(self, rule: _Rule, rows: Rows) -> _Rule:
        worth = [right - wrong for right, wrong in self._prefixes(rule, rows)]
        return rule[: worth.index(max(worth[1:]), 1)] if rule else rule

    def _prefixes(self, rule: _Rule, rows: Rows) -> Iterable[tuple[int, int]]:
        return map(self._hits, accumulate((x.rows for x in rule), and_, initial=rows))

    def _split(self, rows: Rows) -> tuple[Rows, Rows]:
        """Two thirds of each class to grow a rule on, and the rest to prune it."""
        kinds = (self._conditions.as_mask(rows & x) for x in (self._positive, ~self._positive))
        held_out = [self._random.permutation(np.flatnonzero(kind))[2::3] for kind in kinds]
        pruning = as_rows(marked(np.concatenate(held_out), self._conditions.size))
        return rows & ~pruning, pruning

    def _bits(self, rules: list[_Rule]) -> float:
        right, wrong = self._hits(self.cover(rules))
        uncovered, missed = (
            self._rows.bit_count() - right - wrong,
            self._positive.bit_count() - right,
        )
        theory = sum(rule_bits(len(rule), self._conditions.possible) for rule in rules)
        return theory + error_bits(right + wrong, uncovered, wrong, missed, self._prior)

    def _rows_of(self, rule: _Rule) -> Rows:
        return reduce(and_, (condition.rows for condition in rule), self._rows)

    def _hits(self, rows: Rows) -> tuple[int, int]:
        right = (rows & self._positive).bit_count()
        return right, rows.bit_count() - right


def _tidied(rule: _Rule) -> list[Predicate]:
    """A later bound on the same side of a field is the tighter one."""
    return list({predicate[:2]: predicate for predicate, _ in rule}.values())
