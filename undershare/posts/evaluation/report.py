"""Writing and printing an evaluation's scores."""

from pathlib import Path
from typing import Any

import numpy as np

from token_mtl import Detector
from undershare.outputs import write_json
from undershare.posts.evaluation.predictions import Evaluation
from undershare.posts.labelled.dataset import Dataset
from undershare.tables import write_table

METRICS, PREDICTIONS = "metrics.json", "predictions.csv"


def report(detector: Detector, rows: Dataset, output: Path) -> dict[str, Any]:
    """Predict a training run's held-out rows, print the scores, and write both."""
    evaluation = Evaluation(detector, rows.labels.max(), held_out=True)
    evaluation.check(rows)
    probabilities = detector.predict_proba(rows.inputs).to_numpy()
    write_table(output / PREDICTIONS, evaluation.add(rows, np.ones(len(rows), bool), probabilities))
    metrics = evaluation.metrics()
    write_metrics(output, metrics)
    show_metrics(metrics)
    return metrics


def write_metrics(output: Path, metrics: dict[str, Any]) -> None:
    write_json(output / METRICS, {"version": 1} | metrics)


def show_metrics(metrics: dict[str, Any]) -> None:
    if count := metrics["rows_in_training"]:
        print(f"Not scored, as the model was trained on them: {count:,} rows")
    if count := metrics["rows_not_checked"]:
        print(f"Not checked, as they are empty or in another language: {count:,} rows")
    if names := metrics["labels_not_in_model"]:
        print(f"Labels that the model lacks, counted as missed: {names}")
    if names := metrics["labels_not_in_file"]:
        print(f"Labels that the file says nothing of, not scored: {names}")
    if not metrics["rows_scored"]:
        print("No scores, as no row outside training has a label")
        return
    print(f"Scores on {metrics['rows_scored']:,} held-out rows:")
    for name, value in metrics.items():
        if isinstance(value, float):
            print(f"  {name:<24}{value:.3f}")
