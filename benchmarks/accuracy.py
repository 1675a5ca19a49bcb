"""Accuracy at default settings on public data, against cross-validated ridge."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold

from benchmarks.harness import Setting, seconds
from benchmarks.workloads import Arrays, label_matrix, read
from token_mtl import TextFeatures, TokenClassifier
from token_mtl.features.table import TableFeatures

_RIDGES = np.logspace(-2, 5, 29)
_MULAN = ("enron", "bibtex", "medical", "yeast", "emotions")


def show_run(title: str, setting: Setting, *overrides: str) -> None:
    """Run `train.py` on GoEmotions as a user would, and print its scores on the test split."""
    script = str(Path(__file__).parents[1] / "train.py")
    command = [sys.executable, script, f"data.path={setting.data}/goemotions", *overrides]
    with TemporaryDirectory() as output:
        command += [f"output={output}", f"device={setting.device}"]
        print(f"\n{title}", flush=True)
        print(f"{seconds(lambda: subprocess.run(command, check=True)):.0f} s in all")


def goemotions(setting: Setting) -> None:
    show_run("GoEmotions test, at the defaults", setting)


def against_ridge(setting: Setting) -> None:
    assert setting.data
    results = {name: _mean(_folds(setting.data, name), setting) for name in _MULAN}
    results["GoEmotions, 1,000 rows"] = _mean(_thousands(setting.data), setting)
    print("\nP@1 in percent, and seconds for one fit")
    print(pd.DataFrame(results).T.round(2).to_string())


def _folds(data: Path, name: str) -> Iterator[tuple[Arrays, Arrays]]:
    rows = read(data / "mulan" / f"{name}.arff")
    Y, groups = label_matrix(rows), rows.taxonomy.groups
    for train, test in KFold(5, shuffle=True, random_state=2027).split(Y):
        features = TableFeatures()
        X = features.fit_design(rows.inputs.iloc[train]).to_scipy()
        X_test = features.design(rows.inputs.iloc[test]).to_scipy()
        yield Arrays(X, Y[train], groups), Arrays(X_test, Y[test], groups)


def _thousands(data: Path) -> Iterator[tuple[Arrays, Arrays]]:
    """Five draws of 1,000 training rows, each scored on the whole test split."""
    train, test = (read(data / "goemotions" / f"{split}.tsv") for split in ("train", "test"))
    groups, order = train.taxonomy.groups, np.random.default_rng(2027).permutation(len(train))
    for rows in order[:5000].reshape(5, -1):
        features = TextFeatures()
        X = features.fit_transform(train.inputs.iloc[rows])
        yield (
            Arrays(X, label_matrix(train)[rows], groups),
            Arrays(features.transform(test.inputs), label_matrix(test), groups),
        )


def _mean(splits: Iterator[tuple[Arrays, Arrays]], setting: Setting) -> "pd.Series[float]":
    return pd.DataFrame([_compare(train, test, setting) for train, test in splits]).mean()


def _compare(train: Arrays, test: Arrays, setting: Setting) -> dict[str, float]:
    def precision(scores: np.ndarray) -> float:
        return 100 * float(test.Y[np.arange(len(scores)), scores.argmax(1)].mean())

    X, X_test = (sparse.csr_array(part.X, dtype=float).toarray() for part in (train, test))
    token = TokenClassifier(train.groups, device=setting.device)
    paper = TokenClassifier(train.groups, device=setting.device, alpha=0).fit(train.X, train.Y)
    ridge = RidgeCV(_RIDGES)
    token_seconds = seconds(lambda: token.fit(train.X, train.Y))
    ridge_seconds = seconds(lambda: ridge.fit(X, 2.0 * train.Y - 1))
    per_label = RidgeCV(_RIDGES, alpha_per_target=True).fit(X, 2.0 * train.Y - 1)
    return {
        "TOKEN": precision(token.predict_proba(test.X)),
        "uncalibrated": precision(test.X @ token.L_ @ token.S_ + token.intercept_),
        "alpha=0": precision(paper.predict_proba(test.X)),
        "RidgeCV": precision(ridge.predict(X_test)),
        "per label": precision(per_label.predict(X_test)),
        "TOKEN s": token_seconds,
        "RidgeCV s": ridge_seconds,
    }
