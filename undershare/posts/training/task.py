"""`train.py task=token`: a saved model and its held-out scores."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import torch
from omegaconf import DictConfig, OmegaConf

from token_mtl import (
    MODEL_FILE,
    Detector,
    GradientSolver,
    ProcessGroup,
    TrainingDataError,
    TrainingRun,
)
from undershare.config import check_count, checked
from undershare.errors import InputError
from undershare.outputs import refuse_overwriting
from undershare.posts.evaluation.report import METRICS, PREDICTIONS, report
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.splits import LabelledDataOptions, Split, training_split
from undershare.posts.training.processes import requested_devices, run_in_processes
from undershare.posts.training.settings import build_features, build_run, build_solver


def train(config: DictConfig, output: Path) -> dict[str, Any]:
    options = checked(LabelledDataOptions, config.data)
    solver, devices = build_solver(config), requested_devices(config)
    if config.model.n_latent is not None:
        check_count("model.n_latent", config.model.n_latent, 1)
    results = [output / name for name in (MODEL_FILE, METRICS, PREDICTIONS)]
    refuse_overwriting(options.every_file(), results)
    split = training_split(options, config.seed, isinstance(solver, GradientSolver))
    if isinstance(solver, GradientSolver) and not split.validation:
        raise InputError(split.train.path, "solver=gradient needs labelled rows to validate on")
    # A new process knows none of Hydra's resolvers.
    resolved: Any = OmegaConf.create(OmegaConf.to_container(config, resolve=True))
    return run_in_processes(partial(_train, split, resolved, output), devices)


def _train(
    split: Split, config: DictConfig, output: Path, processes: ProcessGroup, device: torch.device
) -> dict[str, Any]:
    """One process's part. Only the first prints and writes the results."""
    output = processes.on_first(lambda: output)  # By default each names it after its own clock.
    run = build_run(config, output, processes)
    if processes.rank:
        warnings.simplefilter("ignore")
        _fit(split, config, run, device)
        return {}
    for note in split.notes:
        print(note)
    detector = _fit(split, config, run, device)
    detector.training["data"] = split.origins
    return _save(detector, split.test, run, output)


def _fit(split: Split, config: DictConfig, run: TrainingRun, device: torch.device) -> Detector:
    rows, validation, test = split.train, split.validation, split.test
    features = build_features(config, rows)
    try:
        return Detector.fit(
            rows.inputs,
            rows.labels,
            taxonomy=rows.taxonomy,
            features=features,
            solver=build_solver(config),
            n_latent=config.model.n_latent,
            validation=(validation.inputs, validation.labels) if validation else None,
            background=config.data.background,
            exclude=test.inputs["text"] if test and test.is_text else (),
            # A single process leaves the encoder free to take a GPU that the solver cannot use.
            device=device if run.processes.size > 1 or device.type == "cuda" else config.device,
            run=run,
            verbose=run.processes.rank == 0,
        )
    except TrainingDataError as error:
        raise InputError(rows.path, str(error)) from error


def _save(
    detector: Detector, test: Dataset | None, run: TrainingRun, output: Path
) -> dict[str, Any]:
    detector.save(output)
    for stale in (METRICS, PREDICTIONS):
        (output / stale).unlink(missing_ok=True)
    if detector.training["converged"]:
        run.discard_checkpoints()
    metrics = report(detector, test, output) if test else {}
    run.log_scores({f"test_{name}": x for name, x in metrics.items() if isinstance(x, float)})
    print(f"Saved the model in {output}")
    return metrics
