from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import Lasso, MultiTaskLasso
from sklearn.svm import SVC

from tests.token_mtl.oracles import GROUPS, planted
from tests.token_mtl.solver.test_alternating import gathered
from token_mtl import TokenClassifier
from token_mtl.baselines import methods
from token_mtl.baselines.lasso import LassoPath
from token_mtl.baselines.methods import Methods
from token_mtl.baselines.preparation import fleiss_kappa, is_repost, links_outside
from token_mtl.baselines.significance import p_value
from token_mtl.design import Design
from token_mtl.solver.alternating import Penalties
from token_mtl.solver.folds import Folds


def design(X):
    return Design.of(torch.tensor(X))


@pytest.mark.parametrize(("joint", "peer"), [(True, MultiTaskLasso), (False, Lasso)])
@pytest.mark.parametrize("features", [12, 90])
def test_mtfl_and_mtl_lasso_equal_scikit_learns(joint, peer, features, device):
    X, Y = planted(0, rows=90, features=features)
    X *= np.geomspace(0.1, 10, features)
    X[:, 3] = 7
    path = LassoPath(gathered(X, Y, 3, device=device).training_spectra(), joint, tolerance=1e-10)
    penalties = path.largest_penalty * np.array([1, 0.3, 0.03])
    weights = path.solve(penalties).cpu().numpy()
    assert not weights[:, 0].round(8).any()
    for fold, index in np.ndindex(3, 3):
        kept = Folds(3, seed=0).of(np.arange(90)) != fold
        model = peer(penalties[index], tol=1e-12, max_iter=100_000).fit(X[kept], 2 * Y[kept] - 1)
        assert_allclose(weights[fold, index], model.coef_.T, atol=1e-5)


def test_the_svm_equals_scikit_learns(monkeypatch):
    monkeypatch.setattr(methods, "_SVM_WIDTHS", (1.0,))
    monkeypatch.setattr(methods, "_SVM_COSTS", (10.0,))
    X, Y = planted(1)
    scores = Methods(design(X[:150]), torch.tensor(Y[:150]), GROUPS, 3, 0).svm()(design(X[150:]))
    expected = [SVC(C=10).fit(X[:150], y).decision_function(X[150:]) for y in Y[:150].T]
    assert_allclose(scores.T, expected, atol=1e-2)


def test_the_grids_precision_equals_refitting_by_hand(device):
    X, Y = planted(2)
    grid = [Penalties(0.01, 0.01, 0.1), Penalties(0.3, 0.1, 1)]
    found = Methods(design(X).to(device), torch.tensor(Y, device=device), GROUPS, 4, 0).search(grid)
    folds = Folds(4, seed=0).of(np.arange(len(X)))
    for penalties, precision in zip(grid, found, strict=True):
        scores = np.empty(Y.shape)
        for held in (folds == fold for fold in range(4)):
            model = TokenClassifier(GROUPS, **penalties._asdict()).fit(X[~held], Y[~held])
            scores[held] = X[held] @ model.L_ @ model.S_ + model.intercept_
        assert precision == pytest.approx(Y[np.arange(len(Y)), scores.argmax(1)].mean())


def test_true_groups_beat_no_groups_and_shuffled_groups():
    groups, errors = np.repeat(range(4), 6), []
    for seed in range(8):
        X, Y = planted(seed, rows=2060, features=30, groups=list(groups), noise=1.0)
        shuffled = np.random.default_rng(seed).permutation(groups)
        models = [
            TokenClassifier(groups, alpha=0),
            TokenClassifier(groups, beta=0, alpha=0),
            TokenClassifier(shuffled, alpha=0),
        ]
        scores = [X[60:] @ m.fit(X[:60], Y[:60]).L_ @ m.S_ + m.intercept_ for m in models]
        errors.append([np.square(s - (2 * Y[60:] - 1)).mean() for s in scores])
    true, go_mtl, wrong = np.transpose(errors)
    for rival in (go_mtl, wrong):
        assert stats.ttest_rel(true, rival, alternative="less").pvalue < 0.01


def test_p_values():
    a, b = np.random.default_rng(0).normal(size=(2, 10)) + np.array([[1], [0]])
    plain = stats.ttest_rel(a, b)
    assert p_value(pd.Series(a - b), corrected=False) == pytest.approx(plain.pvalue)
    corrected = 2 * stats.t.sf(abs(plain.statistic) / np.sqrt(1 + 10 / 9), 9)
    assert p_value(pd.Series(a - b), corrected=True) == pytest.approx(corrected)
    assert p_value(pd.Series(a - a), corrected=False) == 1


@pytest.mark.parametrize("seed", range(3))
def test_fleiss_kappa_equals_counting_pairs_of_raters(seed):
    rng = np.random.default_rng(seed)
    posts = [rng.random(rng.integers(1, 6)) < rng.random() for _ in range(60)]
    rated = [votes for votes in posts if len(votes) > 1]
    observed = np.mean([np.mean([a == b for a, b in combinations(v, 2)]) for v in rated])
    every = np.concatenate(rated)
    chance = np.mean(every[:, None] == every)
    kappa = fleiss_kappa(*(pd.DataFrame({"x": map(count, posts)}) for count in (np.sum, len)))
    assert kappa["x"] == pytest.approx((observed - chance) / (1 - chance))


def test_filters():
    assert list(map(is_repost, ["RT @ann: hi", "ART @ the Tate", "RT if you agree"])) == [1, 0, 0]
    links = ["https://example.org/a", "https://www.instagram.com/p/a", "http://box.com", "no link"]
    assert list(map(links_outside, links)) == [1, 0, 1, 0]
