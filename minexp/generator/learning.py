"""Problem Transformation (section 4): a multi-label data set as single-label ones, for RIPPER."""

from functools import partial

import numpy as np
import pandas as pd

from minexp.arrays import Floats, Ints
from minexp.errors import MinExpError
from minexp.generator.conditions import Conditions
from minexp.generator.features import Feature, encode
from minexp.generator.ripper import ripper
from minexp.names import column_names
from minexp.rules.logic import AtomicRule, Predicate
from minexp.rules.ruleset import RuleSet
from minexp.solver.effort import Deadline, spread


def learn_rules(
    X: pd.DataFrame,
    Y: pd.DataFrame,
    transformation: str = "PT4",
    *,
    optimizations: int = 2,
    seed: int = 0,
    n_jobs: int = -1,
) -> RuleSet:
    """Learn collection rules with RIPPER.

    Args:
        X: A column for each field: numbers, yes/no, dates, text or categories. Any may be missing.
        Y: A yes/no column for each label, under the same index. A missing label is unknown.
        transformation: PT4 learns each label apart. PT3 takes each set of labels as one class.
        optimizations: RIPPER's passes over the rules that it first finds.
    """
    if transformation not in ("PT4", "PT3"):
        raise MinExpError(f"the transformation is PT4 or PT3, not {transformation!r}")
    if not isinstance(optimizations, int) or optimizations < 0:
        raise MinExpError(f"optimizations must be a whole number from 0 up, not {optimizations!r}")
    labels, marks = read_labels(X, Y)
    for label in set(labels) & set(column_names(X)):
        if isinstance(Y.columns[labels.index(label)], str):
            raise MinExpError(f"{label!r} is a column of both X and Y, and would prove itself")
    if (is_unknown := np.isnan(marks).all(axis=1)).any():
        raise MinExpError(f"no row says whether it has the label {labels[is_unknown.argmax()]!r}")
    learn = partial(_ordered_rules, Conditions(X), optimizations)

    if transformation == "PT4":
        classes = np.nan_to_num(marks, nan=-1).astype(np.intp)
        lists = spread(learn, [(own, seed) for own in classes], Deadline(), n_jobs)
        rules: dict[str, tuple[AtomicRule, ...]] = {}
        for label, ordered in zip(labels, lists, strict=True):
            rules |= RuleSet.from_ordered([(x, [label] * y) for x, y in ordered], [label]).rules
        return RuleSet(rules)
    complete = ~np.isnan(marks).any(axis=0)
    if not complete.any():
        raise MinExpError("PT3 needs rows whose labels are all known")
    classes = np.full(len(X), -1)
    sets, classes[complete] = np.unique(marks.T[complete] == 1, axis=0, return_inverse=True)
    members = [{labels[index] for index in np.flatnonzero(own)} for own in sets]
    merged = [(x, members[value]) for x, value in learn((classes, seed), Deadline())]
    return RuleSet.from_ordered(merged, labels)


def read_labels(X: pd.DataFrame, Y: pd.DataFrame) -> tuple[list[str], Floats]:
    """The labels' names, and 1, 0 or NaN for each label and row."""
    labels = column_names(Y)
    column_names(X)
    if not X.index.equals(Y.index):
        raise MinExpError("X and Y must have the same index")
    if Y.empty:
        raise MinExpError("there are no rows, or no labels")
    return labels, encode(Y, [Feature(label, "yes/no", []) for label in labels])


def _ordered_rules(
    conditions: Conditions, optimizations: int, job: tuple[Ints, int], _: Deadline
) -> list[tuple[list[Predicate], int]]:
    classes, seed = job
    return ripper(conditions, classes, optimizations, np.random.default_rng(seed))
