"""Redacting a whole file: a table, plain text, or a platform's export."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Never

import pandas as pd
from boltons.iterutils import chunked_iter
from tqdm import tqdm

from undershare.errors import InputError
from undershare.outputs import private_file, refuse_overwriting
from undershare.posts.exports import is_export, open_posts, survey
from undershare.tables import (
    USUAL_NAMES,
    Table,
    check_table_suffix,
    is_table,
    read_chunks,
    read_lines,
    table_writer,
    texts,
)

NOT_CHECKED = "[not checked]"

Redact = Callable[[list[str]], list[str | None]]  # `Detector.redact`, with its options given

_TEXTS_AT_ONCE = 2048
_WRITTEN_COLUMNS = (*USUAL_NAMES["text"], "title", "subject", "caption", "selftext")
_PLAIN_TEXT = ("", ".txt", ".text", ".md", ".markdown", ".rst", ".log")
_WRAPPED_WIDTHS = range(50, 101)
_ENDS_A_SENTENCE = re.compile(r"[.!?…][\"'”’)]*\s*$")
_LAYOUT_ONLY = re.compile(r"[\s!-/:-@\[-`{-~]*")  # Spaces and ASCII punctuation.


@dataclass
class RedactionSummary:
    """What became of a file.

    Attributes:
        texts: How many were "redacted", "unchanged" and "not_checked". Blanks are not counted.
        checked_columns: The columns of a table that were redacted.
        other_columns: Those that were copied unread.
        reposts: How many of an export's posts were left out as someone else's words.
        unread: The export's other files, by kind.
    """

    texts: Counter[str] = field(default_factory=Counter)
    checked_columns: list[str] = field(default_factory=list)
    other_columns: list[str] = field(default_factory=list)
    reposts: int = 0
    unread: dict[str, int] = field(default_factory=dict)


def redact_file(
    source: Path,
    output: Path,
    load: Callable[[], Redact],
    columns: Sequence[str] = (),
    keep_unchecked: bool = False,
) -> RedactionSummary:
    """Write a copy of `source` without what its texts reveal.

    Args:
        load: Gives the function that redacts. It is slow, so it is called only once the input is
            known to be sound.
        columns: The columns to redact, which makes the source a table. By default they are those
            with a usual name for text.
        keep_unchecked: Copy a text that could not be checked, instead of writing `NOT_CHECKED`.
    """
    if not source.exists():
        raise InputError(source, "there is no such file or folder")
    refuse_overwriting([source], [output])
    summary = RedactionSummary()

    def redactor() -> "_Redactor":
        return _Redactor(load(), keep_unchecked, summary.texts)

    if not columns and is_export(source):
        _redact_export(source, output, redactor, summary)
    elif not columns and source.suffix.lower() in _PLAIN_TEXT:
        _redact_text(source, output, redactor)
    elif is_table(source):
        _redact_table(source, output, redactor, summary, columns)
    else:
        # Markup would split sentences and hide words from the detector.
        raise InputError(source, "expected a table, an export, or plain text in .txt or .md")
    return summary


@dataclass(frozen=True)
class _Redactor:
    """Redacts a batch of texts, and counts what became of them."""

    redact: Redact
    keep_unchecked: bool
    counts: Counter[str]

    def __call__(self, given: Sequence[str]) -> list[str]:
        results = list(given)
        filled = [row for row, text in enumerate(given) if not _LAYOUT_ONLY.fullmatch(text)]
        redacted = self.redact([given[row] for row in filled]) if filled else []
        for row, text in zip(filled, redacted, strict=True):
            if text is None:
                self.counts["not_checked"] += 1
                results[row] = given[row] if self.keep_unchecked else NOT_CHECKED
            else:
                self.counts["unchanged" if text == given[row] else "redacted"] += 1
                results[row] = text
        return results


def _redact_export(
    source: Path, output: Path, redactor: Callable[[], _Redactor], summary: RedactionSummary
) -> None:
    """Links and group names are left out: they lead to the post, or say what it is about."""
    check_table_suffix(output)
    contents = survey(source)
    refuse_overwriting(contents.inputs, [output])
    summary.reposts, summary.unread = contents.reposts, contents.unread
    redact = redactor()
    with (
        open_posts(source) as opened,
        table_writer(output) as write,
        _progress(contents.own_posts) as progress,
    ):
        for batch in chunked_iter(opened.own_posts(), _TEXTS_AT_ONCE):
            cells = {
                "id": [post.id for post in batch],
                "time": [post.time for post in batch],
                "audience": [post.audience for post in batch],
                "text": redact([post.text for post in batch]),
            }
            write(pd.DataFrame(cells, dtype=object).astype({"time": "datetime64[s]"}))
            progress.update(len(batch))


def _redact_table(
    source: Path,
    output: Path,
    redactor: Callable[[], _Redactor],
    summary: RedactionSummary,
    named: Sequence[str],
) -> None:
    def chunks() -> Iterator[Table]:
        hint = "; name the column to redact with --text"
        return read_chunks(source, named or _WRITTEN_COLUMNS, hint, _TEXTS_AT_ONCE, keep_index=True)

    check_table_suffix(output)
    first = next(chunks())
    found = map(first.require, named) if named else (first.find([x]) for x in _WRITTEN_COLUMNS)
    chosen = set(found)
    summary.checked_columns = [name for name in first.columns if name in chosen]
    summary.other_columns = [name for name in first.columns if name not in chosen]
    rows = sum(map(len, chunks()))  # This pass finds any fault before the long wait.
    redact = redactor()
    with table_writer(output) as write, _progress(rows) as progress:
        for chunk in chunks():
            frame = chunk.frame()
            for name in summary.checked_columns:
                redacted = pd.Series(redact(texts(chunk, name)), dtype=object)
                frame[name] = redacted.mask(frame[name].isna())
            write(frame)
            progress.update(len(chunk))


def _redact_text(source: Path, output: Path, redactor: Callable[[], _Redactor]) -> None:
    """Each line is a text, unless the file is wrapped: then a sentence may span lines."""
    widths = (len(line) for line in read_lines(source) if " " in line.strip())  # Not of links.
    is_wrapped = max(widths, default=0) in _WRAPPED_WIDTHS
    lines = read_lines(source)
    redact = redactor()
    redact = replace(redact, redact=partial(_if_every_line_is_read, redact.redact))
    with private_file(output) as file, _progress(None) as progress:
        for batch in chunked_iter(_unwrapped(lines) if is_wrapped else lines, _TEXTS_AT_ONCE):
            bodies = [text.removesuffix("\n") for text in batch]
            for text, body, redacted in zip(batch, bodies, redact(bodies), strict=True):
                file.write((redacted + text[len(body) :]).encode())
            progress.update(len(batch))


def _unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """The lines, with each long one that stops in mid-sentence joined to the next."""
    joined: list[str] = []
    for line in lines:
        joined.append(line)
        if len(line) not in _WRAPPED_WIDTHS or _ENDS_A_SENTENCE.search(line):
            yield "".join(joined)
            joined = []
    if joined:
        yield "".join(joined)


def _if_every_line_is_read(redact: Redact, given: list[str]) -> list[str | None]:
    """A line in another language must not pass among the lines that it was joined to."""
    lines = [line for text in given if "\n" in text for line in text.split("\n") if line.strip()]
    results = redact([*given, *lines])
    unread = {line for line, x in zip(lines, results[len(given) :], strict=True) if x is None}
    return [
        result if unread.isdisjoint(text.split("\n")) else None
        for text, result in zip(given, results, strict=False)
    ]


def _progress(total: int | None) -> "tqdm[Never]":
    return tqdm(total=total, unit=" texts", leave=False, disable=None)
