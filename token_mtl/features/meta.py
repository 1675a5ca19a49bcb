"""The meta-features of section 3.5.5."""

import emoji
import numpy as np
from numpy.typing import NDArray

from token_mtl.features.lexicon import Lexicon
from token_mtl.features.tokens import EMAIL, IMAGE, LINK, MENTION, NUMBER, Tokens

META_NAMES = "hashtag", "image", "mention", "link", "email", "long_number", "emoji", "slang"
HOUR_NAMES = "hour_sine", "double_hour_sine", "hour_cosine", "double_hour_cosine"


def meta_features(tokens: Tokens, slang: Lexicon) -> NDArray[np.float64]:
    """Whether a post has hashtags, images, mentions, links, e-mail addresses, long numbers
    and emoji, then its amount of slang: (posts, 8).
    """
    marks = ("#", IMAGE, MENTION, LINK, EMAIL, NUMBER)
    types = np.array(tokens.types, object)
    kinds = [types == mark for mark in marks]
    kinds.append(np.fromiter(map(emoji.is_emoji, tokens.types), bool))
    present = [tokens.sum_by_post(tokens.of_type(kind)) > 0 for kind in kinds]
    return np.column_stack([*present, np.tanh(slang.count(tokens))])


def hour_features(hours: NDArray[np.float64]) -> NDArray[np.float64]:
    """The hour on a circle, so that 23 lies beside 0, with one and two peaks a day: (posts, 4).

    An unknown hour (NaN) gives zeros, the average over a day.
    """
    angles = np.outer(np.floor(hours), [1, 2]) * (2 * np.pi / 24)
    return np.asarray(np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)])) / 2)
