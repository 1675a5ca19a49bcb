"""How each atomic rule does on labelled data, and choosing rules by that (section 4, step 3)."""

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Ints, pack
from minexp.errors import MinExpError
from minexp.generator.learning import read_labels
from minexp.names import positions
from minexp.rules.ruleset import RuleSet


def coverage(rules: RuleSet, X: pd.DataFrame, Y: pd.DataFrame) -> pd.DataFrame:
    """A row for each atomic rule, taken alone. Rows whose label is unknown are not counted."""
    marks = read_labels(X, Y.iloc[:, positions(Y, rules.labels)])[1]
    fired = rules.circuit.proves(rules.read(X), rules.compiled.rules)
    owner = np.repeat(np.arange(len(marks)), [len(own) for own in rules.rules.values()])
    yes, no = pack(marks == 1)[owner], pack(marks == 0)[owner]
    table = pd.DataFrame(
        {
            "label": [rules.labels[index] for index in owner],
            "rule": [str(rule) for own in rules.rules.values() for rule in own],
            "covered": _count(fired & (yes | no)),
            "uncovered": _count(~fired & (yes | no)),
            "true_positives": _count(fired & yes),
            "false_positives": _count(fired & no),
            "true_negatives": _count(~fired & no),
            "false_negatives": _count(~fired & yes),
        }
    )
    right = table["true_positives"]
    return table.assign(precision=right / table["covered"], recall=right / _count(yes))


def select_rules(
    rules: RuleSet,
    X: pd.DataFrame,
    Y: pd.DataFrame,
    *,
    min_covered: int = 0,
    min_precision: float = 0,
    min_recall: float = 0,
) -> RuleSet:
    """The atomic rules whose `coverage` reaches each of these. Every label stays."""
    if not (0 <= min_precision <= 1 and 0 <= min_recall <= 1):
        raise MinExpError("min_precision and min_recall are shares from 0 to 1")
    least = {"covered": min_covered, "precision": min_precision, "recall": min_recall}
    reached = coverage(rules, X, Y)[list(least)].fillna(0) >= pd.Series(least)
    good = iter(reached.all(axis=1))
    kept = {label: [rule for rule in own if next(good)] for label, own in rules.rules.items()}
    return RuleSet(kept, rules.costs, rules.required, definitions=rules.definitions)


def _count(bits: Bits) -> Ints:
    return np.asarray(np.bitwise_count(bits).sum(axis=1), np.intp)
