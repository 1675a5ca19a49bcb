"""All the identifiers in one text."""

import re
from collections.abc import Iterator

from token_mtl.identifiers import cues
from token_mtl.identifiers.addresses import email_addresses, ip_addresses
from token_mtl.identifiers.identifier import Identifier
from token_mtl.identifiers.keys import keys
from token_mtl.identifiers.numbers import checked_numbers, ibans, named_numbers
from token_mtl.identifiers.phones import phone_numbers

_SIX_DIGITS = re.compile(r"[0-9](?:[^0-9]{0,3}[0-9]){5}")
# The numbers in a link identify a page. WhatsApp's links are the exception: they hold a phone's.
_LINK = re.compile(r"(?:https?://|www\.)(?!wa\.me/)\S+")
_CODE = re.compile(r"(?<![A-Za-z0-9-])(?:[A-Z]{1,4}-?)?\d[A-Z0-9-]{5,}(?: \d{3,})*")
_DASHES = str.maketrans("‒–—−", "----")


def find_identifiers(text: str) -> list[Identifier]:
    """The identifiers of a text in plain letters, in order. No two overlap."""
    candidates = [*keys(text), *email_addresses(text), *ip_addresses(text)]
    if _SIX_DIGITS.search(text):
        candidates += _numbers(text)
    if len(candidates) < 2:
        return candidates
    taken = bytearray(len(text))
    found = []
    for each in candidates:  # Of two readings of one place, the earlier candidate is the surer.
        if not any(taken[each.start : each.end]):
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            found.append(each)
    return sorted(found, key=lambda each: each.start)


def without_references(text: str) -> str:
    """The text without its order numbers, ISBNs and the like, which a model takes for IDs."""
    if not _SIX_DIGITS.search(text):
        return text
    return _CODE.sub(lambda code: "" if cues.is_reference(text, code.start()) else code[0], text)


def _numbers(text: str) -> Iterator[Identifier]:
    text = _LINK.sub(lambda link: "_" * len(link[0]), text.translate(_DASHES))
    yield from ibans(text)
    for find in (named_numbers, checked_numbers, phone_numbers):
        for number in find(text):
            if not cues.is_reference(text, number.start):
                yield number
