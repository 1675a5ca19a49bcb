"""The encoder's work, divided among the processes of a run."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from token_mtl.encoders.encoder import SentenceEncoder
from token_mtl.processes import ProcessGroup


class ShardedEncoder(SentenceEncoder):
    """Every rank passes the same texts, embeds its shard of them, and gets all embeddings.

    Fewer texts than ranks are not divided, so a rank may ask for one on its own.
    """

    def __init__(self, encoder: SentenceEncoder, processes: ProcessGroup) -> None:
        vars(self).update(vars(encoder))
        self.unsharded, self._processes = encoder, processes

    def with_tuning(self, tuned: Mapping[str, Tensor]) -> SentenceEncoder:
        return ShardedEncoder(self.unsharded.with_tuning(tuned), self._processes)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.start(texts)()

    def start(self, texts: Sequence[str]) -> Callable[[], NDArray[np.float32]]:
        processes = self._processes
        if len(texts) < processes.size:
            return self.unsharded.start(texts)
        own = self.unsharded.start(texts[processes.rank :: processes.size])

        def gathered() -> NDArray[np.float32]:
            embeddings = np.empty((len(texts), self.width), np.float32)
            for rank, shard in enumerate(processes.gather(own())):
                embeddings[rank :: processes.size] = shard
            return embeddings

        return gathered
