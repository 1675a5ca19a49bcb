"""Posts and their labels, from the forms in which callers pass them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from token_mtl.errors import TrainingDataError
from token_mtl.taxonomy import Taxonomy

Labels = Iterable[Any] | pd.DataFrame

_SLIP = 0.65  # difflib's similarity, from which a name is taken for a misspelt aspect


@dataclass(frozen=True)
class Examples:
    """Rows to train or validate on.

    Attributes:
        inputs: `text` and `hour`, or else ready-made features.
        labels: A column for each label, from 0 to 1, and NaN where it is unknown.
    """

    inputs: pd.DataFrame
    labels: pd.DataFrame

    @classmethod
    def of(cls, inputs: pd.DataFrame, labels: Labels, taxonomy: Taxonomy | None) -> Self:
        table = _label_table(labels, taxonomy)
        if len(table) != len(inputs):
            raise TrainingDataError(
                f"there are {len(inputs):,} posts, but labels for {len(table):,}"
            )
        return cls(inputs.reset_index(drop=True), table.reset_index(drop=True))

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.inputs[rows], self.labels[rows])

    def __add__(self, other: Self) -> Self:
        inputs = pd.concat([self.inputs, other.inputs], ignore_index=True)
        return type(self)(inputs, pd.concat([self.labels, other.labels], ignore_index=True))

    def with_labels(self, names: Sequence[str]) -> Self:
        """Only these labels, in this order. No row has one that was never mentioned."""
        return type(self)(self.inputs, self.labels.reindex(columns=list(names), fill_value=0))

    def merge_copies(self) -> Self:
        """One row for each text, with the mean of its copies' labels.

        Cross-validation and calibration would take a copy for new evidence, and trust noise.
        """
        codes = pd.factorize(self.inputs["text"].map(normalise_spaces))[0]
        inputs = self.inputs[~pd.Index(codes).duplicated()].reset_index(drop=True)
        return type(self)(inputs, self.labels.groupby(codes).mean())


def normalise_spaces(text: str) -> str:
    return " ".join(text.split())


def default_taxonomy(labels: Iterable[str], aspects: bool = True) -> Taxonomy:
    """The taxonomy for labels that come without one.

    If most of them are built-in aspects, those keep their groups and the rest form one more. A
    name that is nearly an aspect's is in no group, so that the slip is caught. Otherwise, or with
    `aspects=False`, `A.x` is in group `A` if every label has such a prefix, or else all labels
    are in one group.
    """
    names, built_in = sorted(labels), Taxonomy.extended()
    spellings = {name: "_".join(name.casefold().split()) for name in names}
    others = [name for name in names if spellings[name] not in built_in.labels]
    if aspects and 2 * len(others) < len(names):
        own = [x for x in others if not get_close_matches(spellings[x], built_in.labels, 1, _SLIP)]
        return Taxonomy(built_in.to_dict() | {"own": own}) if own else built_in
    prefixed = all(re.fullmatch(r"[^.]+\..+", name) for name in names)
    return Taxonomy.from_groups({name: name.split(".")[0] if prefixed else "all" for name in names})


def _label_table(labels: Any, taxonomy: Taxonomy | None) -> pd.DataFrame:
    if isinstance(labels, str | Mapping):
        raise TrainingDataError(
            "labels must have an entry for each post, in the order of the posts"
        )
    if isinstance(labels, pd.DataFrame):
        return _marks(labels.rename(columns=str))
    if sparse.issparse(labels):
        labels = labels.toarray()
    rows = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if not _is_matrix(rows):
        marked = [dict.fromkeys(_names(row), 1.0) for row in rows]
        return pd.DataFrame(marked, range(len(marked)), dtype=float).fillna(0)
    width = len(rows[0])
    names = taxonomy.labels if taxonomy else [str(column) for column in range(width)]
    if len(names) != width:
        raise TrainingDataError(
            f"the labels have {width} columns, but the taxonomy has {len(names)}"
        )
    return _marks(pd.DataFrame(rows, columns=list(names)))


def _is_matrix(rows: list[Any]) -> bool:
    """Rows of equally many numbers up to 1, as opposed to lists of names or class numbers."""
    try:
        values = np.array(rows)
    except ValueError:
        return False
    return values.ndim == 2 and values.dtype.kind in "biuf" and not (values > 1).any()


def _marks(table: pd.DataFrame) -> pd.DataFrame:
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise TrainingDataError(f"the label {repeated!r} has two columns")
    expected = "1 for yes, 0 for no and NaN for unknown"
    try:
        marks = pd.DataFrame(table.to_numpy(float, na_value=np.nan), columns=table.columns)
    except (TypeError, ValueError) as error:
        raise TrainingDataError(f"a table of labels must hold {expected}") from error
    if (outside := ((marks < 0) | (marks > 1)).any()).any():
        raise TrainingDataError(f"the column of {outside.idxmax()!r} must hold {expected}")
    return marks


def _names(row: Any) -> list[str]:
    """A string is one name, or several joined by |, as in a file of predictions."""
    if isinstance(row, str):
        names = row.split("|")
    elif isinstance(row, Mapping):
        names = [name for name, applies in row.items() if applies]
    elif isinstance(row, Iterable):
        names = list(row)
    else:
        names = [] if pd.isna(row) else [row]
    return [name for name in (str(name).strip() for name in names) if name]
