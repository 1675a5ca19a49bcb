"""The forms in which callers pass posts, brought to one."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from token_mtl.errors import TokenError

Posts = Iterable[str | None] | pd.DataFrame

SPARSE_FEATURES = (
    "sparse features"  # the column of dicts that `TableFeatures` takes for very many features
)


def is_empty(text: str) -> bool:
    """Whether it has nothing but spaces and characters that cannot be printed."""
    return not any(map(str.isprintable, text.replace(" ", "")))


def as_frame(posts: Posts) -> pd.DataFrame:
    """Columns `text` (empty if missing) and `hour` (NaN if unknown), under the caller's index."""
    if isinstance(posts, str | bytes):
        raise TypeError("expected a list of texts, not one text")
    if not isinstance(posts, pd.DataFrame):
        index = posts.index if isinstance(posts, pd.Series) else None
        posts = pd.DataFrame({"text": pd.Series(list(posts), index, dtype=object)})
    if "text" not in posts:
        raise TokenError("a data frame of posts needs a column named 'text'")
    texts = posts["text"].astype(object).where(posts["text"].notna(), "").tolist()
    for position, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"post {position} is {type(text).__name__}, not text")
    try:
        hours = posts["hour"].to_numpy(float, na_value=np.nan) if "hour" in posts else np.nan
    except (TypeError, ValueError) as error:
        raise TokenError("the column 'hour' must hold numbers") from error
    if np.any((hours < 0) | (hours >= 24)):
        raise TokenError("an hour must be at least 0 and under 24")
    # Half an emoji, as left by a cut-off JSON string, is not Unicode that a tokenizer takes.
    clean = [text if text.isascii() else text.encode(errors="replace").decode() for text in texts]
    return pd.DataFrame({"text": pd.Series(clean, posts.index, dtype=object), "hour": hours})
