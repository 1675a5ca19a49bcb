"""Labels from a table: one column that lists them, or a yes/no column for each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from undershare.errors import InputError
from undershare.tables.cells import NO, YES, words, yes_no
from undershare.tables.table import Table, as_text, key

_MAX_LABELS = 20_000
_MARKS = YES | NO | {"?", ""}
_OTHER = "any other word"
_BLANK = -1.0  # No label takes this value.
_MOST_PARTS_OF_A_NAME = 15
# In a list as JSON, Python or NumPy prints it: a name in either quotes, or up to the next comma.
_LIST_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]+)),?""")
_key = lru_cache(_MAX_LABELS)(key)


class LabelReader:
    """Reads the labels of one file. Each of its chunks is read as it would be within the whole.

    Args:
        separator: What separates the names in a cell; "" for nothing, and None for any of `,;|`.
        known: Names that are never split, as those of a taxonomy.
    """

    def __init__(
        self, first: Table, separator: str | None = None, known: Iterable[str] = ()
    ) -> None:
        self._whole = first.whole
        self._separator, self._known = separator, set(map(key, known))
        self._listed = cache(self._find_listed)
        self._words = cache(self._find_words)

    def listed(self, table: Table, column: str) -> pd.DataFrame:
        """From cells such as `age, birthday`, `age|birthday` or `["age", "birthday"]`."""
        spelled = self._listed(column)
        places = {name: place for place, name in enumerate(spelled)}
        values = np.zeros((len(table), len(places)))
        for row, cell in enumerate(table.columns[column]):
            names = self._names(cell)
            if set(names) <= {"0", "1"} and len(names) > len(set(names)):
                cause = "expected names of labels; give 0/1 a column for each"
                raise table.error(row, column, cause)
            if "?" in names:
                values[row] = np.nan
            values[row, [places[_key(name)] for name in names if name != "?"]] = 1
        return pd.DataFrame(values, columns=list(spelled.values()))

    def marked_among(self, columns: Sequence[str]) -> list[str]:
        """The columns that hold nothing but yes and no, and some yes."""
        found = self._words(tuple(columns)).items()
        return [name for name, marks in found if marks & YES and _OTHER not in marks]

    def marked(self, table: Table, columns: Sequence[str], blank: str | None) -> pd.DataFrame:
        """From a column of yes and no for each label; NaN where it is unknown.

        `blank` says whether an empty cell is "no" or "unknown". Left at None, it is no where only
        yes is ever marked, and otherwise an error.
        """
        others = {"?": np.nan, "": _BLANK}
        hint = " or ?; if it is no label, set data.labels or data.ignore"
        labels = pd.DataFrame(
            {x: yes_no(table, x, hint, others) for x in columns}, range(len(table))
        )
        blanks = labels == _BLANK
        in_doubt = blank is None and blanks.any(axis=None)
        if in_doubt and any(marks & NO for marks in self._words(tuple(columns)).values()):
            row, column = np.argwhere(blanks)[0]
            cause = "say what a blank means: data.blank=no or unknown"
            raise table.error(row, labels.columns[column], cause)
        return labels.mask(blanks, np.nan if blank == "unknown" else 0.0)

    def _names(self, cell: object) -> list[str]:
        if isinstance(cell, list):
            names = [as_text(item) for item in cell]
        elif isinstance(cell, dict):
            names = [name for name, mark in cell.items() if as_text(mark).casefold() in YES]
        elif (text := as_text(cell).strip()).startswith("[") and text.endswith("]"):
            names = ["".join(groups) for groups in _LIST_ITEM.findall(text[1:-1])]
        elif self._separator is not None:
            names = text.split(self._separator) if self._separator else [text]
        else:
            names = list(self._split(text))
        return [name.strip() for name in names if name.strip()]

    def _split(self, text: str) -> Iterator[str]:
        """At every separator that is not inside a known name."""
        parts, start = re.split(r"([,;|\n])", text), 0  # Every second part is a separator.
        while start < len(parts):
            ends = range(min(len(parts), start + _MOST_PARTS_OF_A_NAME), start + 1, -1)
            known = (end for end in ends if _key("".join(parts[start:end])) in self._known)
            end = next(known, start + 1)
            yield "".join(parts[start:end])
            start = end + 1

    def _find_listed(self, column: str) -> dict[str, str]:
        """Each label's key, and its first spelling."""
        spelled: dict[str, str] = {}
        for chunk in self._whole():
            for name in chain.from_iterable(map(self._names, chunk.columns[column])):
                if name != "?":
                    spelled.setdefault(_key(name), name)
            if len(spelled) > _MAX_LABELS:
                cause = f"over {_MAX_LABELS:,} labels, the limit; is data.labels right?"
                raise InputError(chunk.path, cause, f"column {column!r}")
        return spelled

    def _find_words(self, columns: tuple[str, ...]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {name: set() for name in columns}
        for chunk in self._whole() if columns else ():
            for name, marks in found.items():
                if _OTHER not in marks:
                    marks.update(x if x in _MARKS else _OTHER for x in words(chunk, name)[1])
        return found


def respell(labels: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Rename the labels that differ from one of `names` only in case or spacing."""
    exact = set(names)
    spelled = {key(name): name for name in sorted(exact)}
    return labels.rename(columns=lambda x: x if x in exact else spelled.get(key(x), x))
