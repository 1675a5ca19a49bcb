"""What a detector says of one post."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["found", "nothing_found", "empty", "other_language"]


@dataclass(frozen=True)
class Finding:
    """An aspect, its probability, and the sentence that shows it best."""

    name: str
    probability: float
    evidence: str


@dataclass(frozen=True)
class Result:
    """The findings come likeliest first. `neutral` is none."""

    status: Status
    findings: tuple[Finding, ...] = ()

    @property
    def checked(self) -> bool:
        return self.status in ("found", "nothing_found")

    @property
    def aspects(self) -> list[str] | None:
        """The names of the findings, or None if the post was not checked: as guidelines take it."""
        return [finding.name for finding in self.findings] if self.checked else None
