"""The column of a form that lists the labels that it claims."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from undershare.errors import UsageError, did_you_mean
from undershare.forms.applications import text_column
from undershare.tables import Table

CLAIMS = "claimed_labels"

_NO_CLAIM = "(none)"  # A row of nothing but blanks would be skipped when it is read again.


def check_labels(labels: Sequence[str]) -> None:
    for label in labels:
        if "|" in label or label == _NO_CLAIM or label != label.strip():
            raise UsageError(f"the label {label!r} cannot stand in a list of claims; rename it")


def listed_claims(labels: pd.DataFrame) -> "pd.Series[str]":
    granted, names = labels.to_numpy(), labels.columns.to_numpy(object)
    packed = np.ascontiguousarray(np.packbits(granted, axis=1))
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
    lists = ["|".join(names[granted[row]]) or _NO_CLAIM for row in first]
    return pd.Series(pd.array(lists, "string[pyarrow]").take(which))


def read_claims(table: Table, name: str, labels: Sequence[str]) -> pd.DataFrame:
    """A yes/no column for each label, indexed by line."""
    column = table.require(name)
    lists = text_column(table, column)
    place = {label: index for index, label in enumerate(labels)}
    claimed = np.zeros((len(lists.categories) + 1, len(labels)), bool)  # The last is a blank's.
    for code, listed in enumerate(lists.categories):
        for label in {x.strip() for x in listed.split("|")} - {_NO_CLAIM}:
            if label not in place:
                cause = f"there is no label {label!r}{did_you_mean(label, labels)}"
                raise table.error(int(np.argmax(lists.codes == code)), column, cause)
            claimed[code, place[label]] = True
    return pd.DataFrame(claimed[lists.codes], pd.Index(table.numbers), list(labels))
