"""The one reader of tables: CSV, TSV, JSON Lines, Parquet and Excel. It retypes no cell."""

import csv
import io
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import clevercsv
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from undershare.errors import InputError, did_you_mean
from undershare.readers.text import check_size, read_text

Row = tuple[int, Sequence[Any]]  # its line or row number, and its cells

_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_ROWS_ABOVE_HEADER = 20
_SNIFFED_CHARACTERS = 20_000


def key(name: object) -> str:
    """A name without what people vary: case, spacing, underscores, Unicode form, a full stop."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\s_]+", "_", plain.strip().removesuffix("."))


def is_blank(cell: object) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())


def as_text(cell: object) -> str:
    """A cell as it was typed: a spreadsheet holds 42 as 42.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell)


@dataclass(frozen=True)
class Table:
    """Columns by name, and where each row stands in its file."""

    path: Path
    columns: dict[str, Sequence[Any]]
    numbers: Sequence[int]
    unit: str = "line"

    def __post_init__(self) -> None:
        if not self.numbers:
            raise InputError(self.path, "there are no rows")

    def find(self, names: Iterable[str]) -> str | None:
        """The first of these columns that is there, as the file spells it."""
        spelled = {key(name): name for name in self.columns}
        return next((spelled[key(name)] for name in names if key(name) in spelled), None)

    def require(self, name: str) -> str:
        found = name if name in self.columns else self.find([name])
        if found is None:
            raise InputError(self.path, f"no column {name!r}{did_you_mean(name, self.columns)}")
        return found

    def error(self, row: int, column: str, cause: str) -> InputError:
        return InputError(self.path, cause, f"{self.unit} {self.numbers[row]}, column {column!r}")


def read_table(path: Path, header_names: Collection[str], hint: str = "") -> Table:
    """Read a table whose header is the first row that has one of `header_names`.

    `hint` ends the message if there is no such row.
    """
    check_size(path)
    suffix = path.suffix.lower()
    table: Table | None
    if suffix in (".jsonl", ".ndjson"):
        table = _json_lines(path)
    elif suffix in (".parquet", ".pq"):
        table = _parquet(path)
    elif suffix in _SPREADSHEETS:
        table = _spreadsheet(path, header_names)
    elif suffix in (".csv", ".tsv", ".tab", ".txt", ".dicx"):
        table = _under_header(path, list(delimited_rows(path)), header_names, "line")
    else:
        raise InputError(path, "expected .csv, .tsv, .jsonl, .parquet, .xlsx or .arff")
    if table is None or table.find(header_names) is None:
        raise InputError(path, f"no column is named {' or '.join(map(repr, header_names))}{hint}")
    return table


def delimited_rows(path: Path, separator: str | None = None) -> Iterator[Row]:
    """The rows of a CSV or TSV file that are not blank."""
    text = read_text(path)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    separator = separator or _separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if separator == "\t" and _swallowed_rows(cells):
                raise csv.Error
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = 'a cell that starts with " must end with it, and double each " inside'
        raise InputError(path, cause, f"line {line}") from error


def _swallowed_rows(cells: list[str]) -> bool:
    """Whether each line is a full row: a TSV that quotes nothing, where a post starts with "."""
    lines = "\t".join(cells).split("\n")
    return len(lines) > 1 < len(cells) and all(x.count("\t") == len(cells) - 1 for x in lines)


def _separator(text: str) -> str:
    whole_lines = text[: text.find("\n", _SNIFFED_CHARACTERS) + 1 or None]
    sample = whole_lines[: 2 * _SNIFFED_CHARACTERS].replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, list(",;\t|"))
    return (dialect and dialect.delimiter) or ","


def _under_header(path: Path, rows: list[Row], names: Collection[str], unit: str) -> Table | None:
    wanted = set(map(key, names))
    top = islice(enumerate(rows), _ROWS_ABOVE_HEADER + 1)
    start = next((i for i, (_, cells) in top if wanted & set(map(key, cells))), None)
    if start is None:
        return None
    (number, header), *body = rows[start:]
    named = {i: as_text(cell).strip() for i, cell in enumerate(header) if not is_blank(cell)}
    _check_distinct(path, named.values(), f"{unit} {number}")
    # Cells before the first heading are an index; any other without a heading would be lost.
    first, width = min(named), max(named) + 1
    for number, cells in body:
        stray = (cell for i, cell in enumerate(cells) if i > first and i not in named)
        if len(cells) < width or not all(map(is_blank, stray)):
            cause = f"{len(cells)} cells under {len(named)} headings; is a separator unquoted?"
            raise InputError(path, cause, f"{unit} {number}")
    columns: dict[str, Sequence[Any]] = {
        name: [cells[i] for _, cells in body] for i, name in named.items()
    }
    return Table(path, columns, [number for number, _ in body], unit)


def _check_distinct(path: Path, names: Iterable[str], where: str | None = None) -> None:
    for name, count in Counter(map(key, names)).items():
        if count > 1:
            raise InputError(path, f"{count} columns are named {name!r}", where)


def _spreadsheet(path: Path, names: Collection[str]) -> Table | None:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = {
                sheet: workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
                for sheet in workbook.sheet_names
            }
    except CalamineError as error:
        raise InputError(path, "not a spreadsheet, or damaged or locked") from error
    tables = {}
    for sheet, cells in sheets.items():
        rows: list[Row] = [row for row in enumerate(cells, 1) if not all(map(is_blank, row[1]))]
        if table := _under_header(path, rows, names, "row"):
            tables[sheet] = table
    if len(tables) > 1:
        raise InputError(path, f"the sheets {list(tables)} each hold such a table; keep one")
    return next(iter(tables.values()), None)


def _json_lines(path: Path) -> Table:
    records, numbers, spelled = [], [], dict[str, str]()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(path, "expected one JSON object on each line", f"line {number}")
        records.append({spelled.setdefault(key(k), k.strip()): v for k, v in record.items()})
        if len(records[-1]) < len(record):
            _check_distinct(path, record, f"line {number}")
        numbers.append(number)
    return Table(path, {name: [r.get(name) for r in records] for name in spelled.values()}, numbers)


def _parquet(path: Path) -> Table:
    try:
        table = pq.read_table(path)
    except pa.ArrowException as error:
        raise InputError(path, "not a Parquet file, or damaged") from error
    _check_distinct(path, table.column_names)
    columns = {name.strip(): cells for name, cells in table.to_pydict().items()}
    columns.pop("__index_level_0__", None)
    return Table(path, columns, range(1, len(table) + 1), "row")
