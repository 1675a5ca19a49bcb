"""Asking the user, on a terminal, who gets a post."""

import sys
from collections.abc import Sequence

from undershare.console import printable
from undershare.errors import UsageError
from undershare.norms.attributes import SEPARATORS
from undershare.norms.names import EVERYONE, Directory, is_everyone

Answer = tuple[Sequence[str], Sequence[str]]  # Who gets the post, and who does not.


def is_terminal() -> bool:
    return sys.stdin.isatty()


def others(named: Sequence[str]) -> list[str]:
    """The other side of a decision of which one side was given."""
    return [] if any(map(is_everyone, named)) else [EVERYONE]


def who_should_not_see(directory: Directory) -> Answer | None:
    """None if the user gives no answer."""
    _say("Give people or groups, with commas between; `only` and those who may; or `nobody`.")
    while answer := _ask("Hide it from (Enter to skip): "):
        first, _, rest = answer.partition(" ")
        if answer.lower() == "nobody" and not directory.knows(answer):
            return [EVERYONE], []
        is_only = first.lower() == "only" and not directory.knows(answer)
        names = _names(rest if is_only else answer, directory)
        try:
            directory.expand(names)
        except UsageError as error:
            _say(str(error))
        else:
            return (names, others(names)) if is_only else (others(names), names)
    return None


def decision(directory: Directory, advised: Answer) -> Answer | None:
    """The user's decision on a post that has been reviewed. None if she records none."""
    while choice := _ask("Record this audience? [y]es, [e]dit, [n]o: ").lower():
        if choice in ("y", "yes"):
            return advised
        if choice in ("e", "edit"):
            return who_should_not_see(directory)
        if choice in ("n", "no"):
            break
    return None


def _names(answer: str, directory: Directory) -> list[str]:
    """A comma separates names, unless it is part of one or `;` is used."""
    if directory.knows(answer):
        return [answer]
    parts = SEPARATORS.split(answer) if SEPARATORS.search(answer) else answer.split(",")
    return [part.strip() for part in parts if part.strip()] or [answer]


def _ask(prompt: str) -> str:
    """The prompt goes to standard error, which keeps JSON on standard output whole."""
    sys.stdout.flush()
    print(prompt, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr)
