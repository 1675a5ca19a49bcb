"""A fitted scikit-learn classifier's own decision, as rules."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from minexp.errors import MinExpError
from minexp.generator.margins import as_text, margin, own_features
from minexp.generator.preprocessing import Input, transformed
from minexp.names import column_names, listed, near_match, positions
from minexp.rules.definitions import Definitions
from minexp.rules.expressions import Among, Constant, Expression, Name, Quoted, call
from minexp.rules.fields import Field
from minexp.rules.logic import AtomicRule, Predicate
from minexp.rules.ruleset import RuleSet
from minexp.rules.words import MISSING_WORDS, folded

_ROWS_CHECKED = 200
_TIES = 0.02  # the share of those rows on which rounding may break a tie the other way


@dataclass(frozen=True)
class _Output:
    """One column of a model's predictions: the estimator behind it, and its place there."""

    estimator: Any
    inputs: list[Input]
    index: int
    classes: list[Any]


def rules_from_model(
    model: Any,
    X: pd.DataFrame,
    labels: Sequence[str] | None = None,
    *,
    bounds: Mapping[str, tuple[float, float]] | None = None,
) -> RuleSet:
    """Rules that are a fitted classifier's own decision, and no imitation of it.

    A form that proves a label forces the model to give it, whatever the withheld fields hold.

    Args:
        model: A linear classifier, a decision tree, a random forest, extra trees, or gradient
            boosting (histogram too). It may stand behind scalers and encoders in a `Pipeline` or a
            `ColumnTransformer`, and inside `MultiOutputClassifier` or `OneVsRestClassifier`.
        X: Rows like those that the model was fitted to. They give each field's name and range.
        labels: For each yes/no output, the name of its second class, which is 1 or True. For a
            single output, a name for each class instead. A label that is spelled like a class
            means that class. By default each class is a label.
        bounds: The range that a withheld number stands for in a linear model, by field. By default
            it is the field's range in X. Trees need none.
    """
    table = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).add_prefix("x")
    table = table.iloc[
        :, positions(table, getattr(model, "feature_names_in_", column_names(table)))
    ]
    try:
        check_is_fitted(model)
    except (NotFittedError, TypeError):
        raise MinExpError("expected a fitted scikit-learn classifier") from None
    inputs = [Input(name) for name in column_names(table)]
    if len(inputs) != getattr(model, "n_features_in_", len(inputs)) or table.empty:
        raise MinExpError("X must have some rows, and the columns that the model was fitted to")
    ranges = _ranges(table, bounds or {})
    flags = {str(name) for name, cells in table.items() if cells.dtype.kind == "b"}
    outputs = list(_outputs(model, inputs, flags))
    meanings = _meanings(outputs, labels)

    rules: dict[str, list[AtomicRule]] = {}
    concepts: dict[str, Expression] = {}
    for output, meaning in zip(outputs, meanings, strict=True):
        rules |= _rules(output, meaning, ranges, concepts)
    fields = {own.field: _field(own) for output in outputs for own in output.inputs}
    found = RuleSet(rules, definitions=Definitions(fields, {}, concepts, names_labels=True))
    _check(found, model, table.dropna()[:_ROWS_CHECKED], outputs, meanings)
    return found


def _ranges(table: pd.DataFrame, given: Mapping[str, Any]) -> dict[str, tuple[float, float]]:
    numbers = table.select_dtypes("number").rename(columns=str).astype(float)
    ranges = {str(name): (cells.min(), cells.max()) for name, cells in numbers.items()}
    for name, (low, high) in given.items():
        if name not in ranges:
            raise MinExpError(f"{name!r} has bounds, but is no number{near_match(name, ranges)}")
        if not -np.inf < low <= high < np.inf:
            raise MinExpError(f"the bounds of {name!r} must be two numbers, the lower one first")
    return {name: (float(low), float(high)) for name, (low, high) in (ranges | dict(given)).items()}


def _outputs(model: Any, inputs: list[Input], flags: set[str]) -> Iterator[_Output]:
    if hasattr(model, "best_estimator_"):
        yield from _outputs(model.best_estimator_, inputs, flags)
    elif isinstance(model, Pipeline):
        yield from _outputs(model[-1], transformed(model[:-1], inputs), flags)
    elif isinstance(model, MultiOutputClassifier | OneVsRestClassifier):
        if isinstance(model, OneVsRestClassifier) and not model.multilabel_:
            raise MinExpError("OneVsRestClassifier is supported for several labels, not classes")
        for inner in model.estimators_:
            yield from _outputs(inner, inputs, flags)
    elif not hasattr(model, "classes_"):
        raise MinExpError(f"expected a classifier, not {type(model).__name__}")
    else:
        inputs = own_features(model, inputs)
        inputs = [
            replace(own, categories=(False, True), encoded=(0.0, 1.0))
            if own.field in flags and not own.categories
            else own
            for own in inputs
        ]
        each = model.classes_ if getattr(model, "n_outputs_", 1) > 1 else [model.classes_]
        for index, classes in enumerate(each):
            yield _Output(model, inputs, index, classes.tolist())


