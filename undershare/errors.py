"""Errors for a user's mistake, as opposed to a bug."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class UsageError(ValueError):
    """An option, or a combination of inputs, that cannot be used."""


class InputError(UsageError):
    """Names the file, the line or row if there is one, and the cause. It quotes no post."""

    def __init__(self, path: Path, cause: str, where: str | None = None) -> None:
        super().__init__(f"{path}, {where}: {cause}" if where else f"{path}: {cause}")

    def __reduce__(self) -> tuple[type[UsageError], tuple[object, ...]]:
        return UsageError, self.args  # Another process needs only the message.


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    near = get_close_matches(name, list(choices), n=1)
    return f" (did you mean {near[0]!r}?)" if near else ""
