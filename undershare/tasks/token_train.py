"""`train.py task=token`: a saved model and its held-out scores."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import DictConfig

from token_mtl import model_file
from undershare.outputs import refuse_overwriting
from undershare.tasks.lightning import Stages
from undershare.tasks.token_data import DataOptions, Split, checked, training_split
from undershare.tasks.token_evaluate import METRICS, PREDICTIONS, report
from undershare.tasks.token_features import build_features
from undershare.tasks.token_fit import Plan, fit_detector


def train(config: DictConfig, output: Path) -> dict[str, Any]:
    options = checked(DataOptions, config.data)
    return train_on(partial(training_split, options, config.seed), options, config, output)


def train_on(
    read: Callable[[bool], Split], options: DataOptions, config: DictConfig, output: Path
) -> dict[str, Any]:
    """`read` gives the rows, with validation rows if it is told that they are needed."""
    plan = Plan.of(config)
    results = [output / name for name in (model_file.NAME, METRICS, PREDICTIONS)]
    refuse_overwriting(options.every_file(), results)
    split = read(plan.gradient is not None)
    stages = Stages(config, output)
    features = build_features(config, split.train)

    _announce(split)
    detector = fit_detector(plan, split, features, stages)
    detector.save(output)
    for stale in (METRICS, PREDICTIONS):
        (output / stale).unlink(missing_ok=True)
    if detector.training["converged"]:
        stages.discard_checkpoints()
    test = split.test
    metrics = report(detector, test, np.ones(len(test), bool), output) if test else {}
    print(f"Saved the model in {output}")
    return metrics


def _announce(split: Split) -> None:
    rows, taxonomy = split.train, split.train.taxonomy
    sizes = f"labels: {len(taxonomy.labels)}, groups: {len(set(taxonomy.groups))}"
    print(f"Training on {len(rows):,} rows ({sizes})", flush=True)
    if untaught := [name for name in rows.labels if name not in taxonomy.labels]:
        print(f"Left out, as no training row has them: {untaught}")
