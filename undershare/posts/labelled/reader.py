"""From any supported file to a `Dataset`: which column is what, and which taxonomy applies."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from token_mtl import SPARSE_FEATURES, Taxonomy, default_taxonomy
from undershare.errors import InputError, UsageError, did_you_mean
from undershare.posts.labelled import goemotions
from undershare.posts.labelled.dataset import Dataset, row_digests
from undershare.tables import (
    USUAL_NAMES,
    LabelReader,
    Table,
    as_text,
    declared_labels,
    hours,
    key,
    read_arff,
    read_chunks,
    respell,
    texts,
)


@dataclass(frozen=True)
class Layout:
    """Which column is what. None looks for the usual names, and False says there is none."""

    text: str | None = None
    labels: Any = None  # one column that lists labels, or a list of yes/no columns
    separator: Any = None  # of the names in such a list
    id: Any = None
    time: Any = None
    ignore: list[str] = field(default_factory=list)
    blank: str | None = None  # what an empty yes/no cell means: "no" or "unknown"
    taxonomy: str | None = None  # a YAML file, or "flat" for the file's own labels


def read_dataset(path: Path, layout: Layout, model: Taxonomy | None = None) -> Dataset:
    """Read rows to train on, or with `model`, rows for a model of those labels to score."""
    (dataset,) = read_datasets(path, layout, model, rows=None)
    return dataset


def read_datasets(
    path: Path, layout: Layout, model: Taxonomy | None, rows: int | None
) -> Iterator[Dataset]:
    """`read_dataset`, at most `rows` at a time. ARFF and GoEmotions come whole."""
    if not path.is_file():
        raise InputError(path, "there is no such file")
    if layout.blank not in (None, "no", "unknown"):
        raise UsageError(f"data.blank must be no or unknown, not {layout.blank!r}")
    if layout.separator not in (None, False) and not isinstance(layout.separator, str):
        raise UsageError(f"data.separator must be text or false, not {layout.separator!r}")
    features, declared = None, None
    if emotions := goemotions.label_file(path):
        table, declared = goemotions.read_split(path, emotions)
        tables = iter([table])
    elif path.suffix.lower() == ".arff":
        table, features, label_columns, declared = _open_arff(path, layout)
        layout = replace(layout, labels=label_columns, blank="unknown")  # ARFF's missing value
        tables = iter([table])
    else:
        names = [layout.text] if layout.text else USUAL_NAMES["text"]
        tables = read_chunks(path, names, "; name the column of posts with data.text", rows)
    if layout.taxonomy:
        declared = None if layout.taxonomy == "flat" else Taxonomy.load(layout.taxonomy)
    yield from _datasets(tables, layout, features, declared, model)


def _datasets(
    tables: Iterator[Table],
    layout: Layout,
    features: pd.DataFrame | None,
    declared: Taxonomy | None,
    model: Taxonomy | None,
) -> Iterator[Dataset]:
    table = next(tables)
    # Among ready-made features, such as a bag of words, `id` and `time` are features too.
    roles = {
        role: _column(table, getattr(layout, role), usual if features is None else ())
        for role, usual in USUAL_NAMES.items()
        if role != "labels"
    }
    used = {*roles.values(), *map(table.require, layout.ignore)}
    spare = [name for name in table.columns if name not in used]
    path, is_text, known = table.path, features is None, model or declared
    separator = "" if layout.separator is False else layout.separator
    reader = LabelReader(table, separator, known.labels if known else ())
    read, are_listed = _label_columns(table, reader, layout.labels, spare, model)
    timed = roles["time"] and any((_hours(x, roles["time"]) > 0).any() for x in table.whole())

    start = 0
    for chunk in chain([table], tables):
        if are_listed:
            labels = reader.listed(chunk, *read)
        else:
            labels = reader.marked(chunk, read, layout.blank)
        if features is None:
            inputs = pd.DataFrame({"text": texts(chunk, str(roles["text"]))}, dtype=object)
            if roles["time"]:  # Dates that a program stored as timestamps all stand at midnight.
                inputs["hour"] = _hours(chunk, roles["time"]) if timed else np.nan
        else:
            inputs = _features(
                path, features.loc[:, features.columns.isin(spare) & ~features.columns.isin(read)]
            )

        taxonomy = model or _taxonomy(chunk, labels, declared, layout)
        labels = respell(labels, taxonomy.labels)
        if model is None:
            _check_known(chunk, labels, taxonomy)
        elif read and not are_listed:  # A label without a column is unknown, not absent.
            labels = labels.reindex(columns=labels.columns.union(list(model.labels), sort=False))
        numbers = range(start + 1, start + len(chunk) + 1)
        start += len(chunk)
        ids = pd.Series(list(map(as_text, chunk.columns[roles["id"]] if roles["id"] else numbers)))
        yield Dataset(path, inputs, is_text, labels, taxonomy, ids, row_digests(inputs, is_text))


def _open_arff(
    path: Path, layout: Layout
) -> tuple[Table, pd.DataFrame | None, Any, Taxonomy | None]:
    arff = read_arff(path)
    parents = declared_labels(path, arff) if layout.labels is None else {}
    if not parents and layout.labels is None:
        cause = f"no labels are declared in {path.stem}.xml or by -C in @relation; set data.labels"
        raise InputError(path, cause)
    labels = list(parents) or layout.labels
    listed = labels if isinstance(labels, list) else [labels]
    named = [*listed, layout.text, layout.id, layout.time, *layout.ignore]
    frame = arff.compact_frame(str(name) for name in named if name is not None)
    columns: dict[str, Any] = {str(name): cells.to_numpy() for name, cells in frame.items()}
    nested = {name: parent for name, parent in parents.items() if parent}
    taxonomy = Taxonomy.from_groups(nested) if nested else None
    return Table(path, columns, arff.lines), None if layout.text else frame, labels, taxonomy


def _column(table: Table, choice: Any, usual: tuple[str, ...]) -> str | None:
    if choice is None:
        return table.find(usual)
    return None if choice is False else table.require(str(choice))


def _label_columns(
    table: Table, reader: LabelReader, choice: Any, spare: list[str], model: Taxonomy | None
) -> tuple[list[str], bool]:
    """The columns, and whether it is one that lists labels."""
    usual = tuple(name for name in USUAL_NAMES["labels"] if name in map(key, spare))
    if len(spare) == 1:  # Beside other columns, these may well be something else.
        usual += ("tags", "categories", "category")
    known = set(map(key, model.labels if model else ()))
    if isinstance(choice, list):
        return [table.require(str(name)) for name in choice], False
    if column := _column(table, choice, usual):
        return [column], True
    if model is None and choice is not False:
        return spare, False
    if choice is None and known & set(map(key, spare)):
        marked = reader.marked_among([name for name in spare if key(name) not in known])
        return [name for name in spare if key(name) in known or name in marked], False
    return [], False


def _taxonomy(
    table: Table, labels: pd.DataFrame, given: Taxonomy | None, layout: Layout
) -> Taxonomy:
    if not (labels == 1).any(axis=None):
        raise InputError(table.path, "no row has a label; name their column with data.labels")
    return given or default_taxonomy(labels.columns, aspects=layout.taxonomy is None)


def _check_known(table: Table, labels: pd.DataFrame, taxonomy: Taxonomy) -> None:
    unknown = [name for name in labels.columns if name not in taxonomy.labels]
    if unknown:
        name = unknown[0]
        where = f"{table.unit} {table.numbers[int((labels[name] == 1).argmax())]}"
        cause = f"{name!r} is not in the taxonomy{did_you_mean(name, taxonomy.labels)}"
        raise InputError(table.path, f"{cause}; see data.taxonomy", where)


def _hours(table: Table, column: str) -> NDArray[np.float64]:
    return hours(table, column, " (data.time=false ignores the column)")


def _features(path: Path, frame: pd.DataFrame) -> pd.DataFrame:
    others = frame.select_dtypes(exclude=["number", "category"]).columns
    if strings := [name for name in others if name != SPARSE_FEATURES]:
        advice = "name it in data.text, data.id or data.ignore"
        raise InputError(path, f"{strings[0]!r} is text: {advice}")
    if frame.columns.empty:
        raise InputError(path, "every attribute is a label")
    return frame
