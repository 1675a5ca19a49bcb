"""The solvers and training on the simulated GPU, which fails on mixed devices."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from tests.simulated_gpu import simulated_gpu
from tests.token_mtl.encoders.tiny import tiny_encoder
from tests.token_mtl.oracles import GROUPS, planted
from tests.token_mtl.solver.test_wide_data import words
from token_mtl import Detector, GradientSolver, TextFeatures, TokenClassifier, TrainingRun
from token_mtl.solver import fit as driver

GIVEN = {"beta": 0.004, "gamma": 0.002, "mu": 0.01}


@pytest.mark.parametrize("route", ["tall", "wide", "matrix-free"])
def test_each_route_of_the_solver_gives_the_cpus_model(route, monkeypatch):
    X, Y = words(80, 200) if route == "wide" else words(200, 100)
    weights = np.arange(len(Y)) % 3
    if route == "matrix-free":
        monkeypatch.setattr(driver, "worth_decomposing", lambda *_: False)
    expected = TokenClassifier(GROUPS, device="cpu").fit(X, Y, weights)
    with simulated_gpu() as gpu:
        model = TokenClassifier(GROUPS).fit(X, Y, weights)
    assert gpu.syncs
    assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-4)


def test_a_search_waits_for_the_gpu_no_more_often_for_a_larger_grid():
    def syncs(size):
        grid = list(np.geomspace(0.01, 0.1, size))
        with simulated_gpu() as gpu, pytest.warns(Warning, match="before converging"):
            TokenClassifier(GROUPS, None, grid, grid, 0.1, tol=0, max_rounds=4).fit(*planted(0))
        return gpu.syncs

    assert syncs(6) == syncs(2) < 100


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_fine_tuning(posts, tmp_path, kind):
    tiny_encoder(tmp_path)
    texts, labels = zip(*((post["text"], post["labels"]) for post in posts[:80]), strict=True)

    def fit(device):
        return Detector.fit(
            texts,
            labels,
            features=TextFeatures(encoder=str(tmp_path), float32=True, words=0),
            solver=GradientSolver(epochs=1, finetune="all", rank=2, dropout=False, batch_size=32),
            background=False,
            device=device,
            run=TrainingRun(trainer={"precision": "32-true", "num_sanity_val_steps": 0}),
        ).predict_proba(texts[:20])

    with simulated_gpu(kind) as gpu:
        found = fit(None)
    assert_allclose(found, fit("cpu"), atol=2e-3)
    assert not torch.are_deterministic_algorithms_enabled()
    if kind == "cuda":
        assert not gpu.cudnn_attention
        assert len({shape[-2] for shape in gpu.attention_shapes}) <= 8
