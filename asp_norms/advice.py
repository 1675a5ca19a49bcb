"""What the audience recommendation engine answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from asp_norms.rule import Rule


class Verdict(StrEnum):
    FORBIDDEN = "a rule forbids it"
    UNWANTED = "probably unwanted"
    SHARED_BEFORE = "you have shared this way before"
    NO_EVIDENCE = "no evidence"
    SUBJECT = "the post is about them"


@dataclass(frozen=True)
class Reason:
    """rules: those that forbid it or, if it is only unwanted, the likeliest unproved one.

    The rules name the groups behind the verdict. `risk` is None for a stranger.
    """

    verdict: Verdict
    risk: float | None
    detail: str = ""
    rules: tuple[Rule, ...] = ()

    def __str__(self) -> str:
        return f"{self.verdict}: {self.detail}" if self.detail else str(self.verdict)


@dataclass(frozen=True, eq=False)
class Advice(Mapping[str, Reason]):
    """Maps each recipient to remove to the reason. `reasons` has every recipient."""

    reasons: Mapping[str, Reason]

    def __getitem__(self, person: str) -> Reason:
        if self.reasons[person].verdict not in (Verdict.FORBIDDEN, Verdict.UNWANTED):
            raise KeyError(person)
        return self.reasons[person]

    def __iter__(self) -> Iterator[str]:
        return (person for person in self.reasons if person in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        lines = [f"Remove {person}, {reason}" for person, reason in self.items()]
        for verdict in (Verdict.SHARED_BEFORE, Verdict.NO_EVIDENCE):
            if people := self.having(verdict):
                lines.append(f"{verdict.capitalize()}: {', '.join(people)}")
        return lines or ["Nobody to remove."]

    def having(self, verdict: Verdict) -> list[str]:
        return [person for person, reason in self.reasons.items() if reason.verdict is verdict]
