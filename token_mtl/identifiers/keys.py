"""API keys, access tokens and private keys. detect-secrets knows the services' formats."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from token_mtl.identifiers import cues
from token_mtl.identifiers.identifier import CREDENTIAL, Identifier

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----[A-Za-z0-9+/=\s]*(?:-----END [A-Z ]+-----)?"
)
_LONG_WORD = re.compile(r"(?<![!-~])[!-~]{20,}")
_TOKEN = re.compile(r"[\w+-][\w./+:-]{18,}[\w+-]={0,2}", re.ASCII)
_RANDOM_RUN = re.compile(r"[A-Za-z0-9]{16,}")
# New services appear faster than any list, but most follow one convention: `sk-…`, `hf_…`.
_PREFIXED = re.compile(r"AIza|[a-z]{2,10}[_-]")
_MOST_CHARACTERS_COMPARED = 300


def keys(text: str) -> Iterator[Identifier]:
    if "PRIVATE KEY" in text:
        for match in _PRIVATE_KEY.finditer(text):
            yield Identifier(CREDENTIAL, *match.span())
    for word in _LONG_WORD.finditer(text):
        is_link = "://" in word[0]
        if is_link and not re.search(r"@|hooks|(?:key|token|secret)=", word[0]):
            continue
        if is_link and _has_known_format(word[0]):
            yield Identifier(CREDENTIAL, *word.span())
            continue
        for token in _TOKEN.finditer(text, *word.span()):
            if "://" not in token[0] and _is_key(token):
                yield Identifier(CREDENTIAL, *token.span())


def _is_key(token: re.Match[str]) -> bool:
    runs = _RANDOM_RUN.findall(token[0])
    if any(map(_is_random, runs)):
        if cues.is_key(token.string, token.start()):
            return True
        if _PREFIXED.match(token[0]) and not token[0].islower():
            return True
    return bool(runs or re.search(r"\d", token[0])) and _has_known_format(token[0])


def _is_random(run: str) -> bool:
    """Words run together change between capitals, small letters and digits far less often."""
    stretches = re.findall(r"[A-Z][a-z]{2,}|[A-Z]+|[a-z]+|[0-9]+", run)
    return len(stretches) >= len(run) / 4


def _has_known_format(word: str) -> bool:
    return any(pattern.search(word, 0, _MOST_CHARACTERS_COMPARED) for pattern in _known_formats())


@cache
def _known_formats() -> list[re.Pattern[str]]:
    # Only the patterns are used: the plugins can also send a key to its service, to verify it.
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class  # noqa: PLC0415
    from detect_secrets.plugins.base import RegexBasedDetector  # noqa: PLC0415

    classes: dict[str, Any] = get_mapping_from_secret_type_to_class()
    plugins = [plugin() for plugin in classes.values()]
    return [
        pattern
        for plugin in plugins
        if isinstance(plugin, RegexBasedDetector) and "IP" not in plugin.secret_type
        for pattern in plugin.denylist
    ]
