"""The alternating solver in Lightning's loop."""

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

import torch
from pytorch_lightning import LightningModule, Trainer
from torch import Tensor
from torch.optim import Optimizer

from token_mtl.design import Design
from token_mtl.solver.fit import AlternatingFit, AlternatingSolver
from token_mtl.training.procedure import Batch, Procedure

if TYPE_CHECKING:
    from token_mtl.training.module import TokenModule

ROUNDS_PER_EPOCH = 100


class _Epoch(Enum):
    GATHER = auto()  # Read the rows into statistics, choose penalties and run the first rounds.
    ALTERNATE = auto()  # Run more rounds, which need no rows.
    CALIBRATE = auto()  # Read the rows again, for their leave-one-out scores.


class AlternatingProcedure(Procedure):
    """Most fits take two epochs: one to gather and solve, and one to calibrate."""

    def __init__(self, module: "TokenModule", solver: AlternatingSolver) -> None:
        super().__init__(module)
        module.automatic_optimization = False
        self._solver = solver
        self._calibrated = False
        self._saved: dict[str, Any] = {}

    def optimizers(self) -> Optimizer:
        return _ClosedForm(self.module.head.parameters(), {})

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        super().setup(trainer, pl_module, stage)
        self._saved = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._epoch: _Epoch | None = None
        self._calibrated = False
        head = self.module.head
        self.fit = AlternatingFit(self._solver, head.membership, len(head.S))
        if self._saved:
            self.fit.load_state_dict(self._saved)
        self._was_training = self.module.network.training
        self.module.network.eval()

    def needs_batch(self, index: int) -> bool:
        # A pass that was resumed in its middle has lost its first rows, and starts again.
        return index == 0 or self._epoch in (_Epoch.GATHER, _Epoch.CALIBRATE)

    @torch.no_grad()
    def training_step(self, batch: Batch, index: int) -> None:
        X, Y = Design.of(self.module.network(batch[0])), batch[1]
        if not ((Y >= 0) & (Y <= 1)).all():
            raise ValueError("the alternating solver needs every label known, as 0 or 1")
        if index == 0:
            self._start_epoch()
        if self._epoch is _Epoch.GATHER:
            self.fit.gather(X, Y)
        elif self._epoch is _Epoch.CALIBRATE:
            self._held_out.append((self.fit.leave_one_out(X, Y), Y))
        if self._epoch is _Epoch.ALTERNATE or self.module.trainer.is_last_batch:
            # Lightning writes a checkpoint only after an optimiser has stepped.
            optimizer: Any = self.module.optimizers()
            optimizer.step(self._finish_epoch)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.module.network.train(self._was_training)
        if self._saved:
            self.fit.warn_unless_converged()
        if not self._calibrated:
            self.warn_stopped_early()

    def summary(self) -> dict[str, Any] | None:
        if not self._calibrated:
            return None
        return {
            "penalties": self.fit.penalties._asdict(),
            "objective": self.fit.objective,
            "rounds": self.fit.rounds,
            "converged": self.fit.converged,
        }

    def state_dict(self) -> dict[str, Any]:
        return self._saved

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._saved = state_dict

    def _start_epoch(self) -> None:
        self._held_out: list[tuple[Tensor, Tensor]] = []
        if not self._saved:
            self._epoch = _Epoch.GATHER
        else:
            self._epoch = _Epoch.CALIBRATE if self.fit.finished else _Epoch.ALTERNATE

    def _finish_epoch(self) -> None:
        module = self.module
        if self._epoch is _Epoch.CALIBRATE:
            scores, Y = map(torch.cat, zip(*self._held_out, strict=True))
            module.calibration.fit(scores, Y)
            module.trainer.should_stop = self._calibrated = True
            return
        if self._epoch is _Epoch.GATHER:
            self.fit.choose_penalties()
        self.fit.alternate(ROUNDS_PER_EPOCH)
        self._saved = self.fit.state_dict()
        for parameter, value in zip(module.head.parameters(), self.fit.weights(), strict=True):
            parameter.copy_(value)
        module.log("objective", self.fit.objective, batch_size=1)


class _ClosedForm(Optimizer):
    """An optimiser whose closure sets the parameters itself."""

    def step(self, closure: Callable[[], Any]) -> None:  # type: ignore[override]
        closure()
