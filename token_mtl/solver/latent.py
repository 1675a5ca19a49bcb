"""The L step (section 4.3.1) in closed form, without equation 7's Kronecker matrix."""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable


def l_step(eigenvalues: Tensor, cross: Tensor, S: Tensor, mu: Tensor) -> Tensor:
    """Solve equation 6, (XᵀX / N) L S Sᵀ + μ L = XᵀY Sᵀ / N, in the eigenbasis of XᵀX.

    With XᵀX / N = U diag(λ) Uᵀ and S Sᵀ = V diag(σ) Vᵀ, the system is diagonal in Uᵀ L V.

    Args:
        eigenvalues: λ, (..., features, 1).
        cross: Uᵀ XᵀY / N, (..., features, labels).
        S: (..., latent, labels).
        mu: (..., 1, 1).

    Returns:
        Uᵀ L, (..., features, latent).
    """
    L: Tensor = _LStep.apply(eigenvalues, cross, S, mu)  # type: ignore[no-untyped-call]
    return L


class _LStep(torch.autograd.Function):
    """Differentiates the equation, as `eigh` has no finite gradient at repeated eigenvalues."""

    @staticmethod
    def forward(ctx: Any, eigenvalues: Tensor, cross: Tensor, S: Tensor, mu: Tensor) -> Tensor:
        sigma, V = torch.linalg.eigh(S @ S.mT)
        diagonal = torch.addcmul(mu, eigenvalues, sigma.clamp_min(0).unsqueeze(-2))
        L: Tensor = (cross @ (S.mT @ V) / diagonal) @ V.mT
        # Rounding in V would leave dust in the columns of dead rows, whose solution is zero.
        L *= S.any(-1).unsqueeze(-2)
        ctx.save_for_backward(eigenvalues, cross, S, V, diagonal, L)
        return L

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        eigenvalues, cross, S, V, diagonal, L = ctx.saved_tensors
        # The system is symmetric, so its adjoint is one more solve.
        adjoint = (grad @ V / diagonal) @ V.mT
        adjoint_weights, weights = adjoint @ S, L @ S
        return (
            -(adjoint_weights * weights).sum(-1, keepdim=True),
            adjoint_weights,
            adjoint.mT @ (cross - eigenvalues * weights) - L.mT @ (eigenvalues * adjoint_weights),
            -(adjoint * L).sum((-2, -1), keepdim=True),
        )
