import numpy as np
import pytest
import torch
from scipy import linalg
from torch.testing import assert_close

from tests.token_mtl.oracles import planted
from token_mtl import TokenClassifier
from token_mtl.solver import search, sparsity
from token_mtl.solver.fista import s_step
from token_mtl.solver.proximal import group_membership
from token_mtl.solver.working_set import s_step_on_working_sets


@torch.inference_mode()
def test_sparse_products_and_eigenvectors_equal_dense_ones():
    rng = np.random.default_rng(0)
    blocks = linalg.block_diag(*(rng.normal(size=(n, n)) for n in rng.integers(1, 5, 120)))
    orders = rng.permutation(len(blocks)), rng.permutation(len(blocks))
    B = torch.tensor(np.stack([(blocks @ blocks.T)[order][:, order] for order in orders]))
    A = torch.tensor(rng.normal(size=(7, len(blocks))))
    assert_close(sparsity.times(A, B), A @ B)
    values, vectors = sparsity.eigh(B)
    assert (values.diff() < 0).any()  # The dense way sorts them.
    assert_close(vectors * values[:, None] @ vectors.mT, B)
    assert_close(vectors.mT @ vectors, torch.eye(len(blocks)).double().expand_as(B))


def test_working_sets_reach_the_plain_steps_minimum(device):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(90).repeat(rng.integers(1, 6, 90)))
    Z = torch.tensor(rng.normal(size=(2000, len(groups))), device=device)
    Y = Z + Z.roll(1, 1) / 3 + torch.tensor(rng.normal(size=Z.shape), device=device)
    gram, cross = (Z.T @ Z / 2000)[None], (Z.T @ Y / 2000)[None]
    rest = (
        group_membership(groups).to(device),
        Z.new_full((1, 1, 1), 0.2),
        Z.new_full((1, 1, 1), 0.2),
    )
    S = start = torch.eye(len(groups)).to(Z)[None]
    for _ in range(3):
        S = s_step_on_working_sets(gram, cross, S, *rest, n_steps=15)
    assert start.count_nonzero() < S.count_nonzero() < 0.02 * S.numel()
    assert_close(S, s_step(gram, cross, start, *rest, n_steps=60), atol=1e-5, rtol=0)


@pytest.mark.parametrize("group_size", [4, 60])
def test_a_sample_of_the_labels_finds_a_setting_as_good_as_the_best(group_size, monkeypatch):
    groups = list(np.arange(60) // group_size)
    X, Y = planted(0, rows=400, features=20, groups=groups, noise=1.5, rate=0.15)
    whole = TokenClassifier(groups, cv=3).fit(X, Y)
    monkeypatch.setattr(search, "_SAMPLE_FROM_LABELS", 60)
    monkeypatch.setattr(search, "_SAMPLE_SIZE", 40)
    sampled = TokenClassifier(groups, cv=3).fit(X, Y)
    assert len(sampled.cv_scores_) <= 3
    assert max(sampled.cv_scores_.values()) > 0.99 * max(whole.cv_scores_.values())
