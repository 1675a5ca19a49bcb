"""Labels from a table: one column that lists them, or a yes/no column for each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from token_mtl import Taxonomy
from undershare.errors import InputError, did_you_mean
from undershare.readers.cells import YES, is_yes_no, words, yes_no
from undershare.readers.table import Table, as_text, key


def listed_labels(table: Table, column: str) -> pd.DataFrame:
    """From cells such as `age, birthday`, `age|birthday` or `["age", "birthday"]`."""
    spelled: dict[str, str] = {}
    rows = defaultdict(list)
    for row, cell in enumerate(table.columns[column]):
        names = _names(cell)
        if set(names) <= {"0", "1"} and len(names) > len(set(names)):
            raise table.error(row, column, "expected names of labels; give 0/1 a column for each")
        for name in names:
            rows[spelled.setdefault(key(name), name)].append(row)
    unknown = rows.pop("?", [])
    values = np.zeros((len(table.numbers), len(rows)))
    values[unknown] = np.nan
    for position, members in enumerate(rows.values()):
        values[members, position] = 1
    return pd.DataFrame(values, columns=list(rows))


def is_marked(table: Table, column: str) -> bool:
    """Whether the column holds nothing but yes and no, and some yes."""
    return is_yes_no(table, column) and not YES.isdisjoint(words(table, column)[1])


def marked_labels(table: Table, columns: Sequence[str], blank: str | None) -> pd.DataFrame:
    """From a column of yes and no for each label; NaN where it is unknown.

    `blank` says whether an empty cell is "no" or "unknown". Left at None, it is no where only
    yes is ever marked, and otherwise an error.
    """
    # Blanks are told from noes by a value that no label takes.
    others = {"?": np.nan, "": -1.0}
    hint = " or ?; if it is no label, set data.labels or data.ignore"
    labels = pd.DataFrame({x: yes_no(table, x, hint, others) for x in columns}, range(len(table)))
    blanks = labels == -1
    if blank is None and blanks.any(axis=None) and (labels == 0).any(axis=None):
        row, column = np.argwhere(blanks)[0]
        cause = "say what a blank means: data.blank=no or unknown"
        raise table.error(row, labels.columns[column], cause)
    return labels.mask(blanks, np.nan if blank == "unknown" else 0.0)


def respell(labels: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Rename the labels that differ from one of `names` only in case or spacing."""
    exact = set(names)
    spelled = {key(name): name for name in sorted(exact)}
    return labels.rename(columns=lambda x: x if x in exact else spelled.get(key(x), x))


def check_known(table: Table, labels: pd.DataFrame, taxonomy: Taxonomy) -> None:
    for name in labels.columns.difference(list(taxonomy.labels), sort=False):
        where = f"{table.unit} {table.numbers[int((labels[name] == 1).argmax())]}"
        cause = f"{name!r} is not in the taxonomy{did_you_mean(name, taxonomy.labels)}"
        raise InputError(table.path, f"{cause}; see data.taxonomy", where)


def mostly_aspects(names: Sequence[str]) -> bool:
    aspects = Taxonomy.load().labels
    return 2 * sum(key(name) in aspects for name in names) > len(names)


def grouped_by_prefix(names: Iterable[str]) -> Taxonomy:
    """`A.A1` is in group `A`, if every name has such a prefix. Otherwise there is one group."""
    names = sorted(names)
    prefixed = all(re.fullmatch(r"[^.]+\..+", name) for name in names)
    return Taxonomy.from_groups({name: name.split(".")[0] if prefixed else "all" for name in names})


def _names(cell: object) -> list[str]:
    if isinstance(cell, list):
        names = [as_text(item) for item in cell]
    elif isinstance(cell, dict):
        names = [name for name, mark in cell.items() if as_text(mark).casefold() in YES]
    elif (text := as_text(cell).strip()).startswith("[") and text.endswith("]"):
        names = [name.strip(" \n'\"") for name in re.split(r",|(?<=')\s+(?=')", text[1:-1])]
    else:
        names = re.split(r"[,;|\n]", text)
    return [name.strip() for name in names if name.strip()]
