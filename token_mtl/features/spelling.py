"""A post in words that an encoder knows: most have one token for all emoji, and many for a link."""

import html
import re

import emoji

from token_mtl.features.hashtags import read_hashtags

_LINK = re.compile(r"https?://\S+")


def spell_out(text: str) -> str:
    """`#SoTired &amp; 😭 https://…` becomes `So Tired & loudly crying face link`."""
    text = _LINK.sub("link", html.unescape(text.lower() if text.isupper() else text))
    text = read_hashtags(text)
    return text if text.isascii() else emoji.replace_emoji(text, _name)


def _name(_: str, facts: dict[str, str]) -> str:
    return f" {facts.get('en', '').strip(':').replace('_', ' ')} "
