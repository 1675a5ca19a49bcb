"""The encoder's work, divided among the processes of a run."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from token_mtl.encoders.encoder import SentenceEncoder
from token_mtl.solver.team import Team


class DividedEncoder(SentenceEncoder):
    """Every member passes the same texts, embeds its share of them, and gets all embeddings.

    Fewer texts than members are not divided, so a member may ask for one on its own.
    """

    def __init__(self, encoder: SentenceEncoder, team: Team) -> None:
        vars(self).update(vars(encoder))
        self._own, self._team = encoder, team

    def with_tuning(self, tuned: Mapping[str, Tensor]) -> SentenceEncoder:
        return DividedEncoder(self._own.with_tuning(tuned), self._team)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.start(texts)()

    def start(self, texts: Sequence[str]) -> Callable[[], NDArray[np.float32]]:
        team = self._team
        if len(texts) < team.size:
            return self._own.start(texts)
        own = self._own.start(texts[team.rank :: team.size])

        def gathered() -> NDArray[np.float32]:
            embeddings = np.empty((len(texts), self.width), np.float32)
            for rank, share in enumerate(team.gather(own())):
                embeddings[rank :: team.size] = share
            return embeddings

        return gathered
