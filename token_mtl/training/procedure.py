"""What a solver must provide to run under `TokenModule`."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from pytorch_lightning import Callback
from torch import Tensor
from torch.optim import Optimizer

from token_mtl.design import Design

if TYPE_CHECKING:
    from token_mtl.training.module import TokenModule

Batch = tuple[Tensor | Design, Tensor]


class Procedure(Callback, ABC):
    """How one solver spends Lightning's loop. As a callback, its state is in every checkpoint."""

    def __init__(self, module: "TokenModule") -> None:
        self.module = module

    @abstractmethod
    def optimizer(self) -> Optimizer: ...

    @abstractmethod
    def training_step(self, batch: Batch, index: int) -> Tensor | None: ...

    def needs_batch(self, index: int) -> bool:
        """False ends the epoch before this batch."""
        return True
