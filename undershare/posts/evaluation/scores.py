"""Scores over any number of rows, in bounded memory."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.metrics import average_precision_score
from sklearn.preprocessing import MultiLabelBinarizer

from token_mtl import multilabel_metrics

_HELD_CELLS = 2**19
_STEPS, _WIDEST_LOG_ODDS = 2**13, 16


class Scoreboard:
    """Exact while rows times labels fit `_HELD_CELLS`. Past that it keeps counts instead of rows,
    which is exact but for average precision, where log-odds within one step count as tied.
    """

    def __init__(self) -> None:
        self._held: list[np.ndarray] = []  # each (truth, probability or prediction, rows, labels)
        self._cells = self._rows = 0
        self._sums = Counter[str]()
        self._hits = self._totals = np.zeros(1)
        # How many rows have each label or not, at each step of its log-odds.
        self._steps: np.ndarray = np.zeros((0, 2, _STEPS), np.uint32)

    def add(
        self, labels: pd.DataFrame, probabilities: pd.DataFrame, decided: Iterable[list[str] | None]
    ) -> None:
        """A label that the model lacks counts as missed. Every call must have the same columns."""
        every = probabilities.columns.union(labels.columns, sort=False)
        if self._cells > _HELD_CELLS:
            self._count()
        truth = labels.reindex(columns=every, fill_value=0)
        ranking = probabilities.reindex(columns=every, fill_value=-1)
        predicted = MultiLabelBinarizer(classes=list(every)).fit_transform(decided)
        self._held.append(np.array([truth, ranking, predicted], float))
        self._cells += len(labels) * len(every)

    def scores(self) -> dict[str, float]:
        """Empty if no row has a label."""
        if not self._rows:
            held = np.concatenate(self._held, axis=1)
            return multilabel_metrics(*held) if (held[0] == 1).any() else {}
        self._count()
        if not self._steps[:, 1].any():
            return {}
        truth, ranks = np.indices((2, _STEPS)).reshape(2, -1)
        precisions = [
            average_precision_score(truth, ranks, sample_weight=counts.ravel())
            for counts in self._steps
            if counts[1].any()
        ]
        seen = self._totals > 0
        return {name: total / self._rows for name, total in self._sums.items()} | {
            "macro_f1": float(np.mean(2 * self._hits[seen] / self._totals[seen])),
            "mean_average_precision": float(np.mean(precisions)),
        }

    def _count(self) -> None:
        Y, probabilities, predicted = np.concatenate(self._held, axis=1)
        known, truth = ~np.isnan(Y), Y == 1
        if truth.any():  # S@K and P@K are means over rows.
            scores = multilabel_metrics(Y, probabilities, predicted)
            self._sums.update({name: x * len(Y) for name, x in scores.items() if "@" in name})
        self._hits = self._hits + (truth * predicted).sum(0)
        self._totals = self._totals + truth.sum(0) + (known * predicted).sum(0)
        if not self._steps.size:
            self._steps = np.zeros((Y.shape[1], 2, _STEPS), np.uint32)
        share = logit(probabilities[known].clip(0, 1)) / (2 * _WIDEST_LOG_ODDS) + 0.5
        step = (share.clip(0, 1) * (_STEPS - 1)).astype(int)
        np.add.at(self._steps, (known.nonzero()[1], truth[known].astype(int), step), 1)
        self._held, self._cells, self._rows = [], 0, self._rows + len(Y)
