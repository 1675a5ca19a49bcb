"""The one writer of tables: CSV, TSV, Parquet, JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import date, time
from io import BytesIO
from itertools import chain, repeat
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undershare.errors import InputError
from undershare.outputs import private_file
from undershare.tables.header import as_text, is_blank

Write = Callable[[pd.DataFrame], None]

_TEXT = pa.large_string()
_CELLS_AT_ONCE = 2**16
_BYTES = pa.binary(), pa.large_binary()
_FORMULA = r"^[=+\-@\t\r]"
_NEGATIVE_NUMBER = r"^-\p{Sc}?[.,]?\d[\d.,'\p{Zs}]*(?:[eE][+-]?\d+)?\p{Sc}?$"
# Any separator is quoted, as a spreadsheet may expect another than ours.
_NEEDS_QUOTES = r'[",;\t\r\n]|^ '


@contextmanager
def table_writer(path: Path) -> Iterator[Write]:
    """Gives a function that appends a frame's rows, in the format of the path's suffix.

    The frames must have the same columns, of the same types. A column of Python objects is text,
    except in JSON. In CSV, text that a spreadsheet would run gets a leading apostrophe.
    """
    check_table_suffix(path)
    with private_file(path) as file, _FORMATS[path.suffix.lower()](file) as write:
        yield write


def check_table_suffix(path: Path) -> None:
    """Refuse a name that no table can be written under, before any long work is done."""
    if path.suffix.lower() not in _FORMATS:
        raise InputError(path, "a table is written as .csv, .tsv, .parquet, .json or .jsonl")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a whole table, in the format of the path's suffix."""
    with table_writer(path) as write:
        write(table)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """What `write_table` would put in a .csv file."""
    file = BytesIO()
    with _delimited(file, ",") as write:
        write(table)
    return file.getvalue()


@contextmanager
def _delimited(file: IO[bytes], separator: str) -> Iterator[Write]:
    def write_rows(columns: list[pa.Array]) -> None:
        cells = _spreadsheet_columns(columns)
        lines = pc.binary_join_element_wise(*cells, pa.scalar(separator, _TEXT)).to_pylist()
        file.write("".join((line or '""') + "\n" for line in lines).encode())

    def write(frame: pd.DataFrame) -> None:
        if not file.tell():
            names = pa.array(map(str, frame.columns), _TEXT)
            write_rows([names.slice(position, 1) for position in range(len(names))])
        write_rows([column.combine_chunks() for column in _arrow(frame).columns])

    yield write


@contextmanager
def _parquet(file: IO[bytes]) -> Iterator[Write]:
    with ExitStack() as stack:
        writer = None

        def write(frame: pd.DataFrame) -> None:
            nonlocal writer
            table = _arrow(frame)
            writer = writer or stack.enter_context(pq.ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))

        yield write


@contextmanager
def _json_lines(file: IO[bytes]) -> Iterator[Write]:
    def write(frame: pd.DataFrame) -> None:
        file.writelines(record + b"\n" for record in _json_records(frame))

    yield write


@contextmanager
def _json_array(file: IO[bytes]) -> Iterator[Write]:
    separators = chain([b"\n"], repeat(b",\n"))

    def write(frame: pd.DataFrame) -> None:
        file.writelines(next(separators) + record for record in _json_records(frame))

    file.write(b"[")
    yield write
    file.write(b"\n]\n")


def _spelled(cell: object) -> str:
    """A value for which JSON has no type."""
    if isinstance(cell, date | time):
        return cell.isoformat()
    return cell.hex() if isinstance(cell, bytes) else str(cell)


_FORMATS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".csv": lambda file: _delimited(file, ","),
    ".tsv": lambda file: _delimited(file, "\t"),
    ".parquet": _parquet,
    ".json": _json_array,
    ".jsonl": _json_lines,
}
_to_json = json.JSONEncoder(
    ensure_ascii=False,
    separators=(",", ":"),
    default=_spelled,
).encode


def _arrow(frame: pd.DataFrame) -> pa.Table:
    columns = [
        pa.array(map(_text, cells), _TEXT) if cells.dtype == object else pa.array(cells)
        for _, cells in frame.items()
    ]
    return pa.table(columns, names=list(map(str, frame.columns)))


def _text(cell: object) -> bytes | None:
    if isinstance(cell, bytes):
        cell = cell.hex()
    if not isinstance(cell, str):
        if is_blank(cell):
            return None
        cell = _to_json(cell) if isinstance(cell, list | dict) else as_text(cell)
    return cell.encode(errors="replace")


def _json_records(frame: pd.DataFrame) -> Iterator[bytes]:
    names = list(map(str, frame.columns))
    columns = [_json_values(cells) for _, cells in frame.items()]
    for row in zip(*columns, strict=True):
        yield _to_json(dict(zip(names, row, strict=True))).encode(errors="replace")


def _json_values(cells: "pd.Series[Any]") -> list[Any]:
    if cells.dtype == object:
        return [None if missing else x for x, missing in zip(cells, cells.isna(), strict=True)]
    return list(_without_nan(pa.array(cells)).to_pylist())


def _without_nan(column: pa.Array) -> pa.Array:
    is_float = pa.types.is_floating(column.type)
    return pc.if_else(pc.is_nan(column), None, column) if is_float else column


def _spreadsheet_columns(columns: list[pa.Array]) -> list[pa.Array]:
    """Short columns of text are escaped many at a time, as a table may have thousands."""
    rows = len(columns[0])
    step, escaped = max(1, _CELLS_AT_ONCE // max(1, rows)), []
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        if len(some) > 1 and all(column.type == _TEXT for column in some):
            cells = _spreadsheet_cells(pa.concat_arrays(some))
            escaped += [cells.slice(rows * position, rows) for position in range(len(some))]
        else:
            escaped += map(_spreadsheet_cells, some)
    return escaped


def _spreadsheet_cells(column: pa.Array) -> pa.Array:
    has_no_text = pa.types.is_nested, pa.types.is_duration, pa.types.is_fixed_size_binary
    if (
        isinstance(column.type, pa.BaseExtensionType)
        or column.type in _BYTES
        or any(test(column.type) for test in has_no_text)
    ):
        column = pa.array(map(_text, column.to_pylist()), _TEXT)
    cells = _without_nan(column).cast(_TEXT).fill_null("")
    if pa.types.is_timestamp(column.type):
        cells = pc.replace_substring_regex(cells, r"\.0+($|[Z+-])", r"\1")
    if pa.types.is_primitive(column.type) or _are_plain(cells):
        return cells
    runs = pc.and_not(
        pc.match_substring_regex(cells, _FORMULA), pc.match_substring_regex(cells, _NEGATIVE_NUMBER)
    )
    cells = pc.if_else(runs, _between("'", cells, ""), cells)
    quoted = _between('"', pc.replace_substring(cells, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(cells, _NEEDS_QUOTES), quoted, cells)


def _are_plain(cells: pa.Array) -> bool:
    """One search through the whole column, which spares most columns three for each cell."""
    whole = pa.LargeListArray.from_arrays([0, len(cells)], cells)
    joined = pc.binary_join(whole, pa.scalar("\0", _TEXT))
    return not pc.match_substring_regex(joined, r'[",;\t\r\n]|(?:^|\x00)[ =+\-@]')[0].as_py()


def _between(before: str, cells: pa.Array, after: str) -> pa.Array:
    start, end, nothing = (pa.scalar(text, _TEXT) for text in (before, after, ""))
    return pc.binary_join_element_wise(start, cells, end, nothing)
