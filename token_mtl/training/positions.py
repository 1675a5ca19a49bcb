"""Which rows a loader gives each process, so that every row counts once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from torch.utils.data import DistributedSampler

from token_mtl.processes import ProcessGroup
from token_mtl.solver.batch import PADDING, Batch


class RowPositions:
    """Gives each batch of one pass over a loader the positions of its rows in the whole data.

    A `DistributedSampler` tells which rows it hands out, and which of them are repeats. Under any
    other sampler, each rank is taken to have rows of its own.
    """

    def __init__(self, loader: Any, processes: ProcessGroup) -> None:
        self._processes, self._n_rows, self._n_batches = processes, 0, 0
        batch_sampler = getattr(loader, "batch_sampler", None)
        sampler = getattr(batch_sampler or loader, "sampler", None)
        self._samples_rows = batch_sampler is not None  # or else whole batches
        self._sampled: np.ndarray | None = None
        if processes.size > 1 and isinstance(sampler, DistributedSampler):
            # Lightning's subclass would look these up in the sampler that it wraps.
            sampled = np.fromiter(DistributedSampler.__iter__(sampler), int)
            turns = sampler.rank + sampler.num_replicas * np.arange(len(sampled))
            self._sampled = np.where(turns < len(sampler.dataset), sampled, PADDING)  # type: ignore[arg-type]

    def attach(self, batch: Sequence[Any]) -> Batch:
        if isinstance(batch, Batch):
            return batch
        rows = self._n_rows + np.arange(len(batch[1]))
        positions = self._processes.rank + self._processes.size * rows
        if self._sampled is not None and self._samples_rows:
            positions = self._sampled[rows]
        elif self._sampled is not None and self._sampled[self._n_batches] == PADDING:
            positions[:] = PADDING
        self._n_rows += len(rows)
        self._n_batches += 1
        return Batch(batch[0], batch[1], positions)
