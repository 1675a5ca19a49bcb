"""Contacts as Google and Outlook export them to CSV. Only names and groups are taken."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from undershare.errors import InputError
from undershare.tables import Table, key, texts

Listing = tuple[Sequence[str], Sequence[str]]  # Groups, and people who are in each of them.

GROUP_COLUMNS = ("Labels", "Group Membership", "Categories")

_NAME_PARTS = (
    ("First Name", "Given Name"),
    ("Middle Name", "Additional Name"),
    ("Last Name", "Family Name"),
)
_OTHER_NAMES = ("Name", "Display Name", "Person", "Nickname", "Organization Name", "Company")
_ADDRESSES = ("E-mail 1 - Value", "E-mail Address", "Phone 1 - Value", "Mobile Phone", "Home Phone")
_GOOGLES_OWN = ("mycontacts", "starred")
_GOOGLES_SEPARATOR = ":::"


@dataclass(frozen=True)
class Contact:
    name: str
    address: str
    groups: list[str]

    @classmethod
    def of(cls, name: str, address: str, groups: Iterable[str]) -> Self:
        """Google stars its own labels, of which family, friends and coworkers are real groups."""
        named = filter(None, (" ".join(group.split()).removeprefix("* ") for group in groups))
        own = [group for group in named if key(group).replace("_", "") not in _GOOGLES_OWN]
        return cls(name or address, address, own)


def read_contacts(table: Table) -> tuple[str, list[Listing]]:
    """The platform that the table is from, and its contacts."""

    def column(*names: str) -> list[str]:
        found = table.find(names)
        return [cell.strip() for cell in texts(table, found)] if found else [""] * len(table)

    is_outlook = table.find(GROUP_COLUMNS) == table.find(["Categories"])
    separator = re.compile("[;,]" if is_outlook else _GOOGLES_SEPARATOR)
    parts = zip(*(column(*names) for names in _NAME_PARTS), strict=True)
    others = zip(*map(column, _OTHER_NAMES), strict=True)
    addresses = zip(*map(column, _ADDRESSES), strict=True)
    contacts = []
    for number, name, other, ways, groups in zip(
        table.numbers, parts, others, addresses, column(*GROUP_COLUMNS), strict=True
    ):
        address = _first(*ways).partition(_GOOGLES_SEPARATOR)[0].strip()
        full_name = _first(" ".join(filter(None, name)), *other)
        contacts.append(Contact.of(full_name, address, separator.split(groups)))
        if contacts[-1].groups and not contacts[-1].name:
            where = f"{table.unit} {number}"
            raise InputError(table.path, "the contact has no name, address or number", where)
    named = zip(contacts, distinct_names(contacts), strict=True)
    rows: list[Listing] = [(contact.groups, [name]) for contact, name in named if name]
    return "outlook" if is_outlook else "google", rows


def distinct_names(contacts: list[Contact]) -> list[str]:
    """Namesakes are told apart by their addresses."""
    counts = Counter(name for name, _ in {(key(c.name), c.address) for c in contacts})
    return [
        f"{c.name} <{c.address}>" if counts[key(c.name)] > 1 and c.address else c.name
        for c in contacts
    ]


def _first(*choices: str) -> str:
    return next(filter(None, choices), "")
