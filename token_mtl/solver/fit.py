"""One fit by the alternating solver, in stages that can be paused and resumed."""

import copy
import math
import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.solver.alternating import Alternation, Penalties, Problems, Progress
from token_mtl.solver.grid import Choice, derived_grid, given_grid, values
from token_mtl.solver.leave_one_out import LeaveOneOut
from token_mtl.solver.search import CrossValidation
from token_mtl.solver.statistics import Spectrum, Statistics
from token_mtl.solver.team import ALONE, Team


@dataclass(frozen=True)
class AlternatingSolver:
    """The settings of the paper's solver.

    A penalty is a number, a list of numbers to choose from, or None to find it from the data.

    Args:
        beta: On the l2,1 norm of S by group, for latent features that a group shares.
        gamma: On the l1 norm of S, for latent features specific to a label.
        mu: On |L|².
        alpha: On |L S|², which is not in the paper. None means 0 if the other three are given.
        cv: Folds for choosing among penalties.
        tol: Converged when a round lowers the objective by less than this share.
        max_rounds: Stop here, with a warning, if not converged.
        seed: For dealing the rows to folds.
    """

    beta: Choice = None
    gamma: Choice = None
    mu: Choice = None
    alpha: Choice = None
    cv: int = 5
    tol: float = 1e-5
    max_rounds: int = 500
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("beta", "gamma", "mu", "alpha", "tol"):
            if name == "tol" or getattr(self, name) is not None:
                check_numbers(name, getattr(self, name), positive=name == "mu")
        for name, least in (("cv", 2), ("max_rounds", 1), ("seed", 0)):
            check_count(name, getattr(self, name), least)


class Outcome(NamedTuple):
    """How a fit ended."""

    penalties: Penalties
    cv_scores: dict[Penalties, float]
    objective: float
    rounds: int
    converged: bool


class Solution(NamedTuple):
    L: Tensor
    S: Tensor
    intercept: Tensor
    held_out_scores: Tensor  # of each training row, by an L that was fitted without it
    outcome: Outcome


class AlternatingFit:
    """`gather` each batch, `choose_penalties`, `alternate` until `finished`, take the `weights`.

    Each member of the team gathers its own rows, and all end with the model of all the rows.
    """

    _progress: Progress

    def __init__(
        self, solver: AlternatingSolver, membership: Tensor, n_latent: int, team: Team = ALONE
    ) -> None:
        self.solver, self.team = solver, team
        self._alternation = Alternation(membership.double(), solver.tol)
        self._n_latent = n_latent
        self._choices = solver.beta, solver.gamma, solver.mu, solver.alpha
        self._grid = given_grid(*self._choices)
        # None until they are chosen, if there is a choice.
        self.penalties = self._grid[0] if self._grid and len(self._grid) == 1 else None
        self.statistics: Statistics | None = None
        self.cv_scores: dict[Penalties, float] = {}

    def alone(self) -> Self:
        """A copy that goes on without the team."""
        fit = copy.copy(self)
        fit.team = ALONE
        return fit

    @property
    def derives_penalties(self) -> bool:
        return self._grid is None

    def gather(self, X: Design, Y: Tensor, positions: np.ndarray | None = None) -> None:
        """`positions` are the rows' places in all the data. One below zero leaves its row out."""
        if self.statistics is None:
            n_folds = 1 if self.penalties else self.solver.cv
            self.statistics = Statistics.empty(X, Y.shape[1], n_folds, self.solver.seed)
            self.statistics.origin = self.team.gather(self.statistics.origin)[0]
        if positions is not None and not (kept := positions >= 0).all():
            X, Y, positions = X[kept], Y[torch.from_numpy(kept)], positions[kept]
        self.statistics.add(X, Y, positions)

    def choose_penalties(self) -> None:
        """Cross-validate if there is a choice, and set up the problem on all the rows."""
        statistics, self.statistics, team = self.statistics, None, self.team
        if statistics:
            statistics.add_up(team)
        if statistics is None or statistics.rows < 2:
            raise TokenError("training needs more than 1 sample")
        if not self.penalties:
            self.cross_validate(
                CrossValidation(statistics.training_spectra(team), statistics.held_out(), team)
            )
        self.set_up(team.once(statistics.spectrum))

    def cross_validate(self, folds: CrossValidation) -> None:
        grid = self._grid
        if grid is None:
            grid = derived_grid(*self._choices, *folds.best_ridge())
            grid = folds.finalists(grid, self._alternation, self._n_latent)
            folds = folds.enough_folds()
        scores = folds.scores(grid, self._alternation, self._n_latent, self.solver.max_rounds)
        self.cv_scores = dict(zip(grid, scores.tolist(), strict=True))
        self.penalties = max(grid, key=self.cv_scores.__getitem__)

    def set_up(self, spectrum: Spectrum) -> None:
        self._spectrum, self._problem = spectrum, Problems.single(spectrum, self._chosen)
        self._progress = self._alternation.start(self._problem, self._n_latent)

    def alternate(self, max_rounds: int) -> None:
        """Run up to this many more rounds."""
        allowed = min(max_rounds, self.solver.max_rounds - self.rounds)
        self._progress = self.team.once(
            lambda: self._alternation.run(self._problem, self._progress, allowed)
        )

    @property
    def rounds(self) -> int:
        return int(self._progress.rounds)

    @property
    def objective(self) -> float:
        return float(self._progress.best.objective)

    @property
    def converged(self) -> bool:
        return bool(self._progress.converged)

    @property
    def finished(self) -> bool:
        return self.converged or self.rounds >= self.solver.max_rounds

    def warn_unless_converged(self) -> None:
        if not self.converged:
            message = f"stopped after {self.rounds} rounds, before converging"
            hint = "; raise max_rounds" if self.finished else ""
            warnings.warn(message + hint, ConvergenceWarning, stacklevel=3)

    def weights(self) -> tuple[Tensor, Tensor, Tensor]:
        """L, S and the intercept, as they stand."""
        S = self._progress.best.S[0]
        L = self._spectrum.basis @ self._problem.best_L(self._progress.best.S)[0]
        return L, S, self._spectrum.y_mean - self._spectrum.x_mean @ L @ S

    def leave_one_out(self) -> LeaveOneOut:
        """For the model as it stands."""
        return LeaveOneOut(self._spectrum, self._chosen, self._progress.best.S[0])

    def outcome(self) -> Outcome:
        return Outcome(self._chosen, self.cv_scores, self.objective, self.rounds, self.converged)

    def state_dict(self) -> dict[str, Any]:
        """After `choose_penalties`: tensors and plain values, which load with `weights_only`."""
        return {
            "spectrum": vars(self._spectrum),
            "penalties": list(self._chosen),
            "progress": self._progress.flatten(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        device = self._alternation.membership.device
        spectrum = Spectrum(**{name: part.to(device) for name, part in state["spectrum"].items()})
        self.penalties = Penalties(*state["penalties"])
        self.set_up(spectrum)
        self._progress = Progress.unflatten(part.to(device) for part in state["progress"])

    @property
    def _chosen(self) -> Penalties:
        assert self.penalties, "the penalties have yet to be chosen"
        return self.penalties


def check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise TokenError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_numbers(name: str, choice: Any, positive: bool) -> None:
    try:
        numbers = values(choice)
    except (TypeError, ValueError):
        numbers = []
    if not numbers or not all(0 <= x < math.inf and (x or not positive) for x in numbers):
        raise TokenError(f"{name} must be {'above' if positive else 'at least'} 0, not {choice!r}")
