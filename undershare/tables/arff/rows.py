"""The lines under @data, turned into numbers a few megabytes at a time, with Arrow's kernels."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from undershare.errors import InputError, UsageError
from undershare.tables.arff.syntax import Attribute, tokenise

_CHARACTERS_PER_BLOCK = 2**21
_NOT_SPARSE = "a sparse row is {index value, ...}, with each index once"


class _Row(NamedTuple):
    line: int
    is_sparse: bool
    cells: str | list[str]  # text that only needs splitting at its separators, or else the tokens


def read_blocks(
    path: Path, lines: Iterator[tuple[int, str]], attributes: list[Attribute]
) -> Iterator[tuple[list[int], sparse.csr_array]]:
    """Runs of rows, each as its line numbers and its numbers (rows, attributes)."""
    encoder = _Encoder(attributes)
    for rows in _runs(path, lines):
        try:
            yield [row.line for row in rows], encoder.numbers(rows)
        except UsageError:
            for row in rows:  # Again one at a time, to name the line.
                try:
                    encoder.numbers([row])
                except UsageError as error:
                    raise InputError(path, str(error), f"line {row.line}") from error
            raise


def _runs(path: Path, lines: Iterator[tuple[int, str]]) -> Iterator[list[_Row]]:
    """Neighbouring rows that are all sparse or all dense."""
    rows, size = [], 0
    for number, line in lines:
        try:
            row = _row(number, line.strip())
        except UsageError as error:
            raise InputError(path, str(error), f"line {number}") from error
        if row.is_sparse or row.cells:
            rows.append(row)
            size += len(line)
        if size > _CHARACTERS_PER_BLOCK:
            yield from (list(run) for _, run in groupby(rows, lambda row: row.is_sparse))
            rows, size = [], 0
    yield from (list(run) for _, run in groupby(rows, lambda row: row.is_sparse))


def _row(number: int, line: str) -> _Row:
    is_sparse = line.startswith("{") and line.endswith("}")
    inner = (line[1:-1] if is_sparse else line).strip(", \t")
    if inner and not any(mark in inner for mark in "'\"%{}"):
        return _Row(number, is_sparse, inner)
    tokens = tokenise(line)
    if len(tokens) > 3 and (tokens[-3], tokens[-1]) == ("{", "}"):
        if tokens[-2] not in ("1", "1.0"):
            raise UsageError("the row has a weight, and weights are not supported")
        tokens = tokens[:-3]
    if tokens[:1] != ["{"]:
        return _Row(number, False, tokens)
    if tokens[-1] != "}":
        raise UsageError(_NOT_SPARSE)
    return _Row(number, True, tokens[1:-1])


def _tokens(rows: list[_Row]) -> Any:
    """An Arrow list of strings for each row."""
    cells = [x.replace(",", " ") if isinstance(x, str) else x for _, _, x in rows]
    if all(isinstance(x, str) for x in cells):
        return pc.ascii_split_whitespace(pa.array(cells, pa.string()))
    return pa.array([x.split() if isinstance(x, str) else x for x in cells], pa.list_(pa.string()))


class _Encoder:
    """Takes the plain numbers all at once, and leaves any other cell to its attribute."""

    def __init__(self, attributes: list[Attribute]) -> None:
        self._attributes, self._width = attributes, len(attributes)
        self._is_numeric = np.array([a.kind == "numeric" for a in attributes])
        self._is_number = np.array([a.is_number for a in attributes])

    def numbers(self, rows: list[_Row]) -> sparse.csr_array:
        lists = _tokens(rows)
        tokens, ends = lists.flatten(), lists.offsets.to_numpy()
        if rows[0].is_sparse:
            columns = self._indices(tokens, ends)
            tokens, ends = tokens.take(np.arange(1, len(tokens), 2)), ends // 2
        elif (counts := np.diff(ends)).min() == counts.max() == self._width:
            columns = np.tile(np.arange(self._width, dtype=np.int32), len(rows))
        else:
            raise UsageError(f"{counts[0]} values for {self._width} attributes")
        parts = self._values(columns, tokens), columns, ends
        numbers = sparse.csr_array(parts, (len(rows), self._width), copy=True)
        numbers.sum_duplicates()
        if numbers.nnz < len(columns):
            raise UsageError(_NOT_SPARSE)
        numbers.eliminate_zeros()
        return numbers

    def _indices(self, tokens: Any, ends: np.ndarray) -> np.ndarray:
        if (ends % 2).any():
            raise UsageError(_NOT_SPARSE)
        try:
            indices = tokens.take(np.arange(0, len(tokens), 2)).cast(pa.uint32()).to_numpy()
        except pa.ArrowInvalid as error:
            raise UsageError(_NOT_SPARSE) from error
        if indices.max(initial=0) >= self._width:
            raise UsageError(f"index {indices.max()} is past the last of {self._width} attributes")
        return np.asarray(indices.astype(np.int32))

    def _values(self, columns: np.ndarray, tokens: Any) -> np.ndarray:
        values = _floats(tokens, self._is_number[columns])
        plain = np.isfinite(values) & (self._is_numeric[columns] | (values == 0) | (values == 1))
        others = np.flatnonzero(~plain)
        coded = tokens.take(others).dictionary_encode()
        words = coded.dictionary.to_pylist()
        # Each distinct pair of a word and a column is encoded once.
        pairs = coded.indices.to_numpy().astype(np.int64) * self._width + columns[others]
        distinct, inverse = np.unique(pairs, return_inverse=True)
        cells = (divmod(pair, self._width) for pair in distinct.tolist())
        encoded = [self._attributes[column].encode(words[word]) for word, column in cells]
        values[others] = np.array(encoded, float)[inverse]
        return values


def _floats(tokens: Any, wanted: np.ndarray) -> np.ndarray:
    """NaN where a token is not wanted or is `?`, and everywhere if Arrow cannot read another."""
    readable = pc.and_(wanted, pc.not_equal(tokens, "?"))
    if readable.false_count:
        tokens = pc.if_else(readable, tokens, None)
    try:
        return np.array(tokens.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return np.full(len(tokens), np.nan)
