import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score

from token_mtl import StreamingMetrics, TokenError, multilabel_metrics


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


@pytest.mark.parametrize(("exact_cells", "tolerance"), [(1000, 1e-3), (30_000, 1e-12)])
def test_streamed_metrics_agree_with_those_of_all_rows(exact_cells, tolerance):
    rng = np.random.default_rng(0)
    scores = rng.beta(0.3, 2, (5000, 6))
    Y = np.where(rng.random(scores.shape) < 0.1, np.nan, rng.random(scores.shape) < scores)
    Y[:400] = 0
    metrics = StreamingMetrics(exact_cells=exact_cells)
    for start in range(0, 5000, 200):
        assert (metrics.compute() == {}) == (start <= 400)
        part = slice(start, start + 200)
        metrics.update(Y[part], scores[part], scores[part] > 0.4)
    whole, streamed = multilabel_metrics(Y, scores, scores > 0.4), metrics.compute()
    name = "mean_average_precision"
    assert streamed.pop(name) == pytest.approx(whole.pop(name), abs=tolerance)
    assert streamed == pytest.approx(whole)


@pytest.mark.parametrize(
    ("Y", "scores", "message"),
    [([[0]], [[1]], "has a label"), ([[1]], [[np.nan]], "not checked"), ([1], [1], "shape")],
)
def test_what_cannot_be_scored(Y, scores, message):
    with pytest.raises(TokenError, match=message):
        multilabel_metrics(Y, scores, Y)
