"""Which penalties to try.

(β, γ, μ) and (cβ, cγ, μ/c²) are one problem, as c moves between L and S. What matters is the
strength μ (β + γ)² and β's fraction of β + γ.
"""

import math
from collections.abc import Sequence
from itertools import product

import torch
from torch import Tensor

from token_mtl.solver.alternating import Penalties

Choice = float | Sequence[float] | None

# Shrinkage to try, in units of the best ridge penalty: α, then that of the paper's terms.
_SHRINKAGES = {
    1: (1 / 32, 1 / 4),
    2: (1 / 32,),
    1 / 2: (1 / 32, 1 / 4, 1 / 2),
    1 / 4: (1 / 32, 1 / 4, 1 / 2, 1),
    0: (1 / 4, 0.4, 0.65, 1, 1.6, 2.5),
}
_GROUP_FRACTIONS = (0.9, 0.5)


def given_grid(beta: Choice, gamma: Choice, mu: Choice, alpha: Choice) -> list[Penalties] | None:
    """Every combination of the values given, or None if the data must supply some."""
    if beta is None or gamma is None or mu is None:
        return None
    axes = (values(choice) for choice in (beta, gamma, mu, 0.0 if alpha is None else alpha))
    return [Penalties(*setting) for setting in product(*axes)]


def derived_grid(
    beta: Choice, gamma: Choice, mu: Choice, alpha: Choice, ridge: float, weight_norm: float
) -> list[Penalties]:
    """Fill in the penalties left at None, to shrink about as much as the best ridge does.

    A label with its own latent feature and weights w is shrunk as if by a ridge penalty of
    (strength / 4)^⅓ / |w|^(4/3), which gives the strength for each shrinkage.

    Args:
        ridge: The best penalty for ridge regression.
        weight_norm: A typical |w| under it.
    """
    pairs = [(a * ridge, shrinkage) for a, row in _SHRINKAGES.items() for shrinkage in row]
    if alpha is not None:
        pairs = list(product(values(alpha), dict.fromkeys(shrinkage for _, shrinkage in pairs)))
    given = product(*([None] if choice is None else values(choice) for choice in (beta, gamma, mu)))
    grid = []
    for (b, g, m), (a, shrinkage), fraction in product(given, pairs, _GROUP_FRACTIONS):
        strength = 4 * (shrinkage * ridge) ** 3 * weight_norm**4
        grid.append(Penalties(*_complete(b, g, m, strength, fraction, ridge), a))
    return grid


def distinct_problems(grid: Sequence[Penalties]) -> tuple[Tensor, Tensor]:
    """One setting for each problem, (problems, 4), and each grid point's row among them."""
    keys = [tuple(f"{value:.9e}" for value in _invariants(setting)) for setting in grid]
    settings = dict(zip(keys, grid, strict=True))
    row = {key: index for index, key in enumerate(settings)}
    rows = torch.tensor([row[key] for key in keys])
    return torch.tensor(list(settings.values()), dtype=torch.float64), rows


def values(choice: float | Sequence[float]) -> list[float]:
    return torch.tensor(choice, dtype=torch.float64).flatten().tolist()


def _complete(
    beta: float | None,
    gamma: float | None,
    mu: float | None,
    strength: float,
    fraction: float,
    ridge: float,
) -> tuple[float, float, float]:
    if mu is None and beta:
        total = beta / fraction
    elif mu is None and gamma:
        total = gamma / (1 - fraction)
    else:
        total = math.sqrt(strength / (mu or ridge))
    if beta is None:
        beta = total if gamma == 0 else total * fraction
    if gamma is None:
        gamma = total if beta == 0 else total * (1 - fraction)
    return beta, gamma, mu or (strength / (beta + gamma) ** 2 if beta + gamma else ridge)


def _invariants(setting: Penalties) -> tuple[float, ...]:
    beta, gamma, mu, alpha = setting
    return (mu * beta**2, mu * gamma**2, alpha) if beta + gamma else setting
