"""Report what your posts reveal, and which are most worth deleting.

It reads an export from X, Mastodon, Bluesky, Threads, Instagram, Facebook, LinkedIn, Reddit or
ChatGPT, zipped or unpacked, or a table with a column of posts. It writes a page to open in a
browser, and the same findings as a table. Nothing leaves this machine. If a run is stopped, the
same command goes on from there.

examples:
  undershare audit twitter-archive.zip -o report.html
  undershare audit mastodon-archive/ --culture asia --table findings.parquet
  undershare audit posts.xlsx --text Caption --time Posted
"""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from token_mtl import SEVERITIES
from undershare.cli.options import add_detector_options, load_detector, load_guidelines
from undershare.cli.summaries import print_counts, print_unread
from undershare.console import printable

if TYPE_CHECKING:
    from token_mtl import Detector, Guidelines
    from undershare.posts.audit import AuditSummary


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="FILE", help="an archive, a folder or a table")
    add("-o", "--output", type=Path, default=Path("report.html"), help="default: report.html")
    add("--table", type=Path, help="the findings as a table; default: OUTPUT-findings.csv")
    add_detector_options(parser)
    add = parser.add_argument_group("for a table").add_argument
    add("--text", metavar="COLUMN", help="the posts; default: text, post, body and the like")
    add("--time", metavar="COLUMN", help="their dates, or none; default: date and the like")
    add("--dates", choices=("dmy", "mdy"), help="how to read 01/02/2024, if no other row shows it")


def run(arguments: Namespace) -> None:
    from undershare.outputs import refuse_overwriting  # noqa: PLC0415
    from undershare.posts.audit import write_report  # noqa: PLC0415
    from undershare.posts.exports import Columns  # noqa: PLC0415

    page = arguments.output
    table = arguments.table or page.parent / f"{page.stem}-findings.csv"
    columns = Columns(arguments.text, arguments.time, arguments.dates)
    refuse_overwriting(filter(None, [arguments.guidelines]), [page, table])
    load = partial(_load, arguments)
    summary = write_report(arguments.source, page, table, load, _basis(arguments), columns)
    _show(summary)
    print(printable(f"Wrote {page} and {table}"))


def _load(arguments: Namespace) -> "tuple[Detector, Guidelines]":
    detector = load_detector(arguments)
    return detector, load_guidelines(arguments, detector.taxonomy.labels)


def _basis(arguments: Namespace) -> str:
    places = {"us": "the US", "asia": "Asia", None: "the US and Asia, whichever is stricter"}
    own = f"{arguments.guidelines.name}, and otherwise " if arguments.guidelines else ""
    needed = f"{arguments.agreement:.0%} of them must agree"
    return f"{own}a survey of people in {places[arguments.culture]} ({needed})"


def _show(summary: "AuditSummary") -> None:
    severities = {name.capitalize(): summary.categories[name] for name in reversed(SEVERITIES)}
    others = {
        "Only possible findings": summary.categories["possible"],
        "Nothing found": summary.categories["nothing_found"],
        "Not checked: no text": summary.unchecked["empty"],
        "Not checked: another language": summary.unchecked["other_language"],
        "Reposts, skipped": summary.reposts,
    }
    print_counts(severities | others)
    if most := summary.aspects.most_common(5):
        print(printable("Most often: " + ", ".join(f"{name} ({n:,})" for name, n in most)))
    print_unread(summary.unread)
