"""The row that names a table's columns, and what every format means by a name or a blank."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from undershare.errors import InputError

Row = tuple[int, Sequence[Any]]  # its line or row number, and its cells
Chunk = tuple[dict[str, Any], Sequence[int]]  # columns by name, and the number of each row

USUAL_NAMES = {
    "text": ("text", "post", "tweet", "full_text", "content", "body", "message", "comment"),
    "labels": ("labels", "label", "aspects", "aspect"),
    "id": ("id", "post_id", "tweet_id"),
    "time": ("hour", "timestamp", "created_at", "datetime", "time", "date"),
}
_ROWS_ABOVE_HEADER = 20


class IndexName(str):
    """The name given to a column without a heading, such as the index that pandas writes."""


class NoHeaderError(Exception):
    """No row names any of the columns that the job needs."""


def key(name: object) -> str:
    """A name without what people vary: case, spacing, underscores, Unicode form, a full stop."""
    plain = unicodedata.normalize("NFKC", str(name)).casefold()
    return re.sub(r"[\s_]+", "_", plain.strip().removesuffix("."))


def is_blank(cell: object) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    try:
        return cell is None or bool(cell != cell)
    except TypeError:  # pandas.NA, which is not imported as `key` must load at once.
        return True


def as_text(cell: object) -> str:
    """A cell as it was typed: a spreadsheet holds 42 as 42.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell)


def names_any(cells: Iterable[object], names: Collection[str]) -> bool:
    return not names or not set(map(key, names)).isdisjoint(map(key, cells))


def check_distinct(path: Path, names: Iterable[str], where: str | None = None) -> None:
    for name, count in Counter(map(key, names)).items():
        if count > 1:
            raise InputError(path, f"{count} columns are named {name!r}", where)


def _could_be_header(cells: Sequence[object]) -> bool:
    """Unlike a title, a line of metadata or a row of group names, it has a name in each cell."""
    names = [key(as_text(cell)) for cell in cells]
    are_words = all(name and not name[0].isdigit() for name in names[1:])
    return are_words and len(set(names)) == len(names) > 1


def transposed(named: dict[int, str], body: Sequence[Row]) -> Chunk:
    """Rows as columns. `named` gives the name of each position to keep."""
    numbers, rows = zip(*body, strict=True)
    columns = list(zip(*rows, strict=True))
    return {name: columns[position] for position, name in named.items()}, numbers


@dataclass(frozen=True)
class Header:
    """The row that names the columns.

    Attributes:
        unit: What `number` counts: "line" or "row".
        named: Each heading, by its position in a row.
        size: The number of cells in the header row, blank ones too.
    """

    path: Path
    unit: str
    number: int
    named: dict[int, str]
    size: int

    @classmethod
    def find(cls, path: Path, rows: Iterator[Row], names: Collection[str], unit: str) -> "Header":
        """Consume `rows` up to the first that has one of `names`.

        A row under another header of its width is data, even if a cell of it reads "post".
        """
        widths: set[int] = set()  # Of the possible headers since the last blank row.
        following = 1
        for number, cells in islice(rows, _ROWS_ABOVE_HEADER + 1):
            if number > following:
                widths.clear()
            following = number + 1 + sum(as_text(cell).count("\n") for cell in cells)
            if names_any(cells, names) and len(cells) not in widths:
                named = {i: as_text(x).strip() for i, x in enumerate(cells) if not is_blank(x)}
                check_distinct(path, named.values(), f"{unit} {number}")
                return cls(path, unit, number, named, len(cells))
            if _could_be_header(cells):
                widths.add(len(cells))
        raise NoHeaderError

    @property
    def columns(self) -> dict[int, str]:
        """`named`, after the columns before the first heading."""
        return {i: IndexName(f"Unnamed: {i}") for i in range(min(self.named))} | self.named

    @property
    def width(self) -> int:
        return max(self.named) + 1

    @property
    def is_full(self) -> bool:
        """Whether every cell from the first heading on has one."""
        return min(self.named) + len(self.named) == self.size

    def check(self, number: int, cells: Sequence[Any]) -> None:
        """Cells before the first heading are an index; any other without one would be lost."""
        first = min(self.named)
        stray = (cell for i, cell in enumerate(cells) if i > first and i not in self.named)
        if len(cells) < self.width or not all(map(is_blank, stray)):
            guess = "the row cut short" if len(cells) < self.width else "a separator unquoted"
            cause = f"{len(cells)} cells under {len(self.named)} headings; is {guess}?"
            raise InputError(self.path, cause, f"{self.unit} {number}")
