"""The paper's S@K and P@K (section 6.1), with macro-F1 and mean average precision."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score

from token_mtl.errors import TokenError


def multilabel_metrics(
    Y: ArrayLike, scores: ArrayLike, predicted: ArrayLike, ks: Iterable[int] = (1, 3, 5)
) -> dict[str, float]:
    """Score predictions. All three arrays are (rows, labels); Y and `predicted` are 0/1.

    S@K is the share of rows with a true label among their K highest scores, and P@K the share
    of those K that are true. Macro-F1 averages over the labels that are true or predicted for
    some row, and mean average precision over those that are true for some row. A label that is
    NaN in Y is unknown, and is neither ranked nor counted for that row.
    """
    Y, ranking = np.asarray(Y, float), np.asarray(scores, float)
    if not Y.shape == np.shape(predicted) == ranking.shape or Y.ndim != 2:
        raise TokenError("Y, scores and predicted must have the same shape, (rows, labels)")
    average_precision = mean_average_precision(Y, ranking)
    known, truth = ~np.isnan(Y), Y == 1
    chosen = np.asarray(predicted, bool) & known
    order = np.argsort(np.where(known, -ranking, np.inf), kind="stable")
    hits, ks = np.take_along_axis(truth, order, axis=1), list(ks)
    totals = truth.sum(0) + chosen.sum(0)
    f1 = 2 * (truth & chosen).sum(0)[totals > 0] / totals[totals > 0]
    return {
        **{f"S@{k}": float(hits[:, :k].any(1).mean()) for k in ks},
        **{f"P@{k}": float(hits[:, :k].sum(1).mean() / k) for k in ks},
        "macro_f1": float(f1.mean()),
        "mean_average_precision": average_precision,
    }


def mean_average_precision(Y: np.ndarray, scores: np.ndarray) -> float:
    known = ~np.isnan(Y)
    precisions = [
        average_precision_score(Y[known[:, q], q], scores[known[:, q], q])
        for q in np.flatnonzero((Y == 1).any(0))
    ]
    if not precisions:
        raise TokenError("no row to be scored has a label")
    return float(np.mean(precisions))
