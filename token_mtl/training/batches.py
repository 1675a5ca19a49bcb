"""Batches of rows that are in memory, each divided among the processes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Dataset, Sampler

from token_mtl.solver.team import ALONE, Team
from token_mtl.training.shares import FILLER, Share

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
        rng = np.random.default_rng([self._seed, self._epoch])
        by_length = np.lexsort((rng.random(len(self._lengths)), self._lengths))
        batches = np.split(by_length, self._cuts)
        return (batches[i] for i in rng.permutation(len(batches)))


def batch_loader(
    inputs: Any, Y: Any, batches: Iterable[Any], team: Team = ALONE
) -> DataLoader[Any]:
    """Each of `batches` selects all the rows of one batch at once, which needs no collating.

    A team goes through the batches that one process would, so it needs no distributed sampler.
    """
    return DataLoader(_Shares(inputs, Y, team), None, sampler=batches, collate_fn=Share._make)


@dataclass(frozen=True)
class _Shares(Dataset[Share]):
    inputs: Any
    Y: Any
    team: Team

    def __getitem__(self, batch: slice | np.ndarray) -> Share:
        rows = np.arange(*batch.indices(len(self.Y))) if isinstance(batch, slice) else batch
        own = np.ascontiguousarray(rows[self.team.rank :: self.team.size])
        if not len(own):  # Every process must take each step.
            return Share(self.inputs[rows[:1]], self.Y[rows[:1]], np.array([FILLER]))
        return Share(self.inputs[own], self.Y[own], own)
