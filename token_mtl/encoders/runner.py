"""Running a loaded network on windows of token ids, within the device's memory."""

import threading
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from token_mtl.encoders.batches import Batch, Block, batches
from token_mtl.encoders.windows import Windows, merge_windows

_TOKENS_PER_BATCH = {"cpu": 2048, "mps": 16_384}
_TOKENS_PER_BATCH_ON_GPU = 131_072
# PyTorch may prefer cuDNN, which spends tenths of a second on a plan for each new shape.
WITHOUT_CUDNN = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_BACK_END_LOCK = threading.Lock()  # The choice of back end holds for the whole process.


class Network(Protocol):
    def embed(self, blocks: Sequence[Block]) -> Tensor: ...


class Runner:
    """Embeds windows in batches. If a batch runs out of memory, this and later ones shrink."""

    def __init__(self, network: Network, device: torch.device) -> None:
        self._network, self._device = network, device
        self._tokens_per_batch = _TOKENS_PER_BATCH.get(device.type, _TOKENS_PER_BATCH_ON_GPU)

    @torch.inference_mode()
    def embed(self, windows: Windows) -> Tensor:
        """The embedding of each text, in float32 on the CPU."""
        n_texts = int(windows.owners[-1]) + 1
        embeddings = None
        while embeddings is None:
            embeddings = self._try_windows(windows)
        if len(embeddings) == n_texts:
            return embeddings
        owners, lengths = torch.from_numpy(windows.owners), torch.from_numpy(windows.lengths)
        return merge_windows(embeddings, owners, lengths, n_texts)

    def _try_windows(self, windows: Windows) -> Tensor | None:
        """The embedding of each window, or None if the batches were too large."""
        parts, rows = [], []
        for batch in batches(windows, self._tokens_per_batch, padded=self._device.type != "cpu"):
            try:
                parts.append(self._embed(batch))
            except torch.OutOfMemoryError:
                if len(batch.rows) == 1:
                    raise
                self._tokens_per_batch = min(self._tokens_per_batch, batch.n_tokens) // 2
                return None
            rows.append(batch.rows)
        row_of = np.empty(len(windows.lengths), np.intp)
        row_of[np.concatenate(rows)] = np.arange(sum(map(len, rows)))
        # All batches are queued by now, so this is the only wait for a GPU.
        return torch.cat(parts).cpu().float()[row_of[windows.originals]]

    def _embed(self, batch: Batch) -> Tensor:
        blocks = [block.to(self._device) for block in batch.blocks]
        if self._device.type != "cuda":
            return self._network.embed(blocks)
        with _BACK_END_LOCK, sdpa_kernel(WITHOUT_CUDNN):
            return self._network.embed(blocks)
