"""The alternating solver in Lightning's loop."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

import torch
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor
from torch.optim import Optimizer

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.solver.fit import AlternatingFit, AlternatingSolver, Outcome
from token_mtl.solver.routes import solve, worth_decomposing
from token_mtl.training.procedure import Batch, Procedure
from token_mtl.training.shares import Share, all_rows, pooled

if TYPE_CHECKING:
    from token_mtl.training.module import TokenModule

ROUNDS_PER_EPOCH = 100


class _Epoch(Enum):
    GATHER = auto()  # Read the rows into statistics, choose penalties and run the first rounds.
    ALTERNATE = auto()  # Run more rounds, which need no rows.
    CALIBRATE = auto()  # Read the rows again, for their leave-one-out scores.
    WHOLE = auto()  # Too wide for statistics: keep the rows, and then solve and calibrate at once.


class AlternatingProcedure(Procedure):
    """Most fits take two epochs: one to gather and solve, and one to calibrate."""

    def __init__(self, module: "TokenModule", solver: AlternatingSolver) -> None:
        super().__init__(module)
        module.automatic_optimization = False
        self._solver = solver
        self._outcome: Outcome | None = None  # once calibrated
        self._saved: dict[str, Any] = {}

    def optimizers(self) -> Optimizer:
        return _ClosedForm(self.module.head.parameters(), {})

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        super().setup(trainer, pl_module, stage)
        self._saved = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        super().on_train_start(trainer, pl_module)
        self._epoch: _Epoch | None = None
        self._outcome = None
        head = self.module.head
        self.fit = AlternatingFit(self._solver, head.membership, len(head.S), self.team)
        if self._saved:
            self.fit.load_state_dict(self._saved)
        self._was_training = self.module.network.training
        self.module.network.eval()

    def needs_batch(self, index: int) -> bool:
        # A pass that was resumed in its middle has lost its first rows, and starts again.
        return index == 0 or self._epoch not in (None, _Epoch.ALTERNATE)

    @torch.no_grad()
    def training_step(self, batch: Batch, index: int) -> None:
        inputs, Y, positions = self.training_places.share(batch)
        X = Design.of(self.module.network(inputs))
        if not ((Y >= 0) & (Y <= 1)).all():
            raise TokenError("the alternating solver needs every label known, as 0 or 1")
        if index == 0:
            self._start_epoch(X, Y.shape[1])
        if self._epoch is _Epoch.GATHER:
            self.fit.gather(X, Y, positions)
        elif self._epoch is _Epoch.CALIBRATE:
            self._kept.append(Share(self._leave_one_out(X, Y), Y, positions))
        elif self._epoch is _Epoch.WHOLE:
            self._kept.append(Share(X, Y, positions))
        if self._epoch is _Epoch.ALTERNATE or self.module.trainer.is_last_batch:
            # Lightning writes a checkpoint only after an optimiser has stepped.
            optimizer: Any = self.module.optimizers()
            optimizer.step(self._finish_epoch)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.module.network.train(self._was_training)
        if self._saved:
            self.fit.warn_unless_converged()
        if not self._outcome:
            self.warn_stopped_early()

    def summary(self) -> dict[str, Any] | None:
        if not self._outcome:
            return None
        penalties, _, objective, rounds, converged = self._outcome
        return {
            "penalties": penalties._asdict(),
            "objective": objective,
            "rounds": rounds,
            "converged": converged,
        }

    def state_dict(self) -> dict[str, Any]:
        return self._saved

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._saved = state_dict

    def _start_epoch(self, X: Design, n_labels: int) -> None:
        self._kept: list[Share] = []
        if not self._saved:
            self._epoch = _Epoch.GATHER if worth_decomposing(X.width, X, n_labels) else _Epoch.WHOLE
        elif self.fit.finished:
            self._epoch, self._leave_one_out = _Epoch.CALIBRATE, self.fit.leave_one_out()
        else:
            self._epoch = _Epoch.ALTERNATE

    def _finish_epoch(self) -> None:
        if self._epoch is _Epoch.WHOLE:
            self._solve_whole()
        elif self._epoch is _Epoch.CALIBRATE:
            self._calibrate(*all_rows(self._kept, self.team), self.fit.outcome())
        else:
            if self._epoch is _Epoch.GATHER:
                self.fit.choose_penalties()
            self.fit.alternate(ROUNDS_PER_EPOCH)
            self._saved = self.fit.state_dict()
            self._adopt(self.fit.weights(), self.fit.objective)
        self._kept = []

    def _solve_whole(self) -> None:
        parts, Y, order = pooled(self._kept, self.team)
        solution = solve(self.fit, Design.stack(parts)[order], Y)
        self._adopt(solution[:3], solution.outcome.objective)
        self._calibrate(solution.held_out_scores, Y, solution.outcome)

    def _adopt(self, weights: tuple[Tensor, Tensor, Tensor], objective: float) -> None:
        for parameter, value in zip(self.module.head.parameters(), weights, strict=True):
            parameter.copy_(value)
        self.module.log("objective", objective, batch_size=1)

    def _calibrate(self, scores: Tensor, Y: Tensor, outcome: Outcome) -> None:
        self.module.calibration.fit(scores, Y)
        self._outcome, self.module.trainer.should_stop = outcome, True


class _ClosedForm(Optimizer):
    """An optimiser whose closure sets the parameters itself."""

    def step(self, closure: Callable[[], Any]) -> None:  # type: ignore[override]
        closure()
