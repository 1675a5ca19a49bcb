"""What a solver must provide to run under `TokenModule`."""

import warnings
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from pytorch_lightning import Callback, LightningModule, Trainer
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.solver.team import ALONE, Team
from token_mtl.training.shares import Places, Share

if TYPE_CHECKING:
    from token_mtl.training.module import TokenModule

Batch = tuple[Any, Tensor] | Share


class Procedure(Callback, ABC):
    """How one solver spends Lightning's loop. As a callback, its state is in every checkpoint."""

    def __init__(self, module: "TokenModule") -> None:
        self.module, self.team = module, ALONE

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self.team = Team(trainer.global_rank, trainer.world_size)

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.on_train_epoch_start(trainer, pl_module)  # An epoch that is resumed has no start.

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.training_places = Places(trainer.train_dataloader, self.team)

    @abstractmethod
    def optimizers(self) -> Any:
        """As `LightningModule.configure_optimizers`."""

    @abstractmethod
    def needs_batch(self, index: int) -> bool:
        """False ends the epoch before this batch."""

    @abstractmethod
    def training_step(self, batch: Batch, index: int) -> Tensor | None: ...

    def validation_step(self, batch: Batch) -> None:
        """By default the validation rows play no part."""

    @abstractmethod
    def summary(self) -> dict[str, Any] | None:
        """How the fit ended, as JSON values; None if the trainer stopped it early."""

    def warn_stopped_early(self) -> None:
        message = "the trainer stopped the fit before its end; allow it more epochs"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
