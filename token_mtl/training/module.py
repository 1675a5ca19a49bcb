"""TOKEN as a LightningModule."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule
from torch import Tensor, nn

from token_mtl.errors import TokenError
from token_mtl.head import TokenHead
from token_mtl.metrics import multilabel_metrics
from token_mtl.solver.batch import Batch, gather_rows
from token_mtl.solver.settings import (
    AlternatingSolver,
    GradientSolver,
    Solver,
    solver_from_dict,
    solver_to_dict,
)
from token_mtl.training.alternating import AlternatingProcedure
from token_mtl.training.gradient import GradientProcedure
from token_mtl.training.model import TokenModel
from token_mtl.training.positions import RowPositions
from token_mtl.training.procedure import Procedure


class TokenModule(TokenModel, LightningModule):
    """Trains and calibrates a `TokenHead` from batches `(inputs, Y)`.

    Y is 0/1; for the gradient solver, NaN marks a label that is unknown for its row. The solver
    ends the run itself, so give the trainer `max_epochs=-1`. `Trainer.test` logs the
    `multilabel_metrics`, and `load_from_checkpoint` gives the calibrated model; pass it the
    `network` again, if there was one.

    Args:
        head: The model, which is trained in place, or a dict of its arguments.
        solver: How to train it; by default the paper's way, with cross-validated penalties.
        network: Turns inputs into the head's features. Only the gradient solver trains it.
    """

    def __init__(
        self,
        head: TokenHead | dict[str, Any],
        solver: Solver | dict[str, Any] | None = None,
        network: nn.Module | None = None,
    ) -> None:
        # A checkpoint holds the head's shape and the solver's settings as plain dicts.
        head = TokenHead.zeros(**head) if isinstance(head, dict) else head
        solver = solver_from_dict(solver) if isinstance(solver, dict) else solver
        solver = solver or AlternatingSolver()
        super().__init__(head, network)
        self.save_hyperparameters({"head": head.arguments(), "solver": solver_to_dict(solver)})
        self.automatic_optimization = isinstance(solver, GradientSolver)
        self._procedure: Procedure = (
            GradientProcedure(self, solver)
            if isinstance(solver, GradientSolver)
            else AlternatingProcedure(self, solver)
        )
        self._tested: list[Batch] = []

    def continued(self, solver: GradientSolver, network: nn.Module | None = None) -> "TokenModule":
        """A module that trains this one's head further, from its weights and penalties."""
        summary = self.summary()
        if summary is None:
            raise TokenError("fit this module before continuing from it")
        solver = replace(solver, **summary["penalties"] | solver.given_penalties())
        module = TokenModule(self.head, solver, self.network if network is None else network)
        module.calibration.load_state_dict(self.calibration.state_dict())
        return module

    def summary(self) -> dict[str, Any] | None:
        """The penalties used and how the fit ended; None until it has."""
        return self._procedure.summary

    def configure_callbacks(self) -> Callback:
        return self._procedure

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self._procedure.optimizer(self.trainer)

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> int | None:
        return None if self._procedure.needs_batch(self.trainer, batch_idx) else -1

    def training_step(self, batch: Sequence[Any], batch_idx: int) -> Tensor | None:
        return self._procedure.training_step(self.trainer, batch, batch_idx)

    def validation_step(self, batch: Sequence[Any]) -> None:
        self._procedure.validation_step(batch)

    def on_test_epoch_start(self) -> None:
        self._tested = []
        self._positions = RowPositions(self.trainer.test_dataloaders, self._procedure.processes)

    def test_step(self, batch: Sequence[Any]) -> None:
        rows = self._positions.attach(batch)
        self._tested.append(rows._replace(inputs=self(rows.inputs)))

    def on_test_epoch_end(self) -> None:
        probabilities, Y, *_ = gather_rows(self._tested, self._procedure.processes)
        self._tested = []
        predicted = probabilities > self.calibration.thresholds
        metrics = multilabel_metrics(*(x.cpu().numpy() for x in (Y, probabilities, predicted)))
        self.log_dict({f"test_{name}": value for name, value in metrics.items()}, sync_dist=True)

    def predict_step(self, batch: Any) -> Tensor:
        return self.forward(batch[0] if isinstance(batch, tuple | list) else batch)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["summary"] = self.summary()
        checkpoint["final_weights"] = self._procedure.final_weights()

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """A resumed fit needs the weights as they were; any other use, as they would have ended."""
        if not self._procedure.fitting:
            checkpoint["state_dict"].update(checkpoint["final_weights"])
            self._procedure.summary = checkpoint["summary"]
