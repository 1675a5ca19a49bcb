import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score
from sklearn.model_selection import ShuffleSplit, TimeSeriesSplit
from sklearn.utils.estimator_checks import parametrize_with_checks

from tests.token_mtl import oracles
from tests.token_mtl.oracles import GROUPS, planted
from token_mtl import TokenClassifier
from token_mtl.calibration import best_f_thresholds

GIVEN = {"beta": 0.04, "gamma": 0.02, "mu": 0.1}


@parametrize_with_checks([TokenClassifier()])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("rows", "features"), [(200, 12), (20, 40)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_fit_is_a_fixed_point_of_the_papers_two_steps(rows, features, form, device):
    X, Y = planted(0, rows, features)
    model = TokenClassifier(GROUPS, **GIVEN, tol=1e-13, max_rounds=5000, device=device)
    model.fit(form(X), Y)
    L, S = model.L_, model.S_
    centred, targets = X - X.mean(0), 2 * (Y - Y.mean(0))
    assert_allclose(L, oracles.kronecker_l_step(centred, targets, S, 0.1), atol=1e-9)
    best_S = oracles.minimise_with_penalty(
        lambda S: cp.sum_squares(targets - centred @ L @ S) / (2 * rows),
        S.shape,
        GROUPS,
        0.02,
        0.01,
    )
    assert_allclose(S, best_S, atol=1e-3)
    value = oracles.objective(X, Y, L, S, model.intercept_, GROUPS, **GIVEN)
    assert value == pytest.approx(model.objective_)


@pytest.mark.parametrize(
    "form",
    [
        sparse.csr_matrix,
        sparse.coo_array,
        pd.DataFrame,
        np.asfortranarray,
        lambda X: torch.tensor(X, requires_grad=True),
        lambda X: torch.tensor(X).to_sparse(),
    ],
)
def test_every_form_of_input_gives_one_model(form):
    X, Y = planted(1, features=30)
    X[:, ::2] *= np.random.default_rng(0).random((200, 15)) < 0.05
    expected = TokenClassifier(GROUPS).fit(X, Y).predict_proba(X)
    model = TokenClassifier(GROUPS).fit(form(X), torch.tensor(Y))
    assert_allclose(model.predict_proba(form(X)), expected, atol=1e-5)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_penalties_follow_the_scale_of_the_features(scale):
    X, Y = planted(2)
    expected = TokenClassifier(GROUPS).fit(X, Y).predict_proba(X)
    assert_allclose(
        TokenClassifier(GROUPS).fit(X * scale, Y).predict_proba(X * scale), expected, atol=1e-5
    )


@pytest.mark.parametrize(
    "given", [{"beta": 0}, {"gamma": 0.01}, {"mu": 3}, {"beta": 0.1, "gamma": 0}]
)
def test_given_penalties_stay_and_the_rest_are_found(given):
    X, Y = planted(3, rows=1200)
    model = TokenClassifier(GROUPS, **given).fit(X[:200], Y[:200])
    free = TokenClassifier(GROUPS).fit(X[:200], Y[:200])
    assert given.items() <= model.penalties_._asdict().items()
    scores = [f1_score(Y[200:], m.predict(X[200:]), average="macro") for m in (model, free)]
    assert scores[0] > scores[1] - 0.02 > 0.6


@pytest.mark.parametrize("settings", [{}, {"beta": 1e-3, "gamma": 1e-3, "mu": 1e-3}])
@pytest.mark.parametrize("noise", [0.7, 100])
def test_probabilities_hold_on_new_rows_even_when_the_fit_overfits(settings, noise):
    X, Y = planted(4, rows=20_400, features=150, noise=noise)
    p = TokenClassifier(GROUPS, **settings).fit(X[:400], Y[:400]).predict_proba(X[400:]).ravel()
    by_decile = pd.DataFrame({"p": p, "y": Y[400:].ravel()}).groupby(
        pd.qcut(p, 10, duplicates="drop")
    )
    assert_allclose(by_decile.mean()["p"], by_decile.mean()["y"], atol=0.06)


def test_thresholds_beat_one_half_on_rare_labels():
    X, Y = planted(5, rows=8000, noise=1.5, rate=0.04)
    model = TokenClassifier(GROUPS).fit(X[:3000], Y[:3000])
    p, predicted = model.predict_proba(X[3000:]), model.predict(X[3000:])
    assert_array_equal(predicted, p > model.thresholds_)
    assert_array_equal(predicted, model.decision_function(X[3000:]) > 0)
    f1 = [f1_score(Y[3000:], chosen, average="macro") for chosen in (predicted, p > 0.5)]
    assert f1[0] > f1[1] + 0.1


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("miss_cost", [1, 4])
def test_the_threshold_maximises_the_expected_f_score(seed, miss_cost):
    p = np.random.default_rng(seed).beta(0.05 * (seed + 1), 3, 500)

    def expected_f(chosen):
        return (1 + miss_cost) * p[chosen].sum() / (chosen.sum() + miss_cost * p.sum())

    threshold = float(best_f_thresholds(torch.tensor(p)[:, None], miss_cost))
    assert expected_f(p > threshold) == pytest.approx(max(expected_f(p >= t) for t in p))


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_a_label_that_the_features_do_not_tell_is_not_flagged_everywhere(rate):
    X, Y = planted(6, rows=1000, noise=1000, rate=rate)
    assert TokenClassifier(GROUPS).fit(X[:500], Y[:500]).predict(X[500:]).mean() < 0.02


def test_labels_that_never_or_always_occur_are_predicted_so():
    X, Y = planted(6)
    Y[:, 0], Y[:, 1] = 0, 1
    predicted = TokenClassifier(GROUPS).fit(X, Y).predict(X)
    assert_array_equal(predicted[:, :2], Y[:, :2])
    assert (predicted == Y).mean() > 0.8


@pytest.mark.parametrize("features", [3, 300])
def test_constant_features_give_the_base_rates(features):
    _, Y = planted(7)
    X = np.full((200, features), 0.1)
    assert_allclose(TokenClassifier().fit(X, Y).predict_proba(X), 0.3, atol=0.01)


def test_penalties_that_kill_every_latent_feature_give_the_base_rates():
    X, Y = planted(7)
    model = TokenClassifier(beta=1e3, gamma=1e3, mu=1e3).fit(X, Y)
    assert not model.S_.any()
    assert not model.L_.any()
    assert_allclose(model.predict_proba(X), 0.3, atol=0.01)


def test_very_wide_sparse_data():
    rng = np.random.default_rng(0)
    Y = rng.integers(2, size=(400, 3))
    X = sparse.hstack([sparse.random_array((400, 50_000), density=2e-4, rng=rng), Y], format="csr")
    assert (TokenClassifier().fit(X[:300], Y[:300]).predict(X[300:]) == Y[300:]).mean() > 0.99


def test_it_says_when_it_stops_early():
    with pytest.warns(ConvergenceWarning, match="stopped after 2 rounds"):
        model = TokenClassifier(**GIVEN, max_rounds=2).fit(*planted(0))
    assert not model.converged_


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": ["a", "b"]}, "each of the 6 labels"),
        ({"mu": 0}, "mu must be above 0"),
        ({"beta": -1}, "beta must be at least 0"),
        ({"gamma": "much"}, "gamma must be"),
        ({"n_latent": 0}, "n_latent must be"),
        ({"cv": 1}, "cv must be"),
        ({"device": "abacus"}, "not available"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        TokenClassifier(**settings).fit(*planted(0))


def test_labels_other_than_0_and_1_are_refused():
    X, Y = planted(0)
    with pytest.raises(ValueError, match="only 0 and 1"):
        TokenClassifier().fit(X, 2 * Y - 1)


def test_the_coefficients_give_the_papers_scores():
    X, Y = planted(0)
    model = TokenClassifier(GROUPS, n_latent=3, **GIVEN).fit(X, Y)
    assert model.coef_.shape == (6, 12)
    assert_allclose(X @ model.coef_.T, X @ model.L_ @ model.S_)
    assert not hasattr(TokenClassifier(), "coef_")


@pytest.mark.parametrize(("rows", "features"), [(200, 12), (20, 60)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_weight_counts_as_that_many_copies(rows, features, form, device):
    X, Y = planted(0, rows, features)
    rng = np.random.default_rng(0)
    X[:, ::3] *= rng.random(X[:, ::3].shape) < 0.08
    weights = rng.integers(0, 4, rows)
    model = TokenClassifier(GROUPS, **GIVEN, device=device)
    repeated = clone(model).fit(form(X.repeat(weights, 0)), Y.repeat(weights, 0))
    model.fit(form(X), Y, sample_weight=weights)
    assert_allclose(model.coef_, repeated.coef_, atol=1e-7)
    assert_allclose(model.predict_proba(X), repeated.predict_proba(X), atol=1e-5)
    assert_allclose(model.thresholds_, repeated.thresholds_, atol=1e-5)


def test_weights_that_sum_to_one_give_the_plain_model():
    X, Y = planted(0)
    weighted = TokenClassifier(GROUPS).fit(X, Y, np.full(200, 1 / 200))
    assert_allclose(weighted.predict_proba(X), TokenClassifier(GROUPS).fit(X, Y).predict_proba(X))


@pytest.mark.parametrize(
    ("cv", "weights", "message"),
    [
        (5, -np.ones(200), "must not be negative"),
        (5, np.ones(3), r"shape \(200,\)"),
        (ShuffleSplit(random_state=0), None, "exactly once"),
        (TimeSeriesSplit(), None, "train on all the rows"),
    ],
)
def test_weights_and_splits_that_cannot_be_used_are_refused(cv, weights, message):
    with pytest.raises(ValueError, match=message):
        TokenClassifier(cv=cv).fit(*planted(0), weights)
