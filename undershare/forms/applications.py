"""Applications and their rules, from the files that people have."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from minexp import RuleSet
from undershare.errors import InputError, did_you_mean
from undershare.forms.jrip import read_jrip
from undershare.tables.arff import read_arff
from undershare.tables.cells import CellReader, is_yes_no, texts, words, yes_no
from undershare.tables.table import Table, is_blank, key, read_chunks

RULES = "rules.yaml"

_ESCAPED_FORMULA = r"^'(?=[=+\-@])"  # as this program writes text to CSV
_CELLS_IN_A_CHUNK = 2**23


def rules_path(path: Path) -> Path:
    return path / RULES if path.is_dir() else path


def read_rules(path: Path) -> RuleSet:
    """A rule file, the folder that train.py wrote, or JRip's output as .txt."""
    return read_jrip(path) if path.suffix.lower() == ".txt" else RuleSet.load(rules_path(path))


def arff_table(path: Path, frame: pd.DataFrame, lines: list[int]) -> Table:
    plain = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    columns: dict[str, Any] = {
        str(name): pd.arrays.ArrowExtensionArray(pa.array(cells)) for name, cells in plain.items()
    }
    return Table(path, columns, lines)


class ApplicationReader:
    """Reads each field as the kind that the rules take it for."""

    def __init__(self, rules: RuleSet, cells: CellReader, required: Collection[str] = ()) -> None:
        self._rules, self._cells = rules, cells
        self._wanted = list(dict.fromkeys([*rules.fields, *required]))
        self._graded = {
            predicate.field
            for own in rules.rules.values()
            for rule in own
            for predicate in rule.predicates()
            if not set(predicate.values) <= {0, 1}
        }

    def chunks(self, path: Path) -> Iterator[Table]:
        if path.suffix.lower() == ".arff":
            arff = read_arff(path)
            return iter([arff_table(path, arff.frame, arff.lines)])
        rows = min(32_768, max(512, _CELLS_IN_A_CHUNK // (len(self._wanted) + 1)))
        return read_chunks(path, self._wanted, rows=rows)

    def columns(self, table: Table) -> dict[str, str]:
        """Each field's column, as the file spells it."""
        spelled = {key(name.removeprefix("'")): name for name in table.columns}
        fields: dict[str, str] = {}
        for field in self._wanted:
            column = field if field in table.columns else spelled.get(key(field))
            if column is None:
                spare = table.columns.keys() - self._wanted
                raise InputError(table.path, f"no column {field!r}{did_you_mean(field, spare)}")
            if (other := fields.setdefault(column, field)) != field:
                cause = f"{other!r} and {field!r} both mean this column; spell them alike"
                raise InputError(table.path, cause, f"column {column!r}")
        return {field: column for column, field in fields.items()}

    def typed(self, table: Table) -> pd.DataFrame:
        """Under the rules' names, and indexed by line. A field that no rule reads is 1 or NaN."""
        columns = self.columns(table).items()
        _refuse_totals(table)
        return pd.DataFrame(
            {field: self._column(table, column, field) for field, column in columns},
            pd.Index(table.numbers),
        )

    def _column(self, table: Table, column: str, field: str) -> Any:
        match self._rules.fields.get(field):
            case "yes/no":
                return yes_no(table, column)
            case "number":
                return self._numbers(table, column, field)
            case "date":
                return self._cells.dates(table, column)
            case "text":
                return text_column(table, column)
        codes, found = words(table, column)
        return np.where(np.array(found, object) == "", np.nan, 1)[codes]

    def _numbers(self, table: Table, column: str, field: str) -> Any:
        """A field that is compared only with 0 and 1 may be filled in with yes and no."""
        try:
            return self._cells.numbers(table, column)
        except InputError:
            if field in self._graded or not is_yes_no(table, column):
                raise
            return yes_no(table, column)


def _refuse_totals(table: Table) -> None:
    """A spreadsheet's last row of sums would pass for one more application."""
    first, *others = table.columns
    is_total = key(table.columns[first][-1]).rstrip(":") in ("total", "totals", "grand_total")
    if is_total and any(is_blank(table.columns[name][-1]) for name in others):
        raise table.error(len(table) - 1, first, "this is a row of totals; delete it")


def text_column(table: Table, column: str) -> Any:
    cells: Any = table.columns[column]
    if not (isinstance(cells, pd.arrays.ArrowExtensionArray) and cells.dtype.kind == "U"):
        cells = np.array(texts(table, column), object)
    codes, found = pd.factorize(pd.Series(cells))
    plain = pd.Series(found.to_numpy(object), dtype=object).str.replace(
        _ESCAPED_FORMULA, "", regex=True
    )
    return plain.mask(plain.str.strip() == "").array.take(codes, allow_fill=True)
