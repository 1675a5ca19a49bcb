"""`evaluate.py task=token`: predictions for every row, and scores on those the model never saw."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from omegaconf import DictConfig

from token_mtl import Detector, multilabel_metrics
from token_mtl.features.text import TextFeatures
from undershare.dataset import Dataset
from undershare.errors import InputError
from undershare.outputs import refuse_overwriting, write_csv, write_json
from undershare.tasks.token_data import DataOptions, checked, scoring_rows

METRICS, PREDICTIONS = "metrics.json", "predictions.csv"


def evaluate(config: DictConfig, output: Path) -> dict[str, Any]:
    if config.model.path is None:
        raise ValueError("name the folder of a trained model with model.path=FOLDER")
    options = checked(DataOptions, config.data)
    options.refuse_held_out_settings()
    refuse_overwriting(options.every_file(), [output / METRICS, output / PREDICTIONS])
    detector = Detector.load(Path(str(config.model.path)).expanduser(), config.device)
    rows, unseen = scoring_rows(options, detector.taxonomy, detector.training.get("data", []))
    metrics = report(detector, rows, unseen, output)
    print(f"Wrote {output / METRICS} and {output / PREDICTIONS}")
    return metrics


def report(
    detector: Detector, rows: Dataset, unseen: NDArray[np.bool_], output: Path
) -> dict[str, Any]:
    """Predict, score, print the scores and write both."""
    if rows.is_text != isinstance(detector.features, TextFeatures):
        needed = "ready-made features" if rows.is_text else "text"
        raise InputError(rows.path, f"the model reads {needed}, which this file does not hold")
    try:
        probabilities = detector.predict_proba(rows.inputs)
    except ValueError as error:
        raise InputError(rows.path, str(error)) from error
    readable = probabilities.notna().all(axis=1).to_numpy()
    scored = unseen & readable & rows.labels.notna().any(axis=1).to_numpy()
    present = list(rows.labels.columns[rows.labels.sum() > 0])
    counts = {
        "rows": len(rows),
        "rows_scored": int(scored.sum()) if (rows.labels[scored] == 1).any(axis=None) else 0,
        "rows_in_training": int((~unseen).sum()),
        "rows_not_checked": int((~readable).sum()),
        "labels_not_in_model": [x for x in present if x not in probabilities],
        "labels_not_in_file": [x for x in rows.labels if rows.labels[x].isna().all()],
    }
    if present and not set(present) & set(rows.taxonomy.labels):
        raise InputError(rows.path, "none of its labels is one of the model's; see data.labels")
    scores = {}
    if counts["rows_scored"]:
        scores = _scores(rows.labels[scored], probabilities[scored], detector.thresholds)
    status = np.select([~readable, ~unseen], ["not_checked", "in_training"], "checked")
    found = ["|".join(labels or ()) for labels in detector.decide(probabilities)]
    table = pd.DataFrame({"id": rows.ids, "status": status, "labels": found})
    write_csv(output / PREDICTIONS, table.join(probabilities.round(6).add_prefix("p_")))
    write_json(output / METRICS, {"version": 1} | scores | counts)
    _show(scores, counts)
    return scores | counts


def _scores(
    labels: pd.DataFrame, probabilities: pd.DataFrame, thresholds: "pd.Series[float]"
) -> dict[str, float]:
    """A label that the model lacks counts as missed."""
    every = probabilities.columns.union(labels.columns, sort=False)
    return multilabel_metrics(
        labels.reindex(columns=every, fill_value=0),
        probabilities.reindex(columns=every, fill_value=-1),
        (probabilities > thresholds).reindex(columns=every, fill_value=False),
    )


def _show(scores: dict[str, float], counts: dict[str, Any]) -> None:
    if counts["rows_in_training"]:
        print(f"Not scored, as the model was trained on them: {counts['rows_in_training']:,} rows")
    if counts["rows_not_checked"]:
        print(f"Not checked, as they are empty: {counts['rows_not_checked']:,} rows")
    if counts["labels_not_in_model"]:
        print(f"Labels that the model lacks, counted as missed: {counts['labels_not_in_model']}")
    if counts["labels_not_in_file"]:
        print(f"Labels that the file says nothing of, not scored: {counts['labels_not_in_file']}")
    if not scores:
        print("No scores, as no row outside training has a label")
        return
    print(f"Scores on {counts['rows_scored']:,} held-out rows:")
    for name, value in scores.items():
        print(f"  {name:<24}{value:.3f}")
