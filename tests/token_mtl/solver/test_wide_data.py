import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from pytorch_lightning import Trainer
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from torch.utils.data import DataLoader

from tests.token_mtl.oracles import GROUPS, objective, planted
from token_mtl import TokenClassifier, TokenHead, TokenModule
from token_mtl.design import Design
from token_mtl.solver import fit as driver
from token_mtl.solver import matrix_free as krylov_fit
from token_mtl.solver import search
from token_mtl.solver.alternating import Alternation
from token_mtl.solver.batch import Batch
from token_mtl.solver.krylov import KrylovSpace
from token_mtl.solver.products import Products

GIVEN = {"beta": 0.004, "gamma": 0.002, "mu": 0.01}


def words(rows, features, seed=0):
    """Counts of ever rarer words, and labels that hang on the common ones."""
    rng = np.random.default_rng(seed)
    drawn = (features ** rng.random((rows, 20))).astype(int)
    X = sparse.csr_array(
        (np.ones(drawn.size), (np.arange(rows).repeat(20), drawn.ravel())), (rows, features)
    )
    weights = rng.normal(size=(100, 3))[:, [0, 0, 0, 1, 1, 2]] + rng.normal(size=(100, 6)) / 2
    signal = X[:, :100] @ weights + rng.normal(size=(rows, 6))
    return X, (signal > np.quantile(signal, 0.8, axis=0)).astype(int)


def scores(model, X):
    return X @ model.L_ @ model.S_ + model.intercept_


@pytest.fixture
def matrix_free(monkeypatch):
    """Fits as if the data were too large to decompose."""

    def fit(model, *data):
        with monkeypatch.context() as patch:
            patch.setattr(driver, "worth_decomposing", lambda *_: False)
            return model.fit(*data)

    return fit


@pytest.mark.parametrize("ridge", [1, 1e-2, 1e-4])
def test_one_krylov_space_holds_the_ridge_solution_of_the_rows_that_it_is_given(ridge, device):
    X, Y = words(300, 400)
    design, columns = Design.by_density(X)
    held = np.arange(300) % 4 == 0
    space = KrylovSpace(
        Products(design.to(device)),
        Batch(design, torch.tensor(Y, device=device), np.arange(300)),
        torch.tensor(held, device=device),
        tolerance=1e-12,
        limit=3000,
    )
    assert space.deepen(ridge)
    X, signs = X[:, columns].toarray(), 2 * Y - 1
    predicted = Ridge(ridge * 225).fit(X[~held], signs[~held]).predict(X[held])
    assert space.ridge_error(ridge) == pytest.approx(np.square(predicted - signs[held]).sum(), 1e-5)


@pytest.mark.parametrize(("rows", "features"), [(600, 300), (300, 900)])
@pytest.mark.parametrize("settings", [GIVEN, GIVEN | {"n_latent": 3, "alpha": 0.01}, {}])
def test_the_matrix_free_fit_equals_the_dense_one(matrix_free, rows, features, settings, device):
    X, Y = words(rows, features)
    X = sparse.hstack([X, 1e6 + np.random.default_rng(0).normal(size=(rows, 2))], format="csr")
    settings = settings | {"tol": 1e-9, "max_rounds": 3000, "device": device}
    dense = TokenClassifier(GROUPS, **settings).fit(X, Y)
    model = matrix_free(TokenClassifier(GROUPS, **settings), X, Y)
    assert_allclose(model.penalties_, dense.penalties_, rtol=1e-4)
    assert_allclose(list(model.cv_scores_.values()), list(dense.cv_scores_.values()), atol=2e-3)
    assert_allclose(scores(model, X), scores(dense, X), atol=3e-3)
    weights = model.L_, model.S_, model.intercept_
    value = objective(X.toarray(), Y, *weights, GROUPS, **model.penalties_._asdict())
    assert value == pytest.approx(model.objective_, rel=1e-6)
    assert abs(model.predict_proba(X) - dense.predict_proba(X)).mean() < 0.04


def test_folds_in_krylov_spaces_choose_as_decomposed_ones_do(monkeypatch):
    X, Y = words(600, 700)
    quick = TokenClassifier(GROUPS).fit(X, Y)
    monkeypatch.setattr(driver, "worth_searching_matrix_free", lambda *_: False)
    exact = TokenClassifier(GROUPS).fit(X, Y)
    assert quick.cv_scores_ != exact.cv_scores_
    assert_allclose(quick.predict_proba(X), exact.predict_proba(X), atol=2e-3)


