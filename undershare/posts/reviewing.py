"""The whole loop for one post: what it reveals, and which of its recipients should not see it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Literal

import asp_norms
from token_mtl import CIRCLES, Audience, Detector, Guidelines, Result

if TYPE_CHECKING:
    from asp_norms import Repository, Share

ASPECT = "aspect"  # the attribute under which norms know what a post reveals


@dataclass(frozen=True)
class Objection:
    """Why a person should not see the post, and what that rests on."""

    person: str
    basis: Literal["guideline", "norm", "not_checked"]
    reason: str


@dataclass(frozen=True)
class Review:
    """`cleared` are the recipients to whom there is no objection."""

    result: Result
    audience: Audience
    objections: tuple[Objection, ...] = ()
    cleared: tuple[str, ...] = ()


def review(
    text: str,
    repository: "Repository | None" = None,
    recipients: Iterable[str] | None = None,
    *,
    about: Iterable[str] = (),
    when: datetime | None = None,
    detector: Detector | None = None,
    guidelines: Guidelines | None = None,
) -> Review:
    """Hold a post against the survey's guidelines and the user's own norms.

    Args:
        repository: The user's groups, their circles and her decisions. Without one, every
            recipient is an outsider.
        recipients: People or groups; by default, everyone in the repository.
        about: The people whom the post is about; by default, the user.
        when: The time of posting, for norms that depend on it; by default, now.
        detector, guidelines: By default the ready-made one, and the stricter of both cultures.
    """
    guidelines = guidelines or Guidelines.published()
    contacts = _Contacts.of(repository)
    people, subjects = contacts.expand(recipients), contacts.expand(about)
    (result,) = (detector or _ready_made()).explain([text])
    aspects, audience = result.aspects, guidelines.suggest(result.aspects)
    if aspects is None:
        objections = [Objection(p, "not_checked", "the post could not be checked") for p in people]
        return Review(result, audience, tuple(objections))

    advice: Mapping[str, object] = {}
    if repository:
        attributes = asp_norms.describe({ASPECT: aspects}, when=when or datetime.now())
        advice = repository.norms().advise(subjects, attributes, people)
    accepted = {aspect: contacts.shown(aspect, subjects) for aspect in aspects}
    objections = []
    for person in people:
        at_issue = [aspect for aspect in aspects if person not in accepted[aspect]]
        reason = _against(guidelines, at_issue, contacts.circles(person))
        if reason and person not in subjects:
            objections.append(Objection(person, "guideline", reason))
        if person in advice:
            objections.append(Objection(person, "norm", str(advice[person])))
    warned = {objection.person for objection in objections}
    return Review(result, audience, tuple(objections), tuple(p for p in people if p not in warned))


@dataclass(frozen=True)
class _Contacts:
    people: Sequence[str]
    groups: Mapping[str, frozenset[str]]
    circle_of_group: Mapping[str, str]
    history: "Sequence[Share]"

    @classmethod
    def of(cls, repository: "Repository | None") -> "_Contacts":
        if repository is None:
            return cls((), {}, {}, ())
        groups = {name: frozenset(members) for name, members in repository.groups().items()}
        return cls(repository.people(), groups, repository.tags(), repository.history())

    def expand(self, names: Iterable[str] | None) -> list[str]:
        """A group stands for its members. None is everyone."""
        if names is None:
            return list(self.people)
        found: list[str] = []
        for name in [names] if isinstance(names, str) else names:
            found += sorted(self.groups.get(name, ()))
            found += [name] if name in self.people or name not in self.groups else []
        return list(dict.fromkeys(found))

    def circles(self, person: str) -> list[str]:
        own = {c for group, c in self.circle_of_group.items() if person in self.groups[group]}
        return [circle for circle in CIRCLES if circle in own] or ["outsiders"]

    def shown(self, aspect: str, subjects: Sequence[str]) -> set[str]:
        """The members of the groups that the user has chosen to show this aspect, and not since
        hidden it from. It takes the whole group: one colleague may just be her brother too.
        """
        groups: set[str] = set()
        for share in self.history:
            if (ASPECT, aspect) in share.conditions and set(share.subjects) == set(subjects):
                shared = set(share.shared_with).difference(share.exceptions)
                hidden = set(share.hidden_from).difference(share.exceptions)
                groups |= {name for name, members in self.groups.items() if members <= shared}
                groups -= {name for name, members in self.groups.items() if members & hidden}
        return {person for name in groups for person in self.groups[name]}


def _against(guidelines: Guidelines, aspects: list[str], circles: list[str]) -> str | None:
    """Why a member of these circles should not see the aspects; None if any of them may."""
    audience = guidelines.suggest(aspects)
    if not aspects or set(circles) & set(audience.circles):
        return None
    named = [
        f"{aspect} (not surveyed)" if aspect in audience.not_surveyed else aspect
        for aspect in audience.objections[circles[0]]
    ]
    return f"not for {circles[0]}: {', '.join(named)}"


@cache
def _ready_made() -> Detector:
    return Detector.load()
