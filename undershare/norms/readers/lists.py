"""Cells that list several names or values."""

from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from undershare.norms.attributes import SEPARATORS
from undershare.tables import Table, as_text


def plain(table: Table, column: str) -> list[Any]:
    """The cells as Python's own texts, lists and dicts."""
    cells = table.columns[column]
    return list(cells if isinstance(cells, list | tuple) else pa.array(cells).to_pylist())


def lists(
    table: Table, column: str, is_whole: Callable[[str], bool] = lambda _: False
) -> list[list[str]]:
    """Items are separated by `;`, `|` or a new line, and by commas unless they are `is_whole`.

    A comma separates nothing in a column that uses another separator: "Smith, Jo; Lee, Al".
    """
    cells = plain(table, column)
    written = {cell for cell in cells if isinstance(cell, str)}
    commas = not any(map(SEPARATORS.search, written))
    split = {
        cell: _tidy(
            cell.split(",") if commas and not is_whole(cell.strip()) else SEPARATORS.split(cell)
        )
        for cell in written
    }

    def typed(row: int, cell: object) -> list[str]:
        items = cell if isinstance(cell, list) else [cell]
        if any(isinstance(item, list | dict | bytes) for item in items):
            raise table.error(row, column, "expected text, or a list of texts")
        return _tidy(map(as_text, items))

    return [split[x] if isinstance(x, str) else typed(row, x) for row, x in enumerate(cells)]


def _tidy(items: Iterable[str]) -> list[str]:
    return list(filter(None, map(str.strip, items)))
