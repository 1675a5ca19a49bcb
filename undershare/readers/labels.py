"""Labels from a table: one column that lists them, or a yes/no column for each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from token_mtl import Taxonomy
from undershare.errors import InputError, did_you_mean
from undershare.readers.table import Table, as_text, key

_YES = {"1", "1.0", "1,0", "true", "yes", "y", "x"}
_NO = {"0", "0.0", "0,0", "-1", "false", "no", "n"}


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
    """Whether the column holds nothing but yes and no."""
    words = set(_distinct(table, column)[1])
    return bool(words & _YES) and words <= _YES | _NO | {"?", ""}


def marked_labels(table: Table, columns: Sequence[str], blank: str | None) -> pd.DataFrame:
    """From a column of yes and no for each label; NaN where it is unknown.

    `blank` says whether an empty cell is "no" or "unknown". Left at None, it is no where only
    yes is ever marked, and otherwise an error.
    """
    cells = {name: _distinct(table, name) for name in columns}
    meaning = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0) | {"?": np.nan}
    if blank or not any(_NO.intersection(words) for _, words in cells.values()):
        meaning[""] = np.nan if blank == "unknown" else 0.0
    labels = {}
    for name, (codes, words) in cells.items():
        for code, word in enumerate(words):
            if word not in meaning:
                cause = "expected 1/0, yes/no or ?; if it is not so, set data.labels or data.ignore"
                cause = cause if word else "say what a blank means: data.blank=no or unknown"
                raise table.error(int(np.argmax(codes == code)), name, cause)
        labels[name] = np.array([meaning[word] for word in words])[codes]
    return pd.DataFrame(labels, range(len(table.numbers)))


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
        names = [name for name, mark in cell.items() if as_text(mark).casefold() in _YES]
    elif (text := as_text(cell).strip()).startswith("[") and text.endswith("]"):
        names = [name.strip(" \n'\"") for name in re.split(r",|(?<=')\s+(?=')", text[1:-1])]
    else:
        names = re.split(r"[,;|\n]", text)
    return [name.strip() for name in names if name.strip()]


def _distinct(table: Table, column: str) -> tuple[np.ndarray, list[str]]:
    cells = table.columns[column]
    if not isinstance(cells, np.ndarray):
        cells = np.array([as_text(cell) for cell in cells], object)  # type: ignore[assignment]
    codes, values = pd.factorize(np.asarray(cells), use_na_sentinel=False)
    return codes, [as_text(value).strip().casefold() for value in values]
