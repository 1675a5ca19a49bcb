"""From texts to token ids. A text beyond the encoder's limit is cut into several windows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer, pre_tokenizers
from torch import Tensor

from token_mtl.distinct_words import TokenIds, ranges, starts_of, tokenise_by_word

_WORDS_PER_THREAD = 1024


@dataclass(frozen=True)
class Windows:
    """The windows of some texts, in order. Each text has at least one.

    Attributes:
        ids: The token ids of all windows laid end to end, special tokens included.
        lengths: The number of tokens in each window.
        owners: The index of each window's text.
        originals: For each window, the first that has the same tokens. Only that one is embedded.
    """

    ids: NDArray[np.int32]
    lengths: NDArray[np.intp]
    owners: NDArray[np.intp]
    originals: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.lengths)


class WindowTokenizer:
    """Tokenises like `tokenizer`, but pads nothing and keeps what lies beyond `limit` tokens."""

    def __init__(self, tokenizer: Tokenizer, limit: int, prompt: str = "") -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer, self._prompt = tokenizer, prompt
        self._by_word = _splits_at_spaces(tokenizer)
        sample = tokenizer.encode("a")
        own = [position for position, part in enumerate(sample.sequence_ids) if part is not None]
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]
        self._room = limit - len(self._opening) - len(self._closing)

    def __call__(self, texts: Sequence[str]) -> list[list[list[int]]]:
        """For each text, the token ids of each of its windows."""
        windows = self.windows(texts)
        by_text: list[list[list[int]]] = [[] for _ in texts]
        pieces = np.split(windows.ids, windows.lengths.cumsum())[:-1]
        for owner, ids in zip(windows.owners, pieces, strict=True):
            by_text[owner].append(ids.tolist())
        return by_text

    def windows(self, texts: Sequence[str]) -> Windows:
        texts = [self._prompt + text for text in texts]
        tokens = tokenise_by_word(texts, self._words) if self._by_word else self._whole(texts)
        n_windows = np.ceil(tokens.counts / self._room).astype(np.intp).clip(1)
        owners = np.arange(len(texts)).repeat(n_windows)
        earlier = ranges(np.zeros_like(n_windows), n_windows)
        counts = (tokens.counts[owners] - earlier * self._room).clip(max=self._room)

        lengths = counts + len(self._opening) + len(self._closing)
        starts, ids = starts_of(lengths), np.empty(lengths.sum(), np.int32)
        ids[starts[:, None] + np.arange(len(self._opening))] = self._opening
        ids[ranges(starts + len(self._opening), counts)] = tokens.ids
        ids[(starts + lengths)[:, None] + np.arange(-len(self._closing), 0)] = self._closing
        return Windows(ids, lengths, owners, _originals(ids, lengths))

    def _whole(self, texts: list[str]) -> TokenIds:
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return TokenIds(_ids(encodings), np.fromiter(map(len, encodings), np.intp))

    def _words(self, words: list[str]) -> TokenIds:
        firsts = range(0, len(words), _WORDS_PER_THREAD)
        parts = [words[first : first + _WORDS_PER_THREAD] for first in firsts]
        encodings = self._tokenizer.encode_batch(
            parts, is_pretokenized=True, add_special_tokens=False
        )
        counts = np.zeros(len(words), np.intp)
        for first, encoding in zip(firsts, encodings, strict=True):
            np.add.at(counts, first + np.array(encoding.word_ids, np.intp), 1)
        return TokenIds(_ids(encodings), counts)


def merge_windows(embeddings: Tensor, owners: Tensor, lengths: Tensor, n_texts: int) -> Tensor:
    """One embedding for each text, from those of its windows. `owners` names each one's text."""
    fractions = lengths / torch.bincount(owners, lengths)[owners]
    weighted, owners = embeddings * fractions.to(embeddings)[:, None], owners.to(embeddings.device)
    mean = weighted.new_zeros(n_texts, weighted.shape[1]).index_add(0, owners, weighted)
    mean_norm = weighted.new_zeros(n_texts).index_add(0, owners, weighted.norm(dim=1))
    return torch.nn.functional.normalize(mean, dim=1) * mean_norm[:, None]


def _splits_at_spaces(tokenizer: Tokenizer) -> bool:
    first = tokenizer.pre_tokenizer
    if isinstance(first, pre_tokenizers.Sequence):
        first = first[0]
    added = tokenizer.get_added_tokens_decoder().values()
    splits = isinstance(first, pre_tokenizers.BertPreTokenizer | pre_tokenizers.WhitespaceSplit)
    return splits and not any(" " in token.content for token in added)


def _ids(encodings: Sequence[Encoding]) -> NDArray[np.intp]:
    return np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.intp)


def _originals(ids: NDArray[np.int32], lengths: NDArray[np.intp]) -> NDArray[np.intp]:
    raw, bounds = ids.tobytes(), [0, *(lengths.cumsum() * ids.itemsize).tolist()]
    contents = np.fromiter((raw[start:end] for start, end in pairwise(bounds)), object)
    codes = pd.factorize(contents)[0]
    return np.unique(codes, return_index=True)[1][codes]
