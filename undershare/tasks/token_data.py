"""Which rows a run trains on and which it scores, from the `data` config."""

from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from omegaconf import DictConfig, OmegaConf

from token_mtl import Taxonomy
from undershare.dataset import Dataset, pool
from undershare.errors import InputError
from undershare.readers.labelled import Layout, read_dataset

T = TypeVar("T")
Origin = dict[str, Any]  # the digest of a file's rows, and the share and seed of those held out

BUNDLED_POSTS = Path(str(resources.files("token_mtl") / "data" / "posts.jsonl"))


@dataclass(frozen=True)
class DataOptions(Layout):
    path: Any = None  # one path, or a list to pool
    test: str | None = None
    test_size: float = 0.2
    validation: str | None = None
    validation_size: float = 0.15

    def __post_init__(self) -> None:
        for name in ("test_size", "validation_size"):
            if not 0 <= getattr(self, name) < 1:
                raise ValueError(f"data.{name} must be at least 0 and under 1")

    def files(self, split: str) -> list[Path]:
        """The files to read. A folder holds GoEmotions, a file for each split."""
        names = self.path if isinstance(self.path, list) else [self.path]
        paths = [Path(str(name)).expanduser() if name else BUNDLED_POSTS for name in names]
        if not paths:
            raise ValueError("data.path names no file")
        return [path / f"{split}.tsv" if path.is_dir() else path for path in paths]

    def every_file(self) -> list[Path]:
        named = [Path(name).expanduser() for name in (self.test, self.validation) if name]
        return [*named, *(path for split in ("train", "dev", "test") for path in self.files(split))]


@dataclass(frozen=True)
class Split:
    """`origins` is saved with the model, so that evaluation can tell the rows that shaped it."""

    train: Dataset
    validation: Dataset | None
    test: Dataset | None
    origins: list[Origin]


def checked(schema: type[T], config: DictConfig) -> T:
    """The config as a dataclass, so that a mistyped name or value is an error."""
    template = OmegaConf.structured(schema)
    OmegaConf.set_readonly(template, False)
    options: Any = OmegaConf.to_object(OmegaConf.merge(template, config))
    return options  # type: ignore[no-any-return]


def training_split(options: DataOptions, seed: int, validate: bool) -> Split:
    """Each file gives test rows, and validation rows if needed, unless other files hold them."""
    trains, origins = [], []
    tests, validations = list[Dataset | Path](), list[Dataset | Path]()
    for file, dev, test in zip(*map(options.files, ("train", "dev", "test")), strict=True):
        rows = read_dataset(file, options)
        share = 0 if options.test or test != file else options.test_size
        origins.append({"digest": rows.digest, "test_size": share, "seed": seed})
        held_out = rows.held_out(share, seed)
        tests.append(test if test != file else rows[held_out])
        rows = rows[~held_out]
        if validate and not options.validation:
            held_out = rows.held_out(0 if dev != file else options.validation_size, seed)
            validations.append(dev if dev != file else rows[held_out])
            rows = rows[~held_out]
        trains.append(rows)
    train = teachable(pool(trains))

    def gather(named: str | None, parts: list[Dataset | Path], shapes: bool) -> Dataset | None:
        sets = []
        for part in [Path(named).expanduser()] if named else parts:
            if isinstance(part, Path):
                part = read_dataset(part, options, train.taxonomy)  # noqa: PLW2901
                if not unseen_rows(part, origins).all():
                    raise InputError(part.path, "these rows are used for training already")
                if shapes:
                    origins.append({"digest": part.digest, "test_size": 0, "seed": seed})
            sets.append(part)
        return replace(pool(sets), taxonomy=train.taxonomy) if sum(map(len, sets)) else None

    validation = gather(options.validation, validations, shapes=True) if validate else None
    return Split(train, validation, gather(options.test, tests, shapes=False), origins)


def scoring_rows(
    options: DataOptions, taxonomy: Taxonomy, origins: list[Origin]
) -> tuple[Dataset, NDArray[np.bool_]]:
    """The rows to predict, and which of them played no part in training."""
    parts = [read_dataset(file, options, taxonomy) for file in options.files("test")]
    return pool(parts), np.concatenate([unseen_rows(part, origins) for part in parts])


def unseen_rows(rows: Dataset, origins: list[Origin]) -> NDArray[np.bool_]:
    """All rows, unless this is data that the model came from: then those it held out."""
    for origin in origins:
        if origin["digest"] == rows.digest:
            return rows.held_out(origin["test_size"], origin["seed"])
    return np.ones(len(rows), bool)


def teachable(rows: Dataset) -> Dataset:
    """A label without examples would come out as confidently absent from every post."""
    taught = rows.labels.columns[rows.labels.sum() > 0]
    if len(rows) < 2 or taught.empty:
        raise InputError(rows.path, "training needs 2 rows and a label besides those held out")
    return replace(rows, taxonomy=rows.taxonomy.subset(taught))
