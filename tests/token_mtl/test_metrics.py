import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from token_mtl import multilabel_metrics


def test_a_case_worked_by_hand_with_scores_below_zero():
    Y = [[1, 0, 1, 0], [0, 1, 0, 0]]
    scores = [[-0.1, -0.5, -0.2, -0.9], [-0.1, -0.3, -0.2, -0.9]]
    metrics = multilabel_metrics(Y, scores, [[1, 0, 0, 0], [1, 0, 0, 0]], ks=(1, 2, 3))
    assert [metrics[f"S@{k}"] for k in (1, 2, 3)] == [0.5, 0.5, 1]
    assert [metrics[f"P@{k}"] for k in (1, 2, 3)] == [0.5, 0.5, 0.5]
    assert metrics["macro_f1"] == pytest.approx(2 / 9)


def test_the_averages_equal_scikit_learns():
    rng = np.random.default_rng(0)
    scores = rng.random((100, 7))
    Y = rng.random((100, 7)) < scores
    metrics = multilabel_metrics(Y, scores, scores > 0.5)
    assert metrics["macro_f1"] == pytest.approx(f1_score(Y, scores > 0.5, average="macro"))
    assert metrics["mean_average_precision"] == pytest.approx(average_precision_score(Y, scores))
