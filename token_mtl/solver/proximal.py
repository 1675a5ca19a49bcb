"""The penalty on S in equation 5, β/2 Σ_g Σ_j |S[j, g]|₂ + γ/2 |S|₁, and its proximal step.

`membership` is the (labels, groups) matrix of zeros and ones whose columns are the diagonals
of the paper's V_g. All other arguments may carry leading batch axes.
"""

from collections.abc import Hashable, Sequence

import torch
from torch import Tensor

_NEWTON_STEPS = 8


def group_membership(groups: Sequence[Hashable]) -> Tensor:
    """The (labels, groups) matrix for labels whose groups are named in order."""
    if isinstance(groups, Tensor):
        groups = groups.tolist()  # A tensor's elements are hashed by identity.
    column = {group: index for index, group in enumerate(dict.fromkeys(groups))}
    return torch.eye(len(column), dtype=torch.float64)[[column[group] for group in groups]]


def block_norms(S: Tensor, membership: Tensor) -> Tensor:
    """|S[j, g]|₂ as (..., latent, groups)."""
    squares = S.square() @ membership
    nonzero = squares > 0  # The root of an all-zero block would have no finite derivative.
    return torch.where(nonzero, squares, 1.0).sqrt() * nonzero


def row_penalties(S: Tensor, membership: Tensor, beta: Tensor, gamma: Tensor) -> Tensor:
    """Each latent feature's part of the penalty, as (..., latent, 1)."""
    group_term = block_norms(S, membership).sum(-1, keepdim=True)
    return (beta * group_term + gamma * S.abs().sum(-1, keepdim=True)) / 2


def prox_l1(S: Tensor, threshold: Tensor) -> Tensor:
    """Move each entry towards zero by `threshold`."""
    return S - S.clamp(-threshold, threshold)


def prox_group_l21(S: Tensor, membership: Tensor, threshold: Tensor) -> Tensor:
    """Shorten each block S[j, g] by `threshold`, which is constant along a row."""
    squares = S.square() @ membership
    survives = squares > threshold.square()
    kept = 1 - threshold * torch.where(survives, squares, 1.0).rsqrt()
    return S * ((kept * (survives | (threshold == 0))) @ membership.T)


def prox_sparse_group(S: Tensor, membership: Tensor, group: Tensor, l1: Tensor) -> Tensor:
    """The proximal step of both terms. Composing them is exact, as entries nest in blocks."""
    return prox_group_l21(prox_l1(S, l1), membership, group)


def prox_sparse_group_scaled(
    S: Tensor, membership: Tensor, group: float, l1: float, steps: Tensor
) -> Tensor:
    """The same step where each entry has a step size of its own, as under Adam.

    After soft-thresholding to u, a block of norm r has entries u r / (r + step · group). So r
    solves |u / (r + step · group)| = 1, whose reciprocal is concave and nearly linear in r:
    Newton's method climbs to it from zero, and stays at zero if the block vanishes.
    """
    u = prox_l1(S, steps * l1)
    if not group:
        return u
    reach, r = steps * group, torch.zeros_like(S)
    for _ in range(_NEWTON_STEPS):
        ratios = u / (r + reach)
        norms = block_norms(ratios, membership)
        slopes = (ratios.square() / (r + reach)) @ membership
        climb = ((norms - 1) * norms.square()).relu() / slopes.clamp_min(torch.finfo(S.dtype).tiny)
        r = r + climb @ membership.T
    return u * r / (r + reach)
