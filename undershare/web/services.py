"""What the endpoints work with. It is loaded once, when the service starts."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict

from token_mtl import Detector, Guidelines
from undershare.forms.service import FormService
from undershare.norms.service import NormsService


@dataclass(frozen=True)
class Services:
    detector: Detector
    guidelines: Guidelines
    norms: NormsService
    forms: FormService | None


class Body(BaseModel):
    """A request's JSON. A misspelled key is an error, since ignoring it could clear a post."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Loaded = Annotated[Services, Depends(_services)]
