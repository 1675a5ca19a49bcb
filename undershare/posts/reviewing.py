"""The whole loop for one post: what it reveals, and which of its recipients should not see it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from asp_norms import (
    ASPECT,
    TIMING,
    Advice,
    Attributes,
    Party,
    Rule,
    Verdict,
    audience_sentence,
    by_group,
    describe_parties,
)
from token_mtl import CIRCLES, Audience, Detector, Guidelines, Result
from undershare.norms.attributes import aspects_of
from undershare.norms.names import Directory, as_list
from undershare.norms.service import NormsService
from undershare.norms.views import Post
from undershare.tables import key

if TYPE_CHECKING:
    from asp_norms import Repository

Basis = Literal["guideline", "norm", "not_checked"]


@dataclass(frozen=True)
class Objection:
    """Why one person should not see the post, and what that rests on."""

    person: str
    basis: Basis
    reason: str


@dataclass(frozen=True)
class Ground:
    """One reason to remove people, with everyone for whom it holds.

    Attributes:
        who: The people in a few words, as in "Work (45) and Sam".
    """

    basis: Basis
    reason: str
    who: str
    people: tuple[str, ...]


@dataclass(frozen=True)
class Review:
    """What a post reveals, and who should not see it.

    Attributes:
        result: What the detector found.
        audience: The circles that may see it, by the survey's guidelines.
        objections: One for each person and basis.
        cleared: The recipients to whom there is no objection.
        grounds: The objections again, gathered by their reasons.
        remove, post_to: The recipients to remove and the cleared ones, by group.
        advice: The same in a sentence: "Remove Work (45) and Sam. Post to Family, Climbing."
        post: What `NormsService.record` takes to record the user's decision on this post. None
            without a repository, or if the post could not be checked.
    """

    result: Result
    audience: Audience
    objections: tuple[Objection, ...] = ()
    cleared: tuple[str, ...] = ()
    grounds: tuple[Ground, ...] = ()
    remove: tuple[Party, ...] = ()
    post_to: tuple[Party, ...] = ()
    advice: str = ""
    post: Post | None = field(default=None, repr=False)


def review(
    text: str,
    repository: "Repository | NormsService | None" = None,
    recipients: Iterable[str] | None = None,
    *,
    about: Iterable[str] = (),
    when: datetime | None = None,
    detector: Detector | None = None,
    guidelines: Guidelines | None = None,
) -> Review:
    """Hold a post against the survey's guidelines and the user's own norms.

    Args:
        repository: The user's groups, their circles and her decisions. With one, a name that it
            lacks raises `UsageError`. Without one, every recipient is an outsider.
        recipients: People, groups or `everyone`; by default, everyone in the repository.
        about: The people whom the post is about; by default, the user.
        when: The time of posting, for norms that depend on it; by default, now.
        detector, guidelines: By default the ready-made one, and the stricter of both cultures.
    """
    service = repository
    if service is not None and not isinstance(service, NormsService):
        service = NormsService(service)
    named = None if recipients is None else as_list(recipients)
    directory = service.directory() if service else Directory({}, named or (), admit=True)
    people = directory.people if named is None else directory.expand(named)
    about = as_list(about)
    subjects = directory.subjects(about)

    detector, guidelines = detector or _ready_made(), guidelines or Guidelines.published()
    (result,) = detector.explain([text])
    draft = _Draft(result, guidelines.suggest(result.aspects), directory.groups, people)
    if (aspects := aspects_of(result)) is None:
        draft.add("not_checked", {"the post could not be checked": people})
        return draft.review()
    others = [person for person in people if person not in subjects]
    if service is None:
        draft.add("guideline", _guideline_grounds(guidelines, result, others, {}, {}))
        return draft.review()

    service.use(detector)
    post = Post(about, {ASPECT: aspects}, new=True)
    advice, attributes, _ = service.consult(replace(post, when=when), named)
    norms = service.norms()
    # The user's own decisions outweigh the survey.
    allowed = _always_allowed(advice, norms.own_rules)
    accustomed = {aspect: norms.accustomed(subjects, aspect) | allowed for aspect in aspects}
    grounds = _guideline_grounds(guidelines, result, others, _circles(service), accustomed)
    draft.add("guideline", grounds)
    draft.add("norm", advice.grounds(), {person: str(advice[person]) for person in advice})
    found = draft.review()
    sentences = " ".join([*advice.set_aside(), found.advice])
    return replace(found, advice=sentences, post=_as_recorded(post, attributes, service))


def recipients_as_json(found: Review) -> dict[str, Any]:
    """The part of `undershare check --json` that is about the recipients."""
    listed = ("objections", "grounds", "remove", "post_to")
    parts: dict[str, Any] = {name: list(map(asdict, getattr(found, name))) for name in listed}
    return parts | {"cleared": list(found.cleared), "advice": found.advice}


@dataclass
class _Draft:
    """A review in the making."""

    result: Result
    audience: Audience
    groups: Mapping[str, Collection[str]]
    people: Sequence[str]
    objections: list[Objection] = field(default_factory=list)
    grounds: list[Ground] = field(default_factory=list)

    def add(
        self,
        basis: Basis,
        grounds: Mapping[str, Sequence[str]],
        reasons: Mapping[str, str] | None = None,
    ) -> None:
        """`reasons` gives each person's in full, where someone is under several grounds."""
        reasons = reasons or {p: reason for reason, people in grounds.items() for p in people}
        self.objections += [Objection(person, basis, why) for person, why in reasons.items()]
        self.grounds += [
            Ground(basis, reason, describe_parties(by_group(people, self.groups)), tuple(people))
            for reason, people in grounds.items()
            if people
        ]

    def review(self) -> Review:
        position = {person: number for number, person in enumerate(self.people)}
        objections = sorted(self.objections, key=lambda objection: position[objection.person])
        removed = dict.fromkeys(objection.person for objection in objections)
        cleared = tuple(person for person in self.people if person not in removed)
        remove, post_to = by_group(removed, self.groups), by_group(cleared, self.groups)
        return Review(
            self.result,
            self.audience,
            tuple(objections),
            cleared,
            tuple(self.grounds),
            tuple(remove),
            tuple(post_to),
            audience_sentence(remove, post_to) if self.people else "",
        )


