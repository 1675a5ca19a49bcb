"""Which fold of the cross-validation each row is held out in."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Folds:
    """Even, pseudo-random folds, unless the fold of each row is `given`."""

    count: int
    seed: int = 0
    given: np.ndarray | None = None

    def of(self, positions: np.ndarray) -> np.ndarray:
        """Deal each run of `count` rows to all the folds, from a pseudo-random first fold.

        A row's fold depends on its position alone, so the size of the batches changes nothing.
        """
        if self.given is not None:
            return np.take(self.given, positions)
        drawn = np.random.default_rng(self.seed).integers(2**63, dtype=np.uint64)
        multiplier = drawn * np.uint64(2) + 1
        mixed = (positions // self.count + 1).astype(np.uint64) * multiplier
        mixed = (mixed ^ (mixed >> 32)) * multiplier
        folds: np.ndarray = (positions + (mixed >> 32).astype(np.int64)) % self.count
        return folds
