"""The settings of the two solvers."""

import math
from dataclasses import asdict, dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from token_mtl.errors import TokenError
from token_mtl.solver.alternating import Penalties
from token_mtl.solver.grid import Choice, values


def check_count(name: str, value: object, least: int) -> None:
    """Raise a `TokenError` unless the value is a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise TokenError(f"{name} must be a whole number of at least {least}, not {value!r}")


def _check_numbers(name: str, choice: Any, positive: bool) -> None:
    try:
        numbers = values(choice)
    except (TypeError, ValueError):
        numbers = []
    in_range = all(0 <= number < math.inf for number in numbers)
    if not numbers or not in_range or (positive and 0 in numbers):
        raise TokenError(f"{name} must be {'above' if positive else 'at least'} 0, not {choice!r}")


@dataclass(frozen=True)
class AlternatingSolver:
    """The settings of the paper's solver.

    A penalty is a number, a list of numbers to choose from, or None to find it from the data.

    Args:
        beta: On the l2,1 norm of S by group, for latent features that a group shares.
        gamma: On the l1 norm of S, for latent features specific to a label.
        mu: On |L|².
        alpha: On |L S|², which is not in the paper. None means 0 if the other three are given.
        cv: The number of folds for choosing among penalties.
        tol: The fit has converged when a round lowers the objective by less than this fraction.
        max_rounds: Stop after this many rounds, with a warning, if it has not converged.
        seed: For assigning the rows to folds.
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
        for name in Penalties._fields:
            if getattr(self, name) is not None:
                _check_numbers(name, getattr(self, name), positive=name == "mu")
        _check_numbers("tol", self.tol, positive=False)
        for name, least in (("cv", 2), ("max_rounds", 1), ("seed", 0)):
            check_count(name, getattr(self, name), least)


@dataclass(frozen=True)
class GradientSolver:
    """The settings of training by AdamW, with a proximal step after each of its steps.

    The last five are for `Detector.fit`. With `TokenModule`, you choose the starting weights, the
    network and the batches yourself.

    Args:
        loss: "logistic" or "squared".
        beta, gamma, mu, alpha: As for `AlternatingSolver`, but None keeps the value of the
            solution that training starts from, or 0 if there is none.
        lr: The head's learning rate, as a fraction of the size of its starting weights.
        network_lr: The learning rate of the network under the head.
        pull_back: For validation and at the end, move a pretrained network this fraction of the
            way back to its starting weights. That undoes some overfitting.
        miss_cost: For the thresholds, how many false alarms a miss is worth: 1 for F1, 4 for F2.
        epochs: The most epochs. The learning rates warm up and then fall to zero over these.
        patience: Stop after this many validations without a better mean average precision.
        seed: For dropout and the order of the batches.
        start: The solver that finds the starting weights.
        finetune: How many top layers of the encoder to train, or "all" for the whole of it.
        rank: Train only an update of this rank to each of their matrices (LoRA).
        dropout: Whether the encoder is fine-tuned with its dropout on.
        batch_size: The most posts in a batch.
    """

    loss: str = "logistic"
    beta: float | None = None
    gamma: float | None = None
    mu: float | None = None
    alpha: float | None = None
    lr: float = 0.01
    network_lr: float = 1e-4
    pull_back: float = 0.0
    miss_cost: float = 1.0
    epochs: int = 3
    patience: int = 2
    seed: int = 0
    start: AlternatingSolver = field(default_factory=AlternatingSolver)
    finetune: int | str = 0
    rank: int | None = None
    dropout: bool = True
    batch_size: int = 64

    def __post_init__(self) -> None:
        if self.loss not in ("logistic", "squared"):
            raise TokenError(f"loss must be logistic or squared, not {self.loss!r}")
        for name in (*self.given_penalties(), "lr", "network_lr", "pull_back", "miss_cost"):
            if not isinstance(getattr(self, name), Real):
                raise TokenError(f"{name} must be one number, not {getattr(self, name)!r}")
            _check_numbers(name, getattr(self, name), positive=name == "miss_cost")
        if self.pull_back >= 1:
            raise TokenError("pull_back must be under 1")
        for name, least in (("epochs", 1), ("patience", 1), ("seed", 0), ("batch_size", 1)):
            check_count(name, getattr(self, name), least)
        if self.rank is not None:
            check_count("rank", self.rank, 1)
        if self.finetune != "all":
            check_count("solver.finetune, unless it is all,", self.finetune, 0)

    def given_penalties(self) -> dict[str, float]:
        """The penalties that are not None, by name."""
        chosen = {name: getattr(self, name) for name in Penalties._fields}
        return {name: value for name, value in chosen.items() if value is not None}


Solver = AlternatingSolver | GradientSolver


def solver_to_dict(solver: Solver) -> dict[str, Any]:
    """The settings as plain values, which a checkpoint can hold and load with `weights_only`."""

    def plain(settings: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in settings}

    return asdict(solver, dict_factory=plain)


def solver_from_dict(settings: dict[str, Any]) -> Solver:
    if "start" not in settings:
        return AlternatingSolver(**settings)
    return replace(GradientSolver(**settings), start=AlternatingSolver(**settings["start"]))
