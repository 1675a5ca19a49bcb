"""The terminal. Whatever is wrong with a user's input ends as one line and a non-zero exit."""

import io
import logging
import os
import sys
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from asp_norms import NormsError
from minexp import MinExpError
from token_mtl import TokenError
from undershare.errors import UsageError

DEBUGGING = "HYDRA_FULL_ERROR" in os.environ
# Any other exception is a bug, and keeps its traceback.
USERS_MISTAKES = (UsageError, TokenError, NormsError, MinExpError, OSError)
# The exit statuses that a shell gives for SIGINT and SIGPIPE.
_INTERRUPTED, _CLOSED_PIPE = 130, 141


def prepare() -> None:
    """Make output quiet, and files private."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.umask(0o077)  # Checkpoints and logs, which libraries write, derive from personal data too.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    warnings.filterwarnings("default", ".*stopped.* before converging")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"


def printable(text: str) -> str:
    """A user's text on one line, with its control characters spelled out and so harmless."""
    line = " ".join(text.split())
    return "".join(ascii(c)[1:-1] if _steers_terminal(c) else c for c in line)


@contextmanager
def reported(debugging: bool = DEBUGGING) -> Iterator[None]:
    """End the program in one line on a user's mistake, and quietly if its reader has gone."""
    try:
        try:
            yield
        finally:
            _flush_output()
    except BrokenPipeError:
        sys.exit(_CLOSED_PIPE)
    except USERS_MISTAKES as error:
        if debugging:
            raise
        sys.exit(f"error: {printable(one_line(error))}")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _flush_output() -> None:
    try:
        print(end="", flush=True)  # Unlike `sys.stdout.flush`, this allows for a closed stream.
    except OSError as error:
        # Python would try again as it exits, and print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _steers_terminal(character: str) -> bool:
    reorders = unicodedata.bidirectional(character) in ("LRO", "RLO", "LRE", "RLE", "LRI", "RLI")
    return reorders or unicodedata.category(character) == "Cc"


def one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error).strip().partition("\n")[0]
