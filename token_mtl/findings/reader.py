"""Reading a batch of posts: the model's scores and the identifiers, joined and located."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from token_mtl.features.plain_letters import origins
from token_mtl.findings.passages import Passages, Reading, Splitter, log_odds_of_posts
from token_mtl.findings.result import Finding, Span, worst_first
from token_mtl.findings.spans import merged
from token_mtl.identifiers.identifier import CREDENTIAL, IDENTIFIER_ASPECTS
from token_mtl.identifiers.scan import find_identifiers, without_references
from token_mtl.taxonomy import NEUTRAL

_PROBABILITY_OF_A_MATCH = 0.999
_WORD = re.compile(r"[^\s,;()]*[^\s,;().!?:]")
# A word that may be one more detail beside an identifier: an expiry date, a code or a handle.
_DETAIL = re.compile(r"[_@]|\d\D?\d\D?\d|\d[A-Za-z]{3}|[A-Za-z]{3}\d")


@dataclass(frozen=True)
class Outline:
    """What is known of some posts before the model has scored their passages.

    Attributes:
        n_passages: How many passages each post has.
        identifiers: For each post that has any, by position, the aspects that a pattern matched.
    """

    n_passages: list[int]
    identifiers: dict[int, list[str]]


@dataclass(frozen=True)
class Reader:
    """Its methods take posts as a frame, whose column `text` is in plain letters.

    Attributes:
        log_odds: The model, from such a frame to an array of shape (rows, labels).
    """

    labels: Sequence[str]
    thresholds: NDArray[np.float64]
    splitter: Splitter
    log_odds: Callable[[pd.DataFrame], NDArray[np.float64]]

    def outline(self, posts: pd.DataFrame) -> tuple[pd.DataFrame, Outline]:
        """A row for each passage that the model must score, and the outline of the posts."""
        texts = posts["text"].tolist()
        passages = list(map(self.splitter.for_scoring, texts))
        matches = enumerate(map(self._identifiers, texts))
        identifiers = {post: list(found) for post, found in matches if found}
        return self._rows(posts, passages), Outline(list(map(len, passages)), identifiers)

    def probabilities(self, outline: Outline, log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
        """(posts, labels), from the log-odds of the rows that `outline` gave."""
        probabilities = self._by_post(log_odds, outline.n_passages)
        for post, aspects in outline.identifiers.items():
            self._count_identifiers(probabilities[post], aspects)
        return probabilities

    def findings(self, posts: pd.DataFrame) -> list[tuple[Finding, ...]]:
        """For each post, the labels over their thresholds, with their places."""
        reading, probabilities = self._score(posts)
        learned = (probabilities > self.thresholds) & ~self._is_neutral
        # A post that was scored whole is read again by sentence, only to find the places.
        sentences = self._sentences_of_short_posts(reading, np.flatnonzero(learned.any(axis=1)))
        closer = self._read(posts.iloc[list(sentences)], list(sentences.values()))
        sources = {row: (closer, position) for position, row in enumerate(sentences)}
        bars = logit(self.thresholds)

        findings = []
        for row, text in enumerate(posts["text"]):
            source, position = sources.get(row, (reading, row))
            places = {
                self.labels[label]: source.places(position, label, bars[label])
                for label in np.flatnonzero(learned[row]).tolist()
            }
            identifiers = self._identifiers(text)
            self._count_identifiers(probabilities[row], identifiers)
            for aspect, exact in identifiers.items():
                passages = places[aspect][1] if aspect in places else []
                # A password beside a key can be any word, so that sentence is not narrowed.
                keep_whole = aspect == CREDENTIAL
                spans = [*passages, *exact] if keep_whole else _narrowed(text, passages, exact)
                places[aspect] = exact[0], spans
            findings.append(
                worst_first(
                    Finding(
                        aspect,
                        probabilities.item(row, self.labels.index(aspect)),
                        text[start:end],
                        merged(spans),
                    )
                    for aspect, ((start, end), spans) in places.items()
                )
            )
        return findings

    def identifiers_alone(self, text: str) -> tuple[Finding, ...]:
        """The findings of a text that the model cannot read."""
        return worst_first(
            Finding(aspect, _PROBABILITY_OF_A_MATCH, text[slice(*spans[0])], tuple(spans))
            for aspect, spans in self._identifiers(text).items()
        )

    @property
    def _is_neutral(self) -> NDArray[np.bool_]:
        return np.array([label == NEUTRAL for label in self.labels])

    def _score(self, posts: pd.DataFrame) -> tuple[Reading, NDArray[np.float64]]:
        reading = self._read(posts, [self.splitter.for_scoring(text) for text in posts["text"]])
        return reading, self._by_post(reading.log_odds, list(map(len, reading.passages)))

    def _by_post(self, log_odds: NDArray[np.float64], n_passages: list[int]) -> NDArray[np.float64]:
        penalty = self.splitter.length_penalty
        return np.asarray(expit(log_odds_of_posts(log_odds, n_passages, self._is_neutral, penalty)))

    def _read(self, posts: pd.DataFrame, passages: list[Passages]) -> Reading:
        if not passages:
            return Reading([], np.empty((0, len(self.labels))))
        return Reading(passages, self.log_odds(self._rows(posts, passages)))

    def _rows(self, posts: pd.DataFrame, passages: list[Passages]) -> pd.DataFrame:
        """Each post's row, once for each of its passages and with that as its text."""
        rows = posts.iloc[np.repeat(np.arange(len(posts)), list(map(len, passages)))]
        texts: Iterable[str] = chain.from_iterable(passages)
        if self._uses_patterns:
            texts = map(without_references, texts)
        return rows.assign(text=np.fromiter(texts, object))

    def _sentences_of_short_posts(
        self, reading: Reading, rows: Iterable[int]
    ) -> dict[int, Passages]:
        found = {}
        for row in rows:
            text, *others = reading.passages[row]
            if not others and len(reading.passages[row][text]) == 1:
                sentences = self.splitter.sentences(text)
                if len(sentences) > 1:
                    found[int(row)] = sentences
        return found

    def _identifiers(self, text: str) -> dict[str, list[Span]]:
        """By aspect. Patterns belong only to a model whose labels have all of their aspects."""
        found: dict[str, list[Span]] = {}
        if self._uses_patterns:
            for aspect, start, end in find_identifiers(text):
                if self.thresholds[self.labels.index(aspect)] < _PROBABILITY_OF_A_MATCH:
                    found.setdefault(aspect, []).append((start, end))
        return found

    @cached_property
    def _uses_patterns(self) -> bool:
        return set(IDENTIFIER_ASPECTS) <= set(self.labels)

    def _count_identifiers(
        self, probabilities: NDArray[np.float64], aspects: Iterable[str]
    ) -> None:
        """Raise one post's probabilities, in place, for the aspects that a pattern has matched."""
        for aspect in aspects:
            label = self.labels.index(aspect)
            probabilities[label] = max(probabilities[label], _PROBABILITY_OF_A_MATCH)
            probabilities[self._is_neutral] = 1 - _PROBABILITY_OF_A_MATCH


