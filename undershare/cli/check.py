"""Say what a post reveals about its author, and who may see it. Nothing is stored or sent.

examples:
  undershare check "round four starts tomorrow, hair's already going"
  undershare check --json --culture us < post.txt
  undershare check "signed off sick again" --repository me.db --to Work dana
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import asp_norms
import undershare
from undershare.cli.options import add_detector_options, load_detector, load_guidelines
from undershare.console import printable
from undershare.errors import UsageError

if TYPE_CHECKING:
    from undershare import Review

_MAX_BYTES = 2**20
_NOT_CHECKED = {"empty": "it is empty", "other_language": "it is not in the detector's language"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", help="the post; by default, standard input")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--repository", type=Path, metavar="FILE", help="from `undershare norms`")
    people: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "NAME"}
    parser.add_argument("--to", **people, help="people or groups; by default all in the repository")
    parser.add_argument("--about", **people, help="whom the post is about; by default you")
    add_detector_options(parser)


def run(arguments: Namespace) -> None:
    text = _standard_input() if arguments.text in (None, "-") else arguments.text
    repository = arguments.repository and asp_norms.Repository(arguments.repository, create=False)
    detector = load_detector(arguments)
    review = undershare.review(
        text,
        repository,
        arguments.to,
        about=arguments.about or (),
        detector=detector,
        guidelines=load_guidelines(arguments, detector.taxonomy.labels),
    )
    print(json.dumps(_as_json(review)) if arguments.json else "\n".join(_as_lines(review)))


def _standard_input() -> str:
    from undershare.tables.text import decode  # noqa: PLC0415

    if sys.stdin.isatty():
        print("Type or paste the post, then press Ctrl-D on a new line.", file=sys.stderr)
    raw = sys.stdin.buffer.read(_MAX_BYTES + 1)
    if len(raw) > _MAX_BYTES:
        raise UsageError("standard input is past the limit of 1 MiB; try `undershare audit`")
    return decode(raw, Path("standard input"))


def _as_json(review: "Review") -> dict[str, Any]:
    result = review.result
    return {
        "status": result.status if result.checked else "not_checked",
        "reason": None if result.checked else result.status,
        "aspects": [asdict(finding) for finding in result.findings],
        "circles": review.audience.circles,
        "not_surveyed": review.audience.not_surveyed,
        "objections": [asdict(objection) for objection in review.objections],
        "cleared": review.cleared,
    }


def _as_lines(review: "Review") -> list[str]:
    result, audience = review.result, review.audience
    if not result.checked:
        return [f"Not checked: {_NOT_CHECKED[result.status]}. It is cleared for nobody."]
    lines = ["Reveals:" if result.findings else "Nothing found. The detector can miss things."]
    for finding in result.findings:
        likely = min(finding.probability, 0.99)  # "100%" would claim too much.
        lines.append(f'  {_words(finding.name):<20}{likely:>4.0%}  "{printable(finding.evidence)}"')
    lines.append(f"May see it: {_words(*audience.circles) or 'nobody'}")
    for aspects, circles in groupby(audience.objections, audience.objections.__getitem__):
        lines.append(f"Keep from:  {_words(*circles)} ({_words(*aspects)})")
    if audience.not_surveyed:
        lines.append(f"Not surveyed, so kept close: {_words(*audience.not_surveyed)}")
    if review.objections or review.cleared:
        lines.append("")
    for objection in review.objections:
        lines.append(printable(f"Remove {objection.person} [{objection.basis}] {objection.reason}"))
    if review.cleared:
        lines.append(printable(f"No objection to: {', '.join(review.cleared)}"))
    return lines


def _words(*names: str) -> str:
    return printable(", ".join(names).replace("_", " "))
