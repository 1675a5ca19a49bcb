"""Address books: Google Contacts' CSV, and vCard. Only names and groups are taken."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import vobject

from undershare.errors import InputError
from undershare.tables.cells import texts
from undershare.tables.table import Table, key
from undershare.tables.text import read_text

Listing = tuple[Sequence[str], Sequence[str]]  # groups, and people who are in each of them

GOOGLE_GROUPS = ("Labels", "Group Membership")

_NAME_PARTS = (
    ("First Name", "Given Name"),
    ("Middle Name", "Additional Name"),
    ("Last Name", "Family Name"),
)
_ADDRESSES = ("E-mail 1 - Value", "Phone 1 - Value")
_OTHER_NAMES = ("Name", "Nickname", "Organization Name")
_GOOGLES_OWN = ("mycontacts", "starred")
_JOINER = ":::"
_PADDING = re.compile(r"(?<![ \t])[ \t]+(?=\n\S)")  # Before a folded line, a space is content.


@dataclass(frozen=True)
class _Contact:
    name: str
    address: str
    groups: list[str]


def read_google(table: Table) -> list[Listing]:
    def column(*names: str) -> list[str]:
        found = table.find(names)
        return [cell.strip() for cell in texts(table, found)] if found else [""] * len(table)

    parts = zip(*(column(*names) for names in _NAME_PARTS), strict=True)
    others = zip(*map(column, _OTHER_NAMES), strict=True)
    addresses = zip(*map(column, _ADDRESSES), strict=True)
    contacts = []
    for row, (name, other, ways, labels) in enumerate(
        zip(parts, others, addresses, column(*GOOGLE_GROUPS), strict=True)
    ):
        address = _first(*ways).partition(_JOINER)[0].strip()
        groups = [" ".join(label.split()) for label in labels.split(_JOINER)]
        # Google stars its own labels, of which family, friends and coworkers are real groups.
        groups = [label.removeprefix("* ") for label in groups]
        contacts.append(_contact(_first(" ".join(filter(None, name)), *other), address, groups))
        if not contacts[-1].name and contacts[-1].groups:
            where = f"{table.unit} {table.numbers[row]}"
            raise InputError(table.path, "the contact has no name, address or number", where)
    return [(c.groups, [name]) for c, name in zip(contacts, _names(contacts), strict=True) if name]


def read_vcard(path: Path) -> list[Listing]:
    """Groups are either categories on a person's card, or cards that list their members."""
    text = _PADDING.sub("", read_text(path).strip())
    try:
        cards = list(vobject.readComponents(text, allowQP=True))
    except (vobject.base.VObjectError, UnicodeError, LookupError) as error:
        line = getattr(error, "lineNumber", None)
        raise InputError(path, "not a vCard, or damaged", line and f"line {line}") from error
    if not cards or any(card.name != "VCARD" for card in cards):
        raise InputError(path, "not a vCard file")
    groups = [c for c in cards if _text(c, "kind", "x-addressbookserver-kind").lower() == "group"]
    people = [card for card in cards if not any(card is group for group in groups)]
    contacts = [
        _contact(
            _text(card, "fn", "n", "org"),
            _text(card, "email", "tel"),
            [name for names in _values(card, "categories") for name in names],
        )
        for card in people
    ]
    names = _names(contacts)
    rows: list[Listing] = [(c.groups, [n]) for c, n in zip(contacts, names, strict=True) if n]
    by_uri = {
        _bare(uri): name
        for card, name in zip(people, names, strict=True)
        for uri in _values(card, "uid", "email", "tel")
    }
    for card in groups:
        group, members = (
            _text(card, "fn", "n"),
            _values(card, "member", "x-addressbookserver-member"),
        )
        if lost := sum(not by_uri.get(_bare(uri)) for uri in members):
            cause = f"{lost} of the members of {group!r} have no card here; export all contacts"
            raise InputError(path, cause)
        rows.append(([group], [by_uri[_bare(uri)] for uri in members]))
    return rows


def _contact(name: str, address: str, groups: list[str]) -> _Contact:
    named = [group.strip() for group in groups if group.strip()]
    own = [group for group in named if key(group).replace("_", "") not in _GOOGLES_OWN]
    return _Contact(name or address, address, own)


def _names(contacts: list[_Contact]) -> list[str]:
    """Namesakes are told apart by their addresses."""
    counts = Counter(name for name, _ in {(key(c.name), c.address) for c in contacts})
    return [
        f"{c.name} <{c.address}>" if counts[key(c.name)] > 1 and c.address else c.name
        for c in contacts
    ]


def _values(card: Any, *properties: str) -> list[Any]:
    return [line.value for name in properties for line in card.contents.get(name, ())]


def _text(card: Any, *properties: str) -> str:
    values = (" ".join(v) if isinstance(v, list) else str(v) for v in _values(card, *properties))
    return _first(*(" ".join(value.split()) for value in values))


def _first(*choices: str) -> str:
    return next(filter(None, choices), "")


def _bare(uri: str) -> str:
    return (
        uri.strip().lower().removeprefix("urn:uuid:").removeprefix("mailto:").removeprefix("tel:")
    )
