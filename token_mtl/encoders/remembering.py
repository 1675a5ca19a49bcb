"""Embedding each text once, however many folds or models ask for it. It is all in memory."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from token_mtl.encoders.encoder import SentenceEncoder


class RememberingEncoder(SentenceEncoder):
    """The same encoder, which keeps its latest `capacity` embeddings, or with None all."""

    def __init__(self, encoder: SentenceEncoder, capacity: int | None = None) -> None:
        vars(self).update(vars(encoder))
        self._capacity = capacity
        self._known: dict[str, NDArray[np.float32]] = {}

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        self._known.update(zip(new, super().encode(new), strict=True))
        embeddings = np.array([self._known[text] for text in texts], np.float32)
        excess = len(self._known) - (self._capacity or len(self._known))
        for oldest in list(islice(self._known, max(excess, 0))):
            del self._known[oldest]
        return embeddings.reshape(len(texts), self.width)
