"""Which rows each process is given, so that every row counts once and in its own place."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DistributedSampler

from token_mtl.solver.team import Team

FILLER = -1


class Share(NamedTuple):
    """One process's part of a batch."""

    inputs: Any
    Y: Tensor
    positions: np.ndarray  # in the whole data; `FILLER` for a repeat that evens the shares out


class Places:
    """Makes a `Share` of each batch, in one pass over a loader.

    A `DistributedSampler` tells which rows it deals, and which of them are repeats. Under any
    other, each process is taken to have rows of its own.
    """

    def __init__(self, loader: Any, team: Team) -> None:
        self._team, self._rows, self._batches = team, 0, 0
        batch_sampler = getattr(loader, "batch_sampler", None)
        sampler = getattr(batch_sampler or loader, "sampler", None)
        self._deals_rows, self._dealt = batch_sampler is not None, None
        if team.size > 1 and isinstance(sampler, DistributedSampler):
            # Lightning's subclass would look these up in the sampler that it wraps.
            dealt = np.fromiter(DistributedSampler.__iter__(sampler), int)
            turns = sampler.rank + sampler.num_replicas * np.arange(len(dealt))
            self._dealt = np.where(turns < len(sampler.dataset), dealt, FILLER)  # type: ignore[arg-type]

    def share(self, batch: Sequence[Any]) -> Share:
        if isinstance(batch, Share):
            return batch
        rows = self._rows + np.arange(len(batch[1]))
        positions = self._team.rank + self._team.size * rows
        if self._dealt is not None and self._deals_rows:
            positions = self._dealt[rows]
        elif self._dealt is not None and self._dealt[self._batches] == FILLER:
            positions[:] = FILLER
        self._rows, self._batches = self._rows + len(rows), self._batches + 1
        return Share(batch[0], batch[1], positions)


def all_rows(shares: Sequence[Share], team: Team) -> tuple[Tensor, Tensor]:
    """The inputs and labels of every process's shares, with each row once."""
    inputs, Y, order = pooled(shares, team)
    return torch.cat(list(inputs))[order], Y


def pooled(shares: Sequence[Share], team: Team) -> tuple[Sequence[Any], Tensor, np.ndarray]:
    """Every process's inputs, the labels, and which of the inputs' rows those belong to."""
    inputs, labels, places = zip(*(x for own in team.gather(shares) for x in own), strict=True)
    positions = np.concatenate(places)
    order = positions.argsort(kind="stable") if team.size > 1 else np.arange(len(positions))
    order = order[positions[order] != FILLER]
    return inputs, torch.cat(labels)[order], order
