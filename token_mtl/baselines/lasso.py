"""The convex baselines of section 6.3, along a path of penalties.

    |Y - X W|² / 2N + penalty · Ω(W)

Ω is |W|₁ for MTL-Lasso and the l2,1 norm of equation 3 for MTFL. ADMM alternates an exact ridge
solve with the proximal step, so correlated features do not slow it as they do coordinate descent.
"""

import warnings
from collections.abc import Iterable

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.solver.proximal import prox_group_l21, prox_l1
from token_mtl.solver.statistics import Spectrum

PATH = 2.0 ** -np.arange(1, 8)  # fractions of the penalty that zeroes every weight

_RHO = 5.0  # ADMM's step at the top of the path; it falls with the root of the penalty
_RELAXATION = 1.7
_STEPS_PER_CHECK = 10
_MAX_CHECKS = 300


class LassoPath:
    """Solves for one spectrum, or for a stack of them at once.

    Args:
        joint: True for MTFL, where all labels share their features; False for MTL-Lasso.
        tolerance: On the duality gap, as a fraction of the labels' variance, as in scikit-learn.
    """

    def __init__(self, spectrum: Spectrum, joint: bool, tolerance: float = 1e-4) -> None:
        self._joint, self._tolerance = joint, tolerance
        self._total = spectrum.y_variance.sum(-1)[..., None, None]
        covariance = spectrum.basis * spectrum.eigenvalues.mT @ spectrum.basis.mT
        variance = covariance.diagonal(0, -2, -1).unsqueeze(-1)
        # In standardised features one step size suits all, and the penalty carries the scale.
        self._scale = torch.where(variance > 1e-14 * variance.max(), variance.rsqrt(), 1.0)
        self._gram = self._scale * covariance * self._scale.mT
        self._cross = self._scale * (spectrum.basis @ spectrum.cross)
        eigenvalues, self._basis = torch.linalg.eigh(self._gram)
        self._eigenvalues = eigenvalues.clamp_min(0).unsqueeze(-1)

    @property
    def largest_penalty(self) -> float:
        """From here on, W is zero."""
        return float(self._sizes(self._cross / self._scale).max())

    def solve(self, penalties: Iterable[float]) -> Tensor:
        """W for each penalty, (..., penalties, features, labels). Give the largest first."""
        W, dual, path = torch.zeros_like(self._cross), self._cross, []
        for penalty in penalties:
            W, dual = self._admm(
                penalty * self._scale, W, dual, penalty / (self.largest_penalty or 1)
            )
            path.append(W * self._scale)
        return torch.stack(path, dim=-3)

    def _admm(
        self, weights: Tensor, W: Tensor, dual: Tensor, depth: float
    ) -> tuple[Tensor, Tensor]:
        rho = _RHO * min(depth, 1) ** 0.5
        inverse = self._basis / (self._eigenvalues + rho).mT @ self._basis.mT
        ridge, inverse = inverse @ self._cross, inverse * rho
        # `slack` is the dual variable over ρ; clipping makes the last solution's feasible here.
        slack = (dual - self._prox(dual, weights)) / rho
        for _ in range(_MAX_CHECKS):
            for _ in range(_STEPS_PER_CHECK):
                smooth = ridge + inverse @ (W - slack)
                slack += torch.lerp(W, smooth, _RELAXATION)
                W = self._prox(slack, weights / rho)
                slack -= W
            if (self._duality_gap(weights, W, smooth) <= self._tolerance * self._total).all():
                break
        else:
            warnings.warn("a baseline stopped before converging", ConvergenceWarning, stacklevel=3)
        return W, slack * rho

    def _duality_gap(self, weights: Tensor, W: Tensor, smooth: Tensor) -> Tensor:
        """The residual of the ridge solve, scaled until it is feasible, is the dual point."""
        primal = self._squared_error(W, self._cross - self._gram @ W) / 2
        primal += _inner(weights, self._sizes(W))
        correlation = self._cross - self._gram @ smooth
        shrink = 1 / (self._sizes(correlation) / weights).amax((-2, -1), keepdim=True).clamp_min(1)
        dual = shrink * (self._total - _inner(smooth, self._cross))
        gap: Tensor = primal - dual + shrink**2 * self._squared_error(smooth, correlation) / 2
        return gap

    def _squared_error(self, W: Tensor, correlation: Tensor) -> Tensor:
        return self._total - _inner(W, self._cross + correlation)

    def _sizes(self, W: Tensor) -> Tensor:
        return W.square().sum(-1, keepdim=True).sqrt() if self._joint else W.abs()

    def _prox(self, W: Tensor, threshold: Tensor) -> Tensor:
        if self._joint:
            return prox_group_l21(W, W.new_ones(W.shape[-1], 1), threshold)
        return prox_l1(W, threshold)


def _inner(a: Tensor, b: Tensor) -> Tensor:
    return (a * b).sum((-2, -1), keepdim=True)
