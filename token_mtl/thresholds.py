"""Setting the probability above which each label is predicted."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from token_mtl.errors import TokenError


def overridden(
    current: "pd.Series[float]", wanted: float | Mapping[str, float]
) -> "pd.Series[float]":
    """The current thresholds, with all or some of them replaced."""
    if not isinstance(wanted, Mapping | pd.Series):
        wanted = dict.fromkeys(current.index, wanted)
    check_labels(wanted.keys(), current.index)
    thresholds = current.copy()
    for label, threshold in wanted.items():
        if not 0 <= threshold <= 1:
            raise TokenError(f"a threshold must be from 0 to 1, not {threshold}")
        thresholds[label] = float(threshold)
    return thresholds


def for_precision(
    precision: float, probabilities: pd.DataFrame, labels: Iterable[Iterable[str]] | pd.DataFrame
) -> dict[str, float]:
    """For each label that some text has, the lowest threshold at which it reaches the precision."""
    if not 0 < precision <= 1:
        raise TokenError(f"the precision must be above 0 and at most 1, not {precision}")
    truth = labels if isinstance(labels, pd.DataFrame) else _indicators(labels)
    if len(truth) != len(probabilities):
        raise TokenError(f"there are {len(probabilities)} texts, but labels for {len(truth)}")
    check_labels(truth.columns, probabilities.columns)
    thresholds = {}
    for label in truth.columns:
        is_true = truth[label].to_numpy(float, na_value=np.nan)
        scores = probabilities[label].to_numpy()
        known = ~np.isnan(is_true + scores)
        if is_true[known].any():
            thresholds[label] = _lowest_threshold(label, precision, is_true[known], scores[known])
    return thresholds


def check_labels(names: Iterable[str], labels: Iterable[str]) -> None:
    known = list(labels)
    for name in names:
        if name not in known:
            near = get_close_matches(str(name), known, n=1)
            hint = f" (did you mean {near[0]!r}?)" if near else ""
            raise TokenError(f"the detector has no label {name!r}{hint}")


def _lowest_threshold(
    label: str, precision: float, is_true: NDArray[np.float64], scores: NDArray[np.float64]
) -> float:
    from sklearn.metrics import precision_recall_curve  # noqa: PLC0415

    reached, _, cuts = precision_recall_curve(is_true, scores)
    enough = np.flatnonzero(reached[:-1] >= precision)
    if not len(enough):
        raise TokenError(f"{label!r} reaches a precision of {reached[:-1].max():.0%} at most")
    # Halfway to the next score down, so that rounding cannot move a text across it.
    first = enough[0]
    return float(cuts[first] + (cuts[first - 1] if first else 0)) / 2


def _indicators(labels: Iterable[Iterable[str]]) -> pd.DataFrame:
    rows = [dict.fromkeys([own] if isinstance(own, str) else own, 1.0) for own in labels]
    return pd.DataFrame(rows, index=range(len(rows))).fillna(0)
