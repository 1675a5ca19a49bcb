"""`evaluate.py task=token`: predictions for every row, and scores on those the model never saw."""

import math
import os
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import torch
from omegaconf import DictConfig, ListConfig
from tqdm import tqdm

from token_mtl import Detector, ProcessGroup, describe_device, pick_encoder_device
from undershare.config import check_count, checked
from undershare.errors import UsageError
from undershare.outputs import refuse_overwriting
from undershare.posts.evaluation.predictions import Evaluation
from undershare.posts.evaluation.probabilities import Probabilities, with_probabilities
from undershare.posts.evaluation.report import METRICS, show_metrics, write_metrics
from undershare.posts.evaluation.rows import Chunk, Rows
from undershare.posts.journal import journal_for
from undershare.posts.labelled.splits import LabelledDataOptions
from undershare.tables import table_writer

_FORMATS = ("csv", "tsv", "parquet", "jsonl")
_MOST_WORKERS = 8


def evaluate(config: DictConfig, output: Path) -> dict[str, Any]:
    """Write the predictions and the scores in `output`, and return the scores."""
    options = checked(LabelledDataOptions, config.data)
    options.refuse_held_out_settings()
    _check_settings(config)
    models = _named_models(config.model.path)
    files = [output / f"predictions{name and '-'}{name}.{config.format}" for name in models]
    refuse_overwriting(options.every_file(), [output / METRICS, *files])

    with ProcessGroup.join() as processes, journal_for(output / "predictions") as journal:
        device = _own_device(config.device, processes)
        detectors = [_load(path, device, config.threshold) for path in models.values()]
        rows = Rows(options, detectors, config.chunk_rows)
        evaluations = [Evaluation(detector, rows.marks) for detector in detectors]
        for evaluation, first_chunk in product(evaluations, rows.first_chunks):
            evaluation.check(first_chunk)
        workers = config.workers
        if workers is None:
            workers = _usual_workers(device, math.ceil(rows.count / config.chunk_rows))
        predicted = with_probabilities(rows.chunks(), detectors, journal, processes, workers)
        if processes.rank == 0:
            if device.type != "cpu":
                print(f"Running the encoder on {describe_device(device)}")
            _write(predicted, evaluations, files, rows.count)
        else:
            for _ in predicted:
                pass
        processes.barrier()  # No process removes the journal before the predictions are safe.
        if processes.rank:
            return {}
        results = dict(zip(models, (each.metrics() for each in evaluations), strict=True))
        metrics: dict[str, Any] = results.get("") or {"models": results}
        write_metrics(output, metrics)

    if journal.recalled:
        print("Resumed a run that was stopped")
    for name, result in results.items():
        if name:
            print(f"Model {name}")
        show_metrics(result)
    print(f"Wrote {output / METRICS} and {', '.join(map(str, files))}")
    return metrics


def _check_settings(config: DictConfig) -> None:
    if config.format not in _FORMATS:
        raise UsageError(f"format must be one of {', '.join(_FORMATS)}, not {config.format!r}")
    check_count("chunk_rows", config.chunk_rows, 1)
    if config.workers is not None:
        check_count("workers", config.workers, 0)
    threshold = config.threshold
    values = threshold.values() if isinstance(threshold, DictConfig) else [threshold]
    if threshold is not None and not all(type(value) in (int, float) for value in values):
        raise UsageError(f"threshold must be as in 0.8 or {{age:0.8}}, not {threshold!r}")


def _named_models(choice: object) -> dict[str, str | None]:
    """The models by the names that their results take; "" if there is only one."""
    listed = choice if isinstance(choice, ListConfig) else [choice]
    paths = [None if path is None else str(path) for path in listed]
    if not paths:
        raise UsageError("model.path names no model")
    if len(paths) == 1:
        return {"": paths[0]}
    names = [Path(path).resolve().name if path else "ready-made" for path in paths]
    if len(set(names)) < len(names):
        names = [f"{number}-{name}" for number, name in enumerate(names, 1)]
    return dict(zip(names, paths, strict=True))


def _own_device(asked: str | None, processes: ProcessGroup) -> torch.device:
    """Unless one GPU is named, the processes of a machine take its GPUs in turn."""
    if asked in (None, "cuda") and processes.size > 1 and torch.cuda.is_available():
        asked = f"cuda:{processes.local_rank % torch.cuda.device_count()}"
    return pick_encoder_device(asked)


def _load(path: str | None, device: torch.device, threshold: Any) -> Detector:
    detector = Detector.load(path, device)
    return detector if threshold is None else detector.with_thresholds(threshold)


def _usual_workers(device: torch.device, n_chunks: int) -> int:
    """On a CPU the encoder needs every core. A GPU leaves them free to prepare its input."""
    if device.type == "cpu":
        return 0
    cores = int(joblib.cpu_count()) // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    return max(0, min(_MOST_WORKERS, cores - 1, n_chunks // 4))


def _write(
    predicted: Iterable[tuple[Chunk, Probabilities]],
    evaluations: list[Evaluation],
    files: list[Path],
    n_rows: int,
) -> None:
    with ExitStack() as stack:
        progress = stack.enter_context(tqdm(total=n_rows, unit=" rows", leave=False, disable=None))
        writers = [stack.enter_context(table_writer(file)) for file in files]
        for chunk, probabilities in predicted:
            by_model = zip(evaluations, writers, chunk.unseen, probabilities, strict=True)
            for evaluation, write, unseen, own in by_model:
                write(evaluation.add(chunk.rows, unseen, own))
            progress.update(len(chunk.rows))
