"""Labelled rows, whichever file they came from."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from token_mtl import Taxonomy


@dataclass(frozen=True)
class Dataset:
    """The rows of one file.

    Attributes:
        inputs: `text` and perhaps `hour`, or else ready-made features.
        labels: A 0/1 column for each label; none if the file has no labels.
        ids: The file's id of each row, or its number from 1.
    """

    path: Path
    inputs: pd.DataFrame
    is_text: bool
    labels: pd.DataFrame
    taxonomy: Taxonomy
    ids: "pd.Series[str]"

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Self:
        return replace(self, inputs=self.inputs[rows], labels=self.labels[rows], ids=self.ids[rows])

    @cached_property
    def digest(self) -> str:
        """Tells these inputs again, in any order and file format. It gives away no single row."""
        return hashlib.sha256(b"".join(sorted(set(self._row_digests)))).hexdigest()

    def held_out(self, share: float, seed: int) -> NDArray[np.bool_]:
        """Which rows to keep from training. It goes by content, so copies stay together."""
        draws = [hashlib.sha256(f"{seed}".encode() + row).digest() for row in self._row_digests]
        distinct = sorted(set(draws))
        chosen = set(distinct[: int(np.ceil(share * len(distinct)))])
        return np.array([draw in chosen for draw in draws])

    @cached_property
    def _row_digests(self) -> list[bytes]:
        if self.is_text:
            rows = [json.dumps(text.split()).encode() for text in self.inputs["text"]]
        else:
            inputs = self.inputs.sort_index(axis=1)
            numbers = pd.get_dummies(inputs).to_numpy(np.float64, na_value=np.inf)
            rows = [row.tobytes() for row in numbers]
        return [hashlib.sha256(row).digest() for row in rows]