def _guideline_grounds(
    guidelines: Guidelines,
    result: Result,
    people: Iterable[str],
    circles: Mapping[str, tuple[str, ...]],
    accustomed: Mapping[str, set[str]],
) -> dict[str, list[str]]:
    """Each objection of the survey's, with the people for whom it holds."""

    @cache
    def against(aspects: tuple[str, ...], own: tuple[str, ...]) -> str | None:
        """None if any of a person's own circles may see these aspects."""
        audience = guidelines.suggest(aspects)
        if not aspects or set(own) & set(audience.circles):
            return None
        named = [
            f"{aspect} (not surveyed)" if aspect in audience.not_surveyed else aspect
            for aspect in audience.objections[own[0]]
        ]
        return f"not for {own[0]}: {', '.join(named)}"

    grounds: dict[str, list[str]] = {}
    for person in people:
        at_issue = tuple(a for a in result.aspects or () if person not in accustomed.get(a, ()))
        if reason := against(at_issue, circles.get(person, ("outsiders",))):
            grounds.setdefault(reason, []).append(person)
    return grounds


def _circles(service: NormsService) -> dict[str, tuple[str, ...]]:
    """The circles of each person who has any, the closest first."""
    groups = service.groups()
    circles: dict[str, tuple[str, ...]] = {}
    for circle in CIRCLES:
        for person in {p for group in groups if group.circle == circle for p in group.people}:
            circles[person] = (*circles.get(person, ()), circle)
    return circles


def _always_allowed(advice: Advice, stated: Sequence[Rule]) -> set[str]:
    allowed = advice.having(Verdict.ALLOWED)
    return {person for person in allowed if set(advice.reasons[person].rules) & set(stated)}


def _as_recorded(post: Post, attributes: Attributes, service: NormsService) -> Post:
    """The time is recorded only for a user whose posts or rules already have one.

    Otherwise her first rules would be about the day on which she happened to try the command.
    """
    used = {key(condition.attribute) for condition in service.repository.conditions()}
    timing = {name: str(attributes[name]) for name in TIMING if name in used and name in attributes}
    return replace(post, attributes={**post.attributes, **timing})


@cache
def _ready_made() -> Detector:
    return Detector.load()
