"""`train.py task=rules`: the Collection Rules Generator."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import DictConfig

from minexp import RuleSet, coverage, learn_rules, select_rules
from undershare.config import checked
from undershare.console import printable
from undershare.errors import InputError, UsageError
from undershare.forms.jrip import read_jrip
from undershare.forms.rule_files import RULES
from undershare.forms.training_data import RuleDataOptions
from undershare.outputs import refuse_overwriting, write_json
from undershare.tables import write_table

_COVERAGE, _METRICS = "coverage.csv", "metrics.json"
_METHODS = "ripper", "tree", "logistic", "forest", "boosting", "histogram_boosting", "imitation"


@dataclass
class _TrainingData(RuleDataOptions):
    test_size: float = 0.2


@dataclass
class _Model:
    method: str
    transformation: str
    optimizations: int
    max_depth: int | None
    trees: int
    jrip: str | None
    jobs: int


@dataclass
class _Selection:
    min_covered: int
    min_precision: float
    min_recall: float


def train(config: DictConfig, output: Path) -> dict[str, Any]:
    data, model = checked(_TrainingData, config.data), checked(_Model, config.model)
    selection = checked(_Selection, config.select)
    if model.method not in _METHODS:
        raise UsageError(f"model.method is one of {', '.join(_METHODS)}, not {model.method!r}")
    if model.trees < 1 or (model.max_depth is not None and model.max_depth < 1):
        raise UsageError("model.trees and model.max_depth are whole numbers from 1 up")
    if not 0 <= data.test_size < 1:
        raise UsageError("data.test_size is a fraction: at least 0, and less than 1")
    inputs = [Path(path).expanduser() for path in (data.path, model.jrip) if path]
    refuse_overwriting(inputs, [output / name for name in (RULES, _COVERAGE, _METRICS)])
    _refuse_losing_edits(output)

    imported = read_jrip(inputs[-1]) if model.jrip else None
    metrics: dict[str, Any] = {}
    if imported and data.path is None:
        rules = imported
        (output / _COVERAGE).unlink(missing_ok=True)
    else:
        rows = data.read(imported)
        # Imported rules may have been learned from any of the rows, so none is a fair test.
        test = _held_out(rows.X, 0 if imported else data.test_size, config.seed)
        X, Y = rows.X[~test], rows.Y[~test]
        rules, metrics = (imported, {}) if imported else _generated(model, X, Y, config.seed)
        rules = select_rules(rules, X, Y, **vars(selection))
        write_table(output / _COVERAGE, coverage(rules, X, Y))
        metrics |= {"rows": len(X), "rows_held_out": int(test.sum())}
        metrics |= _scores(rules.decide(rows.X[test]), rows.Y[test]) if test.any() else {}

    rules.save(output / RULES)
    sizes = len(rules.labels), sum(map(len, rules.rules.values())), len(rules.fields)
    metrics |= zip(("labels", "atomic_rules", "fields"), sizes, strict=True)
    write_json(output / _METRICS, {"version": 1} | metrics | {"sha256": _checksum(output)})
    for name, value in metrics.items():
        print(f"  {name:<16}{round(value, 3):,}")
    print(printable(f"Wrote {output / RULES}"))
    return metrics


def _generated(
    model: _Model, X: pd.DataFrame, Y: pd.DataFrame, seed: int
) -> tuple[RuleSet, dict[str, Any]]:
    if model.method == "ripper":
        options: dict[str, Any] = {"optimizations": model.optimizations, "n_jobs": model.jobs}
        return learn_rules(X, Y, model.transformation, seed=seed, **options), {}
    from undershare.forms import classifiers  # noqa: PLC0415

    known = Y.notna().all(axis=1)
    X, Y = X[known], Y[known].astype(int)
    if Y.empty:
        raise UsageError(f"model.method={model.method} needs rows whose labels are all known")
    if model.method == "tree":
        return classifiers.tree_rules(X, Y, model.max_depth, seed), {}
    if model.method == "imitation":
        rules, fidelity = classifiers.imitating_rules(X, Y, model.max_depth, model.trees, seed)
        return rules, {"fidelity": fidelity}
    return classifiers.model_rules(model.method, X, Y, model.max_depth, model.trees, seed), {}


def _held_out(X: pd.DataFrame, share: float, seed: int) -> np.ndarray:
    """Equal rows fall on the same side."""
    groups, distinct = pd.factorize(pd.util.hash_pandas_object(X, index=False))
    order = np.random.default_rng(seed).permutation(len(distinct))
    return np.asarray(order[groups] < int(share * len(distinct)))


def _scores(granted: pd.DataFrame, Y: pd.DataFrame) -> dict[str, float]:
    said, marks = granted[Y.columns].to_numpy(), Y.to_numpy()
    right, wrong = (int(np.sum(marks[said] == mark)) for mark in (1, 0))
    missed = int(np.sum(marks[~said] == 1))
    return {
        "micro_f1": 2 * right / max(2 * right + wrong + missed, 1),
        "precision": right / max(right + wrong, 1),
        "recall": right / max(right + missed, 1),
    }


def _refuse_losing_edits(folder: Path) -> None:
    """A rule file is there to be edited by hand."""
    metrics = folder / _METRICS
    if (folder / RULES).exists() and not (
        metrics.exists() and _checksum(folder) in metrics.read_text()
    ):
        raise InputError(folder / RULES, "this holds your own changes; choose another output")


def _checksum(folder: Path) -> str:
    return sha256((folder / RULES).read_bytes()).hexdigest()
