"""`evaluate.py task=token`: predictions for every row, and scores on those the model never saw."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from omegaconf import DictConfig, ListConfig
from tqdm import tqdm

from token_mtl import Detector
from token_mtl.detector import share_encoders
from undershare.config import checked
from undershare.errors import UsageError
from undershare.outputs import refuse_overwriting, write_json
from undershare.posts.evaluation.model import Evaluation
from undershare.posts.evaluation.rows import Rows
from undershare.posts.evaluation.shards import Shard, own_shard
from undershare.posts.journal import Journal, journal_for
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.splits import LabelledDataOptions
from undershare.tables.writing import table_writer, write_table

METRICS, PREDICTIONS = "metrics.json", "predictions.csv"

_FORMATS = ("csv", "tsv", "parquet", "jsonl")


def evaluate(config: DictConfig, output: Path) -> dict[str, Any]:
    options = checked(LabelledDataOptions, config.data)
    options.refuse_held_out_settings()
    if config.format not in _FORMATS:
        raise UsageError(f"format must be one of {', '.join(_FORMATS)}, not {config.format!r}")
    if type(config.chunk_rows) is not int or config.chunk_rows < 1:
        raise UsageError(f"chunk_rows must be a positive whole number, not {config.chunk_rows!r}")
    folders = _named_folders(config.model.path)
    files = [output / f"predictions{name and '-'}{name}.{config.format}" for name in folders]
    refuse_overwriting(options.every_file(), [output / METRICS, *files])

    with own_shard() as shard, journal_for(output / "predictions") as journal:
        detectors = [Detector.load(path, config.device or shard.card) for path in folders.values()]
        share_encoders(detectors, 2 * config.chunk_rows)
        rows = Rows(options, [detector.taxonomy for detector in detectors], config.chunk_rows)
        evaluations = [Evaluation(detector, rows.marks) for detector in detectors]
        _predict(rows, evaluations, files if shard.leads else [], journal, shard)
        if not shard.leads:
            return {}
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


def report(detector: Detector, rows: Dataset, output: Path) -> dict[str, Any]:
    """Predict a training run's held-out rows, score, print the scores and write both."""
    evaluation = Evaluation(detector, rows.labels.max(), held_out=True)
    unseen = np.ones(len(rows), bool)
    write_table(output / PREDICTIONS, evaluation.add(rows, unseen, evaluation.predict(rows)))
    metrics = evaluation.metrics()
    write_json(output / METRICS, {"version": 1} | metrics)
    _show(metrics)
    return metrics


def _named_folders(choice: object) -> dict[str, str | None]:
    """The models by the names that their results take; "" if there is only one."""
    paths = [
        x if x is None else str(x) for x in (choice if isinstance(choice, ListConfig) else [choice])
    ]
    if not paths:
        raise UsageError("model.path names no model")
    names = [Path(path).resolve().name if path else "ready-made" for path in paths]
    if len(set(names)) < len(names):
        names = [f"{place}-{name}" for place, name in enumerate(names, 1)]
    return dict(zip(names if len(paths) > 1 else [""], paths, strict=True))


def _predict(
    rows: Rows, evaluations: list[Evaluation], files: list[Path], journal: Journal, shard: Shard
) -> None:
    def work(number: int, chunk: tuple[Dataset, object]) -> list[NDArray[np.float64]]:
        hashes = pd.util.hash_pandas_object(chunk[0].inputs, index=False, categorize=False)
        # The number keeps two processes with equal chunks from writing the same entry.
        inputs = number.to_bytes(8) + hashes.to_numpy().tobytes()
        return [
            journal.recall(each.fingerprint + inputs, partial(each.predict, chunk[0]))
            for each in evaluations
        ]

    origins = [each.detector.training.get("data", []) for each in evaluations]
    bar = tqdm(total=rows.count, unit=" rows", leave=False, disable=None if shard.leads else True)
    with bar as progress, ExitStack() as stack:
        writers = [stack.enter_context(table_writer(file)) for file in files]
        for (chunk, unseen), predicted in shard.map(work, rows.chunks(origins)):
            for place, (each, write) in enumerate(zip(evaluations, writers, strict=True)):
                write(each.add(chunk, unseen[place], predicted[place]))
            progress.update(len(chunk))
    shard.wait_for_all()  # No process removes the journal before the predictions are safe.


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
