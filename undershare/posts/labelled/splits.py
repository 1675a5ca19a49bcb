"""Which rows a run trains on and which it scores, from the `data` config."""

from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from undershare.errors import InputError, UsageError
from undershare.posts.labelled.dataset import Dataset, pool
from undershare.posts.labelled.reader import Layout, read_dataset

Origin = dict[str, Any]  # the digest of a file's rows, and the fraction and seed of those held out

BUNDLED_POSTS = Path(str(resources.files("token_mtl") / "data" / "posts.jsonl"))


@dataclass(frozen=True)
class LabelledDataOptions(Layout):
    """The `data` config of `task=token`."""

    path: Any = None  # one path, or a list to pool
    test: str | None = None
    test_size: float = 0.2
    validation: str | None = None
    validation_size: float = 0.15
    background: bool = True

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
            if getattr(self, name) != getattr(LabelledDataOptions, name):
                raise UsageError(f"data.{name} is only for training a model; use data.path here")

    def every_file(self) -> list[Path]:
        named = [Path(name).expanduser() for name in (self.test, self.validation) if name]
        return [*named, *(path for split in ("train", "dev", "test") for path in self.files(split))]


@dataclass(frozen=True)
class Split:
    """The rows of a training run.

    Attributes:
        origins: Saved with the model, so that evaluation can tell the rows that shaped it.
        notes: What to tell the user about rows that were left out.
    """

    train: Dataset
    validation: Dataset | None
    test: Dataset | None
    origins: list[Origin]
    notes: list[str] = field(default_factory=list)


def training_split(options: LabelledDataOptions, seed: int, validate: bool) -> Split:
    """Test rows, and validation rows if needed, come from files of their own or are held out."""
    parts = [read_dataset(file, options) for file in options.files("train")]
    taxonomy = pool(parts).taxonomy
    trains, validations, tests, origins = [], [], [], []
    for rows, dev, test in zip(parts, options.files("dev"), options.files("test"), strict=True):
        fraction = 0 if options.test or test != rows.path else options.test_size
        origins.append({"digest": rows.digest, "test_size": fraction, "seed": seed})
        held_out = rows.held_out(fraction, seed)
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

    test_rows, notes = _pooled(tests), list[str]()
    validation = _pooled([_without(part, [test_rows], "validation", notes) for part in validations])
    train = _without(pool(trains), [test_rows, validation], "training", notes)
    if len(train) < 2:
        raise InputError(train.path, "training needs 2 rows besides those held out")
    return Split(train, validation, test_rows, origins, notes)


def unseen_rows(rows: Dataset, origins: list[Origin]) -> NDArray[np.bool_]:
    """All rows, unless this is data that the model came from: then those it held out."""
    for origin in origins:
        if origin["digest"] == rows.digest:
            return rows.held_out(origin["test_size"], origin["seed"])
    return np.ones(len(rows), bool)


def _apart(named: str | None, beside: list[Path], training: list[Path]) -> list[Path]:
    return [Path(named).expanduser()] if named else [x for x in beside if x not in training]


def _pooled(parts: list[Dataset]) -> Dataset | None:
    parts = [part for part in parts if len(part)]
    return pool(parts) if parts else None


def _without(
    rows: Dataset, held_out: list[Dataset | None], purpose: str, notes: list[str]
) -> Dataset:
    copies = np.zeros(len(rows), bool)
    for other in filter(None, held_out):
        copies |= rows.copies_of(other)
    if copies.any():
        notes.append(f"Left out of {purpose}, as they repeat a held-out row: {copies.sum():,} rows")
    return rows[~copies]
