"""Write a copy of a file without the words that reveal something.

A table keeps its other columns, plain text keeps its lines, and a platform's export becomes a table
of your posts. A text that cannot be checked is replaced by "[not checked]". The detector misses
things, so read the copy before you pass it on.

examples:
  undershare redact tickets.csv -o clean.csv --text Subject --text Description
  undershare redact letter.txt -o clean.txt --severity serious
  undershare redact twitter-archive.zip -o posts.jsonl --aspects contact,home_address
"""

import re
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from token_mtl import SEVERITIES
from undershare.cli.options import add_model_options, load_detector
from undershare.cli.summaries import print_counts, print_unread
from undershare.console import printable
from undershare.errors import UsageError

if TYPE_CHECKING:
    from undershare.posts.redacting import Redact, RedactionSummary


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FILE", help="a table, a text file, or an export")
    add("-o", "--output", type=Path, required=True, help="the copy to write")
    add(
        "--text",
        action="append",
        default=[],
        metavar="COLUMN",
        help="a column to redact; can be repeated; default: text, body, title and the like",
    )
    add(
        "--aspects",
        type=re.compile(r"[^,;|\s][^,;|]*").findall,
        action="extend",
        metavar="A,B",
        help="remove only these aspects",
    )
    add(
        "--severity",
        choices=SEVERITIES,
        default="mild",
        help="remove only what is at least this severe (default: mild, which is everything)",
    )
    add("--replacement", default="[removed]", metavar="TEXT", help="default: [removed]")
    add("--keep-unchecked", action="store_true", help="copy texts that cannot be checked unchanged")
    add_model_options(parser)


def run(arguments: Namespace) -> None:
    from undershare.posts.redacting import redact_file  # noqa: PLC0415

    if arguments.aspects == []:
        raise UsageError("--aspects names no aspect")
    load = partial(_load, arguments)
    source, output, keep = arguments.source, arguments.output, arguments.keep_unchecked
    _show(redact_file(source, output, load, arguments.text, keep), keep)
    print(printable(f"Wrote {output}"))


def _load(arguments: Namespace) -> "Redact":
    return partial(
        load_detector(arguments).redact,
        aspects=arguments.aspects,
        severity=arguments.severity,
        replacement=arguments.replacement,
    )


def _show(summary: "RedactionSummary", kept: bool) -> None:
    fate = "copied UNREDACTED" if kept else "replaced whole"
    print_counts(
        {
            "Redacted": summary.texts["redacted"],
            "Nothing found to remove": summary.texts["unchanged"],
            f"Not checked (another language), and {fate}": summary.texts["not_checked"],
            "Reposts, left out": summary.reposts,
        }
    )
    if summary.checked_columns:
        print(printable(f"Columns redacted: {', '.join(summary.checked_columns)}"))
    if summary.other_columns:
        print(printable(f"Columns copied without a check: {', '.join(summary.other_columns)}"))
    print_unread(summary.unread)