def _meanings(outputs: list[_Output], labels: Sequence[str] | None) -> list[dict[int, str]]:
    """For each output, the label of each class that has one, by its position."""
    first = list(map(as_text, outputs[0].classes))
    if len(outputs) == 1 and (labels is None or set(listed(labels)) <= set(first)):
        return [{first.index(name): name for name in (first if labels is None else listed(labels))}]
    if len(outputs) == 1 and labels is not None and len(listed(labels)) == len(first) > 1:
        return [dict(enumerate(listed(labels)))]
    if (
        labels is None
        or len(listed(labels)) != len(outputs)
        or any(len(x.classes) > 2 for x in outputs)
    ):
        what = f"{len(first)} classes" if len(outputs) == 1 else f"{len(outputs)} yes/no outputs"
        raise MinExpError(f"give `labels`, with a name for each of the model's {what}")
    # An output that saw only one class has just that one.
    return [
        {0 if len(output.classes) == 1 and output.classes[0] else 1: label}
        for output, label in zip(outputs, listed(labels), strict=True)
    ]


def _rules(
    output: _Output,
    labels: dict[int, str],
    bounds: Mapping[str, tuple[float, float]],
    concepts: dict[str, Expression],
) -> dict[str, list[AtomicRule]]:
    """A class wins by beating each other one. A tie goes to the earlier, as in `argmax`."""
    classes, model = output.classes, output.estimator
    is_tie_later = isinstance(model, GradientBoostingClassifier) and len(classes) == 2
    beats: dict[int, list[Predicate]] = {position: [] for position in range(len(classes))}
    for earlier, later in combinations(beats, 2):
        name = f"{labels.get(later, classes[later])}_over_{labels.get(earlier, classes[earlier])}"
        if len(classes) == 2 and list(labels) == [later]:
            name = f"{labels[later]}_score"
        while name in {*concepts, *labels.values(), *(own.field for own in output.inputs)}:
            name += "_"
        own = margin(model, output.inputs, bounds, output.index, later, earlier)
        concepts[name] = _naming_odd_categories(own, output.inputs)
        beats[later].append(Predicate(name, ">=" if is_tie_later else ">", 0.0))
        beats[earlier].append(beats[later][-1].negated())
    return {x: [AtomicRule.of(beats[own])] if own in beats else [] for own, x in labels.items()}


def _naming_odd_categories(margin: Expression, inputs: list[Input]) -> Expression:
    """A category such as `?` or `NA` is read as a missing value, unless some rule names it."""
    odd = {(x.field, y) for x in inputs for y in x.categories if folded(y) in MISSING_WORDS}
    for field, category in sorted(odd):
        if category.strip():
            mention = Among(Name(field), (Quoted(category),))
            margin = call("+", margin, call("if", mention, Constant(0.0), Constant(0.0)))
    return margin


def _field(own: Input) -> Field:
    if not own.categories:
        return Field(own.field, "number")
    if isinstance(own.categories[0], bool):
        return Field(own.field, "yes/no")
    values = tuple(map(as_text, own.categories))
    if len(set(map(folded, values))) < len(values):
        raise MinExpError(f"some categories of {own.field!r} differ only in case or spacing")
    is_closed = len(own.encoded) == len(own.categories)
    return Field(own.field, "text", values=values if is_closed else ())


def _check(
    rules: RuleSet,
    model: Any,
    rows: pd.DataFrame,
    outputs: list[_Output],
    meanings: list[dict[int, str]],
) -> None:
    """A model that only looks like a supported one must not pass for it."""
    if rows.empty:
        return
    answers = model.predict(rows if hasattr(model, "feature_names_in_") else rows.to_numpy())
    answers = np.reshape(
        answers.toarray() if sparse.issparse(answers) else answers, (len(rows), -1)
    )
    if answers.shape[1] != len(outputs):
        raise MinExpError(f"{type(model).__name__} is supported for one output only")
    decided = rules.decide(rows)
    for own, output, meaning in zip(answers.T, outputs, meanings, strict=True):
        for position, label in meaning.items():
            theirs = np.isin(own, output.classes[position : position + 1])
            if np.mean(theirs != decided[label]) > _TIES:
                cause = "its predictions do not follow from its coefficients or trees"
                raise MinExpError(f"this {type(model).__name__} is not supported: {cause}")
