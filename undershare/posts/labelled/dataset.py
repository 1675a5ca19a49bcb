"""Labelled rows, whichever file they came from."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from token_mtl import SPARSE_FEATURES, Taxonomy
from undershare.errors import InputError
from undershare.tables import key, respell

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class Dataset:
    """The rows of one file.

    Attributes:
        inputs: `text` and perhaps `hour`, or else ready-made features.
        labels: A 0/1 column for each label, NaN where unknown; none if the file has no labels.
        ids: The file's id of each row, or its number from 1.
        row_digests: Equal for rows with the same input.
    """

    path: Path
    inputs: pd.DataFrame
    is_text: bool
    labels: pd.DataFrame
    taxonomy: Taxonomy
    ids: "pd.Series[str]"
    row_digests: NDArray[np.object_]

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Self:
        if rows.all():  # A table of features may be too large to copy.
            return self
        return replace(
            self,
            inputs=self.inputs[rows],
            labels=self.labels[rows],
            ids=self.ids[rows],
            row_digests=self.row_digests[rows],
        )

    def targets(self) -> NDArray[np.float32]:
        """The labels as (rows, labels of the taxonomy)."""
        return self.labels.reindex(columns=self.taxonomy.labels, fill_value=0).to_numpy(np.float32)

    @cached_property
    def digest(self) -> str:
        """Identifies these inputs, in any order and file format. It reveals no single row."""
        return hashlib.sha256(b"".join(sorted(set(self.row_digests)))).hexdigest()

    def held_out(self, fraction: float, seed: int) -> NDArray[np.bool_]:
        """Which rows to keep from training."""
        if not fraction:
            return np.zeros(len(self), bool)
        ranks = self._shuffled_ranks(seed)
        return np.asarray(ranks < fraction * (ranks.max(initial=0) + 1))

    def copies_of(self, other: "Dataset") -> NDArray[np.bool_]:
        """Which rows have the same input as a row of `other`."""
        theirs = set(other.row_digests)
        return np.array([row in theirs for row in self.row_digests], bool)

    def merge_copies(self) -> Self:
        """One row for each text, with the mean of its copies' labels.

        Cross-validation and calibration would take a copy for new evidence, and trust noise.
        """
        codes = pd.factorize(self.row_digests)[0]
        merged = self[~pd.Index(codes).duplicated()]
        return replace(merged, labels=self.labels.groupby(codes).mean().set_axis(merged.ids.index))

    def folds(self, count: int, seed: int) -> NDArray[np.intp]:
        return self._shuffled_ranks(seed) % count

    def _shuffled_ranks(self, seed: int) -> NDArray[np.intp]:
        """A random order that goes by content: copies tie, so that no split separates them."""
        draws = [hashlib.sha256(f"{seed}".encode() + row).digest() for row in self.row_digests]
        return np.unique(np.array(draws, "S32"), return_inverse=True)[1]


def row_digests(inputs: pd.DataFrame, is_text: bool) -> NDArray[np.object_]:
    rows: Iterable[bytes]
    if is_text:
        rows = [json.dumps(text.split()).encode() for text in inputs["text"]]
    elif SPARSE_FEATURES in inputs:
        others = inputs.drop(columns=SPARSE_FEATURES).to_dict("index").values()
        pairs = zip(inputs[SPARSE_FEATURES], others, strict=True)
        rows = [json.dumps(packed | other, sort_keys=True).encode() for packed, other in pairs]
    else:
        rows = _rows_as_bytes(inputs)
    return np.array([hashlib.sha256(row).digest() for row in rows], object)


def _rows_as_bytes(table: pd.DataFrame) -> Iterator[bytes]:
    for start in range(0, len(table), _ROWS_AT_ONCE):
        part = pd.get_dummies(table.iloc[start : start + _ROWS_AT_ONCE].sort_index(axis=1))
        yield from map(bytes, np.ascontiguousarray(part.to_numpy(np.float64, na_value=np.inf)))


def pool(parts: Sequence[Dataset]) -> Dataset:
    """The rows of several files. A label that one file never mentions is unknown for its rows."""
    if len(parts) == 1:
        return parts[0]
    for part in parts:
        if not part.is_text:
            raise InputError(part.path, "only files of text can be pooled")
    group_of: dict[str, str] = {}
    labels = []
    for part in parts:
        spelled = {key(label): label for label in group_of}
        for label, group in zip(part.taxonomy.labels, part.taxonomy.groups, strict=True):
            group_of.setdefault(spelled.get(key(label), label), group)
        labels.append(respell(part.labels, group_of))
    return Dataset(
        path=parts[0].path,
        inputs=pd.concat([part.inputs for part in parts], ignore_index=True),
        is_text=True,
        labels=pd.concat(labels, ignore_index=True),
        taxonomy=Taxonomy.from_groups(group_of),
        ids=pd.Series([f"{part.path.name}:{own}" for part in parts for own in part.ids]),
        row_digests=np.concatenate([part.row_digests for part in parts]),
    )
