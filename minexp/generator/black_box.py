"""Rules that imitate any classifier (section 3), learned from its answers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from minexp.errors import MinExpError
from minexp.generator.learning import learn_rules, read_labels
from minexp.names import column_names, listed
from minexp.rules.ruleset import RuleSet

_SWAPPED = 0.3  # share of a made-up row's fields that come from other rows


class Extraction(NamedTuple):
    """Attributes:
    fidelity: The share of held-out rows on which every label is as the classifier has it.
    by_label: On those rows, each label's agreement, and its precision and recall.
    """

    rules: RuleSet
    fidelity: float
    by_label: pd.DataFrame


def extract_rules(
    predict: Callable[[pd.DataFrame], Any],
    X: pd.DataFrame,
    labels: Sequence[str] | None = None,
    *,
    queries: int = 2000,
    held_out: float = 0.25,
    seed: int = 0,
) -> Extraction:
    """Learn rules from what `predict` says of the rows of X, and of rows made up from them.

    Args:
        predict: From a data frame like X to yes or no for each row and label.
        labels: Their names, unless `predict` returns a data frame.
        queries: How many rows to make up.
        held_out: The share of X that serves only to measure the fidelity.
    """
    column_names(X)
    random = np.random.default_rng(seed)
    order, count = random.permutation(len(X)), round(held_out * len(X))
    if not 0 < count < len(X):
        raise MinExpError("held_out must leave some rows to learn from and some to measure on")
    test, real = (X.iloc[rows].reset_index(drop=True) for rows in (order[:count], order[count:]))
    asked = pd.concat([real, _made_up(real, queries, random)], ignore_index=True)
    rules = learn_rules(asked, _answers(predict, asked, labels), seed=seed)

    theirs, ours = _answers(predict, test, labels), rules.decide(test)
    both = (theirs & ours).sum()
    scores = {"precision": both / ours.sum(), "recall": both / theirs.sum()}
    by_label = pd.DataFrame({"agreement": (theirs == ours).mean()} | scores)
    return Extraction(rules, float((theirs == ours).all(axis=1).mean()), by_label)


def _made_up(real: pd.DataFrame, count: int, random: np.random.Generator) -> pd.DataFrame:
    """Real rows with some fields swapped, which shows the fields that merely go with the answer."""
    base = random.integers(len(real), size=count)
    columns = {}
    for name, cells in real.items():
        other = random.integers(len(real), size=count)
        rows = np.where(random.random(count) < _SWAPPED, other, base)
        columns[name] = cells.iloc[rows].reset_index(drop=True)
    return pd.DataFrame(columns)


def _answers(
    predict: Callable[[pd.DataFrame], Any], rows: pd.DataFrame, labels: Sequence[str] | None
) -> pd.DataFrame:
    given = predict(rows)
    if labels is None and not isinstance(given, pd.DataFrame):
        raise MinExpError("give `labels`, or have `predict` return a data frame")
    answers = pd.DataFrame(given).reset_index(drop=True)
    if labels is not None:
        answers.columns = pd.Index(listed(labels))
    names, marks = read_labels(rows, answers)
    return pd.DataFrame(marks.T == 1, columns=names)
