"""A post in words that an encoder knows: most have one token for all emoji, and many for a link."""

import html
import re
from itertools import count

import emoji

from token_mtl.features.hashtags import read_hashtags

_LINK = re.compile(r"https?://\S+")
_HASHTAG = re.compile(r"#\w+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Where an emoji can be. The library is slow on whole posts, and quadratic in a run of joiners.
_MAY_BE_EMOJI = re.compile(r"[#*0-9]?[©®\u200d\u203c-\U000e007f]{1,64}")
# A name is several tokens. After this many emoji, a text's repeats are dropped to bound its cost.
_MOST_REPEATED_EMOJI = 12


def spell_out(text: str) -> str:
    """`#SoTired &amp; 😭 https://…` becomes `#So Tired & loudly crying face link`."""
    text = _HASHTAG.sub(lambda tag: _HUMP.sub(" ", tag[0]), _LINK.sub("link", html.unescape(text)))
    return text if text.isascii() else _with_emoji_named(text)


def plain_words(text: str) -> str:
    """`#justdiagnosed` becomes `just diagnosed`, and a post all in capitals is lowered."""
    return read_hashtags(text.lower() if text.isupper() else text)


def _with_emoji_named(text: str) -> str:
    numbers, seen = count(1), set[str]()

    def name(symbol: str, facts: dict[str, str]) -> str:
        if next(numbers) > _MOST_REPEATED_EMOJI and symbol in seen:
            return " "
        seen.add(symbol)
        return f" {facts.get('en', '').strip(':').replace('_', ' ')} "

    return _MAY_BE_EMOJI.sub(lambda run: emoji.replace_emoji(run[0], name), text)
