"""Shuffled batches of posts of about equal length, so that almost nothing is padding."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from torch.utils.data import DataLoader, Sampler, StackDataset

_TOKENS_PER_ROW = 128  # Rows longer than this make their batch smaller, which bounds memory.


class SimilarLengths(Sampler[np.ndarray]):
    """Yields the row numbers of each batch. The seed and the epoch decide the order."""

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


def batch_loader(inputs: Any, Y: Any, batches: Iterable[Any]) -> DataLoader[Any]:
    """Each of `batches` selects all the rows of one batch at once, which needs no collating."""
    return DataLoader(StackDataset(inputs, Y), None, sampler=batches, collate_fn=tuple)
