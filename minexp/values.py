"""From a data frame to one matrix of numbers, in which NaN is a missing value.

Yes and no are 1 and 0, a date is its day's number, and text is its place in a vocabulary.
"""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from minexp.arrays import Floats
from minexp.errors import MinExpError
from minexp.logic import TRUTH_WORDS, Kind, spelled_number
from minexp.names import positions

Vocabulary = Mapping[str, int]
UNLISTED = -1  # text that is known, but not in the vocabulary

NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)

_MARKS = TRUTH_WORDS | {"y": True, "n": False, "1": True, "0": False, "1.0": True, "0.0": False}
_EXPECTED = {
    "yes/no": "yes or no",
    "number": "a plain number, such as 12500 or 12.5",
    "date": "a date, such as 2025-12-31",
    "text": "text",
}


def folded(cell: object) -> str:
    """Text as it is compared: letter case, spacing and Unicode form do not matter."""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    text = spelled_number(cell) if isinstance(cell, float) else str(cell)
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return folded(TRUTH_WORDS[text]) if text in TRUTH_WORDS else text


def encode(
    table: pd.DataFrame, kinds: Mapping[str, Kind], vocabularies: Mapping[str, Vocabulary]
) -> Floats:
    """(fields, rows). A cell that is not of its field's kind is an error."""
    fields, columns = list(kinds), positions(table, kinds)
    numeric = np.array([dtype.kind in "biuf" for dtype in table.dtypes], bool)[columns]
    yes_no, number = (
        np.array([k == x for k in kinds.values()], bool) for x in ("yes/no", "number")
    )
    ready = numeric & (yes_no | number)
    values = np.empty((len(fields), len(table)))
    values[ready] = table.iloc[:, columns[ready]].to_numpy(float, na_value=np.nan).T
    marks = values[ready & yes_no]
    ready[ready & yes_no] = ((marks == 0) | (marks == 1) | np.isnan(marks)).all(axis=1)
    for index in np.flatnonzero(~ready):
        field = fields[index]
        column = table.iloc[:, columns[index]]
        values[index] = _encode_column(column, kinds[field], vocabularies.get(field, {}))
    return values


def _encode_column(column: "pd.Series[Any]", kind: Kind, vocabulary: Vocabulary) -> Floats:
    try:
        codes, cells = pd.factorize(column)
    except TypeError:
        raise MinExpError(f"column {column.name!r} holds lists or mappings") from None
    if column.dtype.kind in "iuf" and len(cells):
        for text in vocabulary:
            if NUMERAL.fullmatch(text) and text not in (folded(float(text)), text.lstrip("0")):
                cause = f"the rules look for the text {text!r}; read the column as text"
                raise MinExpError(f"column {column.name!r} holds numbers, but {cause}")
    numbers = np.full(len(cells) + 1, np.nan)  # The last is for the missing, whose code is -1.
    for code, cell in enumerate(cells.tolist()):
        try:
            numbers[code] = _encode_cell(cell, kind, vocabulary)
        except (KeyError, ValueError):
            (row,) = column.index[codes == code][:1].tolist()
            place = f"row {row!r}, column {column.name!r}"
            raise MinExpError(f"{place}: expected {_EXPECTED[kind]}") from None
    return numbers[codes]


def _encode_cell(cell: object, kind: Kind, vocabulary: Vocabulary) -> float:
    if kind == "number" and isinstance(cell, Real | Decimal | np.bool_):
        return float(cell)
    text = folded(cell)
    if not text:
        return np.nan
    if kind == "text":
        return vocabulary.get(text, UNLISTED)
    if kind == "yes/no":
        return _MARKS[text]
    if kind == "date":
        day = cell if isinstance(cell, date) else datetime.fromisoformat(text.upper())
        return day.toordinal()
    if not NUMERAL.fullmatch(text):
        raise MinExpError(kind)
    return float(text)
