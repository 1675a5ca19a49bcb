"""The alternating solver in Lightning's loop."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from pytorch_lightning import LightningModule, Trainer
from torch.optim import Optimizer

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.solver.fit import AlternatingFit
from token_mtl.solver.settings import AlternatingSolver
from token_mtl.training.model import TokenModel
from token_mtl.training.procedure import Procedure


class AlternatingProcedure(Procedure):
    """Makes each pass of an `AlternatingFit` an epoch. Most fits take two."""

    def __init__(self, model: TokenModel, solver: AlternatingSolver) -> None:
        super().__init__(model)
        self._solver = solver
        self._saved: dict[str, Any] = {}

    def optimizer(self, trainer: Trainer) -> Optimizer:
        return _ClosedForm(self.model.head.parameters(), {})

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        super().setup(trainer, pl_module, stage)
        if self.fitting:
            self._saved = {}

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        super().on_train_start(trainer, pl_module)
        head, network = self.model.head, self.model.network
        self._fit = AlternatingFit(self._solver, head.membership, len(head.S), self.processes)
        self._fit.load_state_dict(self._saved)
        self._rounds_logged = len(self._saved.get("objectives", []))
        self._in_pass = False
        self._at_the_end.callback(network.train, network.training)
        network.eval()

    def needs_batch(self, trainer: Trainer, index: int) -> bool:
        # A pass that was resumed in its middle has lost its first rows, and starts again.
        return index == 0 or self._in_pass

    @torch.no_grad()
    def training_step(self, trainer: Trainer, batch: Sequence[Any], index: int) -> None:
        if self._fit.solution:  # The trainer's `min_epochs` asks for more than there is to do.
            return
        if self._fit.wants_rows:
            rows = self.positions.attach(batch)
            if not ((rows.Y >= 0) & (rows.Y <= 1)).all():
                raise TokenError("the alternating solver needs every label known, as 0 or 1")
            self._fit.add(rows._replace(inputs=Design.of(self.model.network(rows.inputs))))
        self._in_pass = self._fit.wants_rows and not trainer.is_last_batch
        if not self._in_pass:
            # Lightning writes a checkpoint only after an optimiser has stepped.
            optimizer: Any = trainer.lightning_module.optimizers()
            optimizer.step(partial(self._end_pass, trainer))

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.summary is None and self._fit.descent:
            self._fit.descent.warn_unless_converged()
        super().on_train_end(trainer, pl_module)
        del self._fit  # Its matrices are large.

    def state_dict(self) -> dict[str, Any]:
        return self._saved

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._saved = state_dict

    def _end_pass(self, trainer: Trainer) -> None:
        fit = self._fit
        fit.advance()
        self._saved = fit.state_dict()
        if fit.solution:
            self.model.set_solution(fit.solution)
            self.summary, trainer.should_stop = fit.solution.report.summary(), True
            self._log(trainer, fit.solution.report.objectives)
        elif fit.descent:
            self.model.set_parameters(fit.descent.parameters())
            self._log(trainer, fit.descent.objectives)

    def _log(self, trainer: Trainer, objectives: list[float]) -> None:
        """Loggers get every round, and callbacks the last one."""
        for number, objective in list(enumerate(objectives, 1))[self._rounds_logged :]:
            for logger in trainer.loggers:
                logger.log_metrics({"objective": objective}, step=number)
        self._rounds_logged = len(objectives)
        trainer.lightning_module.log("objective", objectives[-1], batch_size=1, logger=False)


class _ClosedForm(Optimizer):
    """An optimiser whose closure sets the parameters itself."""

    def step(self, closure: Callable[[], Any]) -> None:  # type: ignore[override]
        closure()
