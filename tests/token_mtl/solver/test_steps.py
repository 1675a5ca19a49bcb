import cvxpy as cp
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.autograd import gradcheck

from tests.conftest import NO_GPU
from tests.token_mtl.oracles import GROUPS, kronecker_l_step, minimise_with_penalty
from token_mtl.solver.fista import row_step_sizes, s_step
from token_mtl.solver.latent import l_step
from token_mtl.solver.proximal import group_membership, prox_sparse_group

MEMBERSHIP = group_membership(GROUPS)


def some_S(kind, rng):
    S = np.eye(6) if kind == "identity" else rng.normal(size=(8 if kind == "tall" else 4, 6))
    if kind == "dead rows":
        S[[0, 2]] = 0
    return S


def tensors(*values, **options):
    return [torch.tensor(value, dtype=torch.float64, **options) for value in values]


@pytest.mark.parametrize("kind", ["random", "identity", "dead rows", "tall"])
@pytest.mark.parametrize("rows", [5, 40])
def test_l_step_equals_the_kronecker_system(kind, rows, device):
    rng = np.random.default_rng(rows)
    X, targets, S = rng.normal(size=(rows, 9)), rng.normal(size=(rows, 6)), some_S(kind, rng)
    eigenvalues, U = np.linalg.eigh(X.T @ X / rows)
    inputs = tensors(eigenvalues[:, None], U.T @ X.T @ targets / rows, S, [[0.3]], device=device)
    L = U @ l_step(*inputs).cpu().numpy()
    assert_allclose(L, kronecker_l_step(X, targets, S, 0.3), atol=1e-12)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("group", "l1"), [(0.7, 0.3), (0, 0.5), (1.1, 0)])
def test_proximal_step_equals_cvxpy(seed, group, l1, device):
    V = np.random.default_rng(seed).normal(size=(5, 6))
    expected = minimise_with_penalty(
        lambda S: cp.sum_squares(S - V) / 2, V.shape, GROUPS, group, l1
    )
    point, *thresholds = tensors(V, group, l1, device=device)
    S = prox_sparse_group(point, MEMBERSHIP.to(device), *thresholds).cpu().numpy()
    assert_allclose(S, expected, atol=1e-4)
    assert (S == 0).any()


def test_proximal_step_gradient_also_where_blocks_vanish():
    inputs = tensors(np.random.default_rng(0).normal(size=(5, 6)), 0.6, 0.5, requires_grad=True)
    assert gradcheck(lambda S, *rest: prox_sparse_group(S, MEMBERSHIP, *rest), inputs)


def regression(seed):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(30, 4)) @ rng.normal(size=(4, 4)) * [1, 10, 0.3, 1]
    return Z, rng.normal(size=(30, 6))


@pytest.mark.parametrize("seed", range(4))
def test_s_step_equals_cvxpy(seed, device):
    Z, Y = regression(seed)
    expected = minimise_with_penalty(
        lambda S: cp.sum_squares(Y - Z @ S) / 60, (4, 6), GROUPS, 0.2 / 2, 0.1 / 2
    )
    *data, beta, gamma = tensors(
        Z.T @ Z / 30, Z.T @ Y / 30, np.zeros((4, 6)), 0.2, 0.1, device=device
    )
    S = s_step(*data, MEMBERSHIP.to(device), beta, gamma, n_steps=3000)
    assert_allclose(S.cpu(), expected, atol=1e-4)


def test_s_step_gradient():
    Z, Y = regression(0)
    inputs = tensors(Z.T @ Z / 30, Z.T @ Y / 30, np.ones((4, 6)), 0.2, 0.1, requires_grad=True)
    assert gradcheck(lambda A, B, S, b, g: s_step(A, B, S, MEMBERSHIP, b, g, n_steps=5), inputs)


@pytest.mark.parametrize("seed", range(10))
def test_row_step_sizes_are_safe(seed):
    Z = torch.tensor(regression(seed)[0]) * torch.tensor([1, 1, seed % 2, 1])
    curvature = torch.diag(1 / row_step_sizes(Z.T @ Z).flatten())
    assert torch.linalg.eigvalsh(curvature - Z.T @ Z).min() > -1e-9


def s_step_inputs(device):
    Z, Y = regression(0)
    *data, beta, gamma = tensors(Z.T @ Z, Z.T @ Y, np.ones((4, 6)), 0.2, 0.1, device=device)
    return *data, MEMBERSHIP.to(device), beta, gamma


def test_fista_reads_no_value_back():
    # Meta tensors have no values, so any attempt to read one raises.
    assert s_step(*s_step_inputs("meta"), n_steps=5).shape == (4, 6)


@NO_GPU
def test_fista_never_waits_for_the_gpu():
    inputs = s_step_inputs("cuda")
    torch.cuda.set_sync_debug_mode("error")
    try:
        S = s_step(*inputs, n_steps=5)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert_allclose(S.cpu(), s_step(*s_step_inputs("cpu"), n_steps=5), atol=1e-10)
