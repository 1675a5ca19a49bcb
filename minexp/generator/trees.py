"""Scikit-learn's decision trees as rules: an atomic rule for each leaf that grants a label."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from minexp.errors import MinExpError
from minexp.names import listed
from minexp.rules.logic import AtomicRule, Predicate
from minexp.rules.ruleset import RuleSet


def rules_from_tree(
    tree: Any, labels: Sequence[str] | None = None, fields: Sequence[str] | None = None
) -> RuleSet:
    """Rules that agree with a fitted `DecisionTreeClassifier` on every complete row.

    Args:
        labels: A name for each yes/no output. None makes each class of a single output a label.
        fields: The names of the features, if the tree was not fitted to a data frame.
    """
    if not (hasattr(tree, "tree_") and hasattr(tree, "classes_")):
        raise TypeError("expected a fitted DecisionTreeClassifier; extract_rules takes any model")
    names = listed(getattr(tree, "feature_names_in_", ()) if fields is None else fields)
    if len(names) != tree.n_features_in_:
        raise MinExpError(f"give `fields`, with a name for each of {tree.n_features_in_} features")
    classes = tree.classes_ if tree.n_outputs_ > 1 else [tree.classes_]
    if labels is None and len(classes) == 1:
        meanings = [{value: str(value) for value in classes[0]}]
    elif labels is None or len(listed(labels)) != len(classes):
        raise MinExpError(f"give `labels`, with a name for each of {len(classes)} outputs")
    elif not all(set(own) <= {0, 1} for own in classes):
        raise MinExpError("an output that is named as a label must be 0/1 or boolean")
    else:
        meanings = [{1: label} for label in listed(labels)]

    rules: dict[str, list[AtomicRule]] = {x: [] for own in meanings for x in own.values()}
    for output, (own, meaning) in enumerate(zip(classes, meanings, strict=True)):
        votes = own[tree.tree_.value[:, output, : len(own)].argmax(axis=1)].tolist()
        for vote, path in _paths(tree.tree_, votes, names):
            if vote in meaning:
                rules[meaning[vote]].append(AtomicRule.of(path))
    return RuleSet(rules)


def _paths(
    nodes: Any, votes: list[Any], fields: Sequence[str]
) -> Iterator[tuple[Any, list[Predicate]]]:
    """The path to each subtree whose leaves all agree. What it goes on to ask is not needed."""
    left, right = nodes.children_left.tolist(), nodes.children_right.tolist()
    settled = [child < 0 for child in left]
    for node in reversed(range(len(left))):  # Children come after their parent.
        low, high = left[node], right[node]
        if low >= 0 and settled[low] and settled[high] and votes[low] == votes[high]:
            settled[node], votes[node] = True, votes[low]
    stack: list[tuple[int, dict[tuple[str, str], Predicate]]] = [(0, {})]
    while stack:
        node, path = stack.pop()
        if settled[node]:
            yield votes[node], list(path.values())
        elif np.isinf(nodes.threshold[node]):  # This split only sets the missing values apart.
            stack.append((left[node], path))
        else:
            below = Predicate(fields[nodes.feature[node]], "<=", _exact(nodes.threshold[node]))
            for child, predicate in ((right[node], below.negated()), (left[node], below)):
                stack.append((child, path | {predicate[:2]: predicate}))


def _exact(threshold: np.float64) -> float:
    """The largest number that a tree sends left: it rounds to single precision before comparing."""
    below = np.float32(threshold)
    if below > threshold:
        below = np.nextafter(below, np.float32(-np.inf))
    halfway = (float(below) + float(np.nextafter(below, np.float32(np.inf)))) / 2
    return halfway if np.float32(halfway) == below else float(np.nextafter(halfway, -np.inf))
