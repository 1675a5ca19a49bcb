"""Labelled applications to learn rules from: an ARFF file, or a table."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from minexp import RuleSet
from undershare.errors import InputError, UsageError
from undershare.forms.applications import ApplicationReader, arff_table, text_column
from undershare.tables import (
    USUAL_NAMES,
    CellReader,
    LabelReader,
    Table,
    declared_labels,
    is_numeric,
    is_yes_no,
    read_arff,
    read_table,
    words,
    yes_no,
)

_CODE = r"0\d+"
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}"


@dataclass(frozen=True)
class LabelledApplications:
    table: Table
    X: pd.DataFrame
    Y: pd.DataFrame


@dataclass
class RuleDataOptions:
    """See conf/train/rules.yaml."""

    path: str | None = None
    labels: Any = None
    ignore: list[str] = field(default_factory=list)
    nominal: list[str] = field(default_factory=list)
    blank: str | None = None
    decimal: str | None = None
    dates: str | None = None

    @property
    def file(self) -> Path:
        if self.path is None:
            raise UsageError("give data.path: an ARFF file or a table, with fields and labels")
        return Path(self.path).expanduser()

    def cells(self) -> CellReader:
        return CellReader(self.decimal, self.dates, "data.{}={}")

    def read(self, rules: RuleSet | None = None) -> LabelledApplications:
        """With `rules`, the fields are theirs. Otherwise each column's cells show its kind."""
        if self.blank not in (None, "no", "unknown"):
            raise UsageError(f"data.blank must be no or unknown, not {self.blank!r}")
        path, names = self.file, [self.labels] if isinstance(self.labels, str) else self.labels
        arff = read_arff(path) if path.suffix.lower() == ".arff" else None
        if arff:
            table = arff_table(path, arff.frame, arff.lines)
            names = names or list(declared_labels(path, arff))
        else:
            table = read_table(path, names or USUAL_NAMES["labels"], "; set data.labels")
            names = names or [table.find(USUAL_NAMES["labels"])]
        if not names:
            raise InputError(path, f"no labels are declared in {path.stem}.xml; set data.labels")
        columns = [table.require(str(name)) for name in names]
        if len(columns) > 1 or is_yes_no(table, columns[0]):
            Y = LabelReader(table).marked(table, columns, "unknown" if arff else self.blank)
        else:
            Y = LabelReader(table).listed(table, columns[0])
        if rules:
            X = ApplicationReader(rules, self.cells()).typed(table)
            return LabelledApplications(table, X.reset_index(drop=True), Y)

        unused = {*columns, *map(table.require, self.ignore)}
        nominal, cells = set(map(table.require, self.nominal)), self.cells()
        if not arff:
            unused.add(table.find(USUAL_NAMES["id"]) or "")
        fields = {
            name: pd.Categorical(text_column(table, name))
            if name in nominal
            else arff.frame[name]
            if arff
            else _typed(table, name, cells)
            for name in table.columns
            if name not in unused
        }
        if not fields:
            raise InputError(path, "every column is a label, or is ignored")
        return LabelledApplications(table, pd.DataFrame(fields), Y)


def _typed(table: Table, column: str, cells: CellReader) -> Any:
    found = pd.Series(words(table, column)[1], dtype=str)
    if is_yes_no(table, column) and not found.str.fullmatch(r"[-\d.,]*").all():
        return pd.Series(yes_no(table, column)).astype("boolean")
    if found.str.match(_DATE).sum() > np.sum(found != "") / 2:
        return cells.full_dates(table, column, "; or list it in data.nominal")
    if is_numeric(table, column) and not found.str.fullmatch(_CODE).any():
        return cells.numbers(table, column)
    return pd.Categorical(text_column(table, column))
