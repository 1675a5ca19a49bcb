"""E-mail addresses, also as people spell them out, and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from token_mtl.identifiers import cues
from token_mtl.identifiers.identifier import CONTACT, Identifier

_LETTER = r"A-Za-z0-9À-ÖØ-öø-ɏ"
_NAME = rf"[{_LETTER}_][{_LETTER}_%+'-]{{0,63}}"
# After an @, the same shape is a mention of an account on Mastodon.
_NAME_START = rf"(?<![{_LETTER}_%+@-])(?<![{_LETTER}][.'])"
_HOST = rf"[{_LETTER}-]{{1,63}}"
_EMAIL = re.compile(rf"{_NAME_START}{_NAME}(?:\.{_NAME}){{0,8}}@(?:{_HOST}\.){{1,6}}[A-Za-z]{{2,}}")

_AT_WORD = r"at|arroba|arobase|chiocciola|apenstaartje"
# French has "point", which must not turn "at this point in time" into an address.
_DOT_WORD = r"dot|punto|ponto|point(?=\W{1,3}(?:com|org|net|fr|ca|ch)\b)|punkt|punt"
_MARKED_AT = rf" ?[\[({{<] ?(?:{_AT_WORD}|@) ?[\])}}>] ?|[_-]at[_-]| @ |@| (?!at )(?:{_AT_WORD}) "
_DOT = rf"(?: ?[\[({{<] ?(?:{_DOT_WORD}|\.) ?[\])}}>] ?| (?:{_DOT_WORD}|\.) |\.)"
_PROVIDER = r"gmail|googlemail|hotmail|outlook|yahoo|icloud|protonmail|proton|aol|gmx|fastmail"
# "Look at example dot com" names a site.
_BEFORE_A_SITE = (
    r"(?:look\w*|work\w*|available|online|now|here|more|out|up|over|it|them|us|me|is|are|be|found|"
    r"live|sale|job|account|tickets|details|info|shop|apply|register|order|\w+(?:ed|ing)) at "
)
_SPELLED_EMAIL = re.compile(
    rf"{_NAME_START}(?!{_BEFORE_A_SITE}){_NAME}(?:{_DOT}{_NAME}){{0,3}}"
    rf"(?:(?P<marked>{_MARKED_AT})| at )"
    rf"(?P<domain>(?:{_HOST}{_DOT}){{1,3}}(?:com|org|net|edu|gov|info|[a-z]{{2}})|(?:{_PROVIDER}))"
    rf"(?![{_LETTER}])",
    re.IGNORECASE,
)
# For lower-case text. Each branch starts with a literal, which makes the search far faster.
_MAY_BE_SPELLED = re.compile(
    "|".join(["@", *(rf"{word}(?<![^\W_]{word})(?![^\W_])" for word in _AT_WORD.split("|"))])
)
_MAIL_DOMAIN = re.compile(rf"(?:{_PROVIDER})\b|.*[ \[({{<]", re.IGNORECASE)
_MENTIONS_MAIL = re.compile(r"mail|reach|contact|write|correo|courriel", re.IGNORECASE)

_IP_ADDRESS = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\w|\.\d)"
    r"|(?<![\w:])[0-9A-Fa-f]{1,4}:(?:[0-9A-Fa-f]{0,4}:){2,6}[0-9A-Fa-f]{1,4}(?![\w:])",
    re.ASCII,
)
_MAY_HOLD_IP_ADDRESS = re.compile(r"\.\d{1,3}\.\d|:[0-9A-Fa-f]{0,4}:")


def email_addresses(text: str) -> Iterator[Identifier]:
    if "@" in text:
        for match in _EMAIL.finditer(text):
            yield Identifier(CONTACT, *match.span())
    if _MAY_BE_SPELLED.search(text.lower()):
        for match in _SPELLED_EMAIL.finditer(text):
            if _is_address(match):
                yield Identifier(CONTACT, *match.span())


def ip_addresses(text: str) -> Iterator[Identifier]:
    if not _MAY_HOLD_IP_ADDRESS.search(text):
        return
    for match in _IP_ADDRESS.finditer(text):
        try:
            address = ipaddress.ip_address(match[0])
        except ValueError:
            continue
        is_nobodys = address.is_loopback or match[0].startswith("255.")
        # A version such as 1.2.0.4, or a public name server such as 8.8.8.8.
        is_short = len(match[0]) <= len("1.2.0.4")
        if not (is_nobodys or is_short or cues.is_version(text, match.start())):
            yield Identifier(CONTACT, *match.span())


def _is_address(spelled: re.Match[str]) -> bool:
    """With a plain "at" and a plain dot, only the context tells an address from a site."""
    if spelled["marked"] or _MAIL_DOMAIN.match(spelled["domain"]):
        return True
    start = spelled.start()
    return _MENTIONS_MAIL.search(spelled.string, max(0, start - 30), start) is not None
