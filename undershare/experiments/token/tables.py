"""Tables 2 and 3: feature families and methods, compared over the same folds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import DictConfig

from token_mtl import (
    RememberingEncoder,
    TableFeatures,
    TextFeatures,
    TokenClassifier,
    multilabel_metrics,
)
from token_mtl.baselines import RANKING_METRICS, Methods, Scorer, summarise
from undershare.config import check_count
from undershare.errors import InputError, UsageError, did_you_mean
from undershare.experiments.token import plots
from undershare.experiments.token.common import on_device, outer_folds, publish, read_rows, sample
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.training.settings import build_features
from undershare.tables import write_table

_RESULTS = "table.csv", "folds.csv", "table.png"
_DEFAULTS = "TOKEN-default"
_METHODS: dict[str, Callable[[Methods], Scorer]] = {
    "SVM": Methods.svm,
    "MTL-Lasso": lambda methods: methods.lasso(joint=False),
    "MTFL": lambda methods: methods.lasso(joint=True),
    "GO-MTL": lambda methods: methods.token(beta=0),
    "TOKEN": Methods.token,
}
_SVM_MAX_ROWS = 20_000


def baselines(config: DictConfig, output: Path) -> pd.DataFrame:
    """Table 3."""
    rows = sample(config, read_rows(config, output, *_RESULTS))
    names = list(config.experiment.methods)
    _check_methods(names, rows)
    check_count("experiment.inner_folds", config.experiment.inner_folds, 2)
    features, records = _remembering(build_features(config, rows)), []
    for fold, train, test in outer_folds(config, rows):
        X, X_test = features.fit_design(train.inputs), features.design(test.inputs)
        inner = config.experiment.inner_folds, config.seed
        methods = Methods(*on_device(config, X, train), rows.taxonomy.groups, *inner)
        for name in names:
            if name == _DEFAULTS:
                scores = _default_scores(config, train, X.to_scipy(), X_test.to_scipy())
            else:
                scores = _METHODS[name](methods)(X_test).cpu().numpy()
            records.append(_record(name, fold, test, scores))
    return _publish(records, "TOKEN" if "TOKEN" in names else names[-1], output)


def feature_families(config: DictConfig, output: Path) -> pd.DataFrame:
    """Table 2."""
    rows = sample(config, read_rows(config, output, *_RESULTS))
    features, records = _remembering(build_features(config, rows)), []
    if not isinstance(features, TextFeatures):
        raise InputError(rows.path, "feature families come from text, and this file has none")
    for fold, train, test in outer_folds(config, rows):
        X, X_test = features.fit_transform(train.inputs), features.transform(test.inputs)
        for name, columns in (features.families_ | {"all": slice(None)}).items():
            scores = _default_scores(config, train, X[:, columns], X_test[:, columns])
            records.append(_record(name, fold, test, scores))
    return _publish(records, "all", output)


def _remembering(features: TextFeatures | TableFeatures) -> TextFeatures | TableFeatures:
    if isinstance(features, TextFeatures) and features.encoder:
        features.encoder = RememberingEncoder(features.sentence_encoder)
    return features


def _check_methods(names: list[str], rows: Dataset) -> None:
    known = [*_METHODS, _DEFAULTS]
    for name in names or [""]:
        if name not in known:
            raise UsageError(f"{name!r} is not one of {known}{did_you_mean(str(name), known)}")
    if "SVM" in names and len(rows) > _SVM_MAX_ROWS:
        raise InputError(
            rows.path, f"the SVM takes {_SVM_MAX_ROWS:,} rows; set experiment.max_rows"
        )


def _default_scores(config: DictConfig, train: Dataset, X: Any, X_test: Any) -> np.ndarray:
    model = TokenClassifier(train.taxonomy.groups, device=config.device, random_state=config.seed)
    return model.fit(X, train.targets()).predict_proba(X_test)


def _record(name: str, fold: int, test: Dataset, scores: np.ndarray) -> dict[str, Any]:
    metrics = multilabel_metrics(test.targets(), scores, scores > 0)
    return {"name": name, "fold": fold} | {metric: metrics[metric] for metric in RANKING_METRICS}


def _publish(records: list[dict[str, Any]], reference: str, output: Path) -> pd.DataFrame:
    folds = pd.DataFrame(records)
    table = summarise(folds, reference)
    write_table(output / "folds.csv", folds)
    plots.comparison(table, output / "table.png")
    publish(table, output / "table.csv")
    return table
