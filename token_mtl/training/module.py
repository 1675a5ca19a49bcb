"""TOKEN as a LightningModule."""

from typing import Any

from pytorch_lightning import Callback, LightningModule
from torch import Tensor
from torch.optim import Optimizer

from token_mtl.calibration import Calibration
from token_mtl.design import Design
from token_mtl.head import TokenHead
from token_mtl.solver.fit import AlternatingSolver
from token_mtl.training.alternating import AlternatingProcedure
from token_mtl.training.procedure import Batch, Procedure


class TokenModule(LightningModule):
    """Trains and calibrates a `TokenHead` from batches `(X, Y)`, with Y in 0/1.

    The solver ends the run itself, so give the trainer `max_epochs=-1`.

    Args:
        head: The model, which is trained in place.
        solver: How to train it; by default the paper's way, with cross-validated penalties.
    """

    def __init__(self, head: TokenHead, solver: AlternatingSolver | None = None) -> None:
        super().__init__()
        self.head = head
        self.calibration = Calibration(len(head.intercept))
        self.procedure = AlternatingProcedure(self, solver or AlternatingSolver())

    def forward(self, X: Tensor | Design) -> Tensor:
        """Calibrated probabilities, (rows, labels)."""
        probabilities: Tensor = self.calibration(self.head(X)).sigmoid()
        return probabilities

    def configure_callbacks(self) -> Callback:
        return self.procedure

    def configure_optimizers(self) -> Optimizer:
        return self.procedure.optimizer()

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> int | None:
        return None if self.procedure.needs_batch(batch_idx) else -1

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor | None:
        procedure: Procedure = self.procedure
        return procedure.training_step(batch, batch_idx)

    def predict_step(self, batch: Any) -> Tensor:
        return self.forward(batch[0] if isinstance(batch, tuple | list) else batch)
