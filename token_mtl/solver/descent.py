"""The rounds of one problem, whose penalties have been chosen, and what they end in."""

import warnings
from typing import Any, NamedTuple, Self

from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.processes import SINGLE_PROCESS, ProcessGroup
from token_mtl.solver.alternating import Alternation, Penalties, Problems, Progress
from token_mtl.solver.leave_one_out import LeaveOneOut
from token_mtl.solver.statistics import Spectrum


class Parameters(NamedTuple):
    """The scores are `X @ L @ S + intercept`."""

    L: Tensor
    S: Tensor
    intercept: Tensor


class FitReport(NamedTuple):
    """How a fit went."""

    penalties: Penalties
    cv_scores: dict[Penalties, float]
    objectives: list[float]  # after each round
    converged: bool

    def summary(self) -> dict[str, Any]:
        return {
            "penalties": self.penalties._asdict(),
            "objective": self.objectives[-1],
            "rounds": len(self.objectives),
            "converged": self.converged,
        }


class Solution(NamedTuple):
    parameters: Parameters
    held_out_scores: Tensor  # of each training row, by an L that was fitted without it
    Y: Tensor  # the labels of those rows
    report: FitReport


class Descent:
    """Runs the rounds of one problem, and can be paused and resumed between any two."""

    def __init__(self, alternation: Alternation, spectrum: Spectrum, penalties: Penalties) -> None:
        self._alternation, self._spectrum, self.penalties = alternation, spectrum, penalties
        self._problem = Problems.single(spectrum, penalties)
        self._progress = alternation.start(self._problem)
        self.objectives: list[float] = []

    @property
    def converged(self) -> bool:
        return bool(self._progress.converged)

    @property
    def finished(self) -> bool:
        return self.converged or len(self.objectives) >= self._alternation.max_rounds

    def run(self, rounds: int | None = None, processes: ProcessGroup = SINGLE_PROCESS) -> Self:
        """Go on to the end, or for at most this many more rounds."""

        def advance() -> tuple[Progress, list[float]]:
            for _ in range(rounds or self._alternation.max_rounds):
                if self.finished:
                    break
                self._progress = self._alternation.round(self._problem, self._progress)
                self.objectives.append(float(self._progress.best.objective))
            return self._progress, self.objectives

        self._progress, self.objectives = processes.on_first(advance)
        return self

    def parameters(self) -> Parameters:
        S = self._progress.best.S[0]
        L = self._spectrum.basis @ self._problem.best_L(self._progress.best.S)[0]
        return Parameters(L, S, self._spectrum.y_mean - self._spectrum.x_mean @ L @ S)

    def leave_one_out(self) -> LeaveOneOut:
        return LeaveOneOut(self._spectrum, self.penalties, self._progress.best.S[0])

    def warn_unless_converged(self) -> None:
        if not self.converged:
            message = f"stopped after {len(self.objectives)} rounds, before converging"
            hint = "; raise max_rounds" if self.finished else ""
            warnings.warn(message + hint, ConvergenceWarning, stacklevel=3)

    def state_dict(self) -> dict[str, Any]:
        """Tensors and plain values, which load with `weights_only`."""
        return {
            "spectrum": vars(self._spectrum),
            "penalties": list(self.penalties),
            "progress": self._progress.flatten(),
            "objectives": list(self.objectives),
        }

    @classmethod
    def from_state_dict(cls, alternation: Alternation, state: dict[str, Any]) -> Self:
        device = alternation.membership.device
        spectrum = Spectrum(**{name: part.to(device) for name, part in state["spectrum"].items()})
        descent = cls(alternation, spectrum, Penalties(*state["penalties"]))
        descent._progress = Progress.unflatten(part.to(device) for part in state["progress"])
        descent.objectives = list(state["objectives"])
        return descent
