"""The posts that the ready-made detector learns from, and those that are kept from it.

Each table here has a column for each aspect, and the texts as its index.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from token_mtl import Taxonomy
from undershare.errors import UsageError
from undershare.experiments.token.detector.open_posts import read_open_posts
from undershare.posts.labelled.dataset import Dataset, pool
from undershare.posts.labelled.reader import read_dataset
from undershare.posts.labelled.splits import LabelledDataOptions

_DATA = Path(str(resources.files("token_mtl") / "data"))
# The first has labels for the paper's aspects only. Its posts that show a sensitive aspect are
# repeated in the second, with all their labels.
BUNDLED_FILES = _DATA / "posts.jsonl", _DATA / "extended_posts.jsonl"


@dataclass(frozen=True)
class Corpus:
    """The posts to train and calibrate on, and the test rows.

    Attributes:
        taxonomy: The 45 aspects, and any others in the user's own posts.
        written: The bundled posts and the user's own.
        real: Those of the open sets.
        origins: Saved with the model, so that evaluation can tell the rows that shaped it.
    """

    taxonomy: Taxonomy
    written: pd.DataFrame
    real: pd.DataFrame
    test: Dataset
    origins: list[dict[str, Any]]


def read_corpus(options: LabelledDataOptions, open_sets: Sequence[str], seed: int) -> Corpus:
    if options.test or options.validation:
        raise UsageError("this recipe holds rows out by data.test_size and data.validation_size")
    aspects = Taxonomy.extended()
    own_files = options.files("train") if options.path else []
    bundled = [read_dataset(path, LabelledDataOptions(), aspects) for path in BUNDLED_FILES]
    own = [read_dataset(path, options) for path in own_files if path not in BUNDLED_FILES]
    taxonomy = pool([*bundled, *own]).taxonomy
    # A label that the user's file never mentions is unknown there.
    tables = [_table(rows).reindex(columns=aspects.labels, fill_value=0) for rows in bundled]
    written = _without_copies(pd.concat([*tables, *map(_table, own)]))
    written = written.reindex(columns=taxonomy.labels).astype(float)

    files = [*bundled, *own]
    test = pool([rows[rows.held_out(options.test_size, seed)] for rows in files])
    origins = [{"digest": x.digest, "test_size": options.test_size, "seed": seed} for x in files]
    real = [read_open_posts(Path(name).expanduser()) for name in open_sets]
    return Corpus(
        taxonomy,
        written[~written.index.isin(test.inputs["text"])],
        _without_copies(pd.concat([written[:0], *real])),
        test,
        origins,
    )


def _table(rows: Dataset) -> pd.DataFrame:
    return rows.labels.set_axis(pd.Index(rows.inputs["text"]))


def _without_copies(posts: pd.DataFrame) -> pd.DataFrame:
    return posts[~posts.index.duplicated(keep="last")]
