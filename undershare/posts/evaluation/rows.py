"""The rows to evaluate, a chunk at a time, and what only a pass over all of them can tell."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from token_mtl import Detector, Taxonomy
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.reader import read_dataset, read_datasets
from undershare.posts.labelled.splits import LabelledDataOptions, Origin, unseen_rows
from undershare.tables import key, respell


@dataclass(frozen=True)
class Chunk:
    """Some rows, and for each model a mask of those that played no part in its training."""

    rows: Dataset
    unseen: list[NDArray[np.bool_]]


class Rows:
    """Reads the files once on creation, so that a fault in the last row stops a run at its start.

    Attributes:
        marks: For each label in the files, 1 if some row has it, 0 if none, NaN if all are unknown.
        count: The number of rows in all the files.
        first_chunks: The first chunk of each file.
    """

    def __init__(
        self, options: LabelledDataOptions, detectors: Sequence[Detector], chunk_rows: int
    ) -> None:
        self._options, self._chunk_rows = options, chunk_rows
        self._taxonomy = _joined([detector.taxonomy for detector in detectors])
        self._origins = [detector.training.get("data", []) for detector in detectors]
        self._files = options.files("test")
        self._digests: dict[Path, str] = {}
        self.marks, self.count = pd.Series(dtype=float), 0
        self.first_chunks: list[Dataset] = []
        for file in self._files:
            self._survey(file)

    def chunks(self) -> Iterator[Chunk]:
        for file in self._files:
            masks, start = [self._unseen(file, origins) for origins in self._origins], 0
            for rows in self._read(file):
                part, start = slice(start, start + len(rows)), start + len(rows)
                unseen = [np.ones(len(rows), bool) if x is None else x[part] for x in masks]
                # A label that one file never mentions is unknown for its rows.
                labels = self._respelled(rows).reindex(columns=self.marks.index)
                ids = f"{file.name}:" + rows.ids if len(self._files) > 1 else rows.ids
                yield Chunk(replace(rows, labels=labels, ids=ids), unseen)

    def _read(self, file: Path) -> Iterator[Dataset]:
        return read_datasets(file, self._options, self._taxonomy, self._chunk_rows)

    def _respelled(self, rows: Dataset) -> pd.DataFrame:
        return respell(rows.labels, self.marks.index)

    def _survey(self, file: Path) -> None:
        # `Dataset.digest`, sorted on disk. SQLite removes a database without a name.
        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE rows (digest BLOB)")
            for number, rows in enumerate(self._read(file)):
                if number == 0:
                    self.first_chunks.append(rows)
                self.count += len(rows)
                marks = pd.concat([self.marks, self._respelled(rows).max()])
                self.marks = marks.groupby(level=0, sort=False).max()
                database.executemany("INSERT INTO rows VALUES (?)", zip(rows.row_digests))
            whole = hashlib.sha256()
            for (digest,) in database.execute("SELECT digest FROM rows GROUP BY 1 ORDER BY 1"):
                whole.update(digest)
        self._digests[file] = whole.hexdigest()

    def _unseen(self, file: Path, origins: list[Origin]) -> NDArray[np.bool_] | None:
        """None if all rows are. A file that a model was trained on is known to fit in memory."""
        if all(origin["digest"] != self._digests[file] for origin in origins):
            return None
        return unseen_rows(read_dataset(file, self._options, self._taxonomy), origins)


def _joined(taxonomies: Sequence[Taxonomy]) -> Taxonomy:
    labels: list[str] = []
    for taxonomy in taxonomies:
        known = set(map(key, labels))
        labels += [label for label in taxonomy.labels if key(label) not in known]
    return Taxonomy({"all": labels})
