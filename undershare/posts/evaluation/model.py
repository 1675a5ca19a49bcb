"""One model's part in an evaluation."""

from collections import Counter
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from token_mtl import Detector
from token_mtl.features.text import TextFeatures
from undershare.errors import InputError
from undershare.posts.evaluation.scores import Scoreboard
from undershare.posts.journal import fingerprint
from undershare.posts.labelled.dataset import Dataset
from undershare.tables.labels import respell


class Evaluation:
    """One model's predictions and scores, a chunk at a time.

    Args:
        marks: As in `Rows`.
        held_out: The rows were kept from training. A few may well have only labels it never saw.
    """

    def __init__(
        self, detector: Detector, marks: "pd.Series[float]", held_out: bool = False
    ) -> None:
        self.detector, self.fingerprint = detector, fingerprint(detector)
        own = detector.taxonomy.labels
        highest = respell(marks.to_frame().T, own).iloc[0]
        present = [str(name) for name in highest.index[highest > 0]]
        self._shares_no_label = not held_out and present and set(present).isdisjoint(own)
        self._labels = {
            "labels_not_in_model": [name for name in present if name not in own],
            "labels_not_in_file": [name for name in highest.index[highest.isna()] if name in own],
        }
        self._counts, self._scoreboard = Counter[str](), Scoreboard()

    def predict(self, rows: Dataset) -> NDArray[np.float64]:
        if rows.is_text != isinstance(self.detector.features, TextFeatures):
            needed = "ready-made features" if rows.is_text else "text"
            raise InputError(rows.path, f"the model reads {needed}, which this file does not hold")
        if self._shares_no_label:
            raise InputError(rows.path, "none of its labels is one of the model's; see data.labels")
        try:
            return self.detector.predict_proba(rows.inputs).to_numpy()
        except ValueError as error:
            raise InputError(rows.path, str(error)) from error

    def add(
        self, rows: Dataset, unseen: NDArray[np.bool_], predicted: NDArray[np.float64]
    ) -> pd.DataFrame:
        """Score the rows, and give them as they are to be written."""
        own = self.detector.taxonomy.labels
        probabilities = pd.DataFrame(predicted, rows.ids.index, list(own))
        readable, labels = ~np.isnan(predicted).any(axis=1), respell(rows.labels, own)
        scored = unseen & readable & labels.notna().any(axis=1).to_numpy()
        decided = self.detector.decide(probabilities)
        self._scoreboard.add(labels[scored], probabilities[scored], compress(decided, scored))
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
        scores = self._scoreboard.scores()
        return {**scores, **self._counts, **({} if scores else {"rows_scored": 0}), **self._labels}
