"""What was found in a post and who may see it, as JSON and as lines for a person to read."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from token_mtl import Audience, Finding, Result, severity_of
from undershare.console import printable

_NOT_CHECKED = {
    "empty": "it is empty",
    "other_language": "it is not in a language that the detector reads",
}
_MOST_PLACES_SHOWN = 5


def findings_as_json(result: Result, audience: Audience, aspects: Sequence[str]) -> dict[str, Any]:
    """`aspects` are those that the detector looks for."""
    return {
        "status": result.status if result.checked else "not_checked",
        "reason": None if result.checked else result.status,
        "aspects_checked": len(aspects) if result.checked else 0,
        "aspects": [
            asdict(finding) | {"severity": finding.severity, "confident": finding.confident}
            for finding in result.findings
        ],
        "circles": audience.circles,
        "not_surveyed": audience.not_surveyed,
    }


def findings_as_lines(
    text: str, result: Result, audience: Audience, aspects: Sequence[str]
) -> list[str]:
    """`aspects` are those that the detector looks for."""
    lines = [
        *_section("Reveals:", result.confident, text),
        *_section("Possibly reveals:", result.possible, text),
    ]
    if not result.checked:
        return [f"Not checked: {_NOT_CHECKED[result.status]}. It is cleared for nobody.", *lines]
    if not result.findings:
        return [
            f"Nothing found among the {len(aspects)} aspects checked.",
            "That does not make it safe to post: the detector misses things.",
        ]
    return lines + _advice(result, audience)


def _section(heading: str, findings: Sequence[Finding], text: str) -> list[str]:
    lines = [heading] if findings else []
    for finding in findings:
        probability = min(finding.probability, 0.99)  # "100%" would claim too much.
        lead = f"  {_words([finding.name]):<20}{finding.severity:<9}{probability:>3.0%}"
        for start, end in finding.spans[:_MOST_PLACES_SHOWN]:
            lines.append(f'{lead}  "{printable(text[start:end])}"')
            lead = " " * len(lead)
        if len(finding.spans) > _MOST_PLACES_SHOWN:
            lines.append(f"{lead}  and {len(finding.spans) - _MOST_PLACES_SHOWN} more places")
    return lines


def _advice(result: Result, audience: Audience) -> list[str]:
    possible = {finding.name for finding in result.possible}
    lines = [f"May see it: {_words(audience.circles) or 'nobody'}"]
    for aspects, circles in groupby(audience.objections, audience.objections.__getitem__):
        reasons = [f"possibly {name}" if name in possible else name for name in aspects]
        lines.append(f"Keep from:  {_words(circles)} ({_words(reasons)})")
    if kept_close := [name for name in audience.not_surveyed if severity_of(name) != "grave"]:
        lines.append(f"Not surveyed, so kept close: {_words(kept_close)}")
    return lines


def _words(names: Iterable[str]) -> str:
    return printable(", ".join(names).replace("_", " "))
