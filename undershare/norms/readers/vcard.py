"""vCard 2.1, 3.0 and 4.0. Only names, addresses and groups are read.

Real address books break the standard in many small ways, mostly in photos and postal addresses.
A full parser refuses the whole book for that, so every other property is passed over unread.
"""

import quopri
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from undershare.errors import InputError
from undershare.norms.readers.contacts import Contact, Listing, distinct_names
from undershare.tables import decode, key, read_text

Card = defaultdict[str, list[str]]  # The values of each property, with their escapes.

_WANTED = "FN|N|ORG|NICKNAME|EMAIL|TEL|UID|CATEGORIES|KIND|MEMBER|BEGIN|END|AGENT"
_PROPERTY = re.compile(
    rf'(?:[\w-]+\.)?(?:X-ADDRESSBOOKSERVER-)?({_WANTED})(;(?:"[^"]*"|[^":])*)?:(.*)', re.IGNORECASE
)
_JOINED_CARDS = re.compile(r"(?<=END:VCARD)[ \t\ufeff]*(?=BEGIN:VCARD)", re.IGNORECASE)
_CHARSET = re.compile(r'CHARSET="?([\w-]+)', re.IGNORECASE)


def read_vcard(path: Path) -> list[Listing]:
    """Groups are either categories on a person's card, or cards that list their members."""
    people: list[Card] = []
    groups: list[Card] = []
    for card in _cards(path):
        (groups if _text(card, "KIND").lower() == "group" else people).append(card)
    if not (people or groups):
        raise InputError(path, "not a vCard file")

    plain = {key(name) for card in people for name in _categories(card)}
    contacts = [
        Contact.of(
            _name(card),
            _text(card, "EMAIL", "TEL") or (_text(card, "UID") if not _name(card) else ""),
            [part for name in _categories(card) for part in _split_again(name, plain)],
        )
        for card in people
    ]
    if any(contact.groups and not contact.name for contact in contacts):
        raise InputError(path, "a contact in a group has no name, address or number")
    names = distinct_names(contacts)
    rows: list[Listing] = [(c.groups, [n]) for c, n in zip(contacts, names, strict=True) if n]
    by_uri = {
        _bare(uri): name
        for card, name in zip(people, names, strict=True)
        for uri in (*card["UID"], *card["EMAIL"], *card["TEL"])
    }
    for card in groups:
        members = [by_uri.get(_bare(uri), "") for uri in card["MEMBER"]]
        if lost := members.count(""):
            cause = f"{lost} of the members of {_name(card)!r} have no card here"
            raise InputError(path, f"{cause}; export all contacts")
        rows.append(([_name(card)], members))
    return rows


def _cards(path: Path) -> Iterator[Card]:
    """In vCard 2.1, a card can hold its owner's agent's card, which is passed over."""
    open_cards: list[Card] = []
    previous = ""
    for line in _unfolded(path):
        if not (found := _PROPERTY.match(line)):
            continue
        name, value = found[1].upper(), found[3].strip()
        if name == "BEGIN" and value.upper() == "VCARD":
            if open_cards and previous != "AGENT":
                break
            open_cards.append(defaultdict(list))
        elif name == "END" and value.upper() == "VCARD" and open_cards:
            card = open_cards.pop()
            if not open_cards:
                yield card
        elif open_cards:
            open_cards[-1][name].append(_decoded(value, found[2] or "", path))
        elif name in ("FN", "CATEGORIES"):
            raise InputError(path, "the file is damaged: a card lacks BEGIN:VCARD")
        previous = name
    if open_cards:
        raise InputError(path, "the file is damaged or cut short: a card lacks END:VCARD")


def _unfolded(path: Path) -> Iterator[str]:
    """A line goes on in the next if that is indented, or after a quoted-printable `=`."""
    pieces: list[str] = []
    quoted = False
    for line in filter(None, _JOINED_CARDS.sub("\n", read_text(path).strip()).split("\n")):
        if quoted and pieces[-1].endswith("=") and line.strip().upper() != "END:VCARD":
            pieces[-1:] = [pieces[-1][:-1], line]
        elif line[0] in " \t" and line.strip().upper() not in ("BEGIN:VCARD", "END:VCARD"):
            pieces.append(line[1:])
        else:
            yield "".join(pieces)
            pieces = [line.lstrip(" \t\ufeff")]
            quoted = "QUOTED-PRINTABLE" in line.partition(":")[0].upper()
    yield "".join(pieces)


def _decoded(value: str, parameters: str, path: Path) -> str:
    if "QUOTED-PRINTABLE" not in parameters.upper() or "=" not in value:
        return value
    raw = quopri.decodestring(value.encode())
    if not (charset := _CHARSET.search(parameters)):
        return decode(raw, path)
    try:
        return raw.decode(charset[1], "replace")
    except LookupError:
        raise InputError(path, f"the character set {charset[1]!r} is not known") from None


def _name(card: Card) -> str:
    family, *given = _split(next(iter(card["N"]), ""), ";")
    in_parts = " ".join(" ".join([*given[:2], family]).split())
    return _text(card, "FN") or in_parts or _text(card, "NICKNAME", "ORG")


def _text(card: Card, *properties: str) -> str:
    """The first of these properties that is not blank."""
    values = (" ".join(_split(value, ";")).split() for name in properties for value in card[name])
    return " ".join(next(filter(None, values), []))


def _categories(card: Card) -> list[str]:
    return [name for value in card["CATEGORIES"] for name in _split(value, ",;")]


def _split_again(name: str, known: set[str]) -> list[str]:
    """Some servers escape the commas between categories. In a real name, a space follows one."""
    parts = name.split(",")
    if all(key(part) in known for part in parts):
        return parts
    return re.split(r"(?<!\d),(?! )|,(?![ \d])", name)


def _split(value: str, separators: str) -> list[str]:
    """The parts between separators that are not escaped, with their escapes undone."""
    parts = [""]
    for escaped, plain in re.findall(r"\\(.)|(.)", value, re.DOTALL):
        if plain and plain in separators:
            parts.append("")
        else:
            parts[-1] += " " if escaped in ("n", "N") else escaped or plain
    return parts


def _bare(uri: str) -> str:
    return uri.lower().removeprefix("urn:uuid:").removeprefix("mailto:").removeprefix("tel:")
