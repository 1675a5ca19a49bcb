"""A share history: a table with a row for each post, or for each post and recipient."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from itertools import pairwise
from pathlib import Path
from typing import Any

from asp_norms import Share, describe
from asp_norms.share import Attributes
from undershare.errors import InputError
from undershare.norms.history_lists import lists, plain
from undershare.norms.history_names import ASPECT, Directory
from undershare.tables.cells import CellReader, hours, texts, yes_no
from undershare.tables.header import USUAL_NAMES
from undershare.tables.table import Table, is_blank, key, read_table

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
_CLOCK = re.compile(r"\d:\d\d")


def read_history(
    path: Path,
    directory: Directory,
    *,
    ignore: Collection[str] = (),
    cells: CellReader | None = None,
    detect: Detect | None = None,
) -> list[Share]:
    """Every column without a role is an attribute. `detect` fills in aspects from the text."""
    headings = ["shared_with", "hidden_from", "shared"]
    table = _flattened(read_table(path, headings), ignore)
    roles = {role: table.find(names) for role, names in _ROLES.items()}
    clock = table.find(["time"])
    if clock and not any(map(_CLOCK.search, texts(table, clock))):
        clock = None  # It holds the attribute's own values, such as "evening".
    moments = _moments(table, roles["when"] or clock, clock, cells or CellReader())
    # A second column for a role, such as `body` beside `text`, is no attribute either.
    reserved = {name for names in _ROLES.values() for name in names}
    columns = [name for name in table.columns if key(name) not in reserved and name != clock]
    values = _attributes(table, columns)
    if detect and roles["text"] and ASPECT not in values:
        values[ASPECT] = _aspects(table, roles["text"], detect)

    def people(role: str) -> list[list[str]]:
        column = roles[role]
        return lists(table, column, directory.knows) if column else [[]] * len(table)

    def topic(row: int) -> tuple[list[str], Attributes]:
        pairs = ((name, value) for name, column in values.items() for value in column[row])
        attributes = describe(directory.attributes(pairs), when=moments[row])
        return directory.subjects(subjects[row]), attributes

    subjects, exceptions = people("subjects"), people("exceptions")
    shared, hidden = people("shared_with"), people("hidden_from")
    by_recipient = not (roles["shared_with"] or roles["hidden_from"])
    if by_recipient:
        table.require(roles["recipient"] or "recipient")
        answers = list(zip(people("recipient"), yes_no(table, str(roles["shared"])), strict=True))
        shared, hidden = ([who if x == kind else [] for who, x in answers] for kind in (1, 0))

    history = []
    described: list[Sequence[object]] = [subjects, moments, *values.values()]
    for id, rows in _posts(table, roles["id"]):
        about, attributes = topic(rows[0])
        for earlier, row in pairwise(rows):
            repeats = all(column[row] == column[earlier] for column in described)
            if not (by_recipient and (repeats or topic(row) == (about, attributes))):
                raise table.error(row, str(roles["id"]), "another post has this id")
        given, withheld, excused = (
            [name for row in rows for name in column[row]]
            for column in (shared, hidden, exceptions)
        )
        try:
            audience = directory.audience(given, withheld)
        except ValueError as error:
            raise InputError(path, str(error), f"{table.unit} {table.numbers[rows[0]]}") from error
        history.append(Share(about, attributes, *audience, directory.expand(excused), id))
    return history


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
    """A comma parts aspects, but not "Paris, France"."""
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


def _aspects(table: Table, column: str, detect: Detect) -> list[list[str]]:
    posts = texts(table, column)
    distinct = [post for post in dict.fromkeys(posts) if post.strip()]
    found = dict(zip(distinct, detect(distinct), strict=True))
    return [list(found.get(post) or ()) for post in posts]
