"""Reading a long post passage by passage, so that one sentence in it is not drowned out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sentencex
from numpy.typing import NDArray

from token_mtl.findings.result import Span

# A post's distinct passages, each with every place where it stands.
Passages = dict[str, list[Span]]

FEWEST_USUAL_WORDS = 40

# Each passage is one more chance of a false alarm, so n of them raise the bar by this power of n.
LENGTH_PENALTY = 0.5
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Splitter:
    """Cuts posts into passages like those that a model was trained on.

    Attributes:
        language: Whose rules end a sentence.
        usual_words: The length that most training posts kept to.
        length_penalty: The power of the number of passages by which a post's odds are divided.
    """

    language: str
    usual_words: int
    length_penalty: float = LENGTH_PENALTY

    def for_scoring(self, text: str) -> Passages:
        """The post itself, unless it is longer than usual."""
        return self.sentences(text) if len(text.split()) > self.usual_words else whole(text)

    def sentences(self, text: str) -> Passages:
        """The sentences of a text. Short ones are joined, the more so for a model of long posts."""
        fewest = 2 + (self.usual_words - FEWEST_USUAL_WORDS) // 2
        runs: list[list[Span]] = [[]]
        for words in self._pieces(text):
            if len(runs[-1]) >= fewest:
                runs.append([])
            runs[-1] += words
        passages: Passages = {}
        for run in filter(None, runs):
            passage = " ".join(text[start:end] for start, end in run)
            passages.setdefault(passage, []).append((run[0][0], run[-1][1]))
        return passages

    def _pieces(self, text: str) -> Iterator[list[Span]]:
        """The words of each sentence. A long one is cut at line breaks, then into windows."""
        most = self.usual_words
        for sentence in sentencex.get_sentence_boundaries(self.language, text):
            own, position = sentence["text"], sentence["start_index"]
            for line in own.splitlines(keepends=True) if len(own.split()) > most else [own]:
                words = [x.span() for x in _WORD.finditer(text, position, position + len(line))]
                position += len(line)
                # The last piece ends with the line, and starts at most half a piece after another.
                starts = [*range(0, len(words) - most, most // 2), max(0, len(words) - most)]
                yield from (words[start : start + most] for start in starts)


def whole(text: str) -> Passages:
    return {text: [(len(text) - len(text.lstrip()), len(text.rstrip()))]}


def log_odds_of_posts(
    log_odds: NDArray[np.float64],
    n_passages: list[int],
    of_every: NDArray[np.bool_],
    length_penalty: float = LENGTH_PENALTY,
) -> NDArray[np.float64]:
    """A label holds if it does in some passage; one marked in `of_every` must in them all."""
    signs, counts = np.where(of_every, -1, 1), np.array(n_passages, np.intp)
    strongest = np.maximum.reduceat(log_odds * signs, counts.cumsum() - counts)
    return np.asarray((strongest - length_penalty * np.log(counts)[:, None]) * signs)


@dataclass(frozen=True)
class Reading:
    """The passages of each post, and their log-odds (all passages in turn, labels)."""

    passages: list[Passages]
    log_odds: NDArray[np.float64]

    def places(self, post: int, label: int, threshold: float) -> tuple[Span, list[Span]]:
        """The passage that shows a label best, and all those whose log-odds pass the threshold.

        If none passes alone, the passages show it together, and all of them are given.
        """
        places = list(self.passages[post].values())
        if len(places) == 1:
            return places[0][0], places[0]
        log_odds = self.log_odds[self._starts[post] : self._starts[post + 1], label]
        telling = [own for own, x in zip(places, log_odds, strict=True) if x > threshold]
        return places[log_odds.argmax()][0], [span for own in telling or places for span in own]

    @cached_property
    def _starts(self) -> NDArray[np.intp]:
        return np.cumsum([0, *map(len, self.passages)])
