"""Tokenising each distinct word once. In a few thousand posts, four words in five are repeats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


class TokenIds(NamedTuple):
    """The token ids of several strings laid end to end, and how many belong to each string."""

    ids: NDArray[np.intp]
    counts: NDArray[np.intp]


def tokenise_by_word(texts: Sequence[str], tokenise: Callable[[list[str]], TokenIds]) -> TokenIds:
    """The same result as `tokenise(texts)`, provided that no token spans a space."""
    words = pc.split_pattern(pa.array(list(texts), pa.large_string()), " ")
    encoded = words.flatten().dictionary_encode()
    distinct, chosen = tokenise(encoded.dictionary.to_pylist()), encoded.indices.to_numpy()
    counts = distinct.counts[chosen]
    ids = distinct.ids[ranges(starts_of(distinct.counts)[chosen], counts)]
    tokens_before_word = np.concatenate([[0], counts.cumsum()])
    return TokenIds(ids, np.diff(tokens_before_word[words.offsets.to_numpy()]))


def starts_of(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Where each of several runs starts when they are laid end to end."""
    return np.asarray(counts.cumsum() - counts)


def ranges(starts: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """The ranges `start, ..., start + count - 1`, laid end to end."""
    return np.asarray(np.arange(counts.sum()) + (starts - starts_of(counts)).repeat(counts))
