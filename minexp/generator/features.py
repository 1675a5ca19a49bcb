"""What kind of field each column of a training table is, and its values as numbers."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from minexp.arrays import Floats
from minexp.errors import MinExpError
from minexp.names import column_names
from minexp.rules.cells import NUMERAL, read_cells
from minexp.rules.expressions import Kind
from minexp.rules.fields import Field
from minexp.rules.gates import Gates
from minexp.rules.logic import Predicate
from minexp.rules.words import MISSING_WORDS, TRUTH_LITERALS, folded, spelled_number


class Feature(NamedTuple):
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


def read_features(table: pd.DataFrame) -> tuple[list[Feature], Floats]:
    fields = [
        Feature(name, "yes/no" if dtype.kind == "b" else "number", [])
        if dtype.kind in "biuf"
        else _surveyed(name, table.iloc[:, position])
        for position, (name, dtype) in enumerate(
            zip(column_names(table), table.dtypes, strict=True)
        )
    ]
    values = encode(table, fields)
    if (is_infinite := np.isinf(values).any(axis=1)).any():
        raise MinExpError(f"column {fields[is_infinite.argmax()].name!r} holds an infinite number")
    return fields, values


def encode(table: pd.DataFrame, features: Sequence[Feature]) -> Floats:
    """(features, rows) Text is its position among its feature's spellings."""
    gates = Gates()
    columns = [gates.add_column(Field(x.name, x.kind, values=tuple(x.spellings))) for x in features]
    cells = read_cells(table, columns, gates.codes, strict=False)
    for own, column in zip(cells.low, columns, strict=True):
        if column.words:
            position = np.zeros(len(gates.codes))
            position[[code for code, _ in column.words.values()]] = range(len(column.words))
            own[own >= 0] = position[own[own >= 0].astype(np.intp)]
    return cells.low


def _surveyed(name: str, column: "pd.Series[Any]") -> Feature:
    """Categories are always text."""
    try:
        cells = {folded(cell): cell for cell in reversed(column.dropna().unique().tolist())}
    except TypeError:
        raise MinExpError(f"column {name!r} holds lists or mappings") from None
    cells = {text: cell for text, cell in cells.items() if text not in MISSING_WORDS}
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if cells.keys() <= TRUTH_LITERALS.keys():
            return Feature(name, "yes/no", [])
        if all(isinstance(cell, date) for cell in cells.values()):
            return Feature(name, "date", [])
        if all(isinstance(cell, Real | Decimal) or _is_number(x) for x, cell in cells.items()):
            return Feature(name, "number", [])
    texts = (spelled_number(x) if isinstance(x, float) else str(x).strip() for x in cells.values())
    return Feature(name, "text", list(texts))


def _is_number(text: str) -> bool:
    return bool(NUMERAL.fullmatch(text)) and not (text[0] == "0" and text[1:2].isdigit())
