"""Arranging windows of token ids for the network.

Windows are sorted by length into blocks, each a rectangle (windows, length). A batch is a list of
blocks that the network takes in one call.

On a CPU, each length has its own block, so no work goes into padding. On a GPU, every block costs
kernel launches, and some back ends compile a kernel for every new shape. Both sides of a block are
therefore rounded up to one of a few sizes there.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from token_mtl.distinct_words import starts_of
from token_mtl.encoders.windows import Windows

_SMALLEST_STEP = 8  # The GPU's attention kernels need a mask whose rows are aligned to 8.
_SIGNIFICANT_BITS = 3


@dataclass(frozen=True)
class Block:
    """Token ids (windows, length). `mask` marks the real tokens, and is None if all are real."""

    ids: Tensor
    mask: Tensor | None = None

    def to(self, device: torch.device) -> Self:
        return type(self)(
            _sent(self.ids, device), None if self.mask is None else _sent(self.mask, device)
        )


@dataclass(frozen=True)
class Batch:
    """Blocks, and the index of the window in each of their rows. A filler row repeats a window."""

    blocks: list[Block]
    rows: NDArray[np.intp]

    @property
    def n_tokens(self) -> int:
        return sum(block.ids.numel() for block in self.blocks)


def batches(windows: Windows, tokens_per_batch: int, padded: bool) -> Iterator[Batch]:
    """Batches of the distinct windows, each filled to about `tokens_per_batch`."""
    distinct, starts = np.unique(windows.originals), starts_of(windows.lengths)
    widths = round_up(windows.lengths[distinct]) if padded else windows.lengths[distinct]
    blocks: list[Block] = []
    rows: list[NDArray[np.intp]] = []
    room = tokens_per_batch
    for width in np.unique(widths).tolist():
        waiting = distinct[widths == width]
        while len(waiting):
            if blocks and room < width * (_SMALLEST_STEP if padded else 1):
                yield Batch(blocks, np.concatenate(rows))
                blocks, rows, room = [], [], tokens_per_batch
            taken, waiting = np.split(waiting, [max(1, room // width)])
            if padded and len(taken) > _SMALLEST_STEP // 2:
                taken = np.resize(taken, round_up(np.array([len(taken)])).item())
            blocks.append(_block(windows.ids, starts[taken], windows.lengths[taken], width, padded))
            rows.append(taken)
            room -= len(taken) * width
    if blocks:
        yield Batch(blocks, np.concatenate(rows))


def round_up(sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """To the next of 8, 16, ..., 56, 64, 80, 96, 112, 128, 160, ...: four sizes per doubling."""
    bits = np.frexp(sizes)[1]
    steps = np.maximum(2 ** (bits - _SIGNIFICANT_BITS).clip(0), _SMALLEST_STEP)
    return np.asarray(-(-sizes // steps) * steps)


def _block(
    ids: NDArray[np.int32],
    starts: NDArray[np.intp],
    lengths: NDArray[np.intp],
    width: int,
    padded: bool,
) -> Block:
    positions = np.arange(width)
    real = positions < lengths[:, None]
    tokens = ids[starts[:, None] + positions * real].astype(np.int64)
    return Block(torch.from_numpy(tokens), torch.from_numpy(real) if padded else None)


def _sent(tensor: Tensor, device: torch.device) -> Tensor:
    if device.type == "cuda":  # From pinned memory, a copy need not wait for the GPU's other work.
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
