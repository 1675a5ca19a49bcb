"""The ready-made detector: the bundled posts, openly licensed real ones, and any of your own."""

import hashlib
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import DictConfig

from token_mtl import Taxonomy
from token_mtl.taxonomy import NEUTRAL
from undershare.config import checked
from undershare.errors import InputError
from undershare.posts.labelled.dataset import Dataset, pool, row_digests
from undershare.posts.labelled.reader import Layout, read_dataset
from undershare.posts.labelled.splits import LabelledDataOptions, Split, training_split
from undershare.posts.training.task import train_on

# A model's labels for some of the open posts, by digest, as their text is not ours to pass on.
_OPEN_LABELS = Path(__file__).with_name("open_labels.csv")
_TOSS_UP = 0.5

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
_UNSPOKEN_FEELING = 0.05


@dataclass
class Recipe:
    open_posts: list[str]


def rebuild(config: DictConfig, output: Path) -> dict[str, Any]:
    options, recipe = checked(LabelledDataOptions, config.data), checked(Recipe, config.experiment)
    own = options.path if isinstance(options.path, list) else [options.path]
    options = replace(options, path=[None, *filter(None, own)])  # None is the bundled posts.

    def split(validate: bool) -> Split:
        rows = training_split(options, config.seed, validate)
        train, validation = [rows.train], [rows.validation] if rows.validation else []
        if recipe.open_posts:
            real = pool([_open_posts(Path(name).expanduser()) for name in recipe.open_posts])
            real = real.merge_copies()
            carved = real.held_out(options.validation_size if validate else 0, config.seed)
            held = real[carved]
            train.append(real[~carved])
            validation.append(replace(held, labels=held.labels.where(held.labels % 1 == 0)))
        held_out = pool(validation) if validate and validation else None
        return replace(rows, train=_with_valence(pool(train)), validation=held_out)

    return train_on(split, options, config, output)


def _open_posts(path: Path) -> Dataset:
    """The posts of the file that have been labelled."""
    aspects = Taxonomy.load()
    # GoEmotions' labels come along by themselves; OffMyChest's columns have to be asked for.
    rows = read_dataset(path, Layout(time=False), Taxonomy({"disclosure": _DISCLOSURES}))
    known = pd.read_csv(_OPEN_LABELS, index_col="digest", dtype=str, keep_default_na=False)
    names = known["aspects"].reindex(rows.inputs["text"].map(_digest))
    if names.isna().all():
        raise InputError(path, "this is none of the open sets that the model card lists")
    # Where people saw no disclosure of either kind, there is no aspect.
    silent = (rows.labels.reindex(columns=_DISCLOSURES) == 0).all(axis=1).to_numpy()
    names = names.mask(names.isna() & silent, "")
    rows = rows[names.notna().to_numpy()]
    marks = [
        {name.removesuffix("?"): _TOSS_UP if name.endswith("?") else 1.0 for name in row.split()}
        for row in names.dropna()
    ]
    labels = pd.DataFrame(marks, rows.inputs.index, list(aspects.labels), float).fillna(0)
    felt = labels[list(_IMPLIED)].max(axis=1) > 0
    rated = rows.labels.reindex(columns=[*_DISCLOSURES, *chain(*_IMPLIED.values())], fill_value=0)
    for aspect, weights in _IMPLIED.items():
        implied = rated[list(weights)].mul(pd.Series(weights)).max(axis=1)
        unsigned = _FEELING_OF_EITHER_SIGN * rated["emotional_disclosure"] * ~felt
        labels[aspect] = np.maximum.reduce([labels[aspect], implied, unsigned])
    labels[NEUTRAL] = 1 - labels.max(axis=1)
    # OffMyChest spells its apostrophes so.
    inputs = rows.inputs.assign(text=rows.inputs["text"].str.replace("<U+0092>", "'"))
    digests = row_digests(inputs, is_text=True)
    rows = replace(rows, inputs=inputs, labels=labels, taxonomy=aspects, row_digests=digests)
    # People saw a disclosure that is none of the aspects. That is no good example of nothing.
    return rows[~((rated["information_disclosure"] == 1) & (labels[NEUTRAL] == 1)).to_numpy()]


def _with_valence(rows: Dataset) -> Dataset:
    """That a feeling is absent is less sure for a flat post than for one of the opposite mood."""
    labels = rows.labels
    good, bad = labels["positive_emotion"], labels["negative_emotion"]
    grievance = labels[["general_complaint", "specific_complaint"]].max(axis=1)
    softened = labels.assign(
        positive_emotion=good.clip(_UNSPOKEN_FEELING * (1 - np.maximum(bad, grievance))),
        negative_emotion=bad.clip(_UNSPOKEN_FEELING * (1 - good + 2 * grievance)),
    )
    return replace(rows, labels=softened)


def _digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]
