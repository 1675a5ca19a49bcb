"""Endpoints that check, redact and review posts."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from token_mtl import Severity, severity_of
from undershare.errors import UsageError
from undershare.norms.service import NormsService
from undershare.norms.views import Recorded
from undershare.posts.presenting import findings_as_json
from undershare.posts.reviewing import Review, recipients_as_json, review
from undershare.web.services import Body, Loaded, Services

router = APIRouter(tags=["posts"])

_MAX_TEXTS = 10_000


class Text(Body):
    text: str


class Texts(Body):
    texts: list[str] = Field(max_length=_MAX_TEXTS)


class Redaction(Body):
    aspects: list[str] | None = None
    """Those to remove; by default all."""
    severity: Severity = "mild"
    """Remove only the aspects that are at least this severe."""
    replacement: str = Field("[removed]", max_length=100)


class TextToRedact(Text, Redaction):
    pass


class TextsToRedact(Texts, Redaction):
    pass


class Draft(Text):
    about: list[str] = Field(default_factory=list)
    """The people whom the post is about; by default the user."""
    to: list[str] | None = None
    """People, groups or `everyone`, which is the default."""


class Decision(Text):
    about: list[str] = Field(default_factory=list)
    to: list[str] = Field(default_factory=list)
    """Who got the post."""
    hidden: list[str] = Field(default_factory=list)
    """From whom it was hidden."""
    note: str = ""


@router.get("/about")
def about(services: Loaded) -> dict[str, Any]:
    """The aspects that the detector looks for with their severities, and what else is loaded."""
    return {
        "aspects": {aspect: severity_of(aspect) for aspect in services.detector.aspects},
        "languages": services.detector.languages,
        "has_repository": services.norms.exists,
        "has_rules": services.forms is not None,
    }


@router.post("/check")
def check(body: Text, services: Loaded) -> dict[str, Any]:
    """What a post reveals and who may see it, as `undershare check --json` answers."""
    norms = services.norms if services.norms.exists else None
    return _as_json(_review(services, norms, Draft(text=body.text)), services)


@router.post("/check/batch")
def check_batch(body: Texts, services: Loaded) -> list[dict[str, Any]]:
    """What each post reveals, and the circles that may see it."""
    detector, guidelines = services.detector, services.guidelines
    return [
        findings_as_json(result, guidelines.suggest(result.aspects), detector.aspects)
        for result in detector.explain(body.texts)
    ]


@router.post("/redact")
def redact(body: TextToRedact, services: Loaded) -> dict[str, str | None]:
    """The post without the places that show an aspect; null if it could not be checked."""
    return {"text": _redact([body.text], body, services)[0]}


@router.post("/redact/batch")
def redact_batch(body: TextsToRedact, services: Loaded) -> dict[str, list[str | None]]:
    """`/redact` for each post."""
    return {"texts": _redact(body.texts, body, services)}


@router.post("/review")
def review_recipients(body: Draft, services: Loaded) -> dict[str, Any]:
    """`/check` for chosen subjects and recipients, who must be in the repository."""
    return _as_json(_review(services, services.norms, body), services)


@router.post("/record")
def record(body: Decision, services: Loaded) -> Recorded:
    """Record who got a post and who did not. Its aspects are stored, and never its text."""
    post = _review(services, services.norms, Draft(text=body.text, about=body.about)).post
    if post is None:
        raise UsageError("a post that could not be checked cannot be recorded from its text")
    return services.norms.record(post, body.to, body.hidden, note=body.note)


def _review(services: Services, norms: NormsService | None, draft: Draft) -> Review:
    return review(
        draft.text,
        norms,
        draft.to,
        about=draft.about,
        detector=services.detector,
        guidelines=services.guidelines,
    )


def _as_json(found: Review, services: Services) -> dict[str, Any]:
    findings = findings_as_json(found.result, found.audience, services.detector.aspects)
    return findings | recipients_as_json(found)


def _redact(texts: list[str], options: Redaction, services: Services) -> list[str | None]:
    return services.detector.redact(texts, options.aspects, options.severity, options.replacement)
