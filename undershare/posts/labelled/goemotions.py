"""The published GoEmotions files (Demszky et al., ACL 2020)."""

import json
from pathlib import Path

from token_mtl import Taxonomy, TokenError
from undershare.errors import InputError
from undershare.tables import Table, delimited_rows, read_text


def label_file(path: Path) -> Path | None:
    """The list of emotions that lies beside a split, if `path` is one."""
    if path.name not in ("train.tsv", "dev.tsv", "test.tsv"):
        return None
    lists = (path.with_name(name) for name in ("emotions.txt", "labels.txt"))
    return next((file for file in lists if file.is_file()), None)


def read_split(path: Path, labels: Path) -> tuple[Table, Taxonomy]:
    """A table of `text`, `labels` and `id`, and the emotions in Ekman's groups."""
    emotions = read_text(labels).split()
    by_number = {str(number): emotion for number, emotion in enumerate(emotions)}
    records, lines = [], []
    for line, cells in delimited_rows(path, "\t"):
        try:
            text, numbers, identifier = cells
            records.append((text, [by_number[x.strip()] for x in numbers.split(",")], identifier))
        except (ValueError, KeyError) as error:
            cause = f"expected a text, numbers of labels in {labels.name}, and an id"
            raise InputError(path, cause, f"line {line}") from error
        lines.append(line)
    columns = dict(zip(("text", "labels", "id"), zip(*records, strict=True), strict=False))
    return Table(path, dict(columns), lines), _ekman(path.with_name("ekman_mapping.json"), emotions)


def _ekman(path: Path, emotions: list[str]) -> Taxonomy:
    if not path.is_file():
        return Taxonomy({"all": emotions})
    text = read_text(path)
    try:
        members = json.loads(text)
        grouped = Taxonomy(members).labels
        return Taxonomy(members | {x: [x] for x in emotions if x not in grouped})
    except (json.JSONDecodeError, TokenError, AttributeError, TypeError) as error:
        raise InputError(path, f"expected groups, each a list of emotions ({error})") from error
