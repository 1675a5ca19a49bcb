import cvxpy as cp
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.metrics import average_precision_score
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from tests.token_mtl.oracles import GROUPS, minimise_with_penalty, planted
from token_mtl import GradientSolver, TokenHead, TokenModule, multilabel_metrics
from token_mtl.calibration import Calibration
from token_mtl.solver.proximal import group_membership, prox_sparse_group_scaled
from token_mtl.training.batches import SimilarLengths, batch_loader
from token_mtl.training.gradient import masked_loss

X, Y = (torch.tensor(part).float() for part in planted(0, rows=900))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("group", "l1"), [(0.7, 0.3), (0, 0.5), (1.1, 0)])
def test_the_proximal_step_in_adams_metric_equals_cvxpy(seed, group, l1, device):
    rng = np.random.default_rng(seed)
    V, steps = rng.normal(size=(5, 6)), 10 ** rng.uniform(-2, 2, (5, 6))
    expected = minimise_with_penalty(
        lambda S: cp.sum_squares(cp.multiply(S - V, steps**-0.5)) / 2, V.shape, GROUPS, group, l1
    )
    point, sizes = (torch.tensor(part, device=device) for part in (V, steps))
    S = prox_sparse_group_scaled(point, group_membership(GROUPS).to(device), group, l1, sizes)
    assert_allclose(S.cpu(), expected, atol=1e-3)


@pytest.mark.parametrize(
    "optimiser",
    [
        lambda p: torch.optim.Adam(p, 0.02),
        lambda p: torch.optim.AdamW(p, 0.02, weight_decay=0, amsgrad=True),
        lambda p: torch.optim.SGD(p, 0.05, momentum=0.9),
    ],
)
def test_proximal_steps_reach_the_optimum_with_exact_zeros(optimiser):
    torch.manual_seed(0)
    head = TokenHead(12, GROUPS)
    centred = X - X.mean(0)
    optimizer = optimiser(head.parameters())
    head.regularise(optimizer, beta=0.06, gamma=0.03, mu=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.01, 1500)
    for _ in range(1500):
        optimizer.zero_grad()
        masked_loss(head(centred), Y, "squared").backward()
        optimizer.step()
        schedule.step()
    S, Z = head.S.detach().numpy(), (centred @ head.L).detach().numpy()
    targets = (2 * (Y - Y.mean(0))).numpy()
    best = minimise_with_penalty(
        lambda S: cp.sum_squares(targets - Z @ S) / (2 * len(Z)), S.shape, GROUPS, 0.03, 0.015
    )
    assert_allclose(S, best, atol=0.02)
    assert not S[abs(best) < 1e-5].any()
    assert 0.4 < (S == 0).mean() < 1
    assert_allclose(head.L.grad + 0.1 * head.L.detach(), 0, atol=2e-3)


def test_the_head_refuses_optimisers_that_it_cannot_follow():
    head = TokenHead(3, GROUPS)
    with pytest.raises(TypeError, match="not Adagrad"):
        head.regularise(torch.optim.Adagrad(head.parameters()), 1, 1, 1)
    with pytest.raises(ValueError, match="must hold the head's"):
        head.regularise(torch.optim.Adam(nn.Linear(1, 1).parameters()), 1, 1, 1)


@pytest.mark.parametrize("loss", ["logistic", "squared"])
def test_a_masked_label_has_no_effect_on_the_gradient(loss):
    torch.manual_seed(0)
    head, known = TokenHead(12, GROUPS), torch.rand(Y.shape) < 0.6
    masked = masked_loss(head(X), torch.where(known, Y, torch.nan), loss)
    scores, labels = head(X)[known], Y[known]
    signs = 2 * labels - 1
    plain = (1 + (-signs * scores).exp()).log() if loss == "logistic" else (scores - signs) ** 2 / 2
    gradients = [torch.autograd.grad(x, head.parameters()) for x in (masked, plain.sum() / len(X))]
    torch.testing.assert_close(*gradients)


def test_unknown_labels_do_not_bias_calibration():
    torch.manual_seed(0)
    scores = torch.randn(20_000, 1)
    labels = (torch.rand_like(scores) < scores.sigmoid()).float()
    labels[::2] = torch.nan
    assert_allclose(Calibration(1).fit(scores, labels)(scores).sigmoid().mean(), 0.5, atol=0.02)


def test_unknown_labels_are_not_scored():
    metrics = multilabel_metrics([[np.nan, 1], [1, 0]], [[0.9, 0.5], [0.8, 0.1]], [[1, 1], [1, 0]])
    assert metrics["S@1"] == metrics["macro_f1"] == metrics["mean_average_precision"] == 1


