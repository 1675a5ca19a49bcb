"""Negative examples for data that has next to none.

A model that has never seen a post without some label flags that label on unrelated posts. In the
same way, one that has never seen a neutral post finds some label in everything.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from token_mtl.errors import TrainingDataError
from token_mtl.features.language import languages_of
from token_mtl.features.posts import as_frame
from token_mtl.taxonomy import NEUTRAL
from token_mtl.training.examples import Examples, normalise_spaces

BUNDLED_POSTS = Path(__file__).parents[1] / "data" / "posts.jsonl"

_ENOUGH_ROWS, _ENOUGH_FRACTION, _LEAST_FRACTION = 30, 0.2, 0.01
_BACKGROUND_SIZES = 300, 2000  # the fewest and the most posts
_NEARLY_AS_SIMILAR = 0.8
_POSTS_TO_TELL_LANGUAGES = 1000


def labels_without_negatives(labels: pd.DataFrame) -> list[str]:
    """Those whose few known negatives are outnumbered by rows where the label is unknown."""
    negatives, unknown = (labels < 0.5).sum(), labels.isna().sum()
    few = (negatives < _ENOUGH_ROWS) | (negatives < _ENOUGH_FRACTION * labels.count())
    return list(labels.columns[few & (negatives < unknown)])


def lacks_neutral_posts(labels: pd.DataFrame) -> bool:
    flagged = (labels.drop(columns=NEUTRAL, errors="ignore") >= 0.5).any(axis=1)
    needed = max(min(_ENOUGH_ROWS, _ENOUGH_FRACTION * len(labels)), _LEAST_FRACTION * len(labels))
    return bool((~flagged).sum() < needed)


def background_posts(
    train: Examples, given: Sequence[str] | None, excluded: Collection[str], seed: int
) -> Examples:
    """Posts that have none of the labels: those `given`, or else some of the bundled ones."""
    names = list(train.labels.columns)
    if given is None:
        _check_english(list(train.inputs["text"]))
        candidates, size = _bundled_unlike(train), int(np.clip(len(train), *_BACKGROUND_SIZES))
    else:
        candidates, size = list(as_frame(given)["text"]), len(given)
    taken = set(map(normalise_spaces, [*train.inputs["text"], *excluded]))
    texts = [text for text in candidates if normalise_spaces(text) not in taken]
    order = np.random.default_rng(seed).permutation(len(texts))[:size]
    inputs = as_frame([texts[i] for i in order])
    if (hours := train.inputs["hour"].dropna()).size:  # A missing hour would give them away.
        inputs["hour"] = np.random.default_rng(seed).choice(hours.to_numpy(), len(inputs))
    labels = pd.DataFrame({name: float(name == NEUTRAL) for name in names}, inputs.index)
    return Examples(inputs, labels)


def _bundled_unlike(train: Examples) -> list[str]:
    """The bundled posts, less those of any aspect that could be one of the labels.

    Neutral posts alone would teach the model that every personal post has some label.
    """
    posts = pd.read_json(BUNDLED_POSTS, lines=True, dtype=False)
    aspects = posts["labels"].str.join("|").str.get_dummies().drop(columns=NEUTRAL)
    suspect = aspects.columns.isin(train.labels.columns)
    own = train.labels.drop(columns=[NEUTRAL, *aspects], errors="ignore").fillna(0)
    if not own.empty:
        # A label of one's own may be an aspect under another name. Their words give that away.
        words = TfidfVectorizer(stop_words="english", sublinear_tf=True)
        of_aspects = aspects.to_numpy().T @ words.fit_transform(posts["text"])
        of_labels = own.to_numpy().T @ words.transform(train.inputs["text"])
        similarity = cosine_similarity(of_labels, of_aspects)
        suspect |= (similarity > _NEARLY_AS_SIMILAR * similarity.max(1, keepdims=True)).any(0)
    return list(posts["text"][~aspects.loc[:, suspect].any(axis=1)])


def _check_english(texts: list[str]) -> None:
    languages = languages_of(texts[:: len(texts) // _POSTS_TO_TELL_LANGUAGES + 1])
    if languages and "en" not in languages:
        raise TrainingDataError(
            "almost every post has a label, so the model would find one in any text: add posts "
            "without a label, or switch `background` off if every post always has one"
        )
