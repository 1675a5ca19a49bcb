"""Hashtags as the words that they run together."""

import re
from collections.abc import Mapping
from math import log10
from typing import NamedTuple

from token_mtl.features.word_frequency import frequencies

# "#1" and "door code #4471" are numbers, and a link or an HTML entity holds no hashtag.
_HASHTAG = re.compile(r"https?://\S+|&#\w+;|#(?!\d+\b)(\w+)")
# An underscore, a capital that starts a word, and either end of a number.
_BOUNDARY = re.compile(
    r"_|(?<=[a-zß-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d]{3})"
)
_LANGUAGES = "en", "es", "fr", "de", "pt", "it", "nl"
_LETTERS_IN_A_RUN = range(4, 61)
_LONGEST_WORD = 20
# Real words cost about 0.9 a letter. A name that is cut into scraps costs far more.
_MOST_COST_PER_LETTER = 1.2
_ALLOWANCE = 3.5  # for short words, which cost more by the letter


class _Split(NamedTuple):
    cost: float  # minus the log of the words' joint frequency
    words: tuple[str, ...]


def read_hashtags(text: str) -> str:
    """`#Type1Diabetes #justdiagnosed` becomes `Type 1 Diabetes just diagnosed`."""
    return _HASHTAG.sub(_as_words, text)


def _as_words(tag: re.Match[str]) -> str:
    if tag[1] is None:
        return tag[0]
    words = " ".join(_separated(run) for run in _BOUNDARY.split(tag[1]) if run)
    follows_a_word = tag.start() > 0 and not tag.string[tag.start() - 1].isspace()
    return f" {words}" if follows_a_word else words


def _separated(run: str) -> str:
    letters = run.lower()
    if len(letters) not in _LETTERS_IN_A_RUN or not letters.isalpha():
        return run
    if letters in frequencies("en"):
        return run
    splits = [_likeliest_split(letters, frequencies(language)) for language in _LANGUAGES]
    best = min(filter(None, splits), default=None)
    if best is None or len(best.words) == 1 or best.cost > _most_cost(len(letters)):
        return run
    # A rare word, such as the name of a drug, can look like several common ones.
    rare = frequencies("en", rare_words=True).get(letters)
    return run if rare and -log10(rare) < best.cost else " ".join(best.words)


def _most_cost(letters: int) -> float:
    return _ALLOWANCE + _MOST_COST_PER_LETTER * letters


def _likeliest_split(letters: str, listed: Mapping[str, float]) -> _Split | None:
    """The best split of each prefix extends the best split of a shorter one."""
    best = {0: _Split(0, ())}
    for start in range(len(letters)):
        if start not in best or best[start].cost > _most_cost(start) + _ALLOWANCE:
            continue
        for end in range(start + 1, min(start + _LONGEST_WORD, len(letters)) + 1):
            word = letters[start:end]
            if word in listed:
                cost = best[start].cost - log10(listed[word])
                if end not in best or cost < best[end].cost:
                    best[end] = _Split(cost, (*best[start].words, word))
    return best.get(len(letters))
