"""Payment cards, IBANs and national IDs. python-stdnum knows their checksums."""

import re
from collections.abc import Iterator
from importlib import import_module

from token_mtl.identifiers import cues
from token_mtl.identifiers.identifier import END, OFFICIAL_ID, PAYMENT_DETAILS, START, Identifier

# The shape of each number that can be told without its name, by the module that checks it.
_CARDS = {
    "luhn": r"(?:5[06-8]|6\d)\d{10}|(?:[2-6]\d{3}|1800)"
    r"(?:\d{9,15}|(?:[ .-]\d{4}){2}[ .-]\d{1,4}|(?:[ .-]\d{4}){3}[ .-]\d{3}|[ .-]\d{6}[ .-]\d{4,5})"
}
_NATIONAL_IDS = {
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "br.cpf": r"\d{3}\.?\d{3}\.?\d{3}-?\d\d",
    "ch.ssn": r"756\.?\d{4}\.?\d{4}\.?\d\d",
    "cl.rut": r"\d\d?\.\d{3}\.\d{3}-[\dK]",
    "cn.ric": r"\d{17}[\dX]",
    "de.idnr": r"\d\d ?\d{3} ?\d{3} ?\d{3}",
    "es.dni": r"\d\d\.?\d{3}\.?\d{3}-?[A-Z]",
    "es.nie": r"[XYZ]-?\d{7}-?[A-Z]",
    "fi.hetu": r"\d{6}[-+A]\d{3}[\dA-Y]",
    "fr.nir": r"[12] ?\d\d ?\d\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d",
    "ie.pps": r"\d{7}[A-W][A-W]?",
    "in_.aadhaar": r"[2-9]\d{3}[ -]\d{4}[ -]\d{4}(?! \d{4})",
    "kr.rrn": r"\d{6}-\d{7}",
    "se.personnummer": r"(?:19|20)?\d{6}-\d{4}",
    "us.itin": r"9\d\d-\d\d-\d{4}",
    "us.ssn": r"\d{3}[ -]\d\d[ -]\d{4}",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
}
_SHAPES = [
    (aspect, module, re.compile(rf"{START}(?:{shape}){END}", re.IGNORECASE))
    for aspect, shapes in ((PAYMENT_DETAILS, _CARDS), (OFFICIAL_ID, _NATIONAL_IDS))
    for module, shape in shapes.items()
]
# A British National Insurance number has no checksum, and needs none with this shape.
_NATIONAL_INSURANCE = re.compile(rf"{START}[A-Z]{{2}} ?\d\d ?\d\d ?\d\d ?[A-D]{END}")
_IBAN = re.compile(rf"{START}(?=([A-Za-z]{{2}}\d\d(?:[ -]?[A-Za-z0-9]){{11,30}}))")
_WORD = re.compile(r"[A-Za-z0-9]+")
_CODE = re.compile(rf"{START}[A-Za-z]{{0,6}}\d[A-Za-z0-9]{{0,30}}(?:[ ./-]\d[A-Za-z0-9]*){{0,7}}")
_DATE = re.compile(r"\d{4}[./-]\d\d[./-]\d\d|\d\d?[./-]\d\d?[./-]\d{4}|\d{4}-\d{4}")
_FEWEST_DIGITS = 6
_SHORTEST_IBAN = 15


def checked_numbers(text: str) -> Iterator[Identifier]:
    """Cards and national IDs with the right shape and checksum."""
    for aspect, module, shape in _SHAPES:
        for match in shape.finditer(text):
            number = re.sub(r"[ .-]", "", match[0]) if module == "luhn" else match[0]
            if _is_valid(module, number):
                yield Identifier(aspect, *match.span())
    for match in _NATIONAL_INSURANCE.finditer(text):
        yield Identifier(OFFICIAL_ID, *match.span())


def ibans(text: str) -> Iterator[Identifier]:
    for match in _IBAN.finditer(text):
        # The pattern runs on into the next words, so each word's end is tried.
        for word in _WORD.finditer(text, *match.span(1)):
            number = text[match.start() : word.end()]
            if len(number) >= _SHORTEST_IBAN and _is_valid("iban", number, check_country=False):
                yield Identifier(PAYMENT_DETAILS, match.start(), word.end())
                break


def named_numbers(text: str) -> Iterator[Identifier]:
    """Numbers that the text itself calls an ID or an account: mistyped, or without a checksum."""
    for match in _CODE.finditer(text):
        if sum(map(str.isdigit, match[0])) < _FEWEST_DIGITS or _DATE.fullmatch(match[0]):
            continue
        if cues.is_official_id(text, match.start()):
            yield Identifier(OFFICIAL_ID, *match.span())
        elif cues.is_payment(text, match.start()):
            yield Identifier(PAYMENT_DETAILS, *match.span())


def _is_valid(module: str, number: str, **options: bool) -> bool:
    # Imported when first needed, since most posts hold no such number.
    return bool(import_module(f"stdnum.{module}").is_valid(number, **options))
