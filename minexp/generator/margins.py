"""A fitted classifier's margin of one class over another, as an expression over the fields."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import ensemble
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from minexp.arrays import Floats, Ints, Mask
from minexp.errors import MinExpError
from minexp.generator.preprocessing import Input, transformed
from minexp.rules.expressions import Among, Call, Constant, Expression, Name, Quoted, call, joined
from minexp.rules.syntax import MAX_NESTING
from minexp.rules.words import spelled_number

Bounds = Mapping[str, tuple[float, float]]

_FORESTS = ensemble.RandomForestClassifier | ensemble.ExtraTreesClassifier


class _Tree(NamedTuple):
    """Each array has an entry for each node. A leaf's `left` is -1."""

    left: Ints
    right: Ints
    feature: Ints
    threshold: Floats
    value: Floats
    missing_goes_left: Mask
    left_categories: Mapping[int, set[int]] = {}


def margin(
    model: Any, inputs: Sequence[Input], bounds: Bounds, output: int, winner: int, loser: int
) -> Expression:
    """Positive where the model prefers the class at the position `winner` to that at `loser`."""
    if isinstance(model, DecisionTreeClassifier | _FORESTS):
        trees = model.estimators_ if isinstance(model, _FORESTS) else [model]
        votes = [own.tree_.value[:, output] for own in trees]
        leads = [(x[:, winner] - x[:, loser]) / x.sum(axis=1) for x in votes]
        return joined("+", _spelled(list(map(_tree, trees, leads)), inputs, np.float32))
    # The other models score each class. With two classes, the first one's score is 0.
    is_binary = len(model.classes_) == 2
    signs = {0: 1} if is_binary else {winner: 1, loser: -1}
    if isinstance(model, ensemble.GradientBoostingClassifier):
        return _boosted(model, inputs, signs)
    if isinstance(model, ensemble.HistGradientBoostingClassifier):
        return _histogram_boosted(model, inputs, signs)
    if not hasattr(model, "coef_") or (hasattr(model, "support_") and not is_binary):
        name = type(model).__name__
        raise MinExpError(f"{name} is not supported; extract_rules imitates any model")
    return _linear(model, inputs, bounds, signs)


def _linear(
    model: Any, inputs: Sequence[Input], bounds: Bounds, signs: dict[int, int]
) -> Expression:
    """The sum of these rows of a linear model's scores, each with its sign."""
    rows = np.atleast_2d(model.coef_.toarray() if sparse.issparse(model.coef_) else model.coef_)
    intercepts = np.broadcast_to(model.intercept_, len(rows))
    weights = sum(sign * rows[row].astype(float) for row, sign in signs.items())
    constant = sum(sign * float(intercepts[row]) for row, sign in signs.items())
    slopes: dict[str, float] = defaultdict(float)
    tables: dict[tuple[str, tuple[Any, ...]], Floats] = {}
    for own, weight in zip(inputs, np.ravel(weights).tolist(), strict=True):
        if own.categories:
            key = own.field, own.categories
            tables[key] = tables.get(key, 0) + weight * own.values
        else:
            slopes[own.field] += weight * own.slope
            constant += weight * float(own.scaled(np.zeros(1))[0])
    terms: list[Expression] = [Constant(constant)]
    for field, slope in slopes.items():
        if slope:
            bounded = call("bounded", Name(field), *map(Constant, bounds[field]))
            terms.append(call("*", Constant(slope), bounded))
    for (field, categories), points in tables.items():
        # The last points are for any other category, or else for the last one.
        cases = [
            (_among(field, [x]), Constant(y))
            for x, y in zip(categories, points[:-1].tolist(), strict=False)
        ]
        if np.ptp(points):
            terms.append(
                Call("if", (*(x for case in cases for x in case), Constant(float(points[-1]))))
            )
        else:
            terms.append(Constant(float(points[-1])))
    return joined("+", terms)


def own_features(model: Any, inputs: Sequence[Input]) -> list[Input]:
    """Histogram boosting encodes categories itself."""
    is_histogram = isinstance(model, ensemble.HistGradientBoostingClassifier)
    return transformed(_saved_state(model)["_preprocessor"] if is_histogram else None, inputs)


def as_text(category: Any) -> str:
    return spelled_number(category) if isinstance(category, float) else str(category)


def _boosted(model: Any, inputs: Sequence[Input], signs: dict[int, int]) -> Expression:
    if not (isinstance(model.init_, DummyClassifier) or model.init_ == "zero"):
        raise MinExpError("gradient boosting that starts from another model is not supported")
    origin = np.zeros((1, len(inputs)), np.float32)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # for no feature names
        at_origin = np.ravel(model.decision_function(origin))
    start, trees = 0.0, []
    for score, sign in signs.items():
        stages, rate = model.estimators_[:, score], sign * model.learning_rate
        start += sign * at_origin[score] - rate * sum(x.predict(origin)[0] for x in stages)
        trees += [_tree(stage, rate * stage.tree_.value[:, 0, 0]) for stage in stages]
    return joined("+", [Constant(float(start)), *_spelled(trees, inputs, np.float32)])


