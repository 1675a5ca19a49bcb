"""Forms that force a tree ensemble's decision, against PyXAI's reasons for the same trees.

PyXAI's defaults are used: the best of 50 greedy passes, with no proof that it is the smallest.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.model_selection import train_test_split

from benchmarks.minexp.setting import Setting, timed
from minexp import minimize, rules_from_model

_ROWS, _COMPLETIONS = 20, 500


def ensembles(setting: Setting) -> None:
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    train, test, labels, _ = train_test_split(X, y, test_size=_ROWS, random_state=setting.seed)
    print(f"\nBreast cancer, 30 fields, 100 trees, {_ROWS} held-out rows: fields, and ms a row")
    for kind in (GradientBoostingClassifier, RandomForestClassifier):
        model = kind(random_state=setting.seed).fit(train, labels)
        rules = rules_from_model(model, train)
        minimize(rules, test[:3])
        seconds, result = timed(partial(minimize, rules, test, n_jobs=1))
        overturned = _overturned(model, result.forms, test, train, setting.seed)
        print(f"{kind.__name__}: {result.optimal.sum()} proved cheapest, {overturned} overturned")
        print(f"  {'minimize':<10}{result.cost.mean():>6.1f}{1000 * seconds / _ROWS:>8.1f}")
        reason, start = _pyxai(model), time.perf_counter()
        sizes = [reason(row) for row in test.to_numpy()]
        seconds = time.perf_counter() - start
        print(f"  {'PyXAI':<10}{np.mean(sizes):>6.1f}{1000 * seconds / _ROWS:>8.1f}", flush=True)
        print(f"  rows on which PyXAI has fewer fields: {(result.cost > sizes).sum()}")


def _overturned(
    model: Any, forms: pd.DataFrame, rows: pd.DataFrame, pool: pd.DataFrame, seed: int
) -> int:
    """Withheld fields are filled in from rows of the other class, and from the extremes."""
    random, predicted, count = np.random.default_rng(seed), model.predict(pool), 0
    for (_, form), decision in zip(forms.iterrows(), model.predict(rows), strict=True):
        others = pool[predicted != decision].sample(_COMPLETIONS, replace=True, random_state=random)
        extremes = np.where(random.random(others.shape) < 0.5, pool.min(), pool.max())
        filled = np.where(form.isna(), np.vstack([others, extremes]), form)
        count += (model.predict(pd.DataFrame(filled, columns=pool.columns)) != decision).any()
    return count


def _pyxai(model: Any) -> Callable[[np.ndarray], int]:
    """From a row to the number of fields in PyXAI's reason."""
    with patch.object(sys, "argv", sys.argv[:1]):  # PyXAI reads the command line as it is imported.
        from pyxai import Builder, Explaining, Learning, Tools  # noqa: PLC0415
    Tools.set_verbose(0)
    if isinstance(model, RandomForestClassifier):
        converted = Learning.ModelIO.import_models(model, instances_type="tabular")[1]
    else:
        converted = _boosted_trees(model, Builder)
    explainer = Explaining.initialize(converted)

    def size(row: np.ndarray) -> int:
        explainer.set_instance(row)
        is_forest = isinstance(model, RandomForestClassifier)
        reason = explainer.majoritary_reason() if is_forest else explainer.tree_specific_reason()
        return len(set(converted.get_id_features(reason)))

    return size


def _boosted_trees(model: Any, builder: Any) -> Any:
    """PyXAI does not import scikit-learn's boosting. The first tree takes the starting score."""
    prior = model.init_.class_prior_
    start = np.log(prior[1] / prior[0])

    def node(tree: Any, index: int, offset: float) -> Any:
        if tree.children_left[index] < 0:
            return float(model.learning_rate * tree.value[index, 0, 0] + offset)
        left, right = (
            node(tree, x[index], offset) for x in (tree.children_left, tree.children_right)
        )
        feature, threshold = int(tree.feature[index]) + 1, float(tree.threshold[index])
        return builder.DecisionNode(
            feature, operator=builder.GT, threshold=threshold, left=left, right=right
        )

    roots = (node(x.tree_, 0, start * (i == 0)) for i, x in enumerate(model.estimators_[:, 0]))
    trees = [builder.DecisionTree(model.n_features_in_, root) for root in roots]
    return builder.BoostedTrees(trees, n_classes=2)