def loaders(inputs=X):
    return [
        DataLoader(TensorDataset(inputs[part], Y[part]), 50)
        for part in (slice(600), slice(600, None))
    ]


def fit(module, folder, *data, resume=None, **options):
    saver = ModelCheckpoint(folder, "last", enable_version_counter=False)
    options = {"max_epochs": -1, "accelerator": "cpu", "devices": 1, "logger": False} | options
    trainer = Trainer(callbacks=[saver], enable_progress_bar=False, **options)
    trainer.fit(module, *(data or loaders()), ckpt_path=resume, weights_only=True)
    return trainer


def on_a_network(**settings):
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(12, 32), nn.Dropout(0.1), nn.ReLU())
    settings = {"epochs": 8, "patience": 8, "lr": 0.1, "network_lr": 0.01} | settings
    return TokenModule(TokenHead(32, GROUPS), GradientSolver(**settings), network)


@pytest.mark.parametrize("precision", ["32-true", "bf16-mixed"])
@pytest.mark.parametrize("loss", ["logistic", "squared"])
def test_a_network_learns_under_the_head(tmp_path, loss, precision, device):
    module = on_a_network(loss=loss, beta=0.02, gamma=0.02, mu=0.01)
    fit(module, tmp_path, precision=precision, accelerator=device.type, gradient_clip_val=5)
    peer = RidgeCV().fit(X[:600].numpy(), Y[:600].numpy()).predict(X[600:].numpy())
    assert module.summary()["validation_map"] > average_precision_score(Y[600:], peer) - 0.03
    assert (module.head.S == 0).any()
    assert_allclose(module.eval()(X[600:]).detach().mean(0), Y[600:].mean(0), atol=0.01)


def test_pulling_back_moves_the_kept_network_and_not_the_training(tmp_path):
    start, free, pulled = (
        on_a_network(),
        on_a_network(epochs=2),
        on_a_network(epochs=2, pull_back=0.25),
    )
    fit(free, tmp_path / "free")
    fit(pulled, tmp_path / "pulled")
    assert torch.equal(pulled.head.L, free.head.L)
    weights = [module.network[0].weight for module in (start, free, pulled)]
    torch.testing.assert_close(weights[2], 0.25 * weights[0] + 0.75 * weights[1])


def test_a_resumed_run_ends_like_an_unbroken_one(tmp_path):
    whole, paused, resumed = (on_a_network(pull_back=0.1) for _ in range(3))

    def shuffled():
        return batch_loader(X, Y, SimilarLengths(np.ones(600, int), 50, seed=0)), loaders()[1]

    fit(whole, tmp_path / "whole", *shuffled())
    with pytest.warns(ConvergenceWarning, match="before its end"):
        fit(paused, tmp_path, *shuffled(), max_epochs=3)
    fit(resumed, tmp_path, *shuffled(), resume=tmp_path / "last.ckpt")
    assert resumed.summary() == whole.summary()
    assert whole.summary()["best_epoch"] > 3
    assert torch.equal(resumed.eval()(X), whole.eval()(X))


def test_it_starts_from_the_alternating_solution_and_keeps_it_if_training_only_harms(tmp_path):
    start = TokenModule(TokenHead(12, GROUPS))
    fit(start, tmp_path, loaders()[0])
    scores = start.head(X).detach()
    module = start.continued(GradientSolver(lr=30, epochs=50, patience=2, mu=1))
    trainer = fit(module, tmp_path / "next", num_sanity_val_steps=-1)
    assert trainer.current_epoch == 2
    assert module.summary()["best_epoch"] == 0
    assert module.summary()["penalties"] == start.summary()["penalties"] | {"mu": 1}
    assert torch.equal(module.head(X), scores)


def test_batches_hold_every_row_once_and_little_padding():
    lengths = np.random.default_rng(0).integers(5, 40, 3000)
    lengths[:20] = 5000
    sampler = SimilarLengths(lengths, 32, seed=0)
    first = list(sampler)
    sampler.set_epoch(1)
    assert sorted(np.concatenate(first)) == list(range(3000))
    assert len(first) == len(sampler) == len(list(sampler))
    assert max(map(len, first)) == 32
    assert sum(lengths[rows].max() * len(rows) for rows in first) < 1.05 * lengths.sum()
    assert not {frozenset(r) for r in first if len(r) > 1} & {frozenset(r) for r in sampler}
