"""`train.py task=token`: features, the solver under Lightning, a saved model and its scores."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

from token_mtl import Detector, TokenHead, TokenModule, model_file
from token_mtl.devices import pick_device
from token_mtl.solver.fit import check_count
from undershare.dataset import Dataset
from undershare.outputs import refuse_overwriting
from undershare.tasks.lightning import build_trainer, fit
from undershare.tasks.token_data import DataOptions, checked, training_split
from undershare.tasks.token_evaluate import METRICS, PREDICTIONS, report
from undershare.tasks.token_features import build_features


def train(config: DictConfig, output: Path) -> dict[str, Any]:
    options = checked(DataOptions, config.data)
    solver = instantiate(config.solver, _partial_=True, _convert_="all")()
    if config.model.n_latent is not None:
        check_count("model.n_latent", config.model.n_latent, 1)
    refuse_overwriting(
        filter(None, [options.file("train"), options.test_file()]),
        [output / name for name in (model_file.NAME, METRICS, PREDICTIONS)],
    )
    split = training_split(options, config.seed)
    rows, taxonomy = split.train, split.train.taxonomy
    checkpoint = output / "checkpoints" / f"{_run_name(config, rows)}.ckpt"
    trainer = build_trainer(config.trainer, pick_device(config.device), checkpoint)

    sizes = f"{len(taxonomy.labels)} labels in {len(set(taxonomy.groups))} groups"
    print(f"Training on {len(rows):,} rows of {rows.path.name}, with {sizes}", flush=True)
    if untaught := [name for name in rows.labels if name not in taxonomy.labels]:
        print(f"Left out, as no training row has them: {untaught}")
    features = build_features(config, rows)
    X = features.fit_design(rows.inputs)
    Y = torch.tensor(rows.labels[list(taxonomy.labels)].to_numpy(np.float32))
    module = TokenModule(TokenHead(X.width, taxonomy.groups, config.model.n_latent), solver)
    fit(trainer, module, [(X[part], Y[part]) for part in X.batches()], checkpoint)

    summary = module.procedure.summary()
    if summary is None:
        raise ValueError(f"the trainer stopped early; to resume, run again with output={output}")
    penalties = ", ".join(f"{name}={value:.3g}" for name, value in summary["penalties"].items())
    print(f"Fitted {X.width:,} features in {summary['rounds']} rounds, with {penalties}")
    training = summary | {"data": split.origin}
    detector = Detector(taxonomy, features, module.head, module.calibration, training)
    for stale in (METRICS, PREDICTIONS):
        (output / stale).unlink(missing_ok=True)
    detector.save(output)
    if summary["converged"]:
        _discard(checkpoint)
    metrics = (
        report(detector, split.test, np.ones(len(split.test), bool), output) if split.test else {}
    )
    print(f"Saved the model in {output}")
    return metrics


def _run_name(config: DictConfig, rows: Dataset) -> str:
    """Changes with whatever shapes the result, so that a checkpoint resumes only its own run."""
    solver = {name: value for name, value in config.solver.items() if name != "max_rounds"}
    settings = [OmegaConf.to_container(config[group]) for group in ("features", "model")]
    digest = hashlib.sha256(repr((solver, settings, rows.taxonomy, rows.digest)).encode())
    digest.update(rows.labels.to_numpy().tobytes())
    return digest.hexdigest()[:16]


def _discard(checkpoint: Path) -> None:
    checkpoint.unlink(missing_ok=True)
    if checkpoint.parent.is_dir() and not any(checkpoint.parent.iterdir()):
        checkpoint.parent.rmdir()
