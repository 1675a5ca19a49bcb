"""`evaluate.py task=token`: predictions for every row, and scores on those the model never saw."""

from collections import Counter
from contextlib import ExitStack
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from omegaconf import DictConfig, ListConfig
from tqdm import tqdm

from token_mtl import Detector
from token_mtl.features.text import TextFeatures
from undershare.dataset import Dataset
from undershare.errors import InputError
from undershare.journal import Journal, fingerprint, journal_for
from undershare.outputs import refuse_overwriting, table_writer, write_json, write_table
from undershare.readers.labels import respell
from undershare.tasks.token_data import DataOptions, checked
from undershare.tasks.token_evaluate_rows import Rows
from undershare.tasks.token_evaluate_scores import Scoreboard

METRICS, PREDICTIONS = "metrics.json", "predictions.csv"

_FORMATS = ("csv", "tsv", "parquet", "jsonl")


def evaluate(config: DictConfig, output: Path) -> dict[str, Any]:
    options = checked(DataOptions, config.data)
    options.refuse_held_out_settings()
    if config.format not in _FORMATS:
        raise ValueError(f"format must be one of {', '.join(_FORMATS)}, not {config.format!r}")
    if type(config.chunk_rows) is not int or config.chunk_rows < 1:
        raise ValueError(f"chunk_rows must be a positive whole number, not {config.chunk_rows!r}")
    folders = _named_folders(config.model.path)
    files = [output / f"predictions{name and '-'}{name}.{config.format}" for name in folders]
    refuse_overwriting(options.every_file(), [output / METRICS, *files])

    detectors = [Detector.load(folder, config.device) for folder in folders.values()]
    rows = Rows(options, [detector.taxonomy for detector in detectors], config.chunk_rows)
    evaluations = [Evaluation(detector, rows.marks) for detector in detectors]
    with journal_for(output / "predictions") as journal:
        _predict(rows, evaluations, files, journal)
        results = dict(zip(folders, (each.metrics() for each in evaluations), strict=True))
        metrics: dict[str, Any] = results.get("") or {"models": results}
        write_json(output / METRICS, {"version": 1} | metrics)

    if journal.recalled:
        print("Resumed a run that was stopped")
    for name, result in results.items():
        if name:
            print(f"Model {name}")
        _show(result)
    print(f"Wrote {output / METRICS} and {', '.join(map(str, files))}")
    return metrics


def report(
    detector: Detector, rows: Dataset, unseen: NDArray[np.bool_], output: Path
) -> dict[str, Any]:
    """Predict rows that are in memory, score, print the scores and write both."""
    evaluation = Evaluation(detector, rows.labels.max())
    write_table(output / PREDICTIONS, evaluation.add(rows, unseen, evaluation.predict(rows)))
    metrics = evaluation.metrics()
    write_json(output / METRICS, {"version": 1} | metrics)
    _show(metrics)
    return metrics


class Evaluation:
    """One model's predictions and scores, a chunk at a time. `marks` is as in `Rows`."""

    def __init__(self, detector: Detector, marks: "pd.Series[float]") -> None:
        self.detector, self.fingerprint = detector, fingerprint(detector)
        own = detector.taxonomy.labels
        highest = respell(marks.to_frame().T, own).iloc[0]
        present = [str(name) for name in highest.index[highest > 0]]
        self._shares_no_label = present and set(present).isdisjoint(own)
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


def _named_folders(choice: object) -> dict[str, str | None]:
    """The models by the names that their results take; "" if there is only one."""
    paths = [
        x if x is None else str(x) for x in (choice if isinstance(choice, ListConfig) else [choice])
    ]
    if not paths:
        raise ValueError("model.path names no model")
    names = [Path(path).resolve().name if path else "ready-made" for path in paths]
    if len(set(names)) < len(names):
        names = [f"{place}-{name}" for place, name in enumerate(names, 1)]
    return dict(zip(names if len(paths) > 1 else [""], paths, strict=True))


def _predict(
    rows: Rows, evaluations: list[Evaluation], files: list[Path], journal: Journal
) -> None:
    origins = [each.detector.training.get("data", []) for each in evaluations]
    with ExitStack() as stack:
        writers = [stack.enter_context(table_writer(file)) for file in files]
        progress = stack.enter_context(
            tqdm(total=rows.count, unit=" rows", leave=False, disable=None)
        )
        for chunk, unseen in rows.chunks(origins):
            hashes = pd.util.hash_pandas_object(chunk.inputs, index=False, categorize=False)
            inputs = hashes.to_numpy().tobytes()
            for each, write, own in zip(evaluations, writers, unseen, strict=True):
                predicted = journal.recall(each.fingerprint + inputs, partial(each.predict, chunk))
                write(each.add(chunk, own, predicted))
            progress.update(len(chunk))


def _show(metrics: dict[str, Any]) -> None:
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
