"""CSV and TSV, a batch of lines at a time."""

import csv
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undershare.errors import InputError
from undershare.tables.header import Chunk, Header, Row, names_any
from undershare.tables.text import MAX_LINE, batches, read_lines

_SEPARATORS = ",;\t|"
_LINES_TO_HEADER = 256
_NO_SEPARATOR = "\udfff"  # Half a character, which no decoded text holds.
_CELLS = pa.large_list(pa.large_string())
_BAD_QUOTES = 'a cell that starts with " must end with it, and double each " inside'

csv.field_size_limit(max(MAX_LINE, csv.field_size_limit()))


def delimited_chunks(path: Path, names: Collection[str], rows: int | None) -> Iterator[Chunk]:
    parser, lines = _open(path, names)
    header = Header.find(path, _filled(parser.rows(lines)), names, "line")
    if header.size == 1:  # Commas in a list of posts are seldom quoted.
        parser.separator = _NO_SEPARATOR
    for batch in batches(lines, rows):
        numbers, cells = parser.split(batch, lines)
        if numbers:
            yield _columns(header, numbers, cells), numbers


def delimited_rows(path: Path, separator: str | None = None) -> Iterator[Row]:
    """The rows that are not blank, each with its line number, for a file without a header.

    Give the `separator` if the format fixes it. Otherwise it is the one that splits the first row.
    """
    if separator:
        return _filled(_Parser(path, separator).rows(read_lines(path)))
    parser, lines = _open(path, ())
    return _filled(parser.rows(lines))


def _open(path: Path, names: Collection[str]) -> tuple["_Parser", Iterator[str]]:
    lines = read_lines(path)
    start = next(batches(lines, _LINES_TO_HEADER), [])
    is_tsv = path.suffix.lower() in (".tsv", ".tab")
    return _Parser(path, _separator(start, names, is_tsv)), chain(start, lines)


def _separator(lines: list[str], names: Collection[str], is_tsv: bool) -> str:
    """The separator that splits the header into most cells. The rows below it have no say."""
    # A heading in quotes may span lines, so each candidate reads on from the line.
    for start in (number for number, line in enumerate(lines) if line.strip()):
        sizes = {}
        for separator in _SEPARATORS:
            cells = next(csv.reader(lines[start:], delimiter=separator, skipinitialspace=True))
            if names_any(cells, names):
                sizes[separator] = len(cells)
        if is_tsv and sizes.get("\t", 0) > 1:
            return "\t"
        if sizes:
            return max(sizes, key=sizes.__getitem__)
    return "\t" if is_tsv else ","


def _filled(rows: Iterator[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


class _Parser:
    """Splits lines into cells. `line` is the number of the next line."""

    def __init__(self, path: Path, separator: str) -> None:
        self.path, self.separator, self.line = path, separator, 1

    def rows(self, lines: Iterator[str]) -> Iterator[Row]:
        for line in lines:
            reader = csv.reader(
                chain([line], lines), delimiter=self.separator, skipinitialspace=True, strict=True
            )
            try:
                cells = next(reader)
            except csv.Error as error:
                if self.separator != _NO_SEPARATOR or reader.line_num > 1:
                    raise InputError(self.path, _BAD_QUOTES, f"line {self.line}") from error
                cells = [line.removesuffix("\n")]  # A post that opens with a quotation.
            if reader.line_num > 1 and self.separator == "\t" and _swallowed_rows(cells):
                raise InputError(self.path, _BAD_QUOTES, f"line {self.line}")
            self.line += reader.line_num
            yield self.line - reader.line_num, cells

    def split(self, batch: list[str], rest: Iterator[str]) -> tuple[list[int], pa.Array]:
        """The rows that start in the batch and are not blank. A quoted cell may end in `rest`."""
        start, end = self.line, self.line + len(batch)
        if self.separator != _NO_SEPARATOR and not any('"' in line for line in batch):
            # Without quotes a line is a row, which Arrow splits several times faster.
            self.line, padding = end, f"{self.separator} \t\n\xa0"
            numbers = [number for number, line in enumerate(batch, start) if line.lstrip(padding)]
            kept = pa.array([batch[number - start] for number in numbers], pa.large_string())
            return numbers, pc.split_pattern(pc.ascii_rtrim(kept, "\n"), self.separator)
        numbers, rows = [], []
        for number, cells in self.rows(chain(batch, rest)):
            if any(map(str.strip, cells)):
                numbers.append(number)
                rows.append(tuple(cells))  # The garbage collector soon stops tracking a tuple.
            if self.line >= end:
                break
        return numbers, pa.array(rows, _CELLS)


def _columns(header: Header, numbers: list[int], rows: pa.Array) -> dict[str, object]:
    irregular = (pc.list_value_length(rows).to_numpy() != header.size) | (not header.is_full)
    for row, cells in zip(
        np.flatnonzero(irregular), rows.filter(irregular).to_pylist(), strict=True
    ):
        header.check(numbers[row], cells)
    starts, cells = rows.offsets.to_numpy()[:-1], pc.ascii_ltrim(rows.values, " ")
    return {
        name: pd.arrays.ArrowExtensionArray(cells.take(starts + position))
        for position, name in header.columns.items()
    }


def _swallowed_rows(cells: list[str]) -> bool:
    """Whether each line is a full row: a TSV that quotes nothing, where a post starts with "."""
    lines = "\t".join(cells).split("\n")
    return len(cells) > 1 and all(line.count("\t") == len(cells) - 1 for line in lines)
