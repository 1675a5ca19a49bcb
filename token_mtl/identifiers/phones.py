"""Phone numbers. libphonenumber knows each country's numbering plan.

A post does not say which country it is from, and almost any ten digits are a phone number
somewhere. So the less a number looks like a phone's, the more strictly it is checked.
"""

import re
from collections.abc import Iterator

import phonenumbers
from phonenumbers import PhoneNumber, PhoneNumberType

from token_mtl.identifiers import cues
from token_mtl.identifiers.identifier import CONTACT, START, Identifier

_DIGIT_GROUPS = re.compile(
    rf"{START}(?:\(?\+ ?|\()?\d{{1,15}}(?:(?:\)? ?[./-] ?|\) ?| ?\(| )\d{{1,12}}){{0,14}}"
    r"(?: ?(?:x|ext\.? ?)\d{1,5})?(?![A-Za-z0-9])"
)
_EXTENSION = re.compile(r" ?(?:x|ext).*")
_NOT_A_PHONE = re.compile(
    r"(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4})(?!\d)(?![./-]\d).*"  # a date
    r"|\d\d?([./-])\d\d?\1\d\d(?: .*)?"  # a date with a short year
    r"|\(?(?:1[5-9]|20)\d\d(?: ?[/ -] ?(?:1[5-9]|20)\d\d)+"  # years
    r"|\d+\.\d+"  # a decimal
    r"|\d{1,3}(?:\.\d{1,3}){3}"  # an IP address
    r"|[012]\d[03]0 ?- ?[012]\d[03]0"  # opening hours
    r"|97[89](?:[ -]?\d){10}|\d-\d+-\d+-\d"  # an ISBN
)
_UNIT = re.compile(
    r" ?(?:[%$€£]|(?:euros?|dollars?|km|miles|people|views|points|times|habitant\w+)\b)"
)
_NORTH_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}[.-]\d{3}[.-])\d{4}")
# Where national numbers start with 0 or with an area code in brackets.
_TRUNK_REGIONS = ("GB", "FR", "DE", "NL", "IT", "BR", "AU", "IE", "IN", "NG")
_OTHER_REGIONS = ("US", "ES", "IT", "PT", "BR", "MX", "IN", "CN")
_MOBILE = (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)
_DIGITS = range(7, 16)
_FEWEST_NATIONAL_DIGITS = 9


def phone_numbers(text: str) -> Iterator[Identifier]:
    for match in _DIGIT_GROUPS.finditer(text):
        if _NOT_A_PHONE.fullmatch(match[0]) or _UNIT.match(text, match.end()):
            continue
        announced = cues.is_phone(text, match.start())
        for start, end in _readings(text, *match.span()):
            if _is_phone(text[start:end], announced):
                yield Identifier(CONTACT, start, end)


def _readings(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The whole run of digits; then its parts, as it may hold two numbers or end in an hour."""
    if text[start] == "(" and text.count("(", start, end) > text.count(")", start, end):
        start += 1
    yield start, end
    breaks = list(re.compile(r" [/-] |[ /]").finditer(text, start, end))
    for gap in reversed(breaks):
        if _has_strong_shape(text[start : gap.start()]):
            yield start, gap.start()
    for gap in breaks:
        if _has_strong_shape(text[gap.end() : end]):
            yield gap.end(), end


def _has_strong_shape(number: str) -> bool:
    is_long = sum(map(str.isdigit, number)) >= _FEWEST_NATIONAL_DIGITS
    return is_long and bool(re.match(r"\(?[+0][1-9]", number) or _NORTH_AMERICAN.fullmatch(number))


def _is_phone(written: str, announced: bool) -> bool:
    written = _EXTENSION.sub("", written)
    digits = re.sub(r"\D", "", written)
    if len(digits.removeprefix("00")) not in _DIGITS or _is_toll_free(written):
        return False
    if announced or _NORTH_AMERICAN.fullmatch(written):
        return True
    if "+" in written or digits.startswith("00"):
        return phonenumbers.is_possible_number_string(f"+{digits.removeprefix('00')}", "ZZ")
    if len(digits) < _FEWEST_NATIONAL_DIGITS or re.fullmatch(r"\d{1,3}(?:\.\d{3})+", written):
        return False
    if written[0] in "0(":
        return any(map(phonenumbers.is_possible_number, _parsed(digits, _TRUNK_REGIONS)))
    numbers = _parsed(digits, _OTHER_REGIONS)
    if written.isdigit():
        return any(phonenumbers.number_type(number) in _MOBILE for number in numbers)
    is_list = re.match(r"(?:\d\d? ){3}", written)  # of scores or lottery numbers
    return not is_list and any(map(phonenumbers.is_valid_number, numbers))


def _is_toll_free(written: str) -> bool:
    """Such a number is a company's or a helpline's, and reveals nothing about the author."""
    if not re.match(r"\W*[01]?\W*8", written):
        return False
    region = "GB" if written.startswith("080") else "US"
    kinds = map(phonenumbers.number_type, _parsed(written, (region,)))
    return PhoneNumberType.TOLL_FREE in kinds


def _parsed(number: str, regions: tuple[str, ...]) -> Iterator[PhoneNumber]:
    for region in regions:
        try:
            yield phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
