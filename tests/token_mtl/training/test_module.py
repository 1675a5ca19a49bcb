import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from sklearn.exceptions import ConvergenceWarning
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from tests.token_mtl.oracles import GROUPS, planted
from token_mtl import (
    AlternatingSolver,
    GradientSolver,
    TokenClassifier,
    TokenError,
    TokenHead,
    TokenModule,
    multilabel_metrics,
)
from token_mtl.solver import fit
from token_mtl.solver.statistics import Statistics

X, Y = (torch.tensor(part).float() for part in planted(0))
SLOW = {"beta": 0.04, "gamma": 0.02, "mu": 0.1, "tol": 1e-12}


def run(folder, solver, batch_size=32, resume=None, saver=None, **options):
    module = TokenModule(TokenHead(12, GROUPS), solver)
    options = {"max_epochs": -1, "accelerator": "cpu", "devices": 1} | options
    saver = saver or ModelCheckpoint(folder, "last", enable_version_counter=False)
    trainer = Trainer(callbacks=[saver], logger=False, enable_progress_bar=False, **options)
    loader = DataLoader(TensorDataset(X, Y), batch_size)
    trainer.fit(module, loader, ckpt_path=resume, weights_only=True)
    return module


@pytest.mark.parametrize("batch_size", [7, 200])
def test_the_module_trains_the_classifiers_model(tmp_path, batch_size, device):
    module = run(tmp_path, None, batch_size, accelerator=device.type)
    classifier = TokenClassifier(GROUPS).fit(X, Y)
    assert_allclose(module(X).detach(), classifier.predict_proba(X), atol=1e-4)
    assert_allclose(module.calibration.thresholds, classifier.thresholds_, atol=1e-4)
    assert module.summary()["converged"]


def test_a_resumed_run_gathers_nothing_again_and_ends_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "ROUNDS_PER_PASS", 3)
    whole = run(tmp_path / "whole", AlternatingSolver(**SLOW))
    with pytest.warns(ConvergenceWarning) as caught:
        paused = run(tmp_path, AlternatingSolver(**SLOW), max_epochs=2)
    assert any("stopped after 6 rounds" in str(warning.message) for warning in caught)
    assert paused.summary() is None

    monkeypatch.delattr(Statistics, "add")
    resumed = run(tmp_path, AlternatingSolver(**SLOW), resume=tmp_path / "last.ckpt")
    assert resumed.summary() == whole.summary()
    assert torch.equal(resumed(X), whole(X))


def test_a_run_that_used_up_its_rounds_resumes_with_more(tmp_path):
    with pytest.warns(ConvergenceWarning, match="raise max_rounds"):
        short = run(tmp_path, AlternatingSolver(**SLOW, max_rounds=2))
    assert not short.summary()["converged"]
    resumed = run(tmp_path, AlternatingSolver(**SLOW), resume=tmp_path / "last.ckpt")
    assert torch.equal(resumed(X), run(tmp_path / "whole", AlternatingSolver(**SLOW))(X))


def test_checkpoints_taken_at_a_step_resume_too(tmp_path):
    saver = ModelCheckpoint(tmp_path, "{step}", every_n_train_steps=1, save_top_k=-1)
    whole = run(tmp_path, AlternatingSolver(**SLOW), saver=saver)
    resumed = run(tmp_path / "again", AlternatingSolver(**SLOW), resume=tmp_path / "step=1.ckpt")
    assert torch.equal(resumed(X), whole(X))


def loader(rows):
    return DataLoader(TensorDataset(X[rows], Y[rows]), 32)


def trainer(folder, **options):
    return Trainer(
        max_epochs=-1,
        accelerator="cpu",
        default_root_dir=folder,
        enable_progress_bar=False,
        **{"logger": False} | options,
    )


def network():
    return nn.Sequential(nn.Linear(12, 12), nn.Dropout(0.2))


@pytest.mark.parametrize("by_gradient", [False, True])
def test_a_checkpoint_loads_as_the_finished_model_and_is_tested(tmp_path, by_gradient):
    solver = AlternatingSolver(beta=np.array([0.01, 0.1]), gamma=np.float64(0.01), mu=0.1)
    module, loaders, more = TokenModule(TokenHead(12, GROUPS, 4), solver), [loader(slice(150))], {}
    if by_gradient:
        solver = GradientSolver(lr=0.1, network_lr=0.01, pull_back=0.3)
        module, more = (
            TokenModule(TokenHead(12, GROUPS, 4), solver, network()),
            {"network": network()},
        )
        loaders.append(loader(slice(150, None)))
    fitting = trainer(tmp_path)
    fitting.fit(module, *loaders)
    path = fitting.checkpoint_callback.best_model_path
    loaded = TokenModule.load_from_checkpoint(path, weights_only=True, **more).eval()
    assert torch.equal(loaded(X), module.eval()(X))
    assert loaded.summary() == module.summary()
    assert torch.equal(loaded.head.membership, module.head.membership)

    p = loaded(X).detach()
    expected = multilabel_metrics(Y, p, p > loaded.calibration.thresholds)
    for tested in (
        trainer(tmp_path).test(loaded, loader(slice(None)), verbose=False),
        fitting.test(dataloaders=loader(slice(None)), ckpt_path="best", verbose=False),
    ):
        assert tested == [pytest.approx({f"test_{name}": x for name, x in expected.items()})]


def test_a_logger_gets_the_settings_and_each_rounds_objective(tmp_path):
    module = TokenModule(TokenHead(12, GROUPS), AlternatingSolver(**SLOW))
    trainer(tmp_path, logger=CSVLogger(tmp_path, "", "")).fit(module, loader(slice(None)))
    log = pd.read_csv(tmp_path / "metrics.csv").set_index("step")["objective"]
    assert list(log.index) == list(range(1, module.summary()["rounds"] + 1))
    assert log.is_monotonic_decreasing
    assert log.iloc[-1] == pytest.approx(module.summary()["objective"])
    assert "beta: 0.04" in (tmp_path / "hparams.yaml").read_text()


@pytest.mark.parametrize("solver", [AlternatingSolver(), GradientSolver()])
def test_training_leaves_the_random_state_alone_even_if_it_fails(tmp_path, solver):
    module = TokenModule(TokenHead(12, GROUPS), solver, network())
    before = torch.get_rng_state()
    trainer(tmp_path).fit(module, loader(slice(150)), loader(slice(150, None)))
    assert torch.equal(torch.get_rng_state(), before)
    broken = DataLoader(TensorDataset(X * torch.nan, Y), 32, shuffle=True)
    with pytest.raises(TokenError):
        trainer(tmp_path).fit(module, broken, loader(slice(150, None)))
    assert torch.equal(torch.get_rng_state(), before)
