"""Word lists by category, counted as LIWC counts them (sections 3.5.1 and 3.5.2)."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib import resources
from itertools import chain
from typing import Self

import numpy as np
import yaml
from ahocorasick_rs import AhoCorasick
from numpy.typing import NDArray

from token_mtl.errors import TokenError
from token_mtl.features.tokens import Tokens, ones_at, split


class Lexicon:
    """Categories of terms. A term is a word or a phrase, and `*` stands for any letters.

    A word counts once for each category that has a term for it.
    """

    def __init__(self, categories: Mapping[str, Iterable[str]]) -> None:
        self.categories = {name: list(terms) for name, terms in categories.items()}
        if not self.categories:
            raise TokenError("a lexicon needs at least one category")
        columns = defaultdict(list)
        for column, terms in enumerate(self.categories.values()):
            for term in terms:
                columns[_pattern(term)].append(column)
        literal = [pattern for pattern in columns if "*" not in pattern]
        wild = [pattern for pattern in columns if "*" in pattern]
        self._literals = AhoCorasick(literal)
        self._n_literals = len(literal)
        self._wild = list(map(_wildcard, wild))
        pairs = [(row, c) for row, pattern in enumerate(literal + wild) for c in columns[pattern]]
        rows, members = np.reshape(pairs, (-1, 2)).T
        self._membership = ones_at(rows, members, (len(columns), len(self.categories)))

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, list[str]]]]:
        return type(self), (self.categories,)  # The search automaton cannot be pickled.

    @classmethod
    def bundled(cls, name: str) -> Self:
        """`categories`, `privacy` or `slang`."""
        text = (resources.files("token_mtl") / "data" / f"{name}.yaml").read_text("utf-8")
        return cls({category: terms.split() for category, terms in yaml.safe_load(text).items()})

    def count(self, tokens: Tokens) -> NDArray[np.float64]:
        """How many words of each post fall in each category, (posts, categories)."""
        text, starts = tokens.joined
        matches = self._literals.find_matches_as_indexes(text, overlapping=True)
        for row, pattern in enumerate(self._wild, self._n_literals):
            matches += [(row, *match.span()) for match in pattern.finditer(text)]
        patterns, offsets, _ = np.fromiter(chain.from_iterable(matches), np.intp).reshape(-1, 3).T
        hits = ones_at(
            starts.searchsorted(offsets), patterns, (len(starts), self._membership.shape[0])
        )
        posts = ones_at(tokens.post, np.arange(len(starts)), (tokens.n_posts, len(starts)))
        return np.array((posts @ (hits @ self._membership).sign()).toarray(), float)

    def shares(self, tokens: Tokens) -> NDArray[np.float64]:
        """The root of each category's share of the words, which evens out their variances."""
        return np.asarray(np.sqrt(self.count(tokens) / tokens.word_counts.clip(1)[:, None]))


def _pattern(term: str) -> str:
    """The term as it stands in `Tokens.joined`. A stem just lacks its closing space."""
    # A letter stands in for the star, so that it stays part of its word.
    words = " ".join(split(term.replace("*", "\u01c2"))).replace("\u01c2", "*")
    if not words.strip("* "):
        raise TokenError(f"the term {term!r} holds no word")
    return f" {words[:-1]}" if words.endswith("*") else f" {words} "


def _wildcard(pattern: str) -> re.Pattern[str]:
    """For a star elsewhere than at the end. Looking ahead lets matches overlap."""
    return re.compile(" (?=" + re.escape(pattern[1:]).replace(r"\*", r"\S*") + ")")
