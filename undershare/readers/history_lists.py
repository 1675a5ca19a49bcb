"""Cells that list several names or values."""

import re
from collections.abc import Callable

from undershare.readers.table import Table, as_text

_SEPARATORS = re.compile(r"[;|\n]")


def lists(
    table: Table, column: str, is_whole: Callable[[str], bool] = lambda _: False
) -> list[list[str]]:
    """Items are parted by `;`, `|` or a new line, and by commas unless they are `is_whole`.

    A comma parts nothing in a column that uses another separator: "Smith, Jo; Lee, Al".
    """
    cells = list(table.columns[column])
    commas = not any(isinstance(cell, str) and _SEPARATORS.search(cell) for cell in cells)
    rows = []
    for row, cell in enumerate(cells):
        items = cell if isinstance(cell, list) else [cell]
        if any(isinstance(item, list | dict | bytes) for item in items):
            raise table.error(row, column, "expected text, or a list of texts")
        if isinstance(cell, str):
            whole = not commas or is_whole(cell.strip())
            items = _SEPARATORS.split(cell) if whole else cell.split(",")
        else:
            items = list(map(as_text, items))
        rows.append(list(filter(None, map(str.strip, items))))
    return rows
