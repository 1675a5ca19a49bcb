"""One tokenisation, shared by every feature family that counts words."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from token_mtl.distinct_words import TokenIds, starts_of, tokenise_by_word

LINK, IMAGE, EMAIL, MENTION, NUMBER = "<link>", "<image>", "<email>", "<mention>", "<number>"

_TOKEN = re.compile(
    r"""
      (?:https?://|www\.|pic\.twitter\.com/)\S+
    | (?<![\w.+-])[\w.+-]{1,64}@\w[\w-]*(?:\.[\w-]+)+     # an e-mail address
    | (?:@|/?u/)\w+                                       # a mention
    | (?:[:;=]-?[()dp/]|<3)(?!\w)                         # an emoticon
    | [^\W_]+(?:'[^\W_]+)*                                # a word or a number
    | [^\s\w\-\u200b-\u200d\ufe0f]                        # an emoji or a punctuation mark
    """,
    re.VERBOSE,
)
_PLACEHOLDERS = re.compile(
    r"""
      (?P<image>(?:http|www\.|pic\.).*?(?:(?<=pic\.)twitter|imgur\.|i\.redd\.it|instagram\.com/p/
                                          |\.(?:jpe?g|png|gif|webp)\b))
    | (?P<link>https?://|www\.)
    | (?P<mention>(?:@|/?u/)\w)
    | (?P<email>.+@)
    | (?P<number>\d{5,}$)
    """,
    re.VERBOSE,
)


def split(text: str) -> list[str]:
    """Lower-case words, emoji and punctuation marks. Hyphens and underscores separate."""
    if text.isascii() and text.isalnum():  # the usual case, as posts are split word by word
        return [text.lower()]
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).lower().replace("\u2019", "'"))


class Tokens:
    """The tokens of many posts, as one array of indices into their distinct `types`.

    Links, addresses, handles and long numbers become placeholders, so that no vocabulary
    can hold one.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.types: list[str] = []
        self.ids, counts = tokenise_by_word(texts, self._number_tokens)
        self.n_posts = len(texts)
        self.post = np.repeat(np.arange(len(texts)), counts)

    def of_type(self, values: ArrayLike) -> NDArray[np.float64]:
        """For each token, the value of its type."""
        return np.array(values, np.float64)[self.ids]

    def sum_by_post(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(self.post, values, self.n_posts).astype(np.float64)

    @cached_property
    def word_counts(self) -> NDArray[np.float64]:
        return self.sum_by_post(self.of_type([word[0].isalnum() for word in self.types]))

    @cached_property
    def joined(self) -> tuple[str, NDArray[np.intp]]:
        """All tokens as one string, and where the space before each token stands.

        Every token has a space on both sides, and a line break separates the posts.
        """
        ends_post = np.diff(self.post, append=self.n_posts) > 0
        pieces = [f" {word}" for word in self.types] + [f" {word} \n" for word in self.types]
        chosen = self.ids + len(self.types) * ends_post
        lengths = np.fromiter(map(len, pieces), np.intp)[chosen]
        return "".join(np.array(pieces, object)[chosen].tolist()), starts_of(lengths)

    @cached_property
    def joined_types(self) -> tuple[str, NDArray[np.intp]]:
        """Like `joined`, with each of the `types` as a post of its own."""
        pieces = [f" {word} \n" for word in self.types]
        return "".join(pieces), starts_of(np.fromiter(map(len, pieces), np.intp))

    def _number_tokens(self, words: list[str]) -> TokenIds:
        by_word = list(map(split, words))
        raw_ids, raw_types = pd.factorize(np.fromiter(chain.from_iterable(by_word), object))
        merged_ids, types = pd.factorize(np.fromiter(map(_anonymous, raw_types), object))
        self.types = types.tolist()
        return TokenIds(merged_ids[raw_ids], np.fromiter(map(len, by_word), np.intp))


def ones_at(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A sparse matrix with a 1 wherever a row and a column are listed together."""
    where = rows.astype(np.intp), columns.astype(np.intp)
    return sparse.csr_array((np.ones(len(rows), np.float32), where), shape).sign()


def _anonymous(token: str) -> str:
    found = None if token.isalpha() else _PLACEHOLDERS.match(token)
    return f"<{found.lastgroup}>" if found else token
