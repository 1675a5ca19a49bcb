"""A share history: a table with a row for each post, or for each post and recipient."""

import json
import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from asp_norms import ASPECT, Attributes, NormsError, Share, check_limits, describe
from undershare.errors import InputError, UsageError
from undershare.norms.attributes import Vocabulary
from undershare.norms.names import Directory, is_typo, nearest
from undershare.norms.readers.lists import lists, plain
from undershare.tables import (
    USUAL_NAMES,
    CellReader,
    Table,
    hours,
    is_blank,
    key,
    read_table,
    texts,
    yes_no,
)

# From texts to the aspects of each; None for a text that could not be checked.
Detect = Callable[[list[str]], Sequence[Sequence[str] | None]]

_ROLES = {
    "shared_with": ("shared_with",),
    "hidden_from": ("hidden_from",),
    "recipient": ("recipient", "person"),
    "shared": ("shared",),
    "subjects": ("subjects", "subject", "about"),
    "exceptions": ("exceptions",),
    "id": USUAL_NAMES["id"],
    "when": ("timestamp", "created_at", "datetime", "date", "when"),
    "text": USUAL_NAMES["text"],
    "note": ("note", "notes", "remarks", "comments"),
}
_HIDING = re.compile(r"^(hid|hide|hidden|blocked|excluded?|withheld|not_shared)(_from|_with)?$")
_CLOCK = re.compile(r"\d:\d\d")


def read_history(
    path: Path,
    directory: Directory,
    vocabulary: Vocabulary | None = None,
    *,
    ignore: Collection[str] = (),
    cells: CellReader | None = None,
    detect: Detect | None = None,
) -> list[Share]:
    """Every column without a role is an attribute.

    Args:
        directory, vocabulary: The names and the attributes that the file's words stand for.
        ignore: Columns to leave out.
        detect: Finds the aspects in the text, if the table has no column for them.
    """
    table = _flattened(read_table(path, ["shared_with", "hidden_from", "shared"]), ignore)
    posts = _posts(table, table.find(_ROLES["id"]))
    try:
        check_limits(posts=len(posts), people=len(directory.people))
    except NormsError as error:
        raise InputError(path, str(error)) from error
    columns = _Columns(table, directory, vocabulary or Vocabulary(), cells or CellReader(), detect)
    history = []
    for id, rows in posts:
        try:
            history.append(columns.share(id, rows))
        except InputError:
            raise
        except UsageError as error:
            raise InputError(path, str(error), columns.where(rows)) from error
    return history


class _Columns:
    """The table's columns by their roles, each with a value for every row."""

    def __init__(
        self,
        table: Table,
        directory: Directory,
        vocabulary: Vocabulary,
        cells: CellReader,
        detect: Detect | None,
    ) -> None:
        self._table, self._directory, self._vocabulary = table, directory, vocabulary
        self._roles = roles = {role: table.find(names) for role, names in _ROLES.items()}
        self._audience = lru_cache(256)(directory.audience)  # Most posts repeat an earlier one's.

        clock = table.find(["time"])
        if clock and not any(map(_CLOCK.search, texts(table, clock))):
            clock = None  # It holds the attribute's own values, such as "evening".
        self._moments = _moments(table, roles["when"] or clock, clock, cells)
        self._texts, self._notes = self._plain("text"), self._plain("note")
        # A second column for a role, such as `body` beside `text`, is no attribute either.
        reserved = {name for names in _ROLES.values() for name in names}
        others = [name for name in table.columns if key(name) not in reserved and name != clock]
        _check_headings(table, others)
        self._written = _attributes(table, others)
        self._values = dict(self._written)
        if detect and roles["text"] and ASPECT not in self._written:
            self._values[ASPECT] = _aspects(self._texts, detect)

        self._subjects, self._exceptions = self._people("subjects"), self._people("exceptions")
        self._shared, self._hidden = self._people("shared_with"), self._people("hidden_from")
        self._by_recipient = not (roles["shared_with"] or roles["hidden_from"])
        if self._by_recipient:
            table.require(roles["recipient"] or "recipient")
            answers = yes_no(table, str(roles["shared"]))
            decided = list(zip(self._people("recipient"), answers, strict=True))
            self._shared = [people if answer == 1 else [] for people, answer in decided]
            self._hidden = [people if answer == 0 else [] for people, answer in decided]

    def share(self, id: str | None, rows: list[int]) -> Share:
        """The post that these rows describe."""
        first = rows[0]
        topic = self._topic(first)
        described: list[Sequence[object]] = [self._subjects, self._moments, *self._values.values()]
        for earlier, row in pairwise(rows):
            repeats = all(column[row] == column[earlier] for column in described)
            if not (self._by_recipient and (repeats or self._topic(row) == topic)):
                raise self._table.error(row, str(self._roles["id"]), "another post has this id")
        given, withheld, excused = (
            tuple(name for row in rows for name in column[row])
            for column in (self._shared, self._hidden, self._exceptions)
        )
        # The post as written, before its groups are expanded: they may change, and it does not.
        names = [self._subjects[first], given, withheld, excused]
        values = {key(name): column[first] for name, column in self._written.items()}
        written = [
            [sorted(map(str.casefold, part)) for part in names],
            {name: sorted(map(key, each)) for name, each in values.items() if each},
            [str(self._moments[first]), self._texts[first], id and self._notes[first]],
        ]
        return Share(
            *topic,
            *self._audience(given, withheld),
            self._directory.expand(excused),
            id,
            date=self._moments[first],
            note=self._notes[first],
            source=json.dumps(written, sort_keys=True),
        )

    def where(self, rows: list[int]) -> str:
        """The first of a post's rows that has an unknown name, or else its first row."""
        lists = (self._shared, self._hidden, self._exceptions)
        knows = self._directory.knows
        faulty = (row for row in rows if not all(knows(x) for each in lists for x in each[row]))
        return f"{self._table.unit} {self._table.numbers[next(faulty, rows[0])]}"

    def _topic(self, row: int) -> tuple[list[str], Attributes]:
        timing = [(name, str(value)) for name, value in describe(when=self._moments[row]).items()]
        pairs = [(name, value) for name, column in self._values.items() for value in column[row]]
        attributes = describe(self._vocabulary.spelled(timing) | self._vocabulary.spelled(pairs))
        return self._directory.subjects(self._subjects[row]), attributes

    def _people(self, role: str) -> list[list[str]]:
        table, column = self._table, self._roles[role]
        return lists(table, column, self._directory.knows) if column else [[]] * len(table)

    def _plain(self, role: str) -> list[str]:
        table, column = self._table, self._roles[role]
        return [cell.strip() for cell in texts(table, column)] if column else [""] * len(table)


