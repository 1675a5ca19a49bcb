"""The encoder's work, divided among the processes of a run."""

import numpy as np
from numpy.typing import NDArray

from token_mtl.encoders.encoder import EncoderWrapper, SentenceEncoder
from token_mtl.encoders.lazy_model import Tokenised
from token_mtl.encoders.tuning import Weights
from token_mtl.processes import ProcessGroup


class ShardedEncoder(EncoderWrapper):
    """Every rank passes the same texts, embeds its shard of them, and gets all embeddings.

    Fewer texts than ranks are not divided, so a rank may ask for one on its own.
    """

    def __init__(self, encoder: SentenceEncoder, processes: ProcessGroup) -> None:
        super().__init__(encoder)
        self._processes = processes

    def with_tuning(self, tuned: Weights) -> SentenceEncoder:
        return type(self)(self.wrapped.with_tuning(tuned), self._processes)

    def embed(self, tokenised: Tokenised) -> NDArray[np.float32]:
        texts, rank, size = tokenised.texts, self._processes.rank, self._processes.size
        if len(texts) < size:
            return self.wrapped.encode(texts)
        shards = self._processes.gather(self.wrapped.encode(texts[rank::size]))
        embeddings = np.empty((len(texts), self.width), np.float32)
        for first, shard in enumerate(shards):
            embeddings[first::size] = shard
        return embeddings
