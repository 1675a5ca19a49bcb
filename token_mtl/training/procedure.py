"""What a solver must provide to run in Lightning's loop."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from pytorch_lightning import Callback, LightningModule, Trainer
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.processes import SINGLE_PROCESS, ProcessGroup
from token_mtl.training.model import TokenModel
from token_mtl.training.positions import RowPositions


class Procedure(Callback, ABC):
    """How one solver trains a model. As it is a callback, its state is in every checkpoint.

    Attributes:
        summary: How the fit ended, as JSON values; None until it has.
        fitting: Whether a trainer is fitting the model now, as opposed to testing it.
    """

    def __init__(self, model: TokenModel) -> None:
        self.model, self.processes = model, SINGLE_PROCESS
        self.summary: dict[str, Any] | None = None
        self.fitting = False
        self._at_the_end = ExitStack()

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self.processes = ProcessGroup(trainer.global_rank, trainer.world_size)
        self.fitting = stage == "fit"
        if self.fitting:
            self.summary = None
            # Dropout and data loaders draw from torch's global generators, which are the caller's.
            device = trainer.strategy.root_device
            gpus = [device] if device.type == "cuda" else []
            self._at_the_end.enter_context(torch.random.fork_rng(gpus))

    def teardown(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        self.fitting = False
        self._at_the_end.close()

    def on_exception(self, trainer: Trainer, pl_module: LightningModule, _: BaseException) -> None:
        self.teardown(trainer, pl_module, "fit")

    def on_train_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.on_train_epoch_start(trainer, pl_module)  # An epoch that is resumed has no start.

    def on_train_epoch_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self.positions = RowPositions(trainer.train_dataloader, self.processes)

    def on_train_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if self.summary is None:
            message = "the trainer stopped the fit before its end; allow it more epochs"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

    @abstractmethod
    def optimizer(self, trainer: Trainer) -> torch.optim.Optimizer: ...

    @abstractmethod
    def needs_batch(self, trainer: Trainer, index: int) -> bool:
        """False ends the epoch before this batch."""

    @abstractmethod
    def training_step(self, trainer: Trainer, batch: Sequence[Any], index: int) -> Tensor | None:
        """As `LightningModule.training_step`."""

    def validation_step(self, batch: Sequence[Any]) -> None:
        """By default the validation rows play no part."""

    def final_weights(self) -> dict[str, Tensor]:
        """The entries of the model's `state_dict` that will be replaced when training ends."""
        return {}
