"""FISTA for a batch of penalised quadratics, and the S step (section 4.3.2) built on it."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from token_mtl.solver.proximal import prox_sparse_group
from token_mtl.solver.sparsity import times


def fista(proximal_gradient: Callable[[Tensor], Tensor], start: Tensor, n_steps: int) -> Tensor:
    """Accelerate a proximal gradient step (Beck and Teboulle, 2009).

    The number of steps is fixed, so the host never waits for a value from the device.
    """
    current = lookahead = start
    t = 1.0
    for _ in range(n_steps):
        previous, current = current, proximal_gradient(lookahead)
        t, previous_t = (1 + math.sqrt(1 + 4 * t * t)) / 2, t
        lookahead = torch.lerp(current, previous, (1 - previous_t) / t)
    return current


def s_step(
    gram: Tensor,
    cross: Tensor,
    start: Tensor,
    membership: Tensor,
    beta: Tensor,
    gamma: Tensor,
    n_steps: int,
) -> Tensor:
    """Minimise equation 5 over S, with the latent features Z = X L fixed.

    Args:
        gram: ZᵀZ / N, (..., latent, latent).
        cross: ZᵀY / N, (..., latent, labels).
        start: The S to start from, (..., latent, labels).
        membership: (labels, groups).
        beta, gamma: (..., 1, 1).
        n_steps: Steps of FISTA.
    """
    step = row_step_sizes(gram)
    # S - step * (gram @ S - cross), with all that does not depend on S worked out once.
    keep = torch.eye(gram.shape[-1], dtype=gram.dtype, device=gram.device) - step * gram
    pull = step * cross
    group, l1 = step * beta / 2, step * gamma / 2
    return fista(
        lambda S: prox_sparse_group(times(keep, S) + pull, membership, group, l1), start, n_steps
    )


def row_step_sizes(gram: Tensor) -> Tensor:
    """A safe step for each row of S, as (..., latent, 1).

    The penalty is a sum over rows, so each row may step by its own curvature, in place of
    equation 21's single constant. With M the correlations of the latent features,
    λmax(M) diag(gram) dominates `gram`, and λmax(M) ≤ |M⁴|^¼ takes only two products.
    """
    variance = gram.diagonal(dim1=-2, dim2=-1).unsqueeze(-1)
    variance = torch.where(variance > torch.finfo(gram.dtype).tiny ** 0.5, variance, 1.0)
    scale = variance.rsqrt()
    fourth_power = torch.linalg.matrix_power(scale * gram * scale.mT, 4)
    largest = fourth_power.square().sum((-2, -1), keepdim=True).clamp_min(1.0) ** (1 / 8)
    return torch.reciprocal(largest * variance)
