"""What `undershare minimize` does: a file of applications in, a file of forms out."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from minexp import Explanation, RuleSet, minimize
from undershare.errors import InputError, UsageError, did_you_mean
from undershare.forms.applications import ApplicationReader, text_column
from undershare.tables.cells import CellReader
from undershare.tables.table import Table
from undershare.tables.writing import table_writer

CLAIMS = "claimed_labels"

_NO_CLAIM = "(none)"  # A row of nothing but blanks would be skipped when it is read again.
_PLAIN_NUMBER = r"^-?\d+(?:\.\d+)?$"


@dataclass(frozen=True)
class Job:
    """`options` are the keywords of `minimize`; the time limit is for the whole file."""

    rules: RuleSet
    path: Path
    cells: CellReader = field(default_factory=CellReader)
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for label in self.rules.labels:
            if "|" in label or label == _NO_CLAIM or label != label.strip():
                raise UsageError(f"the label {label!r} cannot stand in a list of claims; rename it")

    def write_forms(self, output: Path, report: Path | None = None) -> Counter[str]:
        """The report is the applicant's: a bound would tell the organisation of blank fields."""
        reader, tally = self._reader(), Counter[str]()
        seconds = self.options.get("time_limit")
        waiting = 0 if seconds is None else sum(map(len, reader.chunks(self.path)))
        with ExitStack() as stack:
            write = stack.enter_context(table_writer(output))
            write_report = stack.enter_context(table_writer(report)) if report else None
            for table in _with_progress(reader.chunks(self.path)):
                if table.find([CLAIMS]):
                    cause = f"it has a column {CLAIMS}; are these forms already? See --verify"
                    raise InputError(self.path, cause)
                typed, start, options = reader.typed(table), time.monotonic(), dict(self.options)
                if seconds is not None:
                    options["time_limit"] = seconds * len(table) / waiting
                result = minimize(self.rules, typed, **options)
                if seconds is not None:
                    seconds = max(0, seconds - (time.monotonic() - start))
                    waiting -= len(table)
                shown = result.forms.notna().to_numpy()
                forms = self._as_written(table, reader.columns(table), result.forms, shown)
                write(pd.DataFrame(forms | {CLAIMS: _claims(result.labels)}, copy=False))
                if write_report:
                    scores = pd.concat([result.cost, result.bound, result.optimal], axis=1)
                    write_report(scores.reset_index(names=table.unit))
                tally.update(
                    rows=len(table),
                    filled=int(typed.count().sum()),
                    kept=int(shown.sum()),
                    optimal=int(result.optimal.sum()),
                )
                tally["unread"] = len(table.columns) - typed.shape[1]
        return tally

    def unproved_claims(self) -> Iterator[tuple[str, list[str]]]:
        """For each form: where it stands, and the labels that it claims but does not prove."""
        reader = ApplicationReader(self.rules, self.cells)
        for table in _with_progress(reader.chunks(self.path)):
            unproved = self._claimed(table) & ~self.rules.decide(reader.typed(table)).to_numpy()
            failing, labels = unproved.any(axis=1).tolist(), np.array(self.rules.labels)
            for number, row, fails in zip(table.numbers, unproved, failing, strict=True):
                yield f"{table.unit} {number}", labels[row].tolist() if fails else []

    def explanation(self, row: int) -> Explanation:
        """Of the application at this place, counted from 1."""
        reader, seen = self._reader(), 0
        for table in reader.chunks(self.path):
            if 0 < row - seen <= len(table):
                # The whole chunk, so that a tie is broken as it is when the forms are written.
                result = minimize(self.rules, reader.typed(table), **self.options)
                told = result.explain(row - seen - 1)
                cells, columns = table.frame().iloc[row - seen - 1], reader.columns(table)
                told.form.update({name: cells[columns[name]] for name in told.form})
                told.blank.extend(x for x in table.columns if x not in columns.values())
                return told
            seen += len(table)
        raise InputError(self.path, f"there is no application {row}; they run from 1 to {seen:,}")

    def _reader(self) -> ApplicationReader:
        return ApplicationReader(self.rules, self.cells, self.rules.required)

    def _as_written(
        self, table: Table, columns: dict[str, str], forms: pd.DataFrame, shown: np.ndarray
    ) -> dict[str, Any]:
        """The file's own cells where the forms show them, and nothing elsewhere."""
        rows, nowhere = np.arange(len(table)), np.zeros(len(table), bool)
        places = {column: (name, shown[:, i]) for i, (name, column) in enumerate(columns.items())}
        written = {}
        for column, cells in table.columns.items():
            name, kept = places.get(column, ("", nowhere))
            if isinstance(cells, pd.arrays.ArrowExtensionArray):
                taken = pa.array(cells).take(pa.array(rows, mask=~kept))
                written[column] = pd.arrays.ArrowExtensionArray(taken)
            else:
                written[column] = pd.Series(cells, dtype=object).where(kept, None)
            kind = self.rules.fields.get(name)
            if kind in ("number", "date") and written[column].dtype.kind in "UO" and kept.any():
                written[column] = _made_plain(written[column], forms[name].to_numpy())
        return written

    def _claimed(self, table: Table) -> np.ndarray:
        column, labels = table.require(CLAIMS), self.rules.labels
        codes, lists = pd.factorize(text_column(table, column))
        place = {label: index for index, label in enumerate(labels)}
        claimed = np.zeros((len(lists) + 1, len(labels)), bool)  # The last row is a blank cell's.
        for code, listed in enumerate(lists):
            for label in {x.strip() for x in listed.split("|")} - {_NO_CLAIM}:
                if label not in place:
                    cause = f"there is no label {label!r}{did_you_mean(label, labels)}"
                    raise table.error(int(np.argmax(codes == code)), column, cause)
                claimed[code, place[label]] = True
        return claimed[codes]


def _made_plain(cells: Any, values: np.ndarray) -> Any:
    """Respell `12,500` and `1/2/2024`: the cells that showed how to read them may be withheld."""
    text = pa.array(cells.astype("string[pyarrow]") if cells.dtype == object else cells)
    if values.dtype.kind == "M":
        plain = np.asarray(pc.match_substring_regex(text, r"^\d{4}-\d\d-\d\d").fill_null(False))
    else:
        bare = pc.if_else(pc.match_substring_regex(text, _PLAIN_NUMBER), text, None)
        plain = np.asarray(bare.cast(pa.float64())) == values
    if (other := ~np.isnan(values) & ~plain).any():
        spelled = values[other].astype(str).tolist()
        cells[other] = [x.removesuffix(".0").removesuffix("T00:00:00") for x in spelled]
    return cells


def _claims(labels: pd.DataFrame) -> "pd.Series[str]":
    granted, names = labels.to_numpy(), labels.columns.to_numpy(object)
    packed = np.ascontiguousarray(np.packbits(granted, axis=1))
    _, first, which = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
    lists = ["|".join(names[granted[row]]) or _NO_CLAIM for row in first]
    return pd.Series(pd.array(lists, "string[pyarrow]").take(which))


def _with_progress(chunks: Iterator[Table]) -> Iterator[Table]:
    with tqdm(unit=" rows", disable=None, leave=False) as progress:
        for table in chunks:
            yield table
            progress.update(len(table))