def _histogram_boosted(model: Any, inputs: Sequence[Input], signs: dict[int, int]) -> Expression:
    state = _saved_state(model)
    start, trees = 0.0, []
    for score, sign in signs.items():
        start += sign * np.ravel(state["_baseline_prediction"])[score]
        for stage in state["_predictors"]:
            nodes, sets = stage[score].nodes, stage[score].raw_left_cat_bitsets
            bits = np.unpackbits(sets.astype("<u4").view(np.uint8), axis=1, bitorder="little")
            left_categories = {
                node: set(np.flatnonzero(bits[nodes["bitset_idx"][node]]).tolist())
                for node in np.flatnonzero(nodes["is_categorical"]).tolist()
            }
            left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp))
            splits = nodes["right"], nodes["feature_idx"], nodes["num_threshold"]
            missing = nodes["missing_go_to_left"] > 0
            trees.append(_Tree(left, *splits, sign * nodes["value"], missing, left_categories))
    return joined("+", [Constant(float(start)), *_spelled(trees, inputs, np.float64)])


def _saved_state(model: Any) -> Any:
    """scikit-learn has no public view of histogram boosting's trees, so they are read from this.

    `rules_from_model` checks the outcome against the model's own predictions.
    """
    state = model.__getstate__()
    if not {"_preprocessor", "_predictors", "_baseline_prediction"} <= state.keys():
        raise MinExpError("this version of scikit-learn's histogram boosting is not supported")
    return state


def _tree(model: Any, values: Floats) -> _Tree:
    own = model.tree_
    splits = own.children_left, own.children_right, own.feature, own.threshold
    return _Tree(*splits, values, own.missing_go_to_left > 0)


def _spelled(trees: list[_Tree], inputs: Sequence[Input], precision: type) -> list[Expression]:
    """Each tree as nested `if`s. A tree rounds a feature to `precision` before comparing it."""
    features = np.concatenate([np.where(tree.left < 0, -1, tree.feature) for tree in trees])
    thresholds = np.concatenate([tree.threshold for tree in trees])
    limits = np.zeros(len(thresholds))
    for feature in np.unique(features[features >= 0]).tolist():
        own = features == feature
        limits[own] = _greatest_going_left(inputs[feature], thresholds[own], precision)
    ends = np.cumsum([len(tree.left) for tree in trees])
    return [
        _nested(tree, own.tolist(), inputs, precision)
        for tree, own in zip(trees, np.split(limits, ends[:-1]), strict=True)
    ]


def _nested(
    tree: _Tree, limits: list[float], inputs: Sequence[Input], precision: type
) -> Expression:
    def subtree(node: int, depth: int) -> Expression:
        if tree.left[node] < 0:
            return Constant(float(tree.value[node]))
        if depth > MAX_NESTING - 5:
            raise MinExpError(f"a tree is past the limit of {MAX_NESTING - 5} levels")
        left, right = (subtree(side[node], depth + 1) for side in (tree.left, tree.right))
        own = inputs[tree.feature[node]]
        if isinstance(left, Constant) and left == right:
            return left
        if not own.categories:
            return call("if", call("<=", Name(own.field), Constant(limits[node])), left, right)
        values = own.values
        if node in tree.left_categories:
            goes_left = np.isin(values, list(tree.left_categories[node]))
        else:
            goes_left = values.astype(precision) <= tree.threshold[node]
        goes_left = np.where(np.isnan(values), tree.missing_goes_left[node], goes_left)
        # The test names the side that the last value does not take, as that may be "any other".
        named = [
            x for x, side in zip(own.categories, goes_left, strict=False) if side != goes_left[-1]
        ]
        first, second = (right, left) if goes_left[-1] else (left, right)
        return call("if", _among(own.field, named), first, second) if named else second

    return subtree(0, 1)


def _among(field: str, categories: list[Any]) -> Expression:
    values = (x if isinstance(x, bool) else Quoted(as_text(x)) for x in categories)
    return Among(Name(field), tuple(values))


def _greatest_going_left(feature: Input, thresholds: Floats, precision: type) -> Floats:
    """For each threshold, the greatest value of the field that is not above it, bit by bit."""

    def holds(values: Floats) -> Mask:
        return np.asarray(feature.scaled(values).astype(precision) <= thresholds)

    with np.errstate(all="ignore"):
        is_negative = ~holds(np.zeros(1))
        sign, bits = np.where(is_negative, -1.0, 1.0), np.zeros(len(is_negative), np.int64)
        for bit in reversed(range(63)):
            trial = bits | (1 << bit)
            size = trial.view(np.float64)
            is_on_zeros_side = np.isfinite(size) & (holds(sign * size) != is_negative)
            bits = np.where(is_on_zeros_side, trial, bits)
    return np.asarray(sign * (bits + is_negative).view(np.float64))