def test_weights_count_the_same_without_a_matrix(matrix_free):
    X, Y = words(300, 100)
    weights = np.random.default_rng(0).integers(0, 4, 300)
    dense = TokenClassifier(GROUPS, tol=1e-8).fit(X, Y, weights)
    model = matrix_free(TokenClassifier(GROUPS, tol=1e-8), X, Y, weights)
    assert_allclose(model.penalties_, dense.penalties_, rtol=1e-4)
    assert_allclose(scores(model, X), scores(dense, X), atol=3e-3)


def test_many_rows_of_many_features_are_calibrated_without_a_large_matrix(monkeypatch):
    X, Y = words(16_000, 50_000)
    sizes, eigh = [], torch.linalg.eigh
    monkeypatch.setattr(torch.linalg, "eigh", lambda A: sizes.append(A.shape[-1]) or eigh(A))
    model = TokenClassifier(GROUPS).fit(X[:11_000], Y[:11_000])
    assert max(sizes) < 1000
    p, truth = model.predict_proba(X[11_000:]).ravel(), Y[11_000:].ravel()
    assert ((p > 0.5) == truth).mean() > 0.9
    for tenth in np.array_split(p.argsort(), 10):
        assert p[tenth].mean() == pytest.approx(truth[tenth].mean(), abs=0.04)


def test_the_module_takes_wide_sparse_tensors():
    X, Y = words(3200, 12_000)
    batches = [
        (torch.tensor(X[i : i + 800].toarray()).to_sparse(), torch.tensor(Y[i : i + 800]))
        for i in range(0, 3200, 800)
    ]
    module = TokenModule(TokenHead(12_000, GROUPS))
    quiet = {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
    Trainer(max_epochs=-1, accelerator="cpu", **quiet).fit(module, DataLoader(batches, None))
    expected = TokenClassifier(GROUPS).fit(X, Y).predict_proba(X[:800])
    assert_allclose(module(batches[0][0]).detach(), expected, atol=5e-3)


@pytest.mark.parametrize("value", [0, 0.1])
def test_matrix_free_constant_features_give_the_base_rates(matrix_free, value):
    _, Y = planted(7)
    X = np.full((200, 30), value)
    assert_allclose(matrix_free(TokenClassifier(), X, Y).predict_proba(X), 0.3, atol=0.02)


def test_a_space_that_may_not_grow_enough_says_so(matrix_free, monkeypatch):
    monkeypatch.setattr(krylov_fit, "MAX_FEATURES", 12)
    with pytest.warns(ConvergenceWarning, match="12 directions"):
        model = matrix_free(TokenClassifier(GROUPS, **GIVEN), *words(300, 400))
    assert not model.converged_


def test_too_many_labels_for_such_data_are_refused():
    X = sparse.eye_array(10_001, format="csr")
    with pytest.raises(ValueError, match="limit is 400 labels, not 401"):
        TokenClassifier().fit(X, X[:, :401])


@pytest.mark.parametrize("own", [0, 1])
def test_a_trial_among_many_labels_keeps_a_setting_as_good_as_the_best(own, monkeypatch):
    rng, groups = np.random.default_rng(own), np.arange(48) // 8
    X = rng.normal(size=(600, 40))
    signal = X @ (rng.normal(size=(40, 6))[:, groups] + own * rng.normal(size=(40, 48)))
    Y = signal / signal.std() + rng.normal(size=signal.shape) > 1.5
    tried = TokenClassifier(groups).fit(X, Y)
    monkeypatch.setattr(search, "_TRIAL_FROM_LABELS", 49)
    whole = TokenClassifier(groups).fit(X, Y)
    assert len(tried.cv_scores_) <= 8 < len(whole.cv_scores_)
    assert whole.cv_scores_[tried.penalties_] > 0.995 * max(whole.cv_scores_.values())


@pytest.mark.parametrize("room", [37, 5])
def test_the_search_shrinks_its_chunks_until_they_fit(room, monkeypatch, device):
    X, Y = planted(0)
    expected = TokenClassifier(GROUPS, device=device).fit(X, Y).cv_scores_
    asked = _limit_memory(monkeypatch, room)
    found = TokenClassifier(GROUPS, device=device).fit(X, Y).cv_scores_
    assert found == pytest.approx(expected, abs=1e-9)
    assert [size for size in asked if size > room] == [x for x in (160, 80, 40, 20, 10) if x > room]


def test_a_search_in_which_one_setting_does_not_fit_fails(monkeypatch):
    _limit_memory(monkeypatch, 4)
    with pytest.raises(torch.OutOfMemoryError):
        TokenClassifier(GROUPS).fit(*planted(0))


def _limit_memory(monkeypatch, room):
    asked, run = [], Alternation.run

    def limited(self, problems):
        asked.append(len(problems.mu))
        if asked[-1] > room:
            raise torch.OutOfMemoryError
        return run(self, problems)

    monkeypatch.setattr(Alternation, "run", limited)
    return asked
