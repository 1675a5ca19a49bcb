"""From a table's cells, as people write them, to the data frame that `minexp` takes."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from minexp import MISSING_WORDS, RANGE_PATTERN, CellError, MinExpError, RuleSet
from undershare.errors import InputError, did_you_mean
from undershare.tables import (
    CellReader,
    Table,
    arrow_text,
    is_blank,
    is_yes_no,
    key,
    read_arff,
    read_chunks,
    texts,
    words,
    yes_no_columns,
)

_ESCAPED_FORMULA = r"^'(?=[=+\-@\t\r])"  # as this program writes text to CSV
_NUMERAL = re.compile(r"[-+]?[\d.,]*\d[\d.,]*(?:e[-+]?\d+)?")
_CELLS_IN_A_CHUNK = 2**24


class ApplicationReader:
    """Reads each field as the kind that the rules take it for.

    Args:
        required: Fields that the table must have, beside those that the rules read.
        has_forms: The table may have any few of its cells filled in, so nothing is concluded from
            what a column or a row looks like.
    """

    def __init__(
        self,
        rules: RuleSet,
        cells: CellReader,
        required: Collection[str] = (),
        has_forms: bool = False,
    ) -> None:
        self._rules, self._cells, self._has_forms = rules, cells, has_forms
        self._wanted = list(dict.fromkeys([*required, *rules.field_order]))
        self._surely_text = set(rules.fields) if has_forms else set()
        self._last_columns: tuple[list[str], dict[str, str]] = [], {}

    def chunks(self, path: Path) -> Iterator[Table]:
        if path.suffix.lower() == ".arff":
            arff = read_arff(path)
            return iter([arff_table(path, arff.frame, arff.lines)])
        rows = min(32_768, max(512, _CELLS_IN_A_CHUNK // (len(self._wanted) + 1)))
        names = dict.fromkeys([*self._wanted, *(x.partition(".")[0] for x in self._wanted)])
        return map(self._flattened, read_chunks(path, names, rows=rows))

    def _flattened(self, table: Table) -> Table:
        """Nested records and lists, as JSON and Parquet have them, as a column for each field."""
        columns = dict(table.columns)
        outer = {x.partition(".")[0] for x in self._wanted if "." in x and x not in table.columns}
        for name in outer & table.columns.keys():
            inner = [x for x in self._wanted if x == name or x.startswith(f"{name}.")]
            if _may_be_nested(table.columns[name]) and columns.keys().isdisjoint({*inner} - {name}):
                records = list(columns.pop(name))
                columns |= {x: tuple(_at(y, x.split(".")[1:]) for y in records) for x in inner}
        return replace(table, columns=columns)

    def columns(self, table: Table) -> dict[str, str]:
        """Each field's column, as the file spells it. A list needs none for entries never used."""
        if self._last_columns[0] != list(table.columns):
            self._last_columns = list(table.columns), self._matched_columns(table)
        return self._last_columns[1]

    def typed(self, table: Table) -> pd.DataFrame:
        """Under the rules' names, and indexed by line. A field that no rule reads is 1 or NaN."""
        columns, index = self.columns(table), pd.Index(table.numbers)
        if not self._has_forms:
            _refuse_totals(table)
        marked = [field for field in columns if self._rules.fields.get(field) == "yes/no"]
        marks = yes_no_columns(table, [columns[field] for field in marked])
        others = {
            field: self._column(table, column, field)
            for field, column in columns.items()
            if self._rules.fields.get(field) != "yes/no"
        }
        parts = pd.DataFrame(marks.T, index, marked, copy=False), pd.DataFrame(others, index)
        return pd.concat(parts, axis=1)

    @contextmanager
    def placing_errors(self, table: Table) -> Iterator[None]:
        """Give the library's complaint about a cell its file, line and column."""
        try:
            yield
        except CellError as error:
            row, column = (
                list[object](table.numbers).index(error.row),
                self.columns(table)[error.column],
            )
            raise table.error(row, column, error.cause) from None

    def _matched_columns(self, table: Table) -> dict[str, str]:
        try:
            self._rules.check_columns(table.columns)
        except MinExpError as error:
            raise InputError(table.path, str(error)) from None
        spelled = {key(name.removeprefix("'")): name for name in table.columns}
        fields: dict[str, str] = {}
        for field in self._wanted:
            column = field if field in table.columns else spelled.get(key(field))
            if column is None and not self._rules.is_in_a_list(field):
                spare = table.columns.keys() - self._wanted
                raise InputError(table.path, f"no column {field!r}{did_you_mean(field, spare)}")
            if column and (other := fields.setdefault(column, field)) != field:
                cause = f"{other!r} and {field!r} both mean this column; spell them alike"
                raise InputError(table.path, cause, f"column {column!r}")
        return {field: column for column, field in fields.items()}

    def _column(self, table: Table, column: str, field: str) -> Any:
        kind = self._rules.fields.get(field)
        if kind == "text":
            return self._text(table, column, field)
        if kind is None:
            codes, found = words(table, column)
            return np.where(np.array(found, object) == "", np.nan, 1)[codes]
        read = self._cells.exact_numbers if kind == "number" else self._cells.full_dates
        try:
            return read(table, column)
        except InputError:
            if kind == "number" and is_yes_no(table, column):
                return text_column(table, column)  # The rules may compare it only with 0 and 1.
            cells = arrow_text(table.columns[column])
            is_range = pc.match_substring_regex(cells, RANGE_PATTERN)
            if not pc.any(is_range).as_py():
                raise
        rest: Any = pd.arrays.ArrowExtensionArray(pc.if_else(is_range, "", cells))
        mixed = pd.Series(read(replace(table, columns={column: rest}), column)).to_numpy(object)
        return np.where(np.asarray(is_range), cells.to_numpy(zero_copy_only=False), mixed)

    def _text(self, table: Table, column: str, field: str) -> Any:
        """As categories once the column has shown a word; `minexp` then takes numerals as text."""
        cells = text_column(table, column)
        if field not in self._surely_text:
            filled = {text.strip().lower() for text in cells.categories} - MISSING_WORDS
            if all(map(_NUMERAL.fullmatch, filled)):
                return np.asarray(cells, object)
            self._surely_text.add(field)
        return cells


