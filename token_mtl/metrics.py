"""The paper's S@K and P@K (section 6.1), with macro-F1 and mean average precision."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import average_precision_score


def multilabel_metrics(
    Y: ArrayLike, scores: ArrayLike, predicted: ArrayLike, ks: Iterable[int] = (1, 3, 5)
) -> dict[str, float]:
    """Score predictions. All three arrays are (rows, labels); Y and `predicted` are 0/1.

    S@K is the share of rows with a true label among their K highest scores, and P@K the share
    of those K that are true. Macro-F1 averages over the labels that are true or predicted for
    some row, and mean average precision over those that are true for some row.
    """
    truth, chosen, ranking = np.asarray(Y, bool), np.asarray(predicted, bool), np.asarray(scores)
    if not truth.shape == chosen.shape == ranking.shape or truth.ndim != 2:
        raise ValueError("Y, scores and predicted must have the same shape, (rows, labels)")
    if not truth.any():
        raise ValueError("no row to be scored has a label")
    hits = np.take_along_axis(truth, np.argsort(-ranking.astype(float), kind="stable"), axis=1)
    ks = list(ks)
    totals = truth.sum(0) + chosen.sum(0)
    f1 = 2 * (truth & chosen).sum(0)[totals > 0] / totals[totals > 0]
    precisions = [
        average_precision_score(truth[:, q], ranking[:, q]) for q in np.flatnonzero(truth.any(0))
    ]
    return {
        **{f"S@{k}": float(hits[:, :k].any(1).mean()) for k in ks},
        **{f"P@{k}": float(hits[:, :k].sum(1).mean() / k) for k in ks},
        "macro_f1": float(f1.mean()),
        "mean_average_precision": float(np.mean(precisions)),
    }
