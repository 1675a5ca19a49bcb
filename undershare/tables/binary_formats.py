"""Parquet files and spreadsheets."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from boltons.iterutils import chunked
from python_calamine import CalamineError, CalamineWorkbook

from undershare.errors import InputError
from undershare.tables.header import (
    Chunk,
    Header,
    IndexName,
    NoHeaderError,
    Row,
    check_distinct,
    is_blank,
    names_any,
    transposed,
)

_PANDAS_INDEX = "__index_level_0__"
_MAX_WORKBOOK_BYTES = 2**29
_MAX_SHEET_CELLS = 2**26


def parquet_chunks(path: Path, names: Collection[str], rows: int | None) -> Iterator[Chunk]:
    try:
        with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
            columns = [name for name in file.schema_arrow.names if name != _PANDAS_INDEX]
            check_distinct(path, columns)
            if not names_any(columns, names):
                raise NoHeaderError
            start = 1
            for batch in filter(len, file.iter_batches(rows) if rows else [file.read()]):
                cells = {name.strip(): _plain(batch[name]) for name in columns}
                if _PANDAS_INDEX in batch.schema.names:
                    cells = {IndexName("Unnamed: 0"): _plain(batch[_PANDAS_INDEX]), **cells}
                yield cells, range(start, start + len(batch))
                start += len(batch)
    except PermissionError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise InputError(path, "not a Parquet file, or damaged") from error


def spreadsheet_chunks(path: Path, names: Collection[str], rows: int | None) -> Iterator[Chunk]:
    """The one sheet that has such a header. A workbook can only be read whole."""
    tables = {}
    for sheet, cells in _sheets(path):
        filled: Iterator[Row] = (x for x in enumerate(cells, 1) if not all(map(is_blank, x[1])))
        with suppress(NoHeaderError):
            header = Header.find(path, filled, names, "row")
            tables[sheet] = header, list(filled)
    if not tables:
        raise NoHeaderError
    tables = {sheet: table for sheet, table in tables.items() if table[1]}
    if len(tables) > 1:
        raise InputError(path, f"the sheets {list(tables)} each hold such a table; keep one")
    for header, body in tables.values():
        for row in () if header.is_full else body:
            header.check(*row)
        for part in chunked(body, rows or len(body)):
            yield transposed(header.columns, part)


def _plain(cells: pa.Array) -> pd.arrays.ArrowExtensionArray:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    return pd.arrays.ArrowExtensionArray(cells)


def _sheets(path: Path) -> Iterator[tuple[str, list[list[Any]]]]:
    try:
        if _unpacked_size(path) > _MAX_WORKBOOK_BYTES:
            raise InputError(
                path, "the workbook is past the limit of 512 MiB unpacked; save as CSV"
            )
        with CalamineWorkbook.from_path(path) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                if (last_row + 1) * (last_column + 1) > _MAX_SHEET_CELLS:
                    raise InputError(path, f"sheet {name!r} spans over {_MAX_SHEET_CELLS:,} cells")
                yield name, sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(path, "not a spreadsheet, or damaged or locked") from error


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())
