"""Polarity (section 3.5.3), from the word valences of VADER (Hutto and Gilbert, 2014).

Its lexicon and its constants are applied here to all tokens at once, since its own scorer is
quadratic in the length of a text.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from vaderSentiment import vaderSentiment as vader

from token_mtl.features.tokens import Tokens, split

SENTIMENT_NAMES = "positive", "negative", "polarity"

_NEGATION_REACH = 3
_SATURATION = 15


def sentiment(tokens: Tokens) -> NDArray[np.float64]:
    """Positive weight, negative weight and overall polarity, each within ±1: (posts, 3)."""
    valences = _valences()
    valence = tokens.of_type([valences.get(word, 0.0) for word in tokens.types])
    valence[_negated(tokens)] *= vader.N_SCALAR
    positive, negative = tokens.sum_by_post(valence.clip(0)), tokens.sum_by_post((-valence).clip(0))
    sums = np.column_stack([positive, negative, positive - negative])
    return np.asarray(sums / np.sqrt(sums**2 + _SATURATION))


def _negated(tokens: Tokens) -> NDArray[np.bool_]:
    """Whether a negation stands shortly before each token, in the same clause."""
    negations = set(vader.NEGATE)
    negates = tokens.of_type([word in negations or word.endswith("n't") for word in tokens.types])
    clause = tokens.post + tokens.of_type([word in ".,;!?" for word in tokens.types]).cumsum()
    negated = np.zeros(len(clause), bool)
    for distance in range(1, _NEGATION_REACH + 1):
        negated[distance:] |= (negates[:-distance] > 0) & (clause[:-distance] == clause[distance:])
    return negated


@cache
def _valences() -> dict[str, float]:
    analyser = vader.SentimentIntensityAnalyzer()
    words: dict[str, float] = analyser.lexicon
    return words | {
        emoji: sum(words.get(word, 0.0) for word in split(name))
        for emoji, name in analyser.emojis.items()
        if len(emoji) == 1
    }
