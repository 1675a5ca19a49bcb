"""Which rows a run trains on and which it scores, from the `data` config."""

from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from omegaconf import DictConfig, OmegaConf

from undershare.errors import InputError, UsageError
from undershare.posts.labelled.dataset import Dataset, pool
from undershare.posts.labelled.reader import Layout, read_dataset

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
                raise UsageError(f"data.{name} must be at least 0 and under 1")

    def files(self, split: str) -> list[Path]:
        """The files to read. A folder holds GoEmotions, a file for each split."""
        names = self.path if isinstance(self.path, list) else [self.path]
        paths = [Path(str(name)).expanduser() if name else BUNDLED_POSTS for name in names]
        if not paths:
            raise UsageError("data.path names no file")
        return [path / f"{split}.tsv" if path.is_dir() else path for path in paths]

    def refuse_held_out_settings(self) -> None:
        for name in ("test", "test_size", "validation", "validation_size"):
            if getattr(self, name) != getattr(DataOptions, name):
                raise UsageError(f"data.{name} is only for training a model; use data.path here")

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
    """Test rows, and validation rows if needed, come from files of their own or are held out."""
    parts = [read_dataset(file, options) for file in options.files("train")]
    taxonomy = pool(parts).taxonomy
    trains, validations, tests, origins = [], [], [], []
    for rows, dev, test in zip(parts, options.files("dev"), options.files("test"), strict=True):
        share = 0 if options.test or test != rows.path else options.test_size
        origins.append({"digest": rows.digest, "test_size": share, "seed": seed})
        held_out = rows.held_out(share, seed)
        rest = rows[~held_out]
        carve = validate and not options.validation and dev == rows.path
        carved = rest.held_out(options.validation_size if carve else 0, seed)
        tests.append(rows[held_out])
        validations.append(rest[carved])
        trains.append(rest[~carved])

    own_files = options.files("train")
    if validate:
        for file in _apart(options.validation, options.files("dev"), own_files):
            validations.append(read_dataset(file, options, taxonomy))
            origins.append({"digest": validations[-1].digest, "test_size": 0, "seed": seed})
    for file in _apart(options.test, options.files("test"), own_files):
        tests.append(read_dataset(file, options, taxonomy))
        if not unseen_rows(tests[-1], origins).all():
            raise InputError(file, "these rows are used for training already")

    test_rows = _pooled(tests)
    validation = _pooled([_without(part, "validation", test_rows) for part in validations])
    train = teachable(distinct(_without(pool(trains), "training", test_rows, validation)))
    if validation:
        validation = replace(validation, taxonomy=train.taxonomy)
    return Split(train, validation, test_rows, origins)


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


def distinct(rows: Dataset) -> Dataset:
    """Texts with their copies merged. Rows of features may coincide by nature, and all stay."""
    merged = rows.merge_copies() if rows.is_text else rows
    if len(merged) < len(rows):
        print(f"Merged, as they repeat another row's text: {len(rows) - len(merged):,} rows")
    return merged


def _apart(named: str | None, beside: list[Path], training: list[Path]) -> list[Path]:
    return [Path(named).expanduser()] if named else [x for x in beside if x not in training]


def _pooled(parts: list[Dataset]) -> Dataset | None:
    parts = [part for part in parts if len(part)]
    return pool(parts) if parts else None


def _without(rows: Dataset, purpose: str, *held_out: Dataset | None) -> Dataset:
    copies = np.zeros(len(rows), bool)
    for other in filter(None, held_out):
        copies |= rows.copies_of(other)
    if copies.any():
        print(f"Left out of {purpose}, as they repeat a held-out row: {copies.sum():,} rows")
    return rows[~copies]
