"""The one reader of tables: CSV, TSV, JSON, JSON Lines, Parquet and Excel. It retypes no cell."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from undershare.errors import InputError, did_you_mean
from undershare.tables.binary_formats import parquet_chunks, spreadsheet_chunks
from undershare.tables.delimited import delimited_chunks
from undershare.tables.header import IndexName, NoHeaderError, as_text, is_blank, key
from undershare.tables.json_formats import json_array_chunks, json_lines_chunks
from undershare.tables.text import check_size

__all__ = ["NoRowsError", "Table", "as_text", "is_blank", "key", "read_chunks", "read_table"]

_FORMATS = {
    suffix: (read, unit)
    for read, unit, suffixes in (
        (delimited_chunks, "line", ".csv .tsv .tab .txt .dicx"),
        (json_lines_chunks, "line", ".jsonl .ndjson"),
        (json_array_chunks, "item", ".json"),
        (parquet_chunks, "row", ".parquet .pq"),
        (spreadsheet_chunks, "row", ".xlsx .xlsm .xls .xlsb .ods"),
    )
    for suffix in suffixes.split()
}


class NoRowsError(InputError):
    """The table has a header at most."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "there are no rows")


@dataclass(frozen=True)
class Table:
    """Columns by name, and where each row stands in its file.

    Attributes:
        columns: Sequences of plain cells: Arrow-backed arrays from CSV and Parquet, else tuples.
        numbers: The line or row number of each row.
        reread: If this is a chunk, gives all the chunks of its file anew.
    """

    path: Path
    columns: dict[str, Sequence[Any]]
    numbers: Sequence[int]
    unit: str = "line"
    reread: Callable[[], Iterator["Table"]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not self.numbers:
            raise NoRowsError(self.path)

    def __len__(self) -> int:
        return len(self.numbers)

    def find(self, names: Iterable[str]) -> str | None:
        """The first of these columns that is there, as the file spells it."""
        spelled = {key(name): name for name in self.columns}
        return next((spelled[key(name)] for name in names if key(name) in spelled), None)

    def require(self, name: str) -> str:
        """Like `find` for one name, but a missing column is an error."""
        found = name if name in self.columns else self.find([name])
        if found is None:
            raise InputError(self.path, f"no column {name!r}{did_you_mean(name, self.columns)}")
        return found

    def error(self, row: int, column: str, cause: str) -> InputError:
        """An error about one cell, which names its place in the file. `row` counts from 0."""
        return InputError(self.path, cause, f"{self.unit} {self.numbers[row]}, column {column!r}")

    def whole(self) -> Iterator["Table"]:
        """Every row of the file from its start, for what one chunk cannot tell."""
        return self.reread() if self.reread else iter([self])

    def frame(self) -> pd.DataFrame:
        """The cells as they are in the file, for writing out again."""
        return pd.DataFrame(
            {
                name: pd.Series(cells, dtype=getattr(cells, "dtype", object))
                for name, cells in self.columns.items()
            }
        )


def is_table(path: Path) -> bool:
    """Whether the name has the suffix of a format that `read_table` reads."""
    return path.suffix.lower() in _FORMATS


def read_table(path: Path, header_names: Collection[str], hint: str = "") -> Table:
    """Read a whole table into memory. The arguments are those of `read_chunks`."""
    (table,) = read_chunks(path, header_names, hint, rows=None)
    return table


def read_chunks(
    path: Path,
    header_names: Collection[str],
    hint: str = "",
    rows: int | None = 32_768,
    keep_index: bool = False,
) -> Iterator[Table]:
    """Read a table of any length, at most `rows` at a time. Every chunk has the same columns.

    Args:
        path: The file. Its suffix gives the format.
        header_names: The header is the first row that has one of these. If there are none, it is
            the first row.
        hint: Advice that is added to the error if no row has such a name.
        rows: The most rows in a chunk; None gives one chunk.
        keep_index: Also give the columns before the first heading, as "Unnamed: 0" and so on.
    """
    if not is_table(path):
        raise InputError(path, "expected .csv, .tsv, .json, .jsonl, .parquet or .xlsx")
    if not path.is_file():
        raise InputError(path, "there is no such file")
    if rows is None:
        check_size(path)
    read, unit = _FORMATS[path.suffix.lower()]
    reread = partial(read_chunks, path, header_names, hint, rows, keep_index) if rows else None
    numbers: Sequence[int] = ()
    try:
        for columns, numbers in read(path, header_names, rows):
            kept = {x: columns[x] for x in columns if keep_index or not isinstance(x, IndexName)}
            yield Table(path, kept, numbers, unit, reread)
    except NoHeaderError:
        if header_names:
            names = " or ".join(map(repr, header_names))
            raise InputError(path, f"no column is named {names}{hint}") from None
    if not numbers:
        raise NoRowsError(path)
