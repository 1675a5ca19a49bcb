"""Say what a post reveals about its author, and who may see it. Its text is never stored or sent.

examples:
  undershare check "signed off sick again, it's the migraines"
  undershare check --json --culture us < post.txt
  undershare check "signed off sick again" --to Work dana
  undershare check "signed off sick again" --record
"""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from undershare.cli.norms import NAMES, add_repository_option
from undershare.cli.options import add_detector_options, load_detector, load_guidelines
from undershare.console import printable
from undershare.errors import UsageError

if TYPE_CHECKING:
    from undershare import NormsService, Review
    from undershare.norms.views import Recorded

_MAX_BYTES = 2**20


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", nargs="?", help="the post; by default, standard input")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_repository_option(parser)
    parser.add_argument("--to", **NAMES, help="people or groups; by default everyone")
    parser.add_argument("--not", dest="hidden", **NAMES, help="those from whom you hide it")
    parser.add_argument("--about", **NAMES, help="whom the post is about; by default you")
    parser.add_argument("--people", action="store_true", help="list each person, not only groups")
    record = "record your decision: --to and --not, or on a terminal your answer"
    parser.add_argument("--record", action="store_true", help=record)
    parser.add_argument("--note", default="", help="with --record, a reminder of what the post was")
    add_detector_options(parser)


def run(arguments: Namespace) -> None:
    from undershare import review  # noqa: PLC0415
    from undershare.norms.report import recorded_lines  # noqa: PLC0415
    from undershare.posts.presenting import findings_as_json, findings_as_lines  # noqa: PLC0415
    from undershare.posts.reviewing import recipients_as_json  # noqa: PLC0415

    service = _service(arguments)
    recipients = _recipients(arguments, service)
    text = _standard_input() if arguments.text in (None, "-") else arguments.text
    detector = load_detector(arguments)
    guidelines = load_guidelines(arguments, detector.taxonomy.labels)
    found = review(
        text, service, recipients, about=arguments.about, detector=detector, guidelines=guidelines
    )
    if arguments.json:
        answer = findings_as_json(found.result, found.audience, detector.aspects)
        answer |= recipients_as_json(found)
        if service and arguments.record and (recorded := _record(arguments, service, found)):
            answer["recorded"] = asdict(recorded)
        print(json.dumps(answer))
        return

    print(*findings_as_lines(text, found.result, found.audience, detector.aspects), sep="\n")
    for line in _recipient_lines(found, arguments.people):
        print(printable(line))
    if service and arguments.record:
        recorded = _record(arguments, service, found)
        for line in recorded_lines("Recorded", recorded) if recorded else ["Not recorded."]:
            print(printable(line))


def _service(arguments: Namespace) -> "NormsService | None":
    """The repository is optional, unless it is named or needed."""
    from undershare import NormsService  # noqa: PLC0415

    service = NormsService(arguments.repository)
    is_named = arguments.repository or os.environ.get("UNDERSHARE_REPOSITORY")
    is_needed = arguments.record or arguments.hidden
    return service if is_named or is_needed or service.exists else None


def _recipients(arguments: Namespace, service: "NormsService | None") -> list[str] | None:
    """Mistakes are found here, before the detector takes seconds to load."""
    if service is None:
        return arguments.to or None
    if arguments.record and not (arguments.to or arguments.hidden or _should_ask(arguments)):
        raise UsageError("--record needs your decision: give --to and --not, or use a terminal")
    directory = service.directory()
    directory.subjects(arguments.about)
    shared, _ = directory.audience(*_stated(arguments))
    return list(shared) if arguments.hidden else arguments.to or None


def _stated(arguments: Namespace) -> tuple[list[str], list[str]]:
    from undershare.cli.asking import others  # noqa: PLC0415

    return arguments.to or others(arguments.hidden), arguments.hidden


def _should_ask(arguments: Namespace) -> bool:
    return sys.stdin.isatty() and not (arguments.hidden or arguments.json)


def _record(arguments: Namespace, service: "NormsService", found: "Review") -> "Recorded | None":
    from undershare.cli.asking import decision  # noqa: PLC0415

    if found.post is None:
        raise UsageError("a post that could not be checked cannot be recorded from its text")
    advised = found.cleared, [objection.person for objection in found.objections]
    audience = (
        decision(service.directory(), advised) if _should_ask(arguments) else _stated(arguments)
    )
    return service.record(found.post, *audience, note=arguments.note) if audience else None


def _recipient_lines(found: "Review", in_full: bool) -> Iterator[str]:
    if not (found.result.checked and found.advice):
        return
    yield ""
    if in_full:
        yield from (
            f"Remove {each.person} [{each.basis}] {each.reason}" for each in found.objections
        )
        yield f"No objection to: {', '.join(found.cleared) or 'nobody'}"
    else:
        yield from (f"Remove {each.who} [{each.basis}] {each.reason}" for each in found.grounds)
    yield found.advice


def _standard_input() -> str:
    from undershare.tables import decode  # noqa: PLC0415

    if sys.stdin.isatty():
        print("Type or paste the post, then press Ctrl-D on a new line.", file=sys.stderr)
    raw = sys.stdin.buffer.read(_MAX_BYTES + 1)
    if len(raw) > _MAX_BYTES:
        raise UsageError("standard input is past the limit of 1 MiB; try `undershare audit`")
    return decode(raw, Path("standard input"))
