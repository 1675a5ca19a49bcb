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
from scipy import sparse

from token_mtl.errors import TokenError
from token_mtl.features.tokens import Tokens, ones_at, split


class Lexicon:
    """Categories of terms. A term is a word or a phrase, and `*` stands for any letters.

    A word counts once for each category that has a term for it.

    Args:
        categories: The terms of each category, as in `{"animals": ["cat*", "guinea pig"]}`.
    """

    def __init__(self, categories: Mapping[str, Iterable[str]]) -> None:
        for name, terms in categories.items():
            if isinstance(terms, str):
                raise TokenError(f"the category {name!r} needs a list of terms, not one string")
        self.categories = {name: list(terms) for name, terms in categories.items()}
        if not self.categories:
            raise TokenError("a lexicon needs at least one category")
        columns = defaultdict(list)
        for column, terms in enumerate(self.categories.values()):
            for term in terms:
                columns[_pattern(term)].append(column)
        phrases = {pattern: own for pattern, own in columns.items() if " " in pattern.strip()}
        words = {pattern: own for pattern, own in columns.items() if pattern not in phrases}
        self._words = _Matcher(words, len(self.categories))
        self._phrases = _Matcher(phrases, len(self.categories))

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, list[str]]]]:
        return type(self), (self.categories,)  # The search automaton cannot be pickled.

    @classmethod
    def bundled(cls, name: str) -> Self:
        """`categories`, `privacy` or `slang`."""
        text = (resources.files("token_mtl") / "data" / f"{name}.yaml").read_text("utf-8")
        return cls({category: terms.split() for category, terms in yaml.safe_load(text).items()})

    def count(self, tokens: Tokens) -> NDArray[np.float64]:
        """How many words of each post fall in each category, (posts, categories)."""
        # Single words are looked for among the distinct tokens only.
        hits = self._words.find(*tokens.joined_types)[tokens.ids]
        hits += self._phrases.find(*tokens.joined)
        n_tokens = len(tokens.ids)
        posts = ones_at(tokens.post, np.arange(n_tokens), (tokens.n_posts, n_tokens))
        return np.array((posts @ hits.sign()).toarray(), float)

    def fractions(self, tokens: Tokens) -> NDArray[np.float64]:
        """The root of each category's fraction of the words, which evens out their variances."""
        return np.asarray(np.sqrt(self.count(tokens) / tokens.word_counts.clip(1)[:, None]))


class _Matcher:
    """Finds patterns, each of which belongs to some columns, in a string of tokens."""

    def __init__(self, columns: Mapping[str, list[int]], n_columns: int) -> None:
        literal = [pattern for pattern in columns if "*" not in pattern]
        wild = [pattern for pattern in columns if "*" in pattern]
        self._literals = AhoCorasick(literal)
        self._wild = dict(enumerate(map(_wildcard, wild), len(literal)))
        pairs = [(row, c) for row, pattern in enumerate(literal + wild) for c in columns[pattern]]
        rows, members = np.reshape(pairs, (-1, 2)).T
        self._membership = ones_at(rows, members, (len(columns), n_columns))

    def find(self, text: str, starts: NDArray[np.intp]) -> sparse.csr_array:
        """How many patterns of each column begin at each token, (tokens, columns)."""
        matches = self._literals.find_matches_as_indexes(text, overlapping=True)
        for row, pattern in self._wild.items():
            matches += [(row, *match.span()) for match in pattern.finditer(text)]
        patterns, offsets, _ = np.fromiter(chain.from_iterable(matches), np.intp).reshape(-1, 3).T
        shape = len(starts), self._membership.shape[0]
        return ones_at(starts.searchsorted(offsets), patterns, shape) @ self._membership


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
