"""The processes that share one fit."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")
Item = TypeVar("Item")


@dataclass(frozen=True)
class Team:
    """This process's place in torch.distributed's default group, or by default one process alone.

    All members must make the same calls in the same order, and all get the same result. Whatever
    steers a fit goes through here, so that machines that round differently still keep in step.
    """

    rank: int = 0
    size: int = 1

    @classmethod
    def current(cls) -> Self:
        if distributed.is_available() and distributed.is_initialized():
            return cls(distributed.get_rank(), distributed.get_world_size())
        return cls()

    def add_up(self, tensor: Tensor) -> Tensor:
        """The sum of the members' tensors, in place."""
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def gather(self, value: T) -> list[T]:
        """Every member's value, by rank. Tensors from another's card arrive on one's own."""
        if self.size == 1:
            return [value]
        torch.save(value, buffer := io.BytesIO())
        parts = [b""] * self.size
        distributed.all_gather_object(parts, buffer.getvalue())
        return [torch.load(io.BytesIO(part), _own_device, weights_only=False) for part in parts]

    def map(self, work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """The results in order. Item i is always the work of member i % size."""
        shares = self.gather([work(item) for item in items[self.rank :: self.size]])
        return [shares[i % self.size][i // self.size] for i in range(len(items))]

    def once(self, work: Callable[[], T]) -> T:
        """The result of work that only the first member does."""
        return self.map(lambda _: work(), [None])[0]


ALONE = Team()


def _own_device(storage: Any, location: str) -> Any:
    return storage if location == "cpu" else storage.cuda()
