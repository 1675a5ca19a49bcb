import pytest
import torch
from numpy.testing import assert_allclose
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from sklearn.exceptions import ConvergenceWarning
from torch.utils.data import DataLoader, TensorDataset

from tests.token_mtl.oracles import GROUPS, planted
from token_mtl import AlternatingSolver, TokenClassifier, TokenHead, TokenModule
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
