"""The L step (section 4.3.1) in closed form, without equation 7's Kronecker matrix."""

import torch
from torch import Tensor

from token_mtl.solver.sparsity import eigh, times

_EXACT_DERIVATIVES = 3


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
    V, diagonal = _diagonalise(eigenvalues, times(S, S.mT), mu)
    L = times(times(cross, times(S.mT, V)) / diagonal, V.mT)
    # Rounding in V would leave dust in the columns of dead rows, whose solution is zero.
    return L * S.any(-1).unsqueeze(-2)


def differentiable_l_step(covariance: Tensor, cross: Tensor, S: Tensor, mu: Tensor) -> Tensor:
    """Equation 6's L from XᵀX / N and XᵀY / N, with exact derivatives up to the third.

    `eigh` has no finite derivative at repeated eigenvalues, as at S = I, so both eigenbases are
    held constant and only serve to solve for the residual. The residual is zero, so these Newton
    steps leave L as it is, but each makes one more order of its derivatives exact. That holds in
    forward and reverse mode alike, which a custom `autograd.Function` could not offer.
    """
    gram, right = S @ S.mT, cross @ S.mT
    eigenvalues, U = torch.linalg.eigh(covariance.detach())
    V, diagonal = _diagonalise(eigenvalues.clamp_min(0).unsqueeze(-1), gram.detach(), mu.detach())

    def solve(residual: Tensor) -> Tensor:
        solution: Tensor = U @ (U.mT @ residual @ V / diagonal) @ V.mT
        return solution

    L = solve(right.detach())
    for _ in range(_EXACT_DERIVATIVES):
        L = L + solve(right - covariance @ L @ gram - mu * L)
    return L


def _diagonalise(eigenvalues: Tensor, gram: Tensor, mu: Tensor) -> tuple[Tensor, Tensor]:
    """V, and λᵢ σⱼ + μ as (..., features, latent)."""
    sigma, V = eigh(gram)
    return V, torch.addcmul(mu, eigenvalues, sigma.clamp_min(0).unsqueeze(-2))
