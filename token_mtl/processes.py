"""The processes that work together on one fit or one evaluation."""

import atexit
import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self, TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")
Item = TypeVar("Item")

# The other ranks wait while the first one solves alone. The launcher notices a dead rank.
_TIMEOUT = timedelta(hours=6)


@dataclass(frozen=True)
class ProcessGroup:
    """This process in `torch.distributed`'s default group, or by default a single process.

    Every rank must make the same calls in the same order, and all get the same result. Whatever
    steers a fit goes through here, so that machines that round differently still keep in step.

    Attributes:
        rank: This process's number, from 0.
        size: The number of processes.
    """

    rank: int = 0
    size: int = 1

    @classmethod
    def current(cls) -> Self:
        """The default group, if there is one."""
        if distributed.is_available() and distributed.is_initialized():
            return cls(distributed.get_rank(), distributed.get_world_size())
        return cls()

    @classmethod
    @contextmanager
    def join(cls, device: torch.device | None = None, **rendezvous: Any) -> Iterator[Self]:
        """Join the processes that torchrun started. Without torchrun, this one works alone.

        Args:
            device: Where this rank's tensors are. A GPU selects NCCL, and anything else Gloo.
            rendezvous: For another launcher, the arguments of `init_process_group`.
        """
        if not (rendezvous or distributed.is_torchelastic_launched()):
            yield cls()
            return
        if not distributed.is_initialized():
            on_gpu = device is not None and device.type == "cuda"
            if on_gpu:
                torch.cuda.set_device(device)
            backend = "nccl" if on_gpu else "gloo"
            distributed.init_process_group(backend, timeout=_TIMEOUT, **rendezvous)
        # A sweep's runs share the group, so it lasts until the exit. NCCL's ranks can only destroy
        # it together, so a rank that fails just exits, and the launcher stops the others.
        atexit.unregister(distributed.destroy_process_group)
        yield cls.current()
        distributed.barrier()
        atexit.register(distributed.destroy_process_group)

    @property
    def local_rank(self) -> int:
        """This process's number among those on its machine."""
        return int(os.environ.get("LOCAL_RANK", self.rank)) if self.size > 1 else 0

    def barrier(self) -> None:
        """Wait until every rank has come this far."""
        if self.size > 1:
            distributed.barrier()

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Sum the ranks' tensors, in place."""
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def gather(self, value: T) -> list[T]:
        """Every rank's value, in order. Tensors from another rank's GPU arrive on this one's."""
        if self.size == 1:
            return [value]
        torch.save(value, buffer := io.BytesIO())
        parts = [b""] * self.size
        distributed.all_gather_object(parts, buffer.getvalue())
        return [torch.load(io.BytesIO(part), _own_device, weights_only=False) for part in parts]

    def map(self, work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """The results in order. Item i is always the work of rank i % size."""
        shards = self.gather([work(item) for item in items[self.rank :: self.size]])
        return [shards[i % self.size][i // self.size] for i in range(len(items))]

    def on_first(self, work: Callable[[], T]) -> T:
        """The result of work that only the first rank does."""
        return self.map(lambda _: work(), [None])[0]


SINGLE_PROCESS = ProcessGroup()


def _own_device(storage: Any, location: str) -> Any:
    return storage if location == "cpu" else storage.cuda()
