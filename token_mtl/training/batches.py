"""Batches of rows that are in memory, each divided among the processes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Dataset, Sampler

from token_mtl.processes import SINGLE_PROCESS, ProcessGroup
from token_mtl.solver.batch import PADDING, Batch

_TOKENS_PER_ROW = 128  # Rows longer than this make their batch smaller, which bounds memory.


class SimilarLengths(Sampler[np.ndarray]):
    """The row numbers of batches of about equal length, so that almost nothing is padding.

    The seed and the epoch decide the order.
    """

    def __init__(self, lengths: np.ndarray, batch_size: int, seed: int) -> None:
        self._lengths, self._seed, self._epoch = lengths, seed, 0
        # The batches keep their sizes from epoch to epoch, and rows of one length swap places.
        costs = np.sort(lengths).clip(_TOKENS_PER_ROW)
        batches = (costs.cumsum() - 1) // (batch_size * _TOKENS_PER_ROW)
        self._cuts = np.flatnonzero(np.diff(batches)) + 1

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return len(self._cuts) + 1

    def __iter__(self) -> Iterator[np.ndarray]:
        # A generator reads the epoch late. On resuming, Lightning sets it only after `iter`.
        rng = np.random.default_rng([self._seed, self._epoch])
        by_length = np.lexsort((rng.random(len(self._lengths)), self._lengths))
        batches = np.split(by_length, self._cuts)
        yield from (batches[i] for i in rng.permutation(len(batches)))


def batch_loader(
    inputs: Any, Y: Any, batches: Iterable[Any], processes: ProcessGroup = SINGLE_PROCESS
) -> DataLoader[Any]:
    """Each of `batches` selects all the rows of one batch at once, which needs no collating.

    Together the ranks go through the batches of a single process, with no distributed sampler.
    """
    return DataLoader(_Shards(inputs, Y, processes), None, sampler=batches, collate_fn=Batch._make)


@dataclass(frozen=True)
class _Shards(Dataset[Batch]):
    inputs: Any
    Y: Any
    processes: ProcessGroup

    def __getitem__(self, batch: slice | np.ndarray) -> Batch:
        rows = np.arange(*batch.indices(len(self.Y))) if isinstance(batch, slice) else batch
        own = np.ascontiguousarray(rows[self.processes.rank :: self.processes.size])
        if not len(own):  # Every rank must take each step.
            return Batch(self.inputs[rows[:1]], self.Y[rows[:1]], np.array([PADDING]))
        return Batch(self.inputs[own], self.Y[own], own)