def arff_table(path: Path, frame: pd.DataFrame, lines: list[int]) -> Table:
    plain = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    columns: dict[str, Any] = {
        str(name): pd.arrays.ArrowExtensionArray(pa.array(cells)) for name, cells in plain.items()
    }
    return Table(path, columns, lines)


def text_column(table: Table, column: str) -> pd.Categorical:
    """The cells as typed, and missing where they are blank."""
    cells: Any = table.columns[column]
    if not (isinstance(cells, pd.arrays.ArrowExtensionArray) and cells.dtype.kind == "U"):
        cells = np.array(texts(table, column), object)
    codes, found = pd.factorize(cells)
    plain = [re.sub(_ESCAPED_FORMULA, "", text) for text in found.tolist()]
    distinct = pd.Categorical([text if text.strip() else None for text in plain])
    return distinct.take(codes, allow_fill=True)


def _may_be_nested(cells: Any) -> bool:
    if isinstance(cells, pd.arrays.ArrowExtensionArray):
        return bool(pa.types.is_nested(pa.array(cells).type))
    return all(isinstance(cell, Mapping | list) or is_blank(cell) for cell in cells)


def _at(record: Any, path: list[str]) -> Any:
    """The value at this path, in which entries count from 1. A list's own value is its length."""
    for step in path:
        if isinstance(record, list) and step.isdecimal():
            record = record[int(step) - 1] if int(step) <= len(record) else None
        else:
            record = record.get(step) if isinstance(record, Mapping) else None
    return len(record) if isinstance(record, list) else record


def _refuse_totals(table: Table) -> None:
    """A spreadsheet's last row of sums would pass for one more application."""
    first, *others = table.columns
    is_total = key(table.columns[first][-1]).rstrip(":") in ("total", "totals", "grand_total")
    if is_total and any(is_blank(table.columns[name][-1]) for name in others):
        raise table.error(len(table) - 1, first, "this is a row of totals; delete it")
