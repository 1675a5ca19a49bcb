"""Endpoints for the repository's groups, rules and history.

Names travel in bodies and queries rather than in paths, since a name can hold a slash.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi import Body as RawBody
from pydantic import Field

from undershare.errors import InputError, UsageError
from undershare.norms.views import (
    Entry,
    Group,
    GroupsImport,
    Learning,
    Post,
    Prompt,
    Recorded,
    RuleEntry,
)
from undershare.web.services import Body, Loaded

router = APIRouter(tags=["people and rules"])

_MAX_ADDRESS_BOOK_BYTES = 2**26  # It can hold a photo of each contact.


class Members(Body):
    group: str
    people: list[str]
    new: bool = False
    """Whether a group's name that is nearly an existing one is meant."""


class Circle(Body):
    group: str
    circle: str | None
    """family, close_friends, casual_friends, outsiders, or null for none."""


class NewRule(Body):
    """Give one of `hidden`, `only`, `never` and `always`."""

    about: str | None = None
    """A group, `me` or `anyone`."""
    hidden: str | None = None
    """The group to hide the posts from."""
    only: list[str] = Field(default_factory=list)
    """The groups to which the posts are limited."""
    never: str | None = None
    """The person who never sees them."""
    always: str | None = None
    """The person who always may."""
    attributes: dict[str, str | list[str]] = Field(default_factory=dict)


class Sentence(Body):
    sentence: str


class RuleChange(Body):
    sentence: str
    learning: Learning


class Recipients(Body):
    to: list[str] = Field(default_factory=list)
    hidden: list[str] = Field(default_factory=list)


class Correction(Recipients):
    id: str


class Answer(Recipients):
    post: Post
    """As `/question` gave it."""


@router.get("/groups")
def groups(services: Loaded) -> list[Group]:
    """Every group with its circle and people. Those in no group come last, under no name."""
    return services.norms.groups() if services.norms.exists else []


@router.post("/groups/import", max_body_size=_MAX_ADDRESS_BOOK_BYTES)
def import_groups(
    name: Annotated[str, Query(pattern=r"^[^/\\\x00]+\.\w+$", description="The file's name.")],
    content: Annotated[bytes, RawBody(media_type="application/octet-stream")],
    services: Loaded,
) -> GroupsImport:
    """Read an address book or a table of groups, as `undershare norms import-groups` does."""
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        try:
            return services.norms.import_groups(path)
        except InputError as error:
            raise UsageError(str(error).replace(str(path), name)) from error


@router.post("/groups/join")
def join(body: Members, services: Loaded) -> Group:
    """Put people in a group. Both may be new."""
    return services.norms.join(body.group, body.people, new=body.new)


@router.post("/groups/circle")
def set_circle(body: Circle, services: Loaded) -> Group:
    """Assign a group to a circle."""
    return services.norms.set_circle(body.group, body.circle)


@router.get("/rules")
def rules(services: Loaded) -> list[RuleEntry]:
    """The rules as sentences, each with the posts whose decisions it explains."""
    return services.norms.rules()


@router.post("/rules")
def add_rule(body: NewRule, services: Loaded) -> RuleChange:
    """State a rule."""
    sentence, learning = services.norms.add_rule(**body.model_dump())
    return RuleChange(sentence=sentence, learning=learning)


@router.post("/rules/drop")
def drop_rule(body: Sentence, services: Loaded) -> RuleChange:
    """Drop the rule with this sentence."""
    sentence, learning = services.norms.remove_rule(body.sentence)
    return RuleChange(sentence=sentence, learning=learning)


@router.get("/history")
def history(services: Loaded, last: Annotated[int | None, Query(ge=1)] = None) -> list[Entry]:
    """The recorded posts, oldest first; or only the last so many."""
    return services.norms.history(last)


@router.post("/history/correct")
def correct(body: Correction, services: Loaded) -> Recorded:
    """Change the decisions on a recorded post for the people named."""
    return services.norms.correct(body.id, to=body.to, hidden=body.hidden)


@router.delete("/history")
def undo(id: str, services: Loaded) -> Recorded:
    """Erase a recorded post, and what was learned from it."""
    return services.norms.undo(id)


@router.get("/question")
def question(services: Loaded) -> Prompt:
    """The question whose answer would teach the most."""
    return services.norms.question()


@router.post("/question")
def answer(body: Answer, services: Loaded) -> Recorded:
    """Record the answer to a question."""
    return services.norms.record(body.post, body.to, body.hidden, note="an answer to a question")
