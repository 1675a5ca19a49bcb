"""One model's table of predictions and its scores, built a chunk at a time."""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.preprocessing import MultiLabelBinarizer

from token_mtl import Detector, StreamingMetrics, TextFeatures, TokenError
from undershare.errors import InputError
from undershare.posts.labelled.dataset import Dataset
from undershare.tables import respell


class Evaluation:
    """Turns one model's probabilities into rows to write, and scores them as they pass.

    Args:
        marks: As in `Rows`.
        held_out: The rows were kept from training. A few may well have only labels it never saw.
    """

    def __init__(
        self, detector: Detector, marks: "pd.Series[float]", held_out: bool = False
    ) -> None:
        self.detector = detector
        own = detector.taxonomy.labels
        highest = respell(marks.to_frame().T, own).iloc[0]
        present = [str(name) for name in highest.index[highest > 0]]
        self._has_no_common_label = not held_out and present and set(present).isdisjoint(own)
        self._labels = {
            "labels_not_in_model": [name for name in present if name not in own],
            "labels_not_in_file": [name for name in highest.index[highest.isna()] if name in own],
        }
        self._counts, self._metrics = Counter[str](), StreamingMetrics()

    def check(self, rows: Dataset) -> None:
        """Raise `InputError` if the model cannot be evaluated on such rows."""
        if rows.is_text != isinstance(self.detector.features, TextFeatures):
            needed = "ready-made features" if rows.is_text else "text"
            raise InputError(rows.path, f"the model reads {needed}, which this file does not hold")
        if self._has_no_common_label:
            raise InputError(rows.path, "none of its labels is one of the model's; see data.labels")
        if not rows.is_text:
            try:
                self.detector.features.design(self.detector.features.prepare(rows.inputs)[0])
            except TokenError as error:  # a feature or a value that the model does not know
                raise InputError(rows.path, str(error)) from error

    def add(
        self, rows: Dataset, unseen: NDArray[np.bool_], predicted: NDArray[np.float64]
    ) -> pd.DataFrame:
        """Score the `unseen` rows, and return all of them as they are to be written."""
        own = self.detector.taxonomy.labels
        probabilities = pd.DataFrame(predicted, rows.ids.index, list(own))
        readable, labels = ~np.isnan(predicted).any(axis=1), respell(rows.labels, own)
        scored = unseen & readable & labels.notna().any(axis=1).to_numpy()
        decided = self.detector.decide(probabilities)
        if scored.any():
            self._score(labels[scored], probabilities[scored], list(compress(decided, scored)))
        self._counts.update(
            rows=len(rows),
            rows_scored=int(scored.sum()),
            rows_in_training=int((~unseen).sum()),
            rows_not_checked=int((~readable).sum()),
        )
        status = np.select([~readable, ~unseen], ["not_checked", "in_training"], "checked")
        found = [None if names is None else "|".join(names) for names in decided]
        table = pd.DataFrame(
            {"id": rows.ids, "status": status, "labels": pd.array(found, "string")}
        )
        return table.join(probabilities.round(6).add_prefix("p_"))

    def metrics(self) -> dict[str, Any]:
        """What `metrics.json` holds for this model."""
        scores = self._metrics.compute()
        return {**scores, **self._counts, **({} if scores else {"rows_scored": 0}), **self._labels}

    def _score(
        self, labels: pd.DataFrame, probabilities: pd.DataFrame, decided: list[list[str] | None]
    ) -> None:
        """A label that the model lacks is ranked last, and so counts as missed."""
        every = probabilities.columns.union(labels.columns, sort=False)
        self._metrics.update(
            labels.reindex(columns=every, fill_value=0),
            probabilities.reindex(columns=every, fill_value=-1),
            MultiLabelBinarizer(classes=list(every)).fit_transform(decided),
        )
