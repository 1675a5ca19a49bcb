"""How common words are in each language, from wordfreq's lists."""

import math
from collections.abc import Mapping
from functools import cache

# Where wordfreq names a language differently from CLD2.
_LISTS = {"hr": "sh", "iw": "he", "no": "nb", "tl": "fil"}


@cache
def frequencies(language: str, rare_words: bool = False) -> Mapping[str, float]:
    """Each lower-case word's share of running text; empty for a language with no list.

    With `rare_words` the list is some ten times as long, and as much slower to load.
    """
    import wordfreq  # noqa: PLC0415 (0.2 s, and most posts need no list)

    name = _LISTS.get(language, language)
    if name not in wordfreq.available_languages("small"):
        return {}
    return dict(wordfreq.get_frequency_dict(name, "best" if rare_words else "small"))


def zipf(share: float) -> float:
    """The Zipf scale: 3 is once in a million words, and 6 once in a thousand."""
    return math.log10(share) + 9
