"""Word and bigram features."""

import math
from collections.abc import Mapping
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from token_mtl.features.tokens import Tokens, ones_at

MIN_POSTS = 5


class Vocabulary:
    """Common words and pairs of words, weighted by inverse document frequency."""

    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = dict(weights)
        # A term is looked up by the numbers of its words. The second of a single word is "".
        pairs = [term.partition(" ")[::2] for term in weights]
        self._words = pd.Index(list(dict.fromkeys(chain([""], *pairs))), dtype=object)
        numbers = self._words.get_indexer(pd.Index(list(chain(*pairs)), dtype=object))
        self._terms = pd.Index(numbers[::2] * len(self._words) + numbers[1::2])
        self._weights = np.array(list(weights.values()), np.float32)

    def __reduce__(self) -> tuple[type[Self], tuple[dict[str, float]]]:
        return type(self), (self.weights,)

    @classmethod
    def fit(cls, tokens: Tokens, size: int) -> Self:
        """The most common terms. Each is in `MIN_POSTS` different posts, so none is rare."""
        posts, ids, terms = _terms(tokens)
        present = ones_at(posts, ids, (tokens.n_posts, len(terms)))
        # Copies of one post, also with another link or handle, count as one.
        distinct = {row.tobytes(): row for row in np.split(present.indices, present.indptr[1:-1])}
        counts = np.bincount(np.concatenate(list(distinct.values())), minlength=len(terms))
        common = sorted(np.flatnonzero(counts >= MIN_POSTS), key=lambda i: (-counts[i], terms[i]))
        return cls({terms[i]: math.log1p(len(distinct) / counts[i]) for i in common[:size]})

    def transform(self, tokens: Tokens) -> sparse.csr_array:
        """(posts, terms). Rows have unit length, so a long post weighs like a short one."""
        words = self._words.get_indexer(pd.Index(tokens.types, dtype=object))[tokens.ids]
        is_pair = (tokens.post[1:] == tokens.post[:-1]) & (words[1:] >= 0)
        firsts = words * len(self._words)  # negative for an unknown word
        columns = self._terms.get_indexer(
            pd.Index(np.r_[firsts, (firsts[:-1] + words[1:])[is_pair]])
        )
        posts, known = np.r_[tokens.post, tokens.post[1:][is_pair]], columns >= 0
        matrix = ones_at(posts[known], columns[known], (tokens.n_posts, len(self._terms)))
        matrix.data *= self._weights[matrix.indices]
        matrix.data /= np.sqrt(matrix.power(2).sum(1)).repeat(np.diff(matrix.indptr))
        return matrix


def _terms(tokens: Tokens) -> tuple[NDArray[np.intp], NDArray[np.intp], list[str]]:
    """The post and the term of each word and bigram, and the distinct terms."""
    types, n_types = tokens.types, len(tokens.types)
    adjacent = tokens.post[1:] == tokens.post[:-1]
    pair_ids, pairs = pd.factorize((tokens.ids[:-1] * n_types + tokens.ids[1:])[adjacent])
    bigrams = [f"{types[pair // n_types]} {types[pair % n_types]}" for pair in pairs.tolist()]
    posts = np.concatenate([tokens.post, tokens.post[1:][adjacent]])
    return posts, np.concatenate([tokens.ids, pair_ids + n_types]), types + bigrams
