"""Say what a post reveals about its author, and who may see it. Nothing is stored or sent.

examples:
  undershare check "round four starts tomorrow, hair's already going"
  undershare check --json --culture us < post.txt
  undershare check "signed off sick again" --repository me.db --to Work dana
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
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
    if arguments.json:
        print(json.dumps(_as_json(review, detector.aspects)))
    else:
        print("\n".join(_as_lines(text, review, detector.aspects)))


def _standard_input() -> str:
    from undershare.tables.text import decode  # noqa: PLC0415

    if sys.stdin.isatty():
        print("Type or paste the post, then press Ctrl-D on a new line.", file=sys.stderr)
    raw = sys.stdin.buffer.read(_MAX_BYTES + 1)
    if len(raw) > _MAX_BYTES:
        raise UsageError("standard input is past the limit of 1 MiB; try `undershare audit`")
    return decode(raw, Path("standard input"))


def _as_json(review: "Review", aspects: Sequence[str]) -> dict[str, Any]:
    from undershare.posts.presenting import findings_as_json  # noqa: PLC0415

    return findings_as_json(review.result, review.audience, aspects) | {
        "objections": [asdict(objection) for objection in review.objections],
        "cleared": review.cleared,
    }


def _as_lines(text: str, review: "Review", aspects: Sequence[str]) -> list[str]:
    from undershare.posts.presenting import findings_as_lines  # noqa: PLC0415

    lines = findings_as_lines(text, review.result, review.audience, aspects)
    if not review.result.checked:
        return lines
    if review.objections or review.cleared:
        lines.append("")
    for objection in review.objections:
        lines.append(printable(f"Remove {objection.person} [{objection.basis}] {objection.reason}"))
    if review.cleared:
        lines.append(printable(f"No objection to: {', '.join(review.cleared)}"))
    return lines
