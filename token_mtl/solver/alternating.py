"""The paper's alternating minimisation (section 4.3), for a batch of problems at once.

    |Y - X L S - b|² / 2N + β/2 Σ_g Σ_j |S[j, g]|₂ + γ/2 |S|₁ + μ/2 |L|² + α/2 |L S|²

With α = 0 this is equation 5, plus an intercept. A round needs only S: L follows from it.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor

from token_mtl.solver.fista import s_step
from token_mtl.solver.latent import l_step
from token_mtl.solver.proximal import row_penalties
from token_mtl.solver.statistics import Spectrum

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
    beta: Tensor
    gamma: Tensor
    mu: Tensor

    @classmethod
    def cross_product(cls, spectra: Spectrum, penalties: Tensor) -> Self:
        """Each spectrum (one, or a stack) with each row of `penalties`, spectrum by spectrum."""
        n_features, n_labels = spectra.cross.shape[-2:]
        cross = spectra.cross.reshape(-1, n_features, n_labels)
        beta, gamma, mu, alpha = penalties.to(cross).repeat(len(cross), 1).T[..., None, None]
        eigenvalues, cross, y_variance = (
            part.repeat_interleave(len(penalties), dim=0)
            for part in (
                spectra.eigenvalues.reshape(-1, n_features, 1),
                cross,
                spectra.y_variance.sum(-1).reshape(-1, 1, 1),
            )
        )
        return cls(eigenvalues + alpha, cross, y_variance, beta, gamma, mu)

    def best_L(self, S: Tensor) -> Tensor:
        """Uᵀ L for this S."""
        return l_step(self.eigenvalues, self.cross, S, self.mu)


class Progress(NamedTuple):
    """Where each problem stands. All but the first two are (batch, 1, 1)."""

    S: Tensor
    previous_S: Tensor
    objective: Tensor
    streak: Tensor  # rounds in a row that gained more than the tolerance
    rounds: Tensor
    converged: Tensor

    @classmethod
    def start(cls, problems: Problems, n_latent: int) -> Self:
        """Scale S so that the first L step is a mild ridge regression, whatever μ is.

        Settings that are one problem then also follow one path.
        """
        ridge = _STARTING_RIDGE * problems.eigenvalues.mean(-2, keepdim=True)
        scale = torch.where(ridge > 0, problems.mu / ridge, 1.0).sqrt()
        S = scale * _first_directions(problems, ridge, n_latent)
        zero = torch.zeros_like(scale)
        return cls(S, S, zero + torch.inf, zero, zero.long(), zero.bool())


@dataclass(frozen=True)
class Alternation:
    """Runs rounds until one gains less than `tolerance`, as a share of the objective."""

    membership: Tensor
    tolerance: float

    def run(self, problems: Problems, progress: Progress, max_rounds: int) -> Progress:
        """Advance by up to `max_rounds`. A problem leaves the batch once it has converged."""
        result = Progress(*(part.clone() for part in progress))
        active = torch.arange(len(progress.S), device=progress.S.device)
        for _ in range(max_rounds):
            if progress.converged.any():
                _scatter(result, active, progress)
                keep = torch.where(~progress.converged.flatten())[0]
                if not len(keep):
                    return result
                active = active[keep]
                problems = Problems(*(part[keep] for part in problems))
                progress = Progress(*(part[keep] for part in progress))
            progress = self.round(problems, progress)
        _scatter(result, active, progress)
        return result

    def round(self, problems: Problems, progress: Progress) -> Progress:
        """One L step and one S step, from a point ahead of S while rounds keep paying.

        A step from ahead that raises the objective is discarded. Only a step from S itself,
        which cannot raise it, may declare convergence.
        """
        momentum = progress.streak / (progress.streak + 3)
        ahead = torch.lerp(progress.S, progress.previous_S, -momentum) * (progress.S != 0)
        S, objective = self._descend(problems, ahead)
        accepted = objective <= progress.objective
        gained = progress.objective - objective > self.tolerance * objective.abs()
        return Progress(
            S=torch.where(accepted, S, progress.S),
            previous_S=torch.where(progress.rounds > 0, progress.S, S),
            objective=torch.where(accepted, objective, progress.objective),
            streak=(progress.streak + 1) * gained,
            rounds=progress.rounds + 1,
            converged=~gained & (progress.streak == 0),
        )

    def _descend(self, problems: Problems, S: Tensor) -> tuple[Tensor, Tensor]:
        beta, gamma = problems.beta, problems.gamma
        L = problems.best_L(S)
        gram, cross = L.mT @ (problems.eigenvalues * L), L.mT @ problems.cross
        l_penalties = problems.mu / 2 * L.square().sum(-2).unsqueeze(-1)

        c = balance(l_penalties, row_penalties(S, self.membership, beta, gamma))
        gram, cross, l_penalties = c * gram * c.mT, c * cross, c.square() * l_penalties
        S = s_step(gram, cross, S / c, self.membership, beta, gamma, _FISTA_STEPS)

        loss = problems.y_variance / 2 + (S * (gram @ S / 2 - cross)).sum((-2, -1), keepdim=True)
        l_penalties = l_penalties * S.any(-1, keepdim=True)
        s_penalties = row_penalties(S, self.membership, beta, gamma)
        c = balance(l_penalties, s_penalties)
        return S / c, loss + (c.square() * l_penalties + s_penalties / c).sum(-2, keepdim=True)


def balance(l_penalties: Tensor, s_penalties: Tensor) -> Tensor:
    """The best c for each latent feature, whose L column times c and S row over c fit alike.

    It minimises c² `l_penalties` + `s_penalties` / c.
    """
    both = (l_penalties > 0) & (s_penalties > 0)
    return (torch.where(both, s_penalties, 2.0) / torch.where(both, 2 * l_penalties, 2.0)) ** (
        1 / 3
    )


def _first_directions(problems: Problems, ridge: Tensor, n_latent: int) -> Tensor:
    """A latent feature per label if there are enough; otherwise, and next, principal ones."""
    batch, _, n_labels = problems.cross.shape
    identity = torch.eye(n_labels).to(problems.cross).expand(batch, -1, -1)
    if n_latent == n_labels:
        return identity
    weights = problems.cross / torch.where(ridge > 0, problems.eigenvalues + ridge, 1.0)
    principal = torch.linalg.eigh(problems.cross.mT @ weights).eigenvectors.mT.flip(-2)
    rows = principal if n_latent < n_labels else torch.cat([identity, principal], dim=-2)
    return torch.nn.functional.pad(rows[:, :n_latent], (0, 0, 0, max(0, n_latent - rows.shape[1])))


def _scatter(whole: Progress, positions: Tensor, part: Progress) -> None:
    for target, values in zip(whole, part, strict=True):
        target[positions] = values
