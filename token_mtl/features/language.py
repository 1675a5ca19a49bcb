"""Telling when a text is surely in a language that a model was not trained on, with CLD2."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import pycld2

from token_mtl.errors import TokenError

_NO_LANGUAGE = re.compile(r"https?://\S+|[@#]\w+")
_ACCENTED = re.compile(r"[À-ÖØ-öø-ɏ]")
_OTHER_SCRIPT = re.compile(r"(?:[^\W\d_\0-ɏḀ-ỿ]\W?){3}")
_UNKNOWN = "un"
_DIALECTS = {"sco": "en", "zh-Hant": "zh"}  # CLD2 takes much informal English for Scots.
_FEWEST_WORDS_TO_GUESS = 6
_MOST_FOREIGN_PERCENT = 35
_LEAST_SHARE_OF_POSTS = 0.02


def languages_of(texts: Iterable[str]) -> list[str]:
    """The codes of the languages that these texts are in, commonest first."""
    counts = Counter(next(iter(_percentages(text)), None) for text in texts)
    del counts[None]
    least = _LEAST_SHARE_OF_POSTS * counts.total()
    return [str(code) for code, count in counts.most_common() if count >= least]


def is_foreign(text: str, languages: Sequence[str]) -> bool:
    """Whether over a third of the text is in none of the languages."""
    found = _percentages(text, expected=languages[0])
    return sum(found[code] for code in found if code not in languages) > _MOST_FOREIGN_PERCENT


def check_languages(codes: Iterable[str]) -> None:
    known = {code for _, code in pycld2.LANGUAGES}
    for code in codes:
        if code not in known:
            raise TokenError(f"{code!r} is not a language code such as en or de")


def _percentages(text: str, expected: str | None = None) -> Counter[str]:
    words = _NO_LANGUAGE.sub(" ", unicodedata.normalize("NFKC", text))
    if not words.isprintable():  # CLD2 refuses control characters.
        words = "".join(character if character.isprintable() else " " for character in words)
    # A few Latin letters can pass for any language; accents and other scripts are evidence.
    guess = len(words.split()) >= _FEWEST_WORDS_TO_GUESS or bool(_OTHER_SCRIPT.search(words))
    hint = {"hintLanguage": expected} if expected and (guess or not _ACCENTED.search(words)) else {}
    reliable, _, ranking = pycld2.detect(words, isPlainText=True, bestEffort=guess, **hint)
    found: Counter[str] = Counter()
    for _, code, percent, _ in ranking:
        if reliable and code != _UNKNOWN:
            found[_DIALECTS.get(code, code)] += percent
    return found
