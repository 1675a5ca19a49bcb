"""Errors that point into a user's file."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """Names the file, the line or row if there is one, and the cause. It quotes no post."""

    def __init__(self, path: Path, cause: str, where: str | None = None) -> None:
        super().__init__(f"{path}, {where}: {cause}" if where else f"{path}: {cause}")

    def __reduce__(self) -> tuple[type[ValueError], tuple[object, ...]]:
        return ValueError, self.args  # Another process needs only the message.


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    near = get_close_matches(name, list(choices), n=1)
    return f" (did you mean {near[0]!r}?)" if near else ""
