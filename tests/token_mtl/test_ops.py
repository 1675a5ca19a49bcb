import cvxpy as cp
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch import func
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

from tests.token_mtl import oracles
from tests.token_mtl.oracles import GROUPS, planted
from tests.token_mtl.solver.test_steps import some_S, tensors
from token_mtl import TokenClassifier, TokenError, ops

KINDS = ["random", "identity", "dead rows", "tall"]


def problem(kind, rows=9, **options):
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(rows, 3)), rng.normal(size=(rows, 6))
    return tensors(X, Y, some_S(kind, rng), 0.3, **options)


def kronecker(X, Y, S, mu):
    """Equation 7, which autograd differentiates to any order."""
    system = torch.kron(S @ S.T, X.T @ X) / len(X) + mu * torch.eye(len(S) * X.shape[1])
    right = (X.T @ Y @ S.T / len(X)).T.flatten()
    return (torch.linalg.inv(system) @ right).view(len(S), -1).T


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [2, 9])
def test_l_step_solves_equation_6(kind, rows, device):
    inputs = problem(kind, rows)
    L = ops.l_step(*(part.to(device) for part in inputs[:3]), 0.3)
    assert_close(L.cpu(), kronecker(*inputs))


@pytest.mark.parametrize("kind", KINDS)
def test_l_step_has_the_right_first_and_second_derivatives(kind):
    X, Y, S, _ = problem(kind, requires_grad=True)
    # Two penalties share the data, so the gradient must also undo a broadcast.
    inputs = X, Y, S, *tensors([0.3, 2], requires_grad=True)
    assert gradcheck(ops.l_step, inputs, check_forward_ad=True, fast_mode=True)
    assert gradgradcheck(ops.l_step, inputs, fast_mode=True)


@pytest.mark.parametrize("kind", ["identity", "dead rows"])
@pytest.mark.parametrize("outer", [func.jacfwd, func.jacrev])
@pytest.mark.parametrize("inner", [func.jacfwd, func.jacrev])
def test_hessians_through_the_l_step_in_every_mode(kind, outer, inner):
    X, Y, S, mu = problem(kind)
    found, expected = (
        outer(inner(lambda S, step=step: step(X, Y, S, mu).square().sum()))(S)
        for step in (ops.l_step, kronecker)
    )
    assert expected.abs().max() > 0.1
    assert_close(found, expected)


def test_the_third_derivative_of_the_l_step():
    X, Y, S, mu = problem("identity")
    found, expected = (
        func.grad(func.grad(func.grad(lambda mu, step=step: step(X, Y, S, mu).sum())))(mu)
        for step in (ops.l_step, kronecker)
    )
    assert_close(found, expected)


def one_round(X, Y, S, mu):
    L = ops.l_step(X, Y, S, mu)
    S = ops.s_step(X, Y, L, S, GROUPS, 2 * mu, mu / 3, n_steps=3)
    return ops.objective(X, Y, L, S, GROUPS, 2 * mu, mu / 3, mu)


def test_batch_axes_and_vmap_equal_a_loop():
    X, Y, S, _ = problem("random")
    Xs, (mus,) = torch.stack([X, X.flip(0) + 1]), tensors([0.1, 0.3, 1])
    looped = torch.stack([torch.stack([one_round(x, Y, S, mu) for mu in mus]) for x in Xs])
    assert_close(one_round(Xs[:, None], Y, S, mus), looped)
    by_mu = func.vmap(one_round, (None, None, None, 0))
    assert_close(func.vmap(by_mu, (0, None, None, None))(Xs, Y, S, mus), looped)


@pytest.mark.parametrize("kind", ["identity", "dead rows"])
def test_a_whole_round_has_second_derivatives_where_blocks_are_zero(kind):
    X, Y, S, mu = problem(kind)
    curvature = func.hessian(one_round, 3)(X, Y, S, mu)
    slopes = [func.grad(one_round, 3)(X, Y, S, mu + change) for change in (1e-6, -1e-6)]
    assert_close(curvature, (slopes[0] - slopes[1]) / 2e-6, rtol=1e-5, atol=0)
    assert func.hessian(one_round, 2)(X, Y, S, mu).isfinite().all()


def test_the_objective_is_the_classifiers():
    X, Y = planted(0)
    penalties = {"beta": 0.04, "gamma": 0.02, "mu": 0.1}
    model = TokenClassifier(GROUPS, **penalties).fit(X, Y)
    parts = tensors(X - X.mean(0), 2 * (Y - Y.mean(0)), model.L_, model.S_)
    assert ops.objective(*parts, GROUPS, **penalties) == pytest.approx(model.objective_)


def test_the_s_step_and_the_proximal_steps_equal_cvxpy():
    X, Y, S, _ = problem("random", rows=30)
    L = torch.tensor(np.random.default_rng(1).normal(size=(3, 2)))
    Z = (X @ L).numpy()
    best = oracles.minimise_with_penalty(
        lambda S: cp.sum_squares(Y.numpy() - Z @ S) / 60, (2, 6), GROUPS, 0.1, 0.05
    )
    assert_allclose(ops.s_step(X, Y, L, S[:2], GROUPS, 0.2, 0.1, n_steps=500), best, atol=1e-4)
    for found, thresholds in [
        (ops.prox_l1(S, 0.4), (0, 0.4)),
        (ops.prox_group_l21(S, torch.tensor([0, 1, 0, 2, 1, 0]), 0.7), (0.7, 0)),
        (ops.prox_sparse_group(S, GROUPS, 0.7, 0.4), (0.7, 0.4)),
    ]:
        best = oracles.minimise_with_penalty(
            lambda V: cp.sum_squares(V - S.numpy()) / 2, S.shape, GROUPS, *thresholds
        )
        assert_allclose(found, best, atol=1e-4)


def test_float32_and_whole_number_labels():
    X, Y, S, _ = problem("identity")
    L = ops.l_step(X.float(), Y.sign().long(), S.float(), 0.3)
    assert_close(L, kronecker(X, Y.sign(), S, 0.3).float())


def test_mistakes_are_named():
    X, Y, S, _ = problem("random")
    with pytest.raises(TokenError, match="mu must be above 0"):
        ops.l_step(X, Y, S, 0)
    with pytest.raises(TokenError, match="each of the 6 labels"):
        ops.prox_group_l21(S, ["a"], 1)
