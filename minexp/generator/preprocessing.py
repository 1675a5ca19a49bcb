"""What a fitted scikit-learn transformer makes of each field, feature by feature."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from minexp.arrays import Floats
from minexp.errors import MinExpError

_ENCODERS = preprocessing.OneHotEncoder | preprocessing.OrdinalEncoder
_UNSEEN_TEXT, _UNSEEN_NUMBER = "\0unseen", -987_654_321


@dataclass(frozen=True, eq=False)
class Input:
    """One feature that a model sees, as a function of one field.

    Attributes:
        scalings: Each is (a, b, c, d) for `(x - a) / b * c + d`. They apply in turn.
        categories: If the field was encoded, its categories.
        encoded: The number for each of those, and last for any other, if others are allowed.
    """

    field: str
    scalings: tuple[tuple[float, float, float, float], ...] = ()
    categories: tuple[Any, ...] = ()
    encoded: tuple[float, ...] = ()

    def scaled(self, values: Floats) -> Floats:
        """In scikit-learn's own order of operations, so that it rounds alike."""
        for a, b, c, d in self.scalings:
            values = (values - a) / b * c + d
        return values

    @property
    def slope(self) -> float:
        return float(np.prod([c / b for _, b, c, _ in self.scalings]))

    @property
    def values(self) -> Floats:
        """The feature for each category."""
        return self.scaled(np.array(self.encoded, float))


def transformed(step: Any, inputs: Sequence[Input]) -> list[Input]:
    """The features that come out of this step."""
    is_identity = isinstance(step, preprocessing.FunctionTransformer) and (
        step.func is None or getattr(step.func, "func", None) is check_array
    )
    if step is None or is_identity or (isinstance(step, str) and step == "passthrough"):
        return list(inputs)
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            inputs = transformed(inner, inputs)
        return list(inputs)
    if isinstance(step, ColumnTransformer) and not step.transformer_weights:
        return _by_column(step, inputs)
    if isinstance(step, _ENCODERS):
        return _encoded(step, inputs)
    if isinstance(step, SimpleImputer) and not step.add_indicator and pd.isna(step.missing_values):
        # A missing value is unknown here, so what the imputer would put in its place is not used.
        kept = ~pd.isna(step.statistics_) | step.keep_empty_features
        return [own for own, is_kept in zip(inputs, kept, strict=True) if is_kept]
    scalings = np.broadcast_arrays(*_scaling(step), np.zeros(len(inputs)))[:4]
    return [
        replace(own, scalings=(*own.scalings, tuple(scaling)))
        for own, scaling in zip(inputs, np.transpose(scalings).tolist(), strict=True)
    ]


def _scaling(step: Any) -> tuple[Any, Any, Any, Any]:
    if isinstance(step, preprocessing.StandardScaler):
        return step.mean_ if step.with_mean else 0, step.scale_ if step.with_std else 1, 1, 0
    if isinstance(step, preprocessing.RobustScaler):
        centre = step.center_ if step.with_centering else 0
        return centre, step.scale_ if step.with_scaling else 1, 1, 0
    if isinstance(step, preprocessing.MinMaxScaler) and not step.clip:
        return 0, 1, step.scale_, step.min_
    if isinstance(step, preprocessing.MaxAbsScaler) and not step.get_params().get("clip"):
        return 0, step.scale_, 1, 0
    raise MinExpError(f"the step {step!r} is not supported; extract_rules imitates any model")


def _by_column(step: ColumnTransformer, inputs: Sequence[Input]) -> list[Input]:
    names = getattr(step, "feature_names_in_", range(len(inputs)))
    positions, features = pd.Series(range(len(inputs)), names), []
    for _, inner, columns in step.transformers_:
        keys = [columns.start, columns.stop] if isinstance(columns, slice) else np.ravel(columns)
        selector = positions.loc if any(isinstance(x, str) for x in keys) else positions.iloc
        chosen: Any = np.ravel(selector[columns]) if len(keys) else []
        if len(chosen) and not (isinstance(inner, str) and inner == "drop"):
            features += transformed(inner, [inputs[position] for position in chosen])
    return features


def _encoded(encoder: Any, inputs: Sequence[Input]) -> list[Input]:
    """The encoder is asked about each category, which covers dropped and infrequent ones too."""
    if any(own.scalings or own.categories for own in inputs):
        raise MinExpError(f"{type(encoder).__name__} is supported only on fields as they are")
    names = getattr(encoder, "feature_names_in_", range(len(inputs)))
    usual = dict(zip(names, (own[0] for own in encoder.categories_), strict=True))
    features: dict[int, Input] = {}
    for name, own, listed in zip(names, inputs, encoder.categories_, strict=True):
        categories = [x for x in listed.tolist() if not pd.isna(x)]
        probes = list(categories)
        if encoder.handle_unknown != "error" and not isinstance(categories[0], bool):
            probes.append(_UNSEEN_TEXT if isinstance(categories[0], str) else _UNSEEN_NUMBER)
        elif len(categories) < len(listed):  # A blank may then be the model's "missing", too.
            probes.append(listed[-1])
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            answers = encoder.transform(pd.DataFrame(usual | {name: probes}))
        answers = np.asarray(answers.toarray() if sparse.issparse(answers) else answers, float)
        for position, values in enumerate(answers.T):
            if position not in features or (values != values[0]).any():
                encoded = tuple(values.tolist())
                features[position] = Input(own.field, (), tuple(categories), encoded)
    return [features[position] for position in sorted(features)]
