"""The paper's S@K and P@K (section 6.1), with macro-F1 and mean average precision."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.metrics import average_precision_score

from token_mtl.errors import TokenError

_BINS, _WIDEST_LOG_ODDS = 2**13, 16


def multilabel_metrics(
    Y: ArrayLike, scores: ArrayLike, predicted: ArrayLike, ks: Iterable[int] = (1, 3, 5)
) -> dict[str, float]:
    """Score predictions. All three arrays are (rows, labels); Y and `predicted` are 0/1.

    S@K is the fraction of rows with a true label among their K highest scores, and P@K the
    fraction of those K that are true. Macro-F1 averages over the labels that are true or predicted
    for some row, and mean average precision over those that are true for some row. A label that
    is NaN in Y is unknown, and is neither ranked nor counted for that row.
    """
    metrics = StreamingMetrics(ks, exact_cells=math.inf)
    metrics.update(Y, scores, predicted)
    if not (result := metrics.compute()):
        raise TokenError("no row to be scored has a label")
    return result


class StreamingMetrics:
    """`multilabel_metrics` over any number of rows, a batch at a time, in bounded memory.

    Args:
        ks: The values of K for S@K and P@K.
        exact_cells: Up to this many rows times labels, the scores are kept and average precision
            is exact. Beyond it, they are counted in bins 0.004 wide in log-odds, and must be
            probabilities. The other metrics are exact at any size.
    """

    def __init__(self, ks: Iterable[int] = (1, 3, 5), exact_cells: float = 2**19) -> None:
        self._ks, self._exact_cells = list(ks), exact_cells
        self._n_rows = 0
        self._sums = Counter[str]()
        self._true_positives = self._true_or_predicted = np.zeros(1)
        self._kept: list[tuple[np.ndarray, np.ndarray]] = []
        self._bins: np.ndarray | None = None  # (labels, false or true, bins)

    def update(self, Y: ArrayLike, scores: ArrayLike, predicted: ArrayLike) -> None:
        """Add rows, given as to `multilabel_metrics`. Every call must have the same labels."""
        Y, scores = np.array(Y, float), np.array(scores, float)
        if Y.ndim != 2 or Y.shape != scores.shape or Y.shape != np.shape(predicted):
            raise TokenError("Y, scores and predicted must have the same shape, (rows, labels)")
        known, truth = ~np.isnan(Y), Y == 1
        if not np.isfinite(scores[known]).all():
            raise TokenError("a score is not finite; leave out the rows that were not checked")
        self._n_rows += len(Y)

        order = np.argsort(np.where(known, -scores, np.inf), kind="stable")
        hits = np.take_along_axis(truth, order[:, : max(self._ks, default=0)], axis=1)
        self._sums.update({f"S@{k}": hits[:, :k].any(1).sum() for k in self._ks})
        self._sums.update({f"P@{k}": hits[:, :k].sum() / k for k in self._ks})

        chosen = np.asarray(predicted, bool) & known
        self._true_positives = self._true_positives + (truth & chosen).sum(0)
        self._true_or_predicted = self._true_or_predicted + truth.sum(0) + chosen.sum(0)

        self._kept.append((Y, scores))
        if self._n_rows * Y.shape[1] > self._exact_cells:
            while self._kept:
                self._count(*self._kept.pop())

    def compute(self) -> dict[str, float]:
        """The metrics of all rows so far; empty if none of them has a true label."""
        precisions = self._average_precisions()
        if not precisions:
            return {}
        seen = self._true_or_predicted > 0
        f1 = 2 * self._true_positives[seen] / self._true_or_predicted[seen]
        return {
            **{name: float(total / self._n_rows) for name, total in self._sums.items()},
            "macro_f1": float(f1.mean()),
            "mean_average_precision": float(np.mean(precisions)),
        }

    def _count(self, Y: np.ndarray, probabilities: np.ndarray) -> None:
        if self._bins is None:
            self._bins = np.zeros((Y.shape[1], 2, _BINS), np.uint32)
        known = ~np.isnan(Y)
        log_odds = logit(probabilities[known].clip(0, 1)).clip(-_WIDEST_LOG_ODDS, _WIDEST_LOG_ODDS)
        bins = ((log_odds / (2 * _WIDEST_LOG_ODDS) + 0.5) * (_BINS - 1)).astype(np.intp)
        cells = (2 * known.nonzero()[1] + (Y[known] == 1)) * _BINS + bins
        np.add.at(self._bins.reshape(-1), cells, np.uint32(1))

    def _average_precisions(self) -> list[float]:
        if self._bins is not None:
            truth, ranks = np.indices((2, _BINS)).reshape(2, -1)
            return [
                average_precision_score(truth, ranks, sample_weight=counts.ravel())
                for counts in self._bins
                if counts[1].any()
            ]
        if not self._kept:
            return []
        return _average_precisions(*map(np.concatenate, zip(*self._kept, strict=True)))


def mean_average_precision(Y: np.ndarray, scores: np.ndarray) -> float:
    """Over the labels that are true for some row."""
    if not (precisions := _average_precisions(Y, scores)):
        raise TokenError("no row to be scored has a label")
    return float(np.mean(precisions))


def _average_precisions(Y: np.ndarray, scores: np.ndarray) -> list[float]:
    known = ~np.isnan(Y)
    return [
        average_precision_score(Y[known[:, label], label], scores[known[:, label], label])
        for label in np.flatnonzero((Y == 1).any(0))
    ]
