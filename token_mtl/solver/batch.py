"""Rows on their way to a solver, each with its position in the whole data."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from token_mtl.design import Design, Rows
from token_mtl.processes import ProcessGroup

PADDING = -1  # the position of a row that only repeats another, so that all ranks have as many


class Batch(NamedTuple):
    """Some rows. Their positions decide their folds, whichever batch or rank they are in."""

    inputs: Any
    Y: Tensor
    positions: np.ndarray
    weights: Tensor | None = None  # how many copies each row counts as

    def select(self, rows: Rows) -> Self:
        index = rows if isinstance(rows, slice) else torch.tensor(rows)
        inputs = self.inputs[index if isinstance(self.inputs, Tensor) else rows]
        weights = None if self.weights is None else self.weights[index]
        return type(self)(inputs, self.Y[index], self.positions[rows], weights)

    def without_padding(self) -> Self:
        real = self.positions != PADDING
        return self if real.all() else self.select(real)


def gather_rows(batches: Sequence[Batch], processes: ProcessGroup) -> Batch:
    """The batches of all ranks as one, with each row once and in order."""
    everyone = [batch for own in processes.gather(batches) for batch in own]
    inputs, Y, positions, weights = zip(*everyone, strict=True)
    whole = Batch(
        Design.stack(inputs) if isinstance(inputs[0], Design) else torch.cat(inputs),
        torch.cat(Y),
        np.concatenate(positions),
        None if weights[0] is None else torch.cat(weights),
    )
    if processes.size == 1:
        return whole
    return whole.select(whole.positions.argsort(kind="stable")).without_padding()
