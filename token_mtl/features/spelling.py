"""A post in words that an encoder knows: most have one token for all emoji, and many for a link."""

import html
import re

import emoji

from token_mtl.features.hashtags import read_hashtags

_LINK = re.compile(r"https?://\S+")
_HASHTAG = re.compile(r"#\w+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def spell_out(text: str) -> str:
    """`#SoTired &amp; 😭 https://…` becomes `#So Tired & loudly crying face link`."""
    text = _HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]), _LINK.sub("link", html.unescape(text)))
    return text if text.isascii() else emoji.replace_emoji(text, _name)


def plain_words(text: str) -> str:
    """`#justdiagnosed` becomes `just diagnosed`, and a post all in capitals is lowered."""
    return read_hashtags(text.lower() if text.isupper() else text)


def _name(_: str, facts: dict[str, str]) -> str:
    return f" {facts.get('en', '').strip(':').replace('_', ' ')} "
