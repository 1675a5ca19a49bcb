"""Real posts from openly licensed sets, with a model's labels and the sets' own."""

import hashlib
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from token_mtl import NEUTRAL, Taxonomy
from undershare.errors import InputError
from undershare.posts.labelled.reader import Layout, read_dataset

# A model's labels for some of the posts, by digest, as their text is not ours to pass on. The
# column `checked` says whether it looked for `all` aspects or only for the 13 `sensitive` ones.
_MODEL_LABELS = Path(__file__).with_name("open_labels.csv")
_TOSS_UP = 0.5  # for a label with a question mark

# How surely a label that people gave in one of the open sets shows an aspect.
_IMPLIED = {
    "positive_emotion": dict.fromkeys(("joy", "love", "excitement", "pride", "relief"), 1.0)
    | dict.fromkeys(("gratitude", "amusement", "optimism", "admiration"), 0.6)
    | dict.fromkeys(("caring", "approval"), 0.2),
    "negative_emotion": dict.fromkeys(("sadness", "grief", "fear", "nervousness", "anger"), 1.0)
    | dict.fromkeys(("disgust", "embarrassment", "disappointment", "annoyance", "remorse"), 0.6)
    | {"disapproval": 0.25},
}
_DISCLOSURES = "information_disclosure", "emotional_disclosure"
_FEELING_OF_EITHER_SIGN = 0.25


def read_open_posts(path: Path) -> pd.DataFrame:
    """The labelled posts of one set: a column for each aspect, with the texts as the index."""
    # GoEmotions' labels come along by themselves; OffMyChest's columns have to be asked for.
    rows = read_dataset(path, Layout(time=False), Taxonomy({"disclosure": _DISCLOSURES}))
    texts = pd.Index(rows.inputs["text"])
    rated = rows.labels.set_axis(texts)
    known = pd.read_csv(_MODEL_LABELS, index_col="digest", dtype=str, keep_default_na=False)
    known = known.reindex(texts.map(_digest)).set_axis(texts)
    if known["checked"].isna().all():
        raise InputError(path, "this is none of the open sets that the model card lists")

    # Where people saw no disclosure of either kind, there is no aspect.
    silent = (rated.reindex(columns=_DISCLOSURES) == 0).all(axis=1)
    known.loc[silent & known["checked"].isna(), ["checked", "aspects"]] = "all", ""
    labelled = known["checked"].notna().to_numpy()
    known = known[labelled]
    rated = rated[labelled].reindex(
        columns=[*_DISCLOSURES, *chain(*_IMPLIED.values())], fill_value=0
    )
    labels = _with_rated_feelings(_as_columns(known["aspects"]), rated)
    labels[NEUTRAL] = 1 - labels.max(axis=1)

    in_full = (known["checked"] == "all").to_numpy()
    labels.loc[~in_full, list(Taxonomy.load().labels)] = np.nan
    # People saw a disclosure that is none of the aspects. That is no good example of nothing.
    labels = labels[~((rated["information_disclosure"] == 1) & (labels[NEUTRAL] == 1))]
    return labels.set_axis(labels.index.str.replace("<U+0092>", "'"))  # OffMyChest's apostrophe


def _as_columns(names: "pd.Series[str]") -> pd.DataFrame:
    marks = [
        {name.removesuffix("?"): _TOSS_UP if name.endswith("?") else 1.0 for name in row.split()}
        for row in names
    ]
    return pd.DataFrame(marks, names.index, list(Taxonomy.extended().labels), float).fillna(0)


def _with_rated_feelings(labels: pd.DataFrame, rated: pd.DataFrame) -> pd.DataFrame:
    felt = labels[list(_IMPLIED)].max(axis=1) > 0
    of_either_sign = _FEELING_OF_EITHER_SIGN * rated["emotional_disclosure"] * ~felt
    feelings = {}
    for aspect, weights in _IMPLIED.items():
        implied = rated[list(weights)].mul(pd.Series(weights)).max(axis=1)
        feelings[aspect] = np.maximum.reduce([labels[aspect], implied, of_either_sign])
    return labels.assign(**feelings)


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]
