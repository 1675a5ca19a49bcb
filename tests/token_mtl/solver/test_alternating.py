from itertools import product

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy import sparse

from tests.token_mtl.oracles import GROUPS, kronecker_l_step, objective, planted
from token_mtl import TokenClassifier
from token_mtl.design import Design
from token_mtl.solver.alternating import Alternation, Penalties, Problems
from token_mtl.solver.batch import Batch
from token_mtl.solver.descent import Descent
from token_mtl.solver.folds import Folds
from token_mtl.solver.grid import distinct_problems, given_grid
from token_mtl.solver.proximal import group_membership
from token_mtl.solver.statistics import Statistics, origin_of


def gathered(X, Y, n_folds=1, batch=64, device="cpu"):
    design, Y = Design.by_density(X)[0].to(device), torch.tensor(Y, device=device)
    statistics = Statistics.empty(origin_of(design), Y.shape[1], Folds(n_folds))
    for rows in design.batches(batch):
        statistics.add(Batch(design, Y, np.arange(len(Y))).select(rows))
    return statistics


def covariance(spectrum):
    return (spectrum.basis * spectrum.eigenvalues.mT @ spectrum.basis.mT).cpu()


def started(X, Y, n_latent=6, tol=1e-5, **penalties):
    alternation = Alternation(group_membership(GROUPS), n_latent, tol, max_rounds=500)
    return Descent(alternation, gathered(X, Y).spectrum(), Penalties(**penalties))


@pytest.mark.parametrize("batch", [1, 7, 1000])
def test_each_fold_has_the_statistics_of_its_training_rows(batch, device):
    X, Y = planted(0, rows=50, features=300)
    X[:, 140:] *= np.random.default_rng(0).random((50, 160)) < 0.04
    columns = Design.by_density(sparse.csr_array(X))[1]
    spectra = gathered(sparse.csr_array(X), Y, 3, batch, device).training_spectra()
    for fold in range(3):
        kept = Folds(3, seed=0).of(np.arange(50)) != fold
        expected = np.cov(X[kept][:, columns].T, 2 * Y[kept].T - 1, bias=True)
        assert_allclose(covariance(spectra)[fold], expected[:300, :300], atol=1e-10)
        assert_allclose(
            (spectra.basis @ spectra.cross)[fold].cpu(), expected[:300, 300:], atol=1e-10
        )
        assert_allclose(spectra.x_mean[fold].cpu(), X[kept][:, columns].mean(0), atol=1e-12)


def test_a_huge_mean_does_not_cancel_the_variance():
    X, Y = planted(0)
    assert_allclose(covariance(gathered(X + 1e9, Y).spectrum()), np.cov(X.T, bias=True), atol=1e-6)


def test_folds_are_even_and_break_up_periodic_rows():
    folds = Folds(5, seed=0).of(np.arange(1000))
    assert list(np.bincount(folds)) == [200] * 5
    assert np.bincount(folds[::5]).min() > 20
    assert (folds != Folds(5, seed=1).of(np.arange(1000))).mean() > 0.5


@pytest.mark.parametrize("seed", range(12))
def test_the_objective_never_rises(seed):
    rng = np.random.default_rng(seed)
    X, Y = planted(seed, rows=int(rng.integers(8, 100)))
    penalties = dict(
        zip(["beta", "gamma", "mu", "alpha"], 10 ** rng.uniform(-4, -0.7, 4), strict=True)
    )
    if seed < 4:
        penalties[["beta", "gamma", "alpha", "alpha"][seed]] = 0
    fit = started(X, Y, n_latent=[6, 3, 9, 15][seed % 4], tol=0, **penalties)
    values = []
    for _ in range(40):
        fit.run(1)
        values.append(objective(X, Y, *(w.numpy() for w in fit.parameters()), GROUPS, **penalties))
        assert values[-1] == pytest.approx(fit.objectives[-1], abs=1e-10)
    assert np.diff(values).max() <= 1e-12
    assert values[-1] < values[0] or not fit.parameters()[1].any()


