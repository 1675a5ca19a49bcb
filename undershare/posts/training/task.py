"""`train.py task=token`: a saved model and its held-out scores."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from token_mtl import Detector, TextFeatures, model_file
from token_mtl.detector import Features
from token_mtl.training.divided_encoder import DividedEncoder
from undershare.outputs import refuse_overwriting
from undershare.posts.evaluation.task import METRICS, PREDICTIONS, report
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.splits import DataOptions, Split, checked, training_split
from undershare.posts.training.features import build_features
from undershare.posts.training.fit import Plan, fit_detector
from undershare.posts.training.lightning import Stages
from undershare.posts.training.processes import Place, joined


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
    with joined(config, output) as place:
        output = place.team.gather(output)[0]  # By default each names it after its own clock.
        split = read(plan.gradient is not None)
        stages = Stages(config, output, place)
        features = _features(config, split.train, place)
        _announce(split)
        detector = fit_detector(plan, split, features, stages)
        if not place.team.rank:
            return _finish(detector, split.test, stages, output)
        if split.test and isinstance(features, TextFeatures) and features.encoder:
            detector.predict_proba(split.test.inputs)  # This process's part of the encoder's work.
        return {}


def _features(config: DictConfig, rows: Dataset, place: Place) -> Features:
    features = build_features(config, rows)
    if isinstance(features, TextFeatures):
        features.device = place.device
        if features.encoder and place.team.size > 1:
            features.encoder = DividedEncoder(features.sentence_encoder, place.team)
    return features


def _finish(
    detector: Detector, test: Dataset | None, stages: Stages, output: Path
) -> dict[str, Any]:
    detector.save(output)
    for stale in (METRICS, PREDICTIONS):
        (output / stale).unlink(missing_ok=True)
    if detector.training["converged"]:
        stages.discard_checkpoints()
    metrics = report(detector, test, output) if test else {}
    print(f"Saved the model in {output}")
    return metrics


def _announce(split: Split) -> None:
    rows, taxonomy = split.train, split.train.taxonomy
    sizes = f"labels: {len(taxonomy.labels)}, groups: {len(set(taxonomy.groups))}"
    print(f"Training on {len(rows):,} rows ({sizes})", flush=True)
    if untaught := [name for name in rows.labels if name not in taxonomy.labels]:
        print(f"Left out, as no training row has them: {untaught}")