def _check_headings(table: Table, attributes: list[str]) -> None:
    """If a mistyped `hidden_from` became an attribute, its people would count as shared with."""
    roles = ["hidden_from", "shared_with", "subjects", "exceptions"]
    for name in attributes:
        heading = "hidden_from" if _HIDING.search(key(name)) else name
        if heading in roles or is_typo(heading, roles):
            cause = f"the column {name!r} would be read as an attribute{nearest(heading, roles)}"
            raise InputError(table.path, f"{cause}; rename it, or ignore it")


def _posts(table: Table, column: str | None) -> list[tuple[str | None, list[int]]]:
    """Each post's id and rows. A row without an id is a post of its own."""
    rows: dict[str | int, list[int]] = {}
    for row, id in enumerate(texts(table, column) if column else [""] * len(table)):
        rows.setdefault(id.strip() or row, []).append(row)
    return [(id if isinstance(id, str) else None, own) for id, own in rows.items()]


def _flattened(table: Table, ignore: Collection[str]) -> Table:
    """Without the ignored columns, and with a column for each key of an `attributes` object."""
    unwanted = {table.require(name) for name in ignore}
    columns = {name: cells for name, cells in table.columns.items() if name not in unwanted}
    if (nested := table.find(["attributes"])) and nested in columns:
        objects: list[Any] = [{} if is_blank(cell) else cell for cell in plain(table, nested)]
        del columns[nested]
        for row, cell in enumerate(objects):
            if not isinstance(cell, dict):
                raise table.error(row, nested, "expected an object, or a column for each attribute")
        for name in dict.fromkeys(name for cell in objects for name in cell):
            columns[name] = [cell.get(name) for cell in objects]
    return replace(table, columns=columns)


def _attributes(table: Table, columns: list[str]) -> dict[str, list[list[str]]]:
    """A comma separates aspects, but not "Paris, France"."""
    aspects = table.find([ASPECT, "aspects"])
    values = {name: lists(table, name, lambda _: True) for name in columns if name != aspects}
    return values | ({ASPECT: lists(table, aspects)} if aspects else {})


def _moments(
    table: Table, dated: str | None, clock: str | None, cells: CellReader
) -> list[date | None]:
    if dated is None:
        return [None] * len(table)
    days = cells.dates(table, dated).astype("datetime64[D]").tolist()
    return [
        day if day is None or math.isnan(hour) else datetime.combine(day, time(int(hour)))
        for day, hour in zip(days, hours(table, clock or dated).tolist(), strict=True)
    ]


def _aspects(posts: list[str], detect: Detect) -> list[list[str]]:
    distinct = list(filter(None, dict.fromkeys(posts)))
    found = dict(zip(distinct, detect(distinct), strict=True))
    return [list(found.get(post) or ()) for post in posts]
