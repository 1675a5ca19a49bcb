"""All feature families of a post, side by side and on one scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from token_mtl.design import Design
from token_mtl.devices import Device
from token_mtl.encoders.encoder import SentenceEncoder
from token_mtl.encoders.lazy_model import Tokenised
from token_mtl.errors import TokenError
from token_mtl.features import spelling
from token_mtl.features.language import check_languages, identify, languages_of
from token_mtl.features.lexicon import Lexicon
from token_mtl.features.meta import HOUR_NAMES, META_NAMES, hour_features, meta_features
from token_mtl.features.plain_letters import plain_letters
from token_mtl.features.posts import Posts, as_frame, is_empty
from token_mtl.features.sentiment import SENTIMENT_NAMES, sentiment
from token_mtl.features.tokens import Tokens
from token_mtl.features.words import Vocabulary
from token_mtl.findings.passages import FEWEST_USUAL_WORDS, LENGTH_PENALTY, Splitter

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

_POSTS_TO_TELL_LANGUAGES = 10_000
_POSTS_AT_ONCE = 32_768
_FULL_WEIGHT_WIDTH = 64
_LEAST_VARIANCE = 0.01  # A family that hardly occurs must not be blown up.


@dataclass(frozen=True)
class Extracted:
    """Posts ready for the encoder, and their features other than the embedding."""

    tokenised: Tokenised | None
    others: Design


class TextFeatures(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """A scikit-learn transformer from posts to the features of section 3.5.

    Posts are texts, or a data frame with `text` and perhaps `hour`. Each family is scaled to a
    total variance of 1, or in proportion if it has under 64 columns.

    Args:
        categories: LIWC-style categories: True for the bundled ones, or a `Lexicon`.
        privacy: The privacy word list, likewise.
        sentiment: Polarity.
        encoder: A sentence-transformers name or folder, or a `SentenceEncoder`; None for none.
        meta: Hashtags, images, mentions, emoji, slang and the like, and the hour if known.
        words: The most words and bigrams to keep; 0 for none.
        device: For the encoder. None picks a GPU if one works.
        float32: Run the encoder in full precision even where there is bfloat16.
        spell_out: Give the encoder emoji by name, hashtags as words, and no links.
        languages: The codes of those that a `Detector` checks. None takes the languages of the
            posts that are fitted, and an empty list lets every language through.
        plain_words: Give the encoder hashtags as separate words even where no capitals mark
            them, and a post that is all in capitals in lower case.

    Attributes:
        usual_words_: The length that 95% of the fitted posts keep to, and at least 40.
        length_penalty_: How much a long post's many passages raise the bar for a finding.
        languages_: The codes of the languages that a `Detector` checks.
    """

    def __init__(
        self,
        categories: bool | Lexicon = True,
        privacy: bool | Lexicon = True,
        sentiment: bool = True,
        encoder: str | SentenceEncoder | None = DEFAULT_ENCODER,
        meta: bool = True,
        words: int = 2000,
        device: Device = None,
        float32: bool = False,
        spell_out: bool = False,
        languages: Sequence[str] | None = None,
        plain_words: bool = False,
    ) -> None:
        self.categories = categories
        self.privacy = privacy
        self.sentiment = sentiment
        self.encoder = encoder
        self.meta = meta
        self.words = words
        self.device = device
        self.float32 = float32
        self.spell_out = spell_out
        self.languages = languages
        self.plain_words = plain_words

    def fit(self, X: Posts, y: object = None) -> Self:
        """Learn the vocabulary and the scale of each family."""
        self.fit_design(X)
        return self

    def fit_transform(self, X: Posts, y: object = None) -> sparse.csr_array:
        return self.fit_design(X).to_scipy()

    def transform(self, X: Posts) -> sparse.csr_array:
        """(posts, features)."""
        return self.design(X).to_scipy()

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The name of each column, such as `embedding__0`, `meta__link` or `words__my mum`."""
        names = [f"{family}__{x}" for family, own in self._names().items() for x in own]
        return np.array(names, object)

    @property
    def families_(self) -> dict[str, slice]:
        """The columns of each family."""
        names = self._names()
        ends = [0, *accumulate(map(len, names.values()))]
        return dict(zip(names, map(slice, ends, ends[1:]), strict=True))

    def fit_design(self, posts: Posts) -> Design:
        """`fit_transform`, with the dense and the sparse columns kept apart."""
        frame = _in_plain_letters(posts)
        if frame.empty:
            raise TokenError("there are no posts to fit")
        if self.words < 0:
            raise TokenError(f"words must be at least 0, not {self.words}")
        texts = frame["text"].tolist()
        self._fit_reading(texts)
        tokens = Tokens(texts)
        self.__dict__.pop("sentence_encoder", None)
        chosen = {"categories": self.categories, "privacy": self.privacy, "slang": self.meta}
        self.lexicons_ = {
            name: choice if isinstance(choice, Lexicon) else Lexicon.bundled(name)
            for name, choice in chosen.items()
            if choice
        }
        self.vocabulary_ = Vocabulary.fit(tokens, self.words) if self.words else Vocabulary({})
        self.uses_hour_ = bool(self.meta and frame["hour"].notna().any())
        families = self._counted_families(frame, tokens)
        if self.encoder:
            embeddings = self.sentence_encoder.encode(self._spelled(texts))
            families = {"embedding": embeddings} | families
        if not families:
            raise TokenError("there are no features: switch a family on")
        self.scales_ = {name: _scale(block) for name, block in families.items()}
        return self._join(families, len(frame))

    def design(self, posts: Posts) -> Design:
        """`transform`, with the dense and the sparse columns kept apart."""
        frame = as_frame(posts)
        starts = range(0, max(len(frame), 1), _POSTS_AT_ONCE)
        parts = (self.extract(frame.iloc[start : start + _POSTS_AT_ONCE]) for start in starts)
        return Design.stack(list(map(self.complete, parts)))

    def extract(self, posts: Posts) -> Extracted:
        """The first half of `design`. It needs no GPU, so it can run in a worker process."""
        check_is_fitted(self)
        frame = _in_plain_letters(posts)
        texts = frame["text"].tolist()
        counts_words = self.scales_.keys() - {"embedding"}
        families = self._counted_families(frame, Tokens(texts)) if counts_words else {}
        others = self._join(families, len(frame))
        if not self.encoder:
            return Extracted(None, others)
        return Extracted(self.sentence_encoder.tokenise(self._spelled(texts)), others)

    def complete(self, extracted: Extracted) -> Design:
        """The second half of `design`, which runs the encoder."""
        others = extracted.others
        if extracted.tokenised is None:
            return others
        embeddings = self.sentence_encoder.embed(extracted.tokenised)
        scaled = torch.from_numpy(embeddings * np.float32(self.scales_["embedding"]))
        return Design(torch.cat([scaled, others.dense], dim=1), others.sparse)

    def prepare(self, posts: Posts) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
        """The posts as a frame with the `language` of each, and which of them can be read."""
        frame = as_frame(posts)
        texts = frame["text"].tolist()
        readable = ~np.array(list(map(is_empty, texts)), bool)
        if self.languages_:
            frame["language"] = [identify(text, self.languages_) for text in texts]
            readable &= frame["language"].isin(self.languages_).to_numpy()
        return frame, readable

    @property
    def splitter(self) -> Splitter:
        """Cuts a post into passages no longer than the fitted posts were."""
        return Splitter(
            self.languages_[0] if self.languages_ else "en", self.usual_words_, self.length_penalty_
        )

    def for_encoder(self, texts: Sequence[str]) -> Sequence[str]:
        """The texts as the encoder is given them."""
        return self._spelled(list(map(plain_letters, texts)))

    @cached_property
    def sentence_encoder(self) -> SentenceEncoder:
        if isinstance(self.encoder, SentenceEncoder):
            return self.encoder
        return SentenceEncoder(str(self.encoder), self.device, self.float32)

    def tensors(self) -> dict[str, Tensor]:
        """The part of the fitted state that is not JSON: the encoder's fine-tuned weights."""
        return dict(self.sentence_encoder.tuned) if self.encoder else {}

    def to_json(self) -> dict[str, Any]:
        """The fitted state. It holds its word lists, so a release may change the bundled ones."""
        return {
            "encoder": self.sentence_encoder.to_json() if self.encoder else None,
            "float32": self.float32,
            "spell_out": self.spell_out,
            "plain_words": self.plain_words,
            "lexicons": {name: lexicon.categories for name, lexicon in self.lexicons_.items()},
            "vocabulary": self.vocabulary_.weights,
            "languages": self.languages_,
            "usual_words": self.usual_words_,
            "length_penalty": self.length_penalty_,
            "uses_hour": self.uses_hour_,
            "scales": self.scales_,
        }

    @classmethod
    def from_json(cls, state: dict[str, Any], tensors: dict[str, Tensor], device: Device) -> Self:
        lexicons = {name: Lexicon(categories) for name, categories in state["lexicons"].items()}
        features = cls(
            categories=lexicons.get("categories", False),
            privacy=lexicons.get("privacy", False),
            sentiment="sentiment" in state["scales"],
            encoder=state["encoder"] and state["encoder"]["model"],
            meta="meta" in state["scales"],
            words=len(state["vocabulary"]),
            device=device,
            float32=state["float32"],
            spell_out=state["spell_out"],
            plain_words=state.get("plain_words", False),  # Format 1 has no such setting.
        )
        features.lexicons_, features.vocabulary_ = lexicons, Vocabulary(state["vocabulary"])
        features.uses_hour_, features.scales_ = state["uses_hour"], state["scales"]
        features.languages_, features.usual_words_ = state["languages"], state["usual_words"]
        features.length_penalty_ = state.get("length_penalty", LENGTH_PENALTY)
        if saved := state["encoder"]:
            saved = {"float32": state["float32"]} | saved  # Format 1 keeps it only outside.
            features.sentence_encoder = SentenceEncoder.from_json(saved, tensors, device)
        return features

    def _fit_reading(self, texts: list[str]) -> None:
        sample = texts[:: len(texts) // _POSTS_TO_TELL_LANGUAGES + 1]
        self.languages_ = languages_of(sample) if self.languages is None else list(self.languages)
        check_languages(self.languages_)
        self.length_penalty_ = LENGTH_PENALTY
        usual = np.percentile([len(text.split()) for text in texts], 95)
        self.usual_words_ = max(int(usual), FEWEST_USUAL_WORDS)

    def _spelled(self, texts: list[str]) -> list[str]:
        if self.plain_words:
            texts = list(map(spelling.plain_words, texts))
        return list(map(spelling.spell_out, texts)) if self.spell_out else texts

    def _names(self) -> dict[str, Sequence[object]]:
        """The names of each family's columns, in the order of the columns."""
        check_is_fitted(self)
        names: dict[str, Sequence[object]] = {
            "embedding": range(self.sentence_encoder.width if self.encoder else 0),
            **{name: list(lexicon.categories) for name, lexicon in self.lexicons_.items()},
            "sentiment": SENTIMENT_NAMES,
            "meta": META_NAMES + HOUR_NAMES if self.uses_hour_ else META_NAMES,
            "words": list(self.vocabulary_.weights),
        }
        return {family: names[family] for family in self.scales_}

    def _counted_families(self, frame: pd.DataFrame, tokens: Tokens) -> dict[str, Any]:
        """Every family but the embedding, unscaled."""
        families: dict[str, Any] = {}
        for name in ("categories", "privacy"):
            if name in self.lexicons_:
                families[name] = self.lexicons_[name].fractions(tokens)
        if self.sentiment:
            families["sentiment"] = sentiment(tokens)
        if self.meta:
            hours = [hour_features(frame["hour"].to_numpy())] if self.uses_hour_ else []
            families["meta"] = np.hstack([meta_features(tokens, self.lexicons_["slang"]), *hours])
        if self.vocabulary_.weights:
            families["words"] = self.vocabulary_.transform(tokens)
        return families

    def _join(self, families: dict[str, Any], n_posts: int) -> Design:
        scaled = {name: block * np.float32(self.scales_[name]) for name, block in families.items()}
        words = scaled.pop("words", sparse.csr_array((n_posts, 0), dtype=np.float32))
        dense = np.hstack([np.empty((n_posts, 0)), *scaled.values()], dtype=np.float32)
        return Design(torch.from_numpy(dense), words)


def _in_plain_letters(posts: Posts) -> pd.DataFrame:
    frame = as_frame(posts)
    plain = list(map(plain_letters, frame["text"].tolist()))
    return frame.assign(text=pd.Series(plain, frame.index, dtype=object))


def _scale(block: Any) -> float:
    variance = ((block * block).mean(0) - block.mean(0) ** 2).sum()
    weight = min(1, block.shape[1] / _FULL_WEIGHT_WIDTH)
    return float(np.sqrt(weight / max(variance, _LEAST_VARIANCE)))
