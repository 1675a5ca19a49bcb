"""Which rows a run trains on and which it scores, from the `data` config."""

from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from omegaconf import DictConfig, OmegaConf

from token_mtl import Taxonomy
from undershare.dataset import Dataset
from undershare.errors import InputError
from undershare.readers.labelled import Layout, read_dataset

T = TypeVar("T")

BUNDLED_POSTS = Path(str(resources.files("token_mtl") / "data" / "posts.jsonl"))


@dataclass(frozen=True)
class DataOptions(Layout):
    path: str | None = None
    test: str | None = None
    test_size: float = 0.2

    def file(self, split: str) -> Path:
        """The file to read. A folder holds GoEmotions, a file for each split."""
        path = Path(self.path).expanduser() if self.path else BUNDLED_POSTS
        return path / f"{split}.tsv" if path.is_dir() else path

    def test_file(self) -> Path | None:
        if self.test:
            return Path(self.test).expanduser()
        return self.file("test") if self.file("test") != self.file("train") else None


@dataclass(frozen=True)
class Split:
    """`origin` is saved with the model, so that evaluation can tell the training rows again."""

    train: Dataset
    test: Dataset | None
    origin: dict[str, Any]


def checked(schema: type[T], config: DictConfig) -> T:
    """The config as a dataclass, so that a mistyped name or value is an error."""
    template = OmegaConf.structured(schema)
    OmegaConf.set_readonly(template, False)
    options: Any = OmegaConf.to_object(OmegaConf.merge(template, config))
    return options  # type: ignore[no-any-return]


def training_split(options: DataOptions, seed: int) -> Split:
    if not 0 <= options.test_size < 1:
        raise ValueError(f"data.test_size must be at least 0 and under 1, not {options.test_size}")
    rows = read_dataset(options.file("train"), options)
    test_file = options.test_file()
    origin = {
        "digest": rows.digest,
        "test_size": 0 if test_file else options.test_size,
        "seed": seed,
    }
    held_out = unseen_rows(rows, origin)
    test = rows[held_out] if held_out.any() else None
    if test_file:
        test = read_dataset(test_file, options, rows.taxonomy)
        if test.digest == rows.digest:
            raise InputError(test_file, "these are the training rows; leave data.test out")
    train = rows[~held_out]
    # A label without examples would come out as confidently absent from every post.
    taught = train.labels.columns[train.labels.sum() > 0]
    if len(train) < 2 or taught.empty:
        raise InputError(rows.path, "training needs 2 rows and a label besides those held out")
    train = replace(train, taxonomy=train.taxonomy.subset(taught))
    return Split(train, test, origin)


def scoring_rows(options: DataOptions, taxonomy: Taxonomy) -> Dataset:
    return read_dataset(options.file("test"), options, taxonomy)


def unseen_rows(rows: Dataset, origin: dict[str, Any] | None) -> NDArray[np.bool_]:
    """All rows, unless this is the data that the model came from: then those it held out."""
    if origin is None or origin["digest"] != rows.digest:
        return np.ones(len(rows), bool)
    return rows.held_out(origin["test_size"], origin["seed"])
