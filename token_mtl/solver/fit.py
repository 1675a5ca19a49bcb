"""One fit by the alternating solver, in stages that can be paused and resumed."""

import math
import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.design import Design
from token_mtl.solver.alternating import Alternation, Penalties, Problems, Progress
from token_mtl.solver.grid import Choice, derived_grid, given_grid, values
from token_mtl.solver.search import CrossValidation
from token_mtl.solver.statistics import Spectrum, Statistics

_FLOAT32_CONDITION = 1e4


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


class AlternatingFit:
    """`gather` each batch, `choose_penalties`, `alternate` until `finished`, take the `weights`."""

    _progress: Progress

    def __init__(self, solver: AlternatingSolver, membership: Tensor, n_latent: int) -> None:
        self.solver = solver
        self._alternation = Alternation(membership.double(), solver.tol)
        self._n_latent = n_latent
        self._choices = solver.beta, solver.gamma, solver.mu, solver.alpha
        self._grid = given_grid(*self._choices)
        self._fixed = self._grid[0] if self._grid and len(self._grid) == 1 else None
        self.statistics: Statistics | None = None
        self.cv_scores: dict[Penalties, float] = {}

    def gather(self, X: Design, Y: Tensor) -> None:
        if self.statistics is None:
            n_folds = 1 if self._fixed else self.solver.cv
            self.statistics = Statistics.empty(X, Y.shape[1], n_folds, self.solver.seed)
        self.statistics.add(X, Y)

    def choose_penalties(self) -> None:
        """Cross-validate if there is a choice, and set up the problem on all the rows."""
        if self.statistics is None or self.statistics.rows < 2:
            raise ValueError("training needs more than 1 sample")
        statistics, self.statistics = self.statistics, None
        penalties = self._fixed or self._best(CrossValidation(statistics))
        self._set_up(statistics.spectrum(), penalties)

    def alternate(self, max_rounds: int) -> None:
        """Run up to this many more rounds."""
        allowed = min(max_rounds, self.solver.max_rounds - self.rounds)
        self._progress = self._alternation.run(self._problem, self._progress, allowed)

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

    def leave_one_out(self, X: Design, Y: Tensor) -> Tensor:
        """The score that each training row would get, had L been fitted without it.

        With S fixed, the model is one ridge regression along each right singular vector of S,
        and ridge has these scores in closed form. They calibrate with no rows set aside.
        """
        spectrum, problem, S = self._spectrum, self._problem, self._progress.best.S[0]
        sigma, directions = torch.linalg.eigh(S.T @ S)
        sigma = sigma * (sigma > sigma[-1] * 1e-14)
        inverse = sigma / (problem.eigenvalues[0] * sigma + problem.mu[0])
        inverse *= spectrum.eigenvalues > 0
        weights = spectrum.basis @ (inverse * (spectrum.cross @ directions))
        # Leverages take most of the time. float32 serves unless the penalty is so weak
        # that 1 - leverage, which is at least ridge / (ridge + λmax), is lost in rounding.
        ridge = self.penalties.alpha + self.penalties.mu / sigma[-1]
        condition = spectrum.eigenvalues.max() / ridge
        dtype = torch.float32 if condition < _FLOAT32_CONDITION else torch.float64
        basis, inverse = spectrum.basis.to(dtype).contiguous(), inverse.to(dtype)
        scores = []
        for rows in X.batches(2048):
            centred, remainder = X[rows].centre_dense(spectrum.x_mean)
            targets = (2 * Y[rows].double() - 1 - spectrum.y_mean) @ directions
            residuals = targets - centred @ weights + remainder @ weights
            Z = (centred @ basis).sub_(remainder.to(dtype) @ basis)
            leverage = (1 + Z.square_() @ inverse) / spectrum.rows
            scores.append((targets - residuals / (1 - leverage).clamp_min(1e-12)) @ directions.T)
        return torch.cat(scores) + spectrum.y_mean

    def state_dict(self) -> dict[str, Any]:
        """After `choose_penalties`: tensors and plain values, which load with `weights_only`."""
        return {
            "spectrum": vars(self._spectrum),
            "penalties": list(self.penalties),
            "progress": self._progress.flatten(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        device = self._alternation.membership.device
        spectrum = Spectrum(**{name: part.to(device) for name, part in state["spectrum"].items()})
        self._set_up(spectrum, Penalties(*state["penalties"]))
        self._progress = Progress.unflatten(part.to(device) for part in state["progress"])

    def _best(self, folds: CrossValidation) -> Penalties:
        grid = self._grid or derived_grid(*self._choices, *folds.best_ridge())
        scores = folds.scores(grid, self._alternation, self._n_latent, self.solver.max_rounds)
        self.cv_scores = dict(zip(grid, scores.tolist(), strict=True))
        return max(grid, key=self.cv_scores.__getitem__)

    def _set_up(self, spectrum: Spectrum, penalties: Penalties) -> None:
        self._spectrum, self.penalties = spectrum, penalties
        self._problem = Problems.single(spectrum, penalties)
        self._progress = self._alternation.start(self._problem, self._n_latent)


def check_count(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_numbers(name: str, choice: Any, positive: bool) -> None:
    try:
        numbers = values(choice)
    except (TypeError, ValueError):
        numbers = []
    if not numbers or not all(0 <= x < math.inf and (x or not positive) for x in numbers):
        raise ValueError(f"{name} must be {'above' if positive else 'at least'} 0, not {choice!r}")
