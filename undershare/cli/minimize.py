"""Cut applications down to the cheapest fields that still prove their benefits.

The forms keep the file's rows and columns, with withheld cells left blank, and gain a column
claimed_labels. Columns that no rule reads are withheld too, unless they are required.

examples:
  undershare minimize rules.yaml applications.csv -o forms.csv
  undershare minimize rules.yaml applications.csv -o forms.csv --ranges --claim snap
  undershare minimize lending.dmn applications.csv -o forms.csv --claim Routing=ACCEPT
  undershare minimize rules.yaml applications.xlsx -o forms.parquet --require case --cost income=5
  undershare minimize rules.yaml applications.csv -o forms.csv --aspect blind=health_condition
  undershare minimize rules.yaml applications.csv --explain 3
  undershare minimize rules.yaml forms.csv --verify
"""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import undershare
from undershare.cli.options import add_guideline_options, load_guidelines
from undershare.console import printable
from undershare.errors import UsageError

if TYPE_CHECKING:
    from undershare.forms.batch import ApplicationFile

_MOST_SHOWN = 20


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("rules", type=Path, metavar="RULES", help=".yaml, .dmn, JRip's .txt or a trained folder")
    add("file", type=Path, metavar="FILE", help="a table or ARFF file, with a row per application")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("-o", "--output", type=Path, metavar="OUT", help=".csv, .tsv, .parquet or .jsonl")
    add("--explain", type=int, metavar="N", help="the Nth application's proofs, and what they tell")
    add("--verify", action="store_true", help="check that received forms prove what they claim")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--claim", action="append", metavar="LABEL", help="prove only these; by default all")
    add("--claims-column", metavar="COLUMN", help="it lists the labels that each applicant wants")
    add = parser.add_argument
    add("--ranges", action="store_true", help="give the widest range in place of each value")
    add("--require", action="append", default=[], metavar="FIELD", help="keep it on every form")
    add("--cost", action="append", default=[], type=_cost, metavar="FIELD=N", help="by default 1")
    priced = "its cost is how private people find this aspect"
    add("--aspect", action="append", default=[], type=_pair, metavar="FIELD=ASPECT", help=priced)
    add_guideline_options(parser)
    add("--report", type=Path, metavar="FILE", help="a table of each form's cost and bound")
    add("--time-limit", type=float, metavar="SECONDS", help="of solving, for the whole file")
    add("--solver", default="HIGHS", help="an installed MIP solver (default: HIGHS)")
    add("--jobs", type=int, default=-1, metavar="N", help="processes; by default all cores")
    add = parser.add_argument_group("if no other cell shows it").add_argument
    add("--decimal", choices=("point", "comma"), help="with a decimal point, 12,500 is 12500")
    add("--dates", choices=("dmy", "mdy"), help="how to read 01/02/2024")


def run(arguments: Namespace) -> None:
    from undershare.forms.batch import ApplicationFile  # noqa: PLC0415
    from undershare.forms.rule_files import read_rules, rules_path  # noqa: PLC0415
    from undershare.outputs import refuse_overwriting  # noqa: PLC0415
    from undershare.tables import CellReader  # noqa: PLC0415

    outputs = [path for path in (arguments.output, arguments.report) if path]
    if arguments.report and len({path.resolve() for path in outputs}) < 2:
        raise UsageError("--report goes with -o, and needs a file of its own")
    if arguments.verify and (arguments.claim or arguments.claims_column):
        raise UsageError("--verify checks the labels that each form lists; leave out --claim")
    inputs = [rules_path(arguments.rules), arguments.file, arguments.guidelines]
    refuse_overwriting([Path(path) for path in inputs if path], outputs)
    rules = read_rules(arguments.rules).amended(_costs(arguments), arguments.require)
    options = {"time_limit": arguments.time_limit, "solver": arguments.solver}
    options |= {"n_jobs": arguments.jobs, "claim": arguments.claim, "ranges": arguments.ranges}
    cells = CellReader(arguments.decimal, arguments.dates)
    job = ApplicationFile(rules, arguments.file, cells, options, arguments.claims_column)
    if arguments.verify:
        _verify(job)
    elif arguments.output:
        _write(job, arguments.output, arguments.report)
    else:
        for title, entries in job.explanation(arguments.explain).sections().items():
            print(title, *(f"  {printable(entry)}" for entry in entries), sep="\n")


def _costs(arguments: Namespace) -> dict[str, float]:
    if not arguments.aspect:
        if arguments.culture or arguments.guidelines:
            raise UsageError("--culture and --guidelines price only the fields given an --aspect")
        return dict(arguments.cost)
    priced = undershare.field_costs(dict(arguments.aspect), load_guidelines(arguments))
    return priced | dict(arguments.cost)


def _write(job: "ApplicationFile", output: Path, report: Path | None) -> None:
    tally = job.write_forms(output, report)
    print(f"Forms: {tally['rows']:,}, of which proved to be the cheapest: {tally['optimal']:,}")
    print(f"Cells kept: {tally['kept']:,} of the {tally['filled']:,} that were asked for and given")
    if tally["unread"]:
        print(f"Columns withheld because no rule reads them: {tally['unread']:,}")
    print(printable(f"Wrote {output}" + (f" and {report}" if report else "")))


def _verify(job: "ApplicationFile") -> None:
    found = job.verify()
    for place, labels in found.unproved[:_MOST_SHOWN]:
        print(printable(f"{place} does not prove {', '.join(labels)}"))
    proved = found.forms - len(found.unproved)
    print(f"Forms: {found.forms:,}, of which prove all that they claim: {proved:,}")
    if found.unneeded:
        print(f"Forms with fields that they did not need: {found.with_unneeded:,}")
    for column, count in sorted(found.unneeded.items(), key=lambda x: (-x[1], x[0]))[:_MOST_SHOWN]:
        print(f"  {printable(column)}: {count:,}")
    if found.unproved:
        sys.exit(1)


def _pair(text: str) -> tuple[str, str]:
    field, _, value = text.rpartition("=")
    if not field:
        raise ArgumentTypeError("expected a field, then = and a value")
    return field, value


def _cost(text: str) -> tuple[str, float]:
    field, number = _pair(text)
    try:
        return field, float(number)
    except ValueError:
        raise ArgumentTypeError("expected a field and a number, as in income=5") from None
