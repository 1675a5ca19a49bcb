"""Groups of people, from a table, SNAP circles, Mastodon's lists or an address book."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from undershare.errors import InputError
from undershare.norms.readers.contacts import GROUP_COLUMNS, Listing, read_contacts
from undershare.norms.readers.lists import lists
from undershare.norms.readers.vcard import read_vcard
from undershare.tables import Table, delimited_rows, key, read_lines, read_table, texts

_GROUP, _GROUPS = ("group", "circle", "list"), ("groups", "circles", "lists")
_PERSON, _PEOPLE = ("person", "member", "contact", "name"), ("people", "members")
_FOLLOWED = "Account address"
_ACCOUNT = re.compile(r"@?[^@\s]+@[^@\s]+")


@dataclass
class AddressBook:
    """`people` are everyone listed, in a group or not."""

    platform: str
    groups: dict[str, list[str]] = field(default_factory=dict)
    people: list[str] = field(default_factory=list)


def read_groups(path: Path) -> AddressBook:
    """The format is told from the file's suffix and its columns."""
    suffix = path.suffix.lower()
    if suffix in (".vcf", ".vcard"):
        return _book("vcard", read_vcard(path))
    if suffix == ".circles":
        return _book("snap", _circles(path))
    if suffix == ".csv" and (rows := _mastodon_lists(path)):
        return _book("mastodon", rows)
    headings = [*_GROUP, *_GROUPS, *GROUP_COLUMNS, _FOLLOWED]
    table = read_table(path, headings, "; expected the columns group and person")
    if column := table.find([_FOLLOWED]):
        return _book("mastodon", [([], [name.strip()]) for name in texts(table, column)])
    if table.find([*_GROUP, *_GROUPS]) is None:
        return _book(*read_contacts(table))
    groups, people = _column(table, _GROUP, _GROUPS), _column(table, _PERSON, _PEOPLE)
    return _book("table", zip(groups, people, strict=True))


def _book(platform: str, rows: Iterable[Listing]) -> AddressBook:
    """Spellings that differ only in case or spacing are one name."""
    book = AddressBook(platform)
    group_names: dict[str, str] = {}
    person_names: dict[str, str] = {}
    for groups, people in rows:
        members = [person_names.setdefault(key(person), person) for person in people]
        for group in groups:
            book.groups.setdefault(group_names.setdefault(key(group), group), []).extend(members)
    book.people = list(person_names.values())
    return book


def _column(table: Table, one: tuple[str, ...], several: tuple[str, ...]) -> list[list[str]]:
    if column := table.find(several):
        return lists(table, column)
    column = table.find(one) or table.require(one[0])
    return [[name] if (name := cell.strip()) else [] for cell in texts(table, column)]


def _circles(path: Path) -> list[Listing]:
    """A line for each circle: its name, then its members."""
    lines = (line.split("\t") if "\t" in line else line.split() for line in read_lines(path))
    rows = [cells for line in lines if (cells := [cell.strip() for cell in line if cell.strip()])]
    if not any(cells[1:] for cells in rows):
        raise InputError(path, "expected on each line a circle and its members, separated by tabs")
    return [(cells[:1], cells[1:]) for cells in rows]


def _mastodon_lists(path: Path) -> list[Listing]:
    """No header, and rows of a list's title and an account. Any other file gives no rows."""
    rows: list[Listing] = []
    for number, cells in delimited_rows(path):
        title, *rest = (cell.strip() for cell in cells)
        if rest and _ACCOUNT.fullmatch(rest[0]) and not any(rest[1:]):
            rows.append(([title] if title else [], rest[:1]))
        elif rows:
            raise InputError(path, "expected a list's title and user@domain", f"line {number}")
        else:
            break
    return rows
