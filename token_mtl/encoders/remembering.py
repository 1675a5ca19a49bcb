"""Embedding each text once, however many folds or models ask for it. It is all in memory."""

import threading
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from token_mtl.encoders.encoder import EncoderWrapper, SentenceEncoder
from token_mtl.encoders.lazy_model import Tokenised


class RememberingEncoder(EncoderWrapper):
    """The same encoder, which keeps its latest `capacity` embeddings, or with None all."""

    def __init__(self, encoder: SentenceEncoder, capacity: int | None = None) -> None:
        super().__init__(encoder)
        self._capacity = capacity
        self._known: dict[str, NDArray[np.float32]] = {}
        self._lock = threading.Lock()

    def embed(self, tokenised: Tokenised) -> NDArray[np.float32]:
        with self._lock:
            new = [text for text in dict.fromkeys(tokenised.texts) if text not in self._known]
            self._known.update(zip(new, self.wrapped.encode(new), strict=True))
            embeddings = np.array([self._known[text] for text in tokenised.texts], np.float32)
            self._forget_oldest()
        return embeddings.reshape(-1, self.width)

    def _forget_oldest(self) -> None:
        excess = 0 if self._capacity is None else max(0, len(self._known) - self._capacity)
        for text in list(islice(self._known, excess)):
            del self._known[text]
