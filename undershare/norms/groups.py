"""Groups of people, from a table, SNAP circles, Mastodon's lists, Google Contacts or vCard."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from undershare.errors import InputError
from undershare.norms import contacts
from undershare.norms.history_lists import lists
from undershare.tables.cells import texts
from undershare.tables.delimited import delimited_rows
from undershare.tables.table import Table, key, read_table
from undershare.tables.text import read_lines

_GROUP, _GROUPS = ("group", "circle", "list"), ("groups", "circles", "lists")
_PERSON, _PEOPLE = ("person", "member", "contact", "name"), ("people", "members")
_FOLLOWED = "Account address"
_ACCOUNT = re.compile(r"@?[^@\s]+@[^@\s]+")


@dataclass
class Export:
    """`people` are everyone listed, in a group or not."""

    platform: str
    groups: dict[str, list[str]] = field(default_factory=dict)
    people: list[str] = field(default_factory=list)


def read_groups(path: Path) -> Export:
    suffix = path.suffix.lower()
    if suffix in (".vcf", ".vcard"):
        return _export("vcard", contacts.read_vcard(path))
    if suffix == ".circles":
        return _export("snap", _circles(path))
    if suffix == ".csv" and (rows := _mastodon_lists(path)):
        return _export("mastodon", rows)
    headings = [*_GROUP, *_GROUPS, *contacts.GOOGLE_GROUPS, _FOLLOWED]
    table = read_table(path, headings, "; expected the columns group and person")
    if column := table.find([_FOLLOWED]):
        return _export("mastodon", [([], [name.strip()]) for name in texts(table, column)])
    if table.find([*_GROUP, *_GROUPS]) is None:
        return _export("google", contacts.read_google(table))
    groups, people = _column(table, _GROUP, _GROUPS), _column(table, _PERSON, _PEOPLE)
    return _export("table", zip(groups, people, strict=True))


def _export(platform: str, rows: Iterable[contacts.Listing]) -> Export:
    """Spellings that differ only in case or spacing are one name."""
    export = Export(platform)
    group_names: dict[str, str] = {}
    person_names: dict[str, str] = {}
    for groups, people in rows:
        members = [person_names.setdefault(key(person), person) for person in people]
        for group in groups:
            export.groups.setdefault(group_names.setdefault(key(group), group), []).extend(members)
    export.people = list(person_names.values())
    return export


def _column(table: Table, one: tuple[str, ...], several: tuple[str, ...]) -> list[list[str]]:
    if column := table.find(several):
        return lists(table, column)
    column = table.find(one) or table.require(one[0])
    return [[name] if (name := cell.strip()) else [] for cell in texts(table, column)]


def _circles(path: Path) -> list[contacts.Listing]:
    """A line for each circle: its name, then its members."""
    lines = (line.split("\t") if "\t" in line else line.split() for line in read_lines(path))
    rows = [cells for line in lines if (cells := [cell.strip() for cell in line if cell.strip()])]
    if not any(cells[1:] for cells in rows):
        raise InputError(path, "expected on each line a circle and its members, parted by tabs")
    return [(cells[:1], cells[1:]) for cells in rows]


def _mastodon_lists(path: Path) -> list[contacts.Listing]:
    """No header, and rows of a list's title and an account. Any other file gives no rows."""
    rows: list[contacts.Listing] = []
    for number, cells in delimited_rows(path):
        title, *rest = (cell.strip() for cell in cells)
        if rest and _ACCOUNT.fullmatch(rest[0]) and not any(rest[1:]):
            rows.append(([title] if title else [], rest[:1]))
        elif rows:
            raise InputError(path, "expected a list's title and user@domain", f"line {number}")
        else:
            break
    return rows