@pytest.mark.parametrize("n_latent", [3, 6])
def test_batched_fits_equal_single_ones(n_latent, device):
    X, Y = planted(1)
    grid = [Penalties(*p) for p in product([0.002, 0.1], [0, 0.02], [0.01, 1], [0, 0.3])]
    spectra = gathered(X, Y, 3, device=device).training_spectra()
    problems = Problems.cross_product(spectra, torch.tensor(grid, dtype=torch.float64))
    alternation = Alternation(group_membership(GROUPS).to(device), n_latent, 1e-5, max_rounds=500)
    progress = alternation.run(problems)
    weights = (problems.best_L(progress.best.S) @ progress.best.S).unflatten(0, (3, -1))
    rounds = set()
    for fold, (index, penalties) in product(range(3), enumerate(grid)):
        kept = Folds(3, seed=0).of(np.arange(len(X))) != fold
        single = TokenClassifier(GROUPS, n_latent, **penalties._asdict()).fit(X[kept], Y[kept])
        W = (spectra.basis[fold] @ weights[fold, index]).cpu()
        assert_allclose(W, single.L_ @ single.S_, atol=1e-8)
        rounds.add(single.n_rounds_)
    assert len(rounds) > 3


def test_cross_validation_scores_equal_refitting_by_hand(device):
    X, Y = planted(2)
    model = TokenClassifier(GROUPS, beta=[0.01, 0.1], gamma=0.01, mu=[0.01, 1], cv=4, device=device)
    model.fit(X, Y)
    folds = Folds(4, seed=0).of(np.arange(len(X)))
    for penalties, score in model.cv_scores_.items():
        scores, labels = [], []
        for held in (folds == fold for fold in range(4)):
            single = TokenClassifier(GROUPS, **penalties._asdict()).fit(X[~held], Y[~held])
            scores.append((X[held] - X[held].mean(0)) @ single.L_ @ single.S_)
            labels.append(Y[held] - Y[held].mean(0))
        pairs = zip(np.vstack(scores).T, np.vstack(labels).T, strict=True)
        expected = [max(np.corrcoef(s, y)[0, 1], 0) ** 2 if s.any() else 0 for s, y in pairs]
        assert score == pytest.approx(np.mean(expected), abs=1e-7)
    assert model.penalties_ == max(model.cv_scores_, key=model.cv_scores_.get)


def test_the_papers_grid_is_518_problems():
    powers = [10.0**r for r in range(-8, 4)]
    settings, rows = distinct_problems(given_grid(powers, powers, powers, None))
    assert (len(settings), len(rows)) == (518, 1728)


def test_settings_that_are_one_problem_give_one_model():
    X, Y = planted(3)
    one, other = (
        TokenClassifier(GROUPS, beta=0.03 * c, gamma=0.01 * c, mu=0.1 / c**2).fit(X, Y)
        for c in (1, 1000)
    )
    assert_allclose(one.L_ @ one.S_, other.L_ @ other.S_, atol=1e-9)


@pytest.mark.parametrize(("scale", "tolerance"), [(1, 1e-5), (1e4, 1e-6)])
def test_leave_one_out_scores_equal_refitting_L(scale, tolerance):
    X, Y = planted(4, rows=25)
    X[:, 0] *= scale
    fit = started(X, Y, n_latent=4, beta=0.02, gamma=0.01, mu=0.05)
    fit.run(100)
    S, signs = fit.parameters()[1].numpy(), 2 * Y - 1
    scores = fit.leave_one_out()(Batch(Design.of(torch.tensor(X)), torch.tensor(Y), np.arange(25)))
    for row in range(25):
        rest, targets = np.delete(X, row, 0), np.delete(signs, row, 0)
        L = kronecker_l_step(rest - rest.mean(0), targets - targets.mean(0), S, 0.05 * 25 / 24)
        assert_allclose(
            scores[row], (X[row] - rest.mean(0)) @ L @ S + targets.mean(0), atol=tolerance
        )
