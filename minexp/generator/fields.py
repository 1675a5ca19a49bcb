"""What kind of field each column of a training table is, and its values as numbers."""

from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Floats
from minexp.errors import MinExpError
from minexp.logic import TRUTH_WORDS, Kind, Predicate, spelled_number
from minexp.names import column_names
from minexp.values import NUMERAL, encode, folded


class Field(NamedTuple):
    name: str
    kind: Kind
    spellings: list[str]  # of text, by its number

    def predicate(self, comparator: str, number: float) -> Predicate:
        if self.kind == "text":
            return Predicate(self.name, "=", self.spellings[int(number)])
        if self.kind == "yes/no":
            return Predicate(self.name, "=", bool(number))
        value = date.fromordinal(int(number)) if self.kind == "date" else float(number)
        return Predicate(self.name, comparator, value)


def read_fields(table: pd.DataFrame) -> tuple[list[Field], Floats]:
    fields = [
        Field(name, "yes/no" if dtype.kind == "b" else "number", [])
        if dtype.kind in "biuf"
        else _surveyed(name, table.iloc[:, position])
        for position, (name, dtype) in enumerate(
            zip(column_names(table), table.dtypes, strict=True)
        )
    ]
    vocabularies = {x.name: {folded(text): i for i, text in enumerate(x.spellings)} for x in fields}
    values = encode(table, {field.name: field.kind for field in fields}, vocabularies)
    for index in np.flatnonzero(np.isinf(values).any(axis=1)):
        raise MinExpError(f"column {fields[index].name!r} holds an infinite number")
    return fields, values


def _surveyed(name: str, column: "pd.Series[Any]") -> Field:
    """Categories are always text."""
    try:
        cells = {folded(cell): cell for cell in reversed(column.dropna().unique().tolist())}
    except TypeError:
        raise MinExpError(f"column {name!r} holds lists or mappings") from None
    cells.pop("", None)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if cells.keys() <= TRUTH_WORDS.keys():
            return Field(name, "yes/no", [])
        if all(isinstance(cell, date) for cell in cells.values()):
            return Field(name, "date", [])
        if all(isinstance(cell, Real | Decimal) or _is_number(x) for x, cell in cells.items()):
            return Field(name, "number", [])
    texts = (spelled_number(x) if isinstance(x, float) else str(x).strip() for x in cells.values())
    return Field(name, "text", list(texts))


def _is_number(text: str) -> bool:
    return bool(NUMERAL.fullmatch(text)) and not (text[0] == "0" and text[1:2].isdigit())
