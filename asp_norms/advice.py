"""What the audience recommendation engine answers."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from asp_norms.parties import Party, audience_sentence, by_group, describe_parties
from asp_norms.rule import Rule


class Verdict(StrEnum):
    """What is known about sending a post to one person. The first two mean "remove"."""

    FORBIDDEN = "a rule forbids it"
    UNWANTED = "probably unwanted"
    ALLOWED = "a rule allows it"
    SHARED_BEFORE = "you have shared this way before"
    NO_EVIDENCE = "no evidence"
    SUBJECT = "the post is about them"


@dataclass(frozen=True)
class Reason:
    """The verdict on one recipient, and what it rests on.

    Attributes:
        risk: The probability that the user would hide the post from them; None for a stranger.
        detail: The grounds, in words.
        rules: Those that forbid or allow it. If it is only unwanted, the likeliest unproved one.
            For a subject, the rules about groups that were set aside.
    """

    verdict: Verdict
    risk: float | None
    detail: str = ""
    rules: tuple[Rule, ...] = ()

    def __str__(self) -> str:
        return f"{self.verdict}: {self.detail}" if self.detail else str(self.verdict)


@dataclass(frozen=True, eq=False)
class Advice(Mapping[str, Reason]):
    """Maps each recipient to remove to the reason. Print it for a summary by group.

    Attributes:
        reasons: The reason for every recipient, to be removed or not.
        groups: The user's groups, by which the summary names people.
    """

    reasons: Mapping[str, Reason]
    groups: Mapping[str, Collection[str]] = field(default_factory=dict, repr=False)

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

    @property
    def remove(self) -> list[Party]:
        """The recipients to remove, by group."""
        return by_group(self, self.groups)

    @property
    def post_to(self) -> list[Party]:
        """The other recipients, by group."""
        return by_group((person for person in self.reasons if person not in self), self.groups)

    def grounds(self) -> dict[str, list[str]]:
        """Each reason to remove someone, in words, with the people for whom it holds."""
        grounds: dict[str, list[str]] = {}
        for person, reason in self.items():
            if reason.verdict is Verdict.FORBIDDEN:
                sentences = [f"{reason.verdict}: {rule}" for rule in reason.rules]
            else:
                sentences = [str(reason)]
            for sentence in sentences:
                grounds.setdefault(sentence, []).append(person)
        return grounds

    def lines(self) -> list[str]:
        """A line for each reason, then the audience to use."""
        lines = [
            f"Remove {describe_parties(by_group(people, self.groups))}, {ground}"
            for ground, people in self.grounds().items()
        ]
        for verdict in (Verdict.ALLOWED, Verdict.SHARED_BEFORE, Verdict.NO_EVIDENCE):
            if people := self.having(verdict):
                named = describe_parties(by_group(people, self.groups))
                lines.append(f"{verdict.capitalize()}: {named}")
        return [*lines, *self.set_aside(), audience_sentence(self.remove, self.post_to)]

    def set_aside(self) -> list[str]:
        """A sentence for each rule that would block someone, if the post were not about them."""
        kept: dict[Rule, list[str]] = {}
        for person in self.having(Verdict.SUBJECT):
            for rule in self.reasons[person].rules:
                kept.setdefault(rule, []).append(person)
        return [
            f"Kept {describe_parties(by_group(people, self.groups))}, whom the post is about,"
            f" despite a rule: {rule}"
            for rule, people in kept.items()
        ]

    def having(self, verdict: Verdict) -> list[str]:
        """The recipients with this verdict."""
        return [person for person, reason in self.reasons.items() if reason.verdict is verdict]
