"""Texts beyond an encoder's limit: cut into windows, and their embeddings joined again."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor


class WindowTokenizer:
    """Pads nothing, and keeps the overflow."""

    def __init__(self, tokenizer: Tokenizer, limit: int, prompt: str = "") -> None:
        tokenizer.no_padding()
        tokenizer.enable_truncation(limit)
        self._tokenizer, self._prompt = tokenizer, prompt

    def __call__(self, texts: Sequence[str]) -> list[list[list[int]]]:
        """For each text, the token ids of its windows."""
        encodings = self._tokenizer.encode_batch_fast([self._prompt + text for text in texts])
        return [[window.ids for window in (first, *first.overflowing)] for first in encodings]


def merge_windows(embeddings: Tensor, owners: Tensor, lengths: Tensor, n_texts: int) -> Tensor:
    """One embedding for each text, from those of its windows. `owners` names each one's text."""
    shares = lengths / torch.bincount(owners, lengths)[owners]
    weighted, owners = embeddings * shares.to(embeddings)[:, None], owners.to(embeddings.device)
    mean = weighted.new_zeros(n_texts, weighted.shape[1]).index_add(0, owners, weighted)
    mean_norm = weighted.new_zeros(n_texts).index_add(0, owners, weighted.norm(dim=1))
    return torch.nn.functional.normalize(mean, dim=1) * mean_norm[:, None]
