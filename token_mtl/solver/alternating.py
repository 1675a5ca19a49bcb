"""The paper's alternating minimisation (section 4.3), for a batch of problems at once.

    |Y - X L S - b|² / 2N + β/2 Σ_g Σ_j |S[j, g]|₂ + γ/2 |S|₁ + μ/2 |L|² + α/2 |L S|²

With α = 0 this is equation 5, plus an intercept. L follows from S, so only S is kept.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor

from token_mtl.solver.latent import l_step
from token_mtl.solver.proximal import row_penalties
from token_mtl.solver.sparsity import times
from token_mtl.solver.statistics import Spectrum
from token_mtl.solver.working_set import s_step_on_working_sets

_FISTA_STEPS = 6
_STARTING_RIDGE = 0.1  # of the mean eigenvalue


class Penalties(NamedTuple):
    """The weights of the four penalties."""

    beta: float
    gamma: float
    mu: float
    alpha: float = 0.0


class Problems(NamedTuple):
    """Independent problems along a leading axis, in the eigenbasis of their data."""

    eigenvalues: Tensor  # λ + α, (batch, features, 1)
    cross: Tensor  # (batch, features, labels)
    y_variance: Tensor  # summed over labels; this and the rest are (batch, 1, 1)
    mean_eigenvalue: Tensor  # with α
    beta: Tensor
    gamma: Tensor
    mu: Tensor

    @classmethod
    def cross_product(cls, spectra: Spectrum, penalties: Tensor) -> Self:
        """Each spectrum (one, or a stack) with each row of `penalties`, spectrum by spectrum."""
        n_features, n_labels = spectra.cross.shape[-2:]
        cross = spectra.cross.reshape(-1, n_features, n_labels)
        beta, gamma, mu, alpha = penalties.to(cross).repeat(len(cross), 1).T[..., None, None]
        eigenvalues, cross, y_variance, mean = (
            part.repeat_interleave(len(penalties), dim=0)
            for part in (
                spectra.eigenvalues.reshape(-1, n_features, 1),
                cross,
                spectra.y_variance.sum(-1).reshape(-1, 1, 1),
                spectra.mean_eigenvalue.reshape(-1, 1, 1),
            )
        )
        return cls(eigenvalues + alpha, cross, y_variance, mean + alpha, beta, gamma, mu)

    @classmethod
    def single(cls, spectrum: Spectrum, penalties: Penalties) -> Self:
        return cls.cross_product(spectrum, spectrum.cross.new_tensor([penalties]))

    def best_L(self, S: Tensor) -> Tensor:
        """Uᵀ L for this S."""
        return l_step(self.eigenvalues, self.cross, S, self.mu)


class Iterate(NamedTuple):
    """An S, and what the S step needs to know of the latent features Z = X L that suit it best."""

    S: Tensor  # (batch, latent, labels)
    gram: Tensor  # ZᵀZ / N + α LᵀL, (batch, latent, latent)
    cross: Tensor  # ZᵀY / N, (batch, latent, labels)
    l_penalties: Tensor  # μ/2 |L[:, j]|², (batch, latent, 1)
    objective: Tensor  # (batch, 1, 1)


class Progress(NamedTuple):
    """Where each problem stands."""

    best: Iterate
    last_s_step: Tensor  # its result, before momentum was added
    streak: Tensor  # rounds in a row that gained more than the tolerance
    converged: Tensor  # these two are (batch, 1, 1)

    def flatten(self) -> list[Tensor]:
        return [*self.best, self.last_s_step, self.streak, self.converged]

    @classmethod
    def unflatten(cls, tensors: Iterable[Tensor]) -> Self:
        *best, last_s_step, streak, converged = tensors
        return cls(Iterate(*best), last_s_step, streak, converged)


@dataclass(frozen=True)
class Alternation:
    """Runs rounds until one gains less than `tolerance`, as a fraction of the objective."""

    membership: Tensor
    n_latent: int
    tolerance: float
    max_rounds: int

    @torch.inference_mode()
    def start(self, problems: Problems) -> Progress:
        """Scale S so that the first L is that of a mild ridge regression, whatever μ is.

        Settings that are one problem then also follow one path.
        """
        ridge = _STARTING_RIDGE * problems.mean_eigenvalue
        scale = torch.where(ridge > 0, problems.mu / ridge, 1.0).sqrt()
        S = scale * _first_directions(problems, ridge, self.n_latent)
        zero = torch.zeros_like(scale)
        return Progress(self._l_step(problems, S), S, zero, zero.bool())

    @torch.inference_mode()
    def run(self, problems: Problems) -> Progress:
        """From the start to the end. A problem leaves the batch once it has converged."""
        progress = self.start(problems)
        result = Progress.unflatten(map(torch.clone, progress.flatten()))
        active = torch.arange(len(problems.mu), device=problems.mu.device)
        for _ in range(self.max_rounds):
            if progress.converged.any():
                _scatter(result, active, progress)
                keep = torch.where(~progress.converged.flatten())[0]
                if not len(keep):
                    return result
                active = active[keep]
                problems = Problems(*(part[keep] for part in problems))
                progress = Progress.unflatten(part[keep] for part in progress.flatten())
            progress = self.round(problems, progress)
        _scatter(result, active, progress)
        return result

    @torch.inference_mode()
    def round(self, problems: Problems, progress: Progress) -> Progress:
        """An S step, carried further by momentum, and then an L step.

        A round that overshoots is discarded. Only one without momentum, which cannot raise
        the objective, may declare convergence.
        """
        best, streak = progress.best, progress.streak
        S = self._s_step(problems, best)
        ahead = torch.lerp(S, progress.last_s_step, -streak / (streak + 3)) * (S != 0)
        new = self._l_step(problems, ahead)
        gain = best.objective - new.objective
        improved = gain > self.tolerance * new.objective.abs()
        return Progress(
            best=Iterate(*(torch.where(gain >= 0, a, b) for a, b in zip(new, best, strict=True))),
            last_s_step=S,
            streak=(streak + 1) * improved,
            converged=~improved & (streak == 0),
        )

    def _l_step(self, problems: Problems, S: Tensor) -> Iterate:
        L = problems.best_L(S)
        gram, cross = L.mT @ (problems.eigenvalues * L), L.mT @ problems.cross
        l_penalties = problems.mu / 2 * L.square().sum(-2).unsqueeze(-1)
        explained = (S * (cross - times(gram, S) / 2)).sum((-2, -1), keepdim=True)
        loss = problems.y_variance / 2 - explained
        penalty = (l_penalties + self._s_penalties(problems, S)).sum(-2, keepdim=True)
        return Iterate(S, gram, cross, l_penalties, loss + penalty)

    def _s_step(self, problems: Problems, start: Iterate) -> Tensor:
        """Balance first: at a poor scale, the step would zero rows that can never return."""
        c = balance(start.l_penalties, self._s_penalties(problems, start.S))
        gram, cross, S = c * start.gram * c.mT, c * start.cross, start.S / c
        penalties = problems.beta, problems.gamma
        S = s_step_on_working_sets(gram, cross, S, self.membership, *penalties, _FISTA_STEPS)
        return S / balance(c.square() * start.l_penalties, self._s_penalties(problems, S))

    def _s_penalties(self, problems: Problems, S: Tensor) -> Tensor:
        return row_penalties(S, self.membership, problems.beta, problems.gamma)


def balance(l_penalties: Tensor, s_penalties: Tensor) -> Tensor:
    """The best c for each latent feature, whose L column times c and S row over c fit alike.

    It minimises c² `l_penalties` + `s_penalties` / c.
    """
    both = (l_penalties > 0) & (s_penalties > 0)
    ratio = torch.where(both, s_penalties, 1.0) / torch.where(both, 2 * l_penalties, 1.0)
    return ratio ** (1 / 3)


def _first_directions(problems: Problems, ridge: Tensor, n_latent: int) -> Tensor:
    """One latent feature per label, then any others along the labels' principal directions.

    With fewer latent features than labels, all of them follow those directions.
    """
    batch, _, n_labels = problems.cross.shape
    identity = torch.eye(n_labels).to(problems.cross).expand(batch, -1, -1)
    if n_latent == n_labels:
        return identity
    weights = problems.cross / torch.where(ridge > 0, problems.eigenvalues + ridge, 1.0)
    principal = torch.linalg.eigh(problems.cross.mT @ weights).eigenvectors.mT.flip(-2)
    rows = principal if n_latent < n_labels else torch.cat([identity, principal], dim=-2)
    return torch.nn.functional.pad(rows[:, :n_latent], (0, 0, 0, max(0, n_latent - rows.shape[1])))


def _scatter(whole: Progress, positions: Tensor, part: Progress) -> None:
    for target, values in zip(whole.flatten(), part.flatten(), strict=True):
        target[positions] = values
