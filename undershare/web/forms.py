"""Endpoints that decide and minimise one application. No answer is stored."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends
from pydantic import Field

from undershare.errors import UsageError
from undershare.forms.service import Form, FormService, Step
from undershare.web.services import Body, Loaded

router = APIRouter(prefix="/forms", tags=["forms"])


class Application(Body):
    answers: dict[str, Any]
    """By field: text as typed, a number, a boolean or null. A list of members may be nested."""
    claim: list[str] | None = None
    """The labels that the applicant wants; by default all."""


class PartialApplication(Application):
    declined: list[str] = Field(default_factory=list)
    """The fields that she will not answer."""


class ApplicationToMinimize(Application):
    ranges: bool = False
    """Disclose the widest range that proves the claims, instead of the exact value."""


async def _form_service(services: Loaded) -> FormService:
    if services.forms is None:
        raise UsageError("there are no rules; start the service with --rules FILE")
    return services.forms


Forms = Annotated[FormService, Depends(_form_service)]


@router.get("/labels")
def labels(forms: Forms) -> list[str]:
    """The labels that the rules can grant."""
    return list(forms.rules.labels)


@router.post("/decide")
def decide(body: PartialApplication, forms: Forms) -> Step:
    """Which labels are won, lost and still open, and which field to ask for next."""
    return forms.step(body.answers, body.claim, body.declined)


@router.post("/minimize")
def minimize(body: ApplicationToMinimize, forms: Forms) -> Form:
    """The smallest form that proves the wanted labels that the answers win."""
    return forms.minimize(body.answers, body.claim, body.ranges)
