"""What a detector says of one post."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from token_mtl.findings.severity import SEVERITIES, Severity, severity_of

Status = Literal["found", "nothing_found", "empty", "other_language"]
Span = tuple[int, int]

_CONFIDENT_FROM = 0.5


@dataclass(frozen=True)
class Finding:
    """An aspect that a post reveals.

    Attributes:
        name: The aspect.
        probability: How likely the post is to reveal it.
        evidence: The sentence or identifier that shows it best.
        spans: `(start, end)` of every place that shows it, in the text as given.
    """

    name: str
    probability: float
    evidence: str
    spans: tuple[Span, ...] = ()

    @property
    def severity(self) -> Severity:
        """`mild`, `moderate`, `serious` or `grave`."""
        return severity_of(self.name)

    @property
    def confident(self) -> bool:
        """Whether it is more likely than not. Otherwise it is only possible."""
        return self.probability >= _CONFIDENT_FROM


@dataclass(frozen=True)
class Result:
    """What was found in one post.

    Attributes:
        status: `found` or `nothing_found`; or `empty` or `other_language` if it was not checked.
        findings: The confident ones first, and within those the gravest. `neutral` is never a
            finding. A post in another language can still have identifiers among them.
    """

    status: Status
    findings: tuple[Finding, ...] = ()

    @property
    def checked(self) -> bool:
        """Whether the detector could read the post."""
        return self.status in ("found", "nothing_found")

    @property
    def aspects(self) -> list[str] | None:
        """The names of the findings, or None if the post was not checked: as guidelines take it."""
        return [finding.name for finding in self.findings] if self.checked else None

    @property
    def confident(self) -> tuple[Finding, ...]:
        """The findings that are more likely than not."""
        return tuple(finding for finding in self.findings if finding.confident)

    @property
    def possible(self) -> tuple[Finding, ...]:
        """The weaker findings."""
        return tuple(finding for finding in self.findings if not finding.confident)


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    def rank(finding: Finding) -> tuple[bool, int, float]:
        return finding.confident, SEVERITIES.index(finding.severity), finding.probability

    return tuple(sorted(findings, key=rank, reverse=True))
