"""TOKEN as a LightningModule."""

from dataclasses import replace
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule
from torch import Tensor, nn

from token_mtl.calibration import Calibration
from token_mtl.errors import TokenError
from token_mtl.head import TokenHead
from token_mtl.solver.fit import AlternatingSolver
from token_mtl.training.alternating import AlternatingProcedure
from token_mtl.training.gradient import GradientProcedure, GradientSolver
from token_mtl.training.procedure import Batch, Procedure


class TokenModule(LightningModule):
    """Trains and calibrates a `TokenHead` from batches `(inputs, Y)`.

    Y is 0/1; for the gradient solver, NaN marks a label that is unknown for its row. The solver
    ends the run itself, so give the trainer `max_epochs=-1`.

    Args:
        head: The model, which is trained in place.
        solver: How to train it; by default the paper's way, with cross-validated penalties.
        network: Turns inputs into the head's features. Only the gradient solver trains it.
    """

    def __init__(
        self,
        head: TokenHead,
        solver: AlternatingSolver | GradientSolver | None = None,
        network: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.head = head
        self.network = nn.Identity() if network is None else network
        self.calibration = Calibration(len(head.intercept))
        self.procedure: Procedure = (
            GradientProcedure(self, solver)
            if isinstance(solver, GradientSolver)
            else AlternatingProcedure(self, solver or AlternatingSolver())
        )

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
        return self.procedure.summary()

    def scores(self, inputs: Any) -> Tensor:
        features = self.network(inputs)
        # Scores of rare labels differ only in digits that half precision drops.
        with torch.autocast(self.head.L.device.type, enabled=False):
            features = features.to(self.head.L) if isinstance(features, Tensor) else features
            scores: Tensor = self.head(features)
        return scores

    def forward(self, inputs: Any) -> Tensor:
        """Calibrated probabilities, (rows, labels)."""
        probabilities: Tensor = self.calibration(self.scores(inputs)).sigmoid()
        return probabilities

    def configure_callbacks(self) -> Callback:
        return self.procedure

    def configure_optimizers(self) -> Any:
        return self.procedure.optimizers()

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> int | None:
        return None if self.procedure.needs_batch(batch_idx) else -1

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor | None:
        return self.procedure.training_step(batch, batch_idx)

    def validation_step(self, batch: Batch) -> None:
        self.procedure.validation_step(batch)

    def predict_step(self, batch: Any) -> Tensor:
        return self.forward(batch[0] if isinstance(batch, tuple | list) else batch)
