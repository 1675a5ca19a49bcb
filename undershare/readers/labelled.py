"""From any supported file to a `Dataset`: which column is what, and which taxonomy applies."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from token_mtl import Taxonomy
from undershare.dataset import Dataset, row_digests
from undershare.errors import InputError
from undershare.readers import goemotions
from undershare.readers import labels as label_reader
from undershare.readers.arff import declared_labels, read_arff
from undershare.readers.cells import hours, texts
from undershare.readers.header import USUAL_NAMES
from undershare.readers.table import Table, as_text, key, read_table


@dataclass(frozen=True)
class Layout:
    """Which column is what. None looks for the usual names, and False says there is none."""

    text: str | None = None
    labels: Any = None  # one column that lists labels, or a list of yes/no columns
    id: Any = None
    time: Any = None
    ignore: list[str] = field(default_factory=list)
    blank: str | None = None  # what an empty yes/no cell means: "no" or "unknown"
    taxonomy: str | None = None  # a YAML file, or "flat" for the file's own labels


def read_dataset(path: Path, layout: Layout, model: Taxonomy | None = None) -> Dataset:
    """Read rows to train on, or with `model`, rows for a model of those labels to score."""
    if not path.is_file():
        raise InputError(path, "there is no such file")
    given = Taxonomy.load(layout.taxonomy) if layout.taxonomy not in (None, "flat") else None
    if layout.blank not in (None, "no", "unknown"):
        raise ValueError(f"data.blank must be no or unknown, not {layout.blank!r}")
    features, declared, label_columns, blank = None, None, layout.labels, layout.blank
    if emotions := goemotions.label_file(path):
        table, declared = goemotions.read_split(path, emotions)
    elif path.suffix.lower() == ".arff":
        table, features, label_columns, declared = _open_arff(path, layout)
        blank = "unknown"  # ARFF's missing value
    else:
        names = [layout.text] if layout.text else USUAL_NAMES["text"]
        table = read_table(path, names, hint="; name the column of posts with data.text")

    # Among ready-made features, such as a bag of words, `id` and `time` are features too.
    roles = {
        role: _column(table, getattr(layout, role), usual if features is None else ())
        for role, usual in USUAL_NAMES.items()
        if role != "labels"
    }
    used = {*roles.values(), *map(table.require, layout.ignore)}
    spare = [name for name in table.columns if name not in used]
    labels, read = _read_labels(table, label_columns, spare, model, blank)
    if features is None:
        inputs = _posts(table, str(roles["text"]), roles["time"])
    else:
        inputs = _features(path, features[[name for name in spare if name not in read]])

    if model is None:
        taxonomy = _taxonomy(
            table, labels, given or (None if layout.taxonomy else declared), layout
        )
        labels = label_reader.respell(labels, taxonomy.labels)
        label_reader.check_known(table, labels, taxonomy)
    else:
        taxonomy, labels = model, label_reader.respell(labels, model.labels)
    cells = table.columns[roles["id"]] if roles["id"] else range(1, len(inputs) + 1)
    ids, is_text = pd.Series([as_text(cell) for cell in cells]), features is None
    return Dataset(path, inputs, is_text, labels, taxonomy, ids, row_digests(inputs, is_text))


def _open_arff(
    path: Path, layout: Layout
) -> tuple[Table, pd.DataFrame | None, Any, Taxonomy | None]:
    arff = read_arff(path)
    columns: dict[str, Any] = {str(name): cells.to_numpy() for name, cells in arff.frame.items()}
    table = Table(path, columns, arff.lines)
    parents = declared_labels(path, arff) if layout.labels is None else {}
    if not parents and layout.labels is None:
        cause = f"no labels are declared in {path.stem}.xml or by -C in @relation; set data.labels"
        raise InputError(path, cause)
    nested = {name: parent for name, parent in parents.items() if parent}
    taxonomy = Taxonomy.from_groups(nested) if nested else None
    return table, None if layout.text else arff.frame, list(parents) or layout.labels, taxonomy


def _column(table: Table, choice: Any, usual: tuple[str, ...]) -> str | None:
    if choice is None:
        return table.find(usual)
    return None if choice is False else table.require(str(choice))


def _read_labels(
    table: Table, choice: Any, spare: list[str], model: Taxonomy | None, blank: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The labels, and the columns that they came from."""
    usual = tuple(name for name in USUAL_NAMES["labels"] if name in map(key, spare))
    if len(spare) == 1:  # Beside other columns, these may well be something else.
        usual += ("tags", "categories", "category")
    known = set(map(key, model.labels if model else ()))
    if isinstance(choice, list):
        columns = [table.require(str(name)) for name in choice]
    elif column := _column(table, choice, usual):
        return label_reader.listed_labels(table, column), [column]
    elif model is None and choice is not False:
        columns = spare
    elif choice is None and known & set(map(key, spare)):
        columns = [x for x in spare if key(x) in known or label_reader.is_marked(table, x)]
    else:
        columns = []
    labels = label_reader.marked_labels(table, columns, blank)
    if model and columns:  # A label without a column is unknown, not absent.
        labels = label_reader.respell(labels, model.labels)
        labels = labels.reindex(columns=labels.columns.union(list(model.labels), sort=False))
    return labels, columns


def _taxonomy(
    table: Table, labels: pd.DataFrame, given: Taxonomy | None, layout: Layout
) -> Taxonomy:
    if not (labels == 1).any(axis=None):
        raise InputError(table.path, "no row has a label; name their column with data.labels")
    if given:
        return given
    if layout.taxonomy is None and label_reader.mostly_aspects(list(labels.columns)):
        return Taxonomy.load()
    return label_reader.grouped_by_prefix(labels.columns)


def _posts(table: Table, text: str, time: str | None) -> pd.DataFrame:
    posts = pd.DataFrame({"text": texts(table, text)}, dtype=object)
    if not time:
        return posts
    found = hours(table, time, " (data.time=false ignores the column)")
    # Dates that a program stored as timestamps all stand at midnight.
    return posts.assign(hour=found if (found > 0).any() else float("nan"))


def _features(path: Path, frame: pd.DataFrame) -> pd.DataFrame:
    for name in frame.select_dtypes(exclude=["number", "category"]):
        raise InputError(path, f"{name!r} is text: name it in data.text, data.id or data.ignore")
    if frame.columns.empty:
        raise InputError(path, "every attribute is a label")
    return frame
