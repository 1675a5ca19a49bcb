"""What `undershare minimize` does: a file of applications in, a file of forms out."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from minexp import Explanation, Minimized, RuleSet, minimize, unneeded_fields
from undershare.errors import InputError
from undershare.forms.applications import ApplicationReader
from undershare.forms.claims import CLAIMS, check_labels, read_claims
from undershare.forms.writing import written_forms
from undershare.tables import CellReader, Table, arrow_text, table_writer


@dataclass
class Verification:
    """What `ApplicationFile.verify` found.

    Attributes:
        forms: How many there are.
        unproved: For each form that fails: where it stands, and the labels that it does not prove.
        unneeded: By column, on how many forms it is filled in without need.
        with_unneeded: How many forms have such a cell.
    """

    forms: int = 0
    unproved: list[tuple[str, list[str]]] = field(default_factory=list)
    unneeded: Counter[str] = field(default_factory=Counter)
    with_unneeded: int = 0


@dataclass(frozen=True)
class ApplicationFile:
    """A table of applications, or of forms, and the rules that apply to it.

    Attributes:
        options: The keywords of `minimize`. The time limit is for the whole file.
        claims_column: A column that lists the labels that each applicant wants.
    """

    rules: RuleSet
    path: Path
    cells: CellReader = field(default_factory=CellReader)
    options: dict[str, Any] = field(default_factory=dict)
    claims_column: str | None = None

    def __post_init__(self) -> None:
        check_labels(self.rules.labels)

    def write_forms(self, output: Path, report: Path | None = None) -> Counter[str]:
        """The report is for the applicant alone: its bounds can reveal withheld fields."""
        reader, tally = self._reader(), Counter[str]()
        seconds = self.options.get("time_limit")
        is_timed = seconds is not None and math.isfinite(seconds)
        waiting = sum(map(len, reader.chunks(self.path))) if is_timed else 0
        ranges, as_text = (
            bool(self.options.get("ranges")),
            output.suffix.lower() in (".csv", ".tsv"),
        )
        with ExitStack() as stack:
            write = stack.enter_context(table_writer(output))
            write_report = stack.enter_context(table_writer(report)) if report else None
            # Arrow reads and writes outside the interpreter's lock, so both overlap the solving.
            files, written = stack.enter_context(ThreadPoolExecutor(2)), None
            for table in _with_progress(_read_ahead(reader.chunks(self.path), files)):
                if table.find([CLAIMS]) and self.claims_column != CLAIMS:
                    cause = f"it has a column {CLAIMS}; are these forms already? See --verify"
                    raise InputError(self.path, cause)
                typed, start, limit = reader.typed(table), time.monotonic(), seconds
                if seconds is not None and is_timed:
                    limit = seconds * len(table) / waiting
                result = self._minimized(reader, table, typed, limit)
                if seconds is not None and is_timed:
                    seconds = max(0, seconds - (time.monotonic() - start))
                    waiting -= len(table)
                forms = written_forms(table, reader.columns(table), result, ranges, as_text)
                if written:
                    written.result()
                written = files.submit(write, forms)
                if write_report:
                    scores = pd.concat([result.cost, result.bound, result.optimal], axis=1)
                    write_report(scores.reset_index(names=table.unit))
                tally.update(
                    rows=len(table),
                    filled=int(typed.notna().to_numpy().sum()),
                    kept=int(result.forms.notna().to_numpy().sum()),
                    optimal=int(result.optimal.sum()),
                )
                tally["unread"] = len(table.columns) - typed.shape[1]
            if written:
                written.result()
        return tally

    def verify(self) -> Verification:
        """Check that each form proves its claims, and find the cells that it does not need."""
        reader, found = ApplicationReader(self.rules, self.cells, has_forms=True), Verification()
        labels = np.array(self.rules.labels)
        for table in _with_progress(reader.chunks(self.path)):
            claimed, typed = read_claims(table, CLAIMS, self.rules.labels), reader.typed(table)
            with reader.placing_errors(table):
                unproved = (claimed & ~self.rules.decide(typed)).to_numpy()
                unneeded = unneeded_fields(self.rules, typed, claimed)
            found.forms += len(table)
            found.unproved += [
                (f"{table.unit} {table.numbers[row]}", labels[unproved[row]].tolist())
                for row in np.flatnonzero(unproved.any(axis=1)).tolist()
            ]
            columns = reader.columns(table)
            names = [columns[name] for name in unneeded.columns]
            spare = dict(zip(names, unneeded.to_numpy().T, strict=True))
            for name in table.columns.keys() - spare.keys() - self._always_kept(table):
                spare[name] = arrow_text(table.columns[name]).to_numpy(zero_copy_only=False) != ""
            found.unneeded += Counter({name: int(rows.sum()) for name, rows in spare.items()})
            found.with_unneeded += int(np.any(list(spare.values()), axis=0).sum())
        return found

    def explanation(self, row: int) -> Explanation:
        """Of the application at this place, counted from 1."""
        reader, seen = self._reader(), 0
        for table in reader.chunks(self.path):
            if 0 < row - seen <= len(table):
                # The whole chunk, so that a tie is broken as it is when the forms are written.
                limit = self.options.get("time_limit")
                result = self._minimized(reader, table, reader.typed(table), limit)
                told, columns = result.explain(row - seen - 1), reader.columns(table)
                forms = written_forms(
                    table, columns, result, self.options.get("ranges", False), True
                )
                cells = forms.iloc[row - seen - 1]
                written = {x: cells[column] for x, column in columns.items() if x in told.form}
                told = replace(told, form=written)
                told.blank.extend(x for x in table.columns if x not in columns.values())
                return told
            seen += len(table)
        raise InputError(self.path, f"there is no application {row}; they run from 1 to {seen:,}")

    def _reader(self) -> ApplicationReader:
        return ApplicationReader(self.rules, self.cells, self.rules.required)

    def _minimized(
        self, reader: ApplicationReader, table: Table, typed: pd.DataFrame, seconds: float | None
    ) -> Minimized:
        options: dict[str, Any] = self.options | {"time_limit": seconds}
        if self.claims_column:
            options["claim"] = read_claims(table, self.claims_column, self.rules.labels)
        with reader.placing_errors(table):
            return minimize(self.rules, typed, **options)

    def _always_kept(self, table: Table) -> set[str | None]:
        return {table.find([name]) for name in (CLAIMS, *self.rules.required)}


def _read_ahead(chunks: Iterator[Table], executor: Executor) -> Iterator[Table]:
    table = next(chunks, None)
    while table is not None:
        following = executor.submit(next, chunks, None)
        yield table
        table = following.result()


def _with_progress(chunks: Iterator[Table]) -> Iterator[Table]:
    with tqdm(unit=" rows", disable=None, leave=False) as progress:
        for table in chunks:
            yield table
            progress.update(len(table))
