"""Reading a long post passage by passage, so that one sentence in it is not drowned out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sentencex
from numpy.typing import NDArray

# Each passage is one more chance of a false alarm, so n of them raise the bar by this power of n.
_LENGTH_PENALTY = 0.5


def passages(text: str, language: str, fewest: int, most: int) -> list[str]:
    """The distinct sentences of a text, short ones joined to `fewest` words or more.

    A sentence of over `most` words is cut at its line breaks, and then in overlapping pieces.
    """
    found, pending = [], list[str]()
    for words in _pieces(text, language, most):
        pending += words
        if len(pending) >= fewest:
            found.append(" ".join(pending))
            pending = []
    return list(dict.fromkeys([*found, " ".join(pending)] if pending else found))


@dataclass(frozen=True)
class Reading:
    """The passages of each post, and their log-odds (all passages in turn, labels)."""

    passages: list[list[str]]
    log_odds: NDArray[np.float64]

    def of_posts(self, of_every: NDArray[np.bool_]) -> NDArray[np.float64]:
        """A label holds if it does in some passage; one marked in `of_every` must in them all."""
        signs, counts = np.where(of_every, -1, 1), np.diff(self._starts)
        strongest = np.maximum.reduceat(self.log_odds * signs, self._starts[:-1])
        return np.asarray((strongest - _LENGTH_PENALTY * np.log(counts)[:, None]) * signs)

    def evidence(self, post: int, label: int) -> str:
        own = self.log_odds[self._starts[post] : self._starts[post + 1], label]
        return self.passages[post][int(own.argmax())]

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.cumsum([0, *map(len, self.passages)])


def _pieces(text: str, language: str, most: int) -> Iterator[list[str]]:
    for sentence in sentencex.segment(language, text):
        for line in sentence.splitlines() if len(sentence.split()) > most else [sentence]:
            words = line.split()
            # The last piece ends with the line, and starts at most half a piece after another.
            starts = [*range(0, len(words) - most, most // 2), max(0, len(words) - most)]
            yield from (words[start : start + most] for start in starts)
