"""The paper's operations, on ordinary tensors.

    |Y - X L S|² / 2N  +  β/2 Σ_g Σ_j |S[j, g]|₂  +  γ/2 |S|₁  +  μ/2 |L|²         (equation 5)

X is (..., rows, features), Y is (..., rows, labels), L is (..., features, latent) and S is
(..., latent, labels). The leading batch axes broadcast. A penalty or threshold is a number, or a
tensor with a value for each problem in the batch. `groups` names the group of each label.

Y is used as given; the paper codes it as -1 and +1. Equation 5 has no intercept, so centre X and Y
first to have one. Every operation is differentiable in all its tensors, also twice and under
`torch.func`.
"""

from collections.abc import Hashable, Sequence

import torch
from torch import Tensor

from token_mtl.errors import TokenError
from token_mtl.solver import fista, latent, proximal

__all__ = ["l_step", "objective", "prox_group_l21", "prox_l1", "prox_sparse_group", "s_step"]

Groups = Sequence[Hashable]


def objective(
    X: Tensor,
    Y: Tensor,
    L: Tensor,
    S: Tensor,
    groups: Groups,
    beta: float | Tensor,
    gamma: float | Tensor,
    mu: float | Tensor,
) -> Tensor:
    """Equation 5, with one value for each problem in the batch."""
    beta, gamma, mu = (_per_problem(penalty, X) for penalty in (beta, gamma, mu))
    loss = (Y - X @ L @ S).square().sum((-2, -1)) / (2 * X.shape[-2])
    on_S = proximal.row_penalties(S, _membership(groups, S), beta, gamma).sum((-2, -1))
    return loss + on_S + (mu / 2 * L.square()).sum((-2, -1))


def l_step(X: Tensor, Y: Tensor, S: Tensor, mu: float | Tensor) -> Tensor:
    """The L that minimises equation 5 for this S: the solution of equation 6.

    It costs two symmetric eigendecompositions, of XᵀX and of S Sᵀ. Derivatives are exact up to
    the third, also where eigenvalues repeat, as at S = I. `mu` must be above 0.
    """
    if not isinstance(mu, Tensor) and not mu > 0:
        raise TokenError(f"mu must be above 0, not {mu!r}")
    return latent.differentiable_l_step(*_moments(X, Y), S, _per_problem(mu, X))


def s_step(
    X: Tensor,
    Y: Tensor,
    L: Tensor,
    S: Tensor,
    groups: Groups,
    beta: float | Tensor,
    gamma: float | Tensor,
    n_steps: int = 20,
) -> Tensor:
    """Move S towards the minimum of equation 5 for this L, by `n_steps` steps of FISTA."""
    beta, gamma = _per_problem(beta, X), _per_problem(gamma, X)
    return fista.s_step(*_moments(X @ L, Y), S, _membership(groups, S), beta, gamma, n_steps)


def prox_l1(S: Tensor, threshold: float | Tensor) -> Tensor:
    """The proximal step of `threshold` |S|₁, which moves each entry towards zero."""
    return proximal.prox_l1(S, _per_problem(threshold, S))


def prox_group_l21(S: Tensor, groups: Groups, threshold: float | Tensor) -> Tensor:
    """The proximal step of `threshold` Σ_g Σ_j |S[j, g]|₂, which shortens each block S[j, g]."""
    return proximal.prox_group_l21(S, _membership(groups, S), _per_problem(threshold, S))


def prox_sparse_group(
    S: Tensor, groups: Groups, group_threshold: float | Tensor, l1_threshold: float | Tensor
) -> Tensor:
    """The proximal step of both terms. For a step size t, the thresholds are t β/2 and t γ/2."""
    thresholds = _per_problem(group_threshold, S), _per_problem(l1_threshold, S)
    return proximal.prox_sparse_group(S, _membership(groups, S), *thresholds)


def _moments(X: Tensor, Y: Tensor) -> tuple[Tensor, Tensor]:
    """XᵀX / N and XᵀY / N."""
    n_rows = X.shape[-2]
    return X.mT @ X / n_rows, X.mT @ Y.to(X.dtype) / n_rows


def _per_problem(value: float | Tensor, like: Tensor) -> Tensor:
    """As (..., 1, 1)."""
    if not isinstance(value, Tensor):
        return torch.full((1, 1), value, dtype=like.dtype, device=like.device)
    value = value.to(like.device, like.dtype)
    return value if value.shape[-2:] == (1, 1) else value[..., None, None]


def _membership(groups: Groups, S: Tensor) -> Tensor:
    if len(groups) != S.shape[-1]:
        raise TokenError(f"groups must name a group for each of the {S.shape[-1]} labels")
    return proximal.group_membership(groups).to(S.device, S.dtype)
