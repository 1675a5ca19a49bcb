"""Sharing chunks out among the processes that `torchrun` starts. Alone, a process takes all."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from boltons.iterutils import chunked_iter

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Shard:
    """This process among all. `card` is its own CUDA device, if it is one of several."""

    rank: int = 0
    count: int = 1
    card: str | None = None

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def map(self, work: Callable[[int, T], R], items: Iterable[T]) -> Iterator[tuple[T, R]]:
        """Each process works on every `count`th item; the leader alone gets them all, in order."""
        for turn in chunked_iter(enumerate(items), self.count):
            results: list[Any] = [work(*turn[self.rank]) if self.rank < len(turn) else None]
            if self.count > 1:
                own, results = results[0], results * self.count
                dist.gather_object(own, results if self.leads else None)
            if self.leads:
                yield from zip((item for _, item in turn), results, strict=False)

    def wait_for_all(self) -> None:
        if self.count > 1:
            dist.barrier()


@contextmanager
def own_shard() -> Iterator[Shard]:
    if not dist.is_torchelastic_launched():
        yield Shard()
        return
    dist.init_process_group("gloo")  # Only arrays on the CPU travel.
    cards = torch.cuda.device_count()
    card = f"cuda:{int(os.environ['LOCAL_RANK']) % cards}" if cards else None
    try:
        yield Shard(dist.get_rank(), dist.get_world_size(), card)
    finally:
        dist.destroy_process_group()