def in_original(findings: tuple[Finding, ...], plain: str, text: str) -> tuple[Finding, ...]:
    """Move findings from the plain letters of a text to the text itself."""
    if plain == text or not findings:
        return findings
    index = origins(text).tolist()

    def traced(start: int, end: int) -> Span:
        # Up to the next plain character, so as to take in the marks that follow the last.
        return index[start], max(index[end], index[end - 1] + 1)

    def evidence(finding: Finding) -> str:
        start = plain.index(finding.evidence)
        return text[slice(*traced(start, start + len(finding.evidence)))]

    return tuple(
        replace(x, evidence=evidence(x), spans=merged(traced(*span) for span in x.spans))
        for x in findings
    )


def _narrowed(text: str, passages: list[Span], identifiers: list[Span]) -> list[Span]:
    """The identifiers, and the passages; but of a passage with an identifier only its details."""
    is_identifier = bytearray(len(text))
    for start, end in identifiers:
        is_identifier[start:end] = b"\1" * (end - start)
    spans = list(identifiers)
    for start, end in passages:
        if any(is_identifier[start:end]):
            spans += [
                word.span()
                for word in _WORD.finditer(text, start, end)
                if _DETAIL.search(word[0]) and not any(is_identifier[word.start() : word.end()])
            ]
        else:
            spans.append((start, end))
    return spans
