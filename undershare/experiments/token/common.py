"""What the experiments share: their rows, their folds and their result files."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from omegaconf import DictConfig

from token_mtl import AlternatingSolver, Design, pick_device
from undershare.config import check_count, checked
from undershare.errors import InputError, UsageError
from undershare.outputs import refuse_overwriting
from undershare.posts.labelled.dataset import Dataset, pool
from undershare.posts.labelled.reader import read_dataset
from undershare.posts.labelled.splits import LabelledDataOptions
from undershare.posts.training.settings import build_solver
from undershare.tables import write_table


def read_rows(config: DictConfig, output: Path, *results: str) -> Dataset:
    """All rows of `data.path`, which must not be among the `results` to be written."""
    options = checked(LabelledDataOptions, config.data)
    options.refuse_held_out_settings()
    default = AlternatingSolver(seed=config.seed)
    if build_solver(config) != default or config.model.n_latent is not None:
        raise UsageError("an experiment tunes its own models, and takes no solver.* or model.*")
    refuse_overwriting(options.every_file(), [output / name for name in results])
    return pool([read_dataset(file, options) for file in options.files("train")])


def sample(config: DictConfig, rows: Dataset) -> Dataset:
    """At most `experiment.max_rows` rows, with every label known. Copies of a text vote."""
    if np.isnan(rows.targets()).any():
        raise InputError(rows.path, "this experiment needs every label to be known")
    check_count("experiment.folds", config.experiment.folds, 2)
    limit = len(rows) if config.experiment.max_rows is None else config.experiment.max_rows
    check_count("experiment.max_rows", limit, 1)
    if rows.is_text and len(merged := rows.merge_copies()) < len(rows):
        print(f"Merged, as they repeat another row's text: {len(rows) - len(merged):,} rows")
        rows = merged
    rows = replace(rows, labels=(rows.labels >= 0.5).astype(float))
    if limit < len(rows):
        print(f"Using {limit:,} of {len(rows):,} rows; experiment.max_rows=null uses all")
        rows = rows[np.random.default_rng(config.seed).permutation(len(rows)) < limit]
    if len(rows) < 3 * config.experiment.folds:
        raise InputError(rows.path, f"{len(rows)} rows are too few for so many folds")
    present = list(rows.labels.columns[rows.labels.any()])
    if not present:
        raise InputError(rows.path, "none of the sampled rows has a label")
    return replace(rows, taxonomy=rows.taxonomy.subset(present))


def outer_folds(config: DictConfig, rows: Dataset) -> Iterator[tuple[int, Dataset, Dataset]]:
    """Each fold's number, training rows and test rows."""
    folds = rows.folds(config.experiment.folds, config.seed)
    for fold in np.unique(folds).tolist():
        print(f"Fold {fold + 1} of {config.experiment.folds}", flush=True)
        yield fold, rows[folds != fold], rows[folds == fold]


def on_device(config: DictConfig, X: Design, rows: Dataset) -> tuple[Design, torch.Tensor]:
    device = pick_device(config.device)
    return X.to(device), torch.tensor(rows.targets(), device=device)


def publish(table: pd.DataFrame, path: Path) -> None:
    """Write a table whose index names its rows, and print it."""
    write_table(path, table.reset_index())
    print(table.to_string(float_format="{:.3g}".format, na_rep="-", index_names=False))
    print(f"Wrote {path}")
