"""Running a task under Hydra."""

import atexit
import errno
import gc
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from undershare import console
from undershare.errors import UsageError

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the configs inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

_PATHS = (
    "output",
    "data.path",
    "data.groups",
    "data.test",
    "data.validation",
    "data.taxonomy",
    "model.path",
    "model.jrip",
)


def run(command: str) -> None:
    """Compose `conf/<command>.yaml` with the command line, and run the chosen task."""
    debugging = console.DEBUGGING  # A sweep's workers inherit the variable that is set below.

    def launch(config: DictConfig) -> None:
        console.prepare()
        with _reported(debugging):  # Hydra would add a line to an error that reached it.
            run_task(command, config, Path(HydraConfig.get().runtime.output_dir))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its own errors instead of printing.
    # Importing PyTorch makes a million objects, which the collector would scan again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.argv[1:] = map(_with_path_quoted, sys.argv[1:])
    console.prepare()
    with _reported(debugging):
        hydra.main(str(CONFIGS), command, version_base="1.3")(launch)()


def run_task(command: str, config: DictConfig, output: Path) -> Any:
    """Run the config's task for `command`, "train" or "evaluate", and return its result."""
    _refuse_empty_paths(config)
    try:
        return hydra.utils.get_method(config.task[command])(config, output)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT) and not error.filename:
            error.filename = str(output)  # Lightning's checkpoints and logs name no file.
        raise


def _refuse_empty_paths(config: DictConfig) -> None:
    """An unset shell variable gives `data.path=`, which must not fall back on the default."""
    for name in _PATHS:
        value = OmegaConf.select(config, name)
        values = value if OmegaConf.is_list(value) else [value]
        if not values or any(not str(path).strip() for path in values):
            raise UsageError(f"{name} is empty; give a path, or leave the setting out")


def _with_path_quoted(argument: str) -> str:
    """Hydra's grammar rejects or splits many a file's name, such as `jo's posts (1).csv`."""
    name, _, value = argument.partition("=")
    is_plain = re.fullmatch(r"[\w./-]*", value, re.ASCII)
    if name.startswith("-") or is_plain or not os.path.lexists(os.path.expanduser(value)):  # noqa: PTH111
        return argument
    return _quoted(name, value)


def _quoted(name: str, value: str) -> str:
    return f"{name}={QuotedString(value, Quote.double).with_quotes()}"


@contextmanager
def _reported(debugging: bool) -> Iterator[None]:
    with console.reported(debugging):
        try:
            yield
        except OverrideParseException as error:
            name, equals, value = error.override.partition("=")
            advice = f"try quotes: {shlex.quote(_quoted(name, value))}"
            cause = advice if equals else "a setting is written name=value"
            raise UsageError(f"{error.override} cannot be parsed; {cause}") from error
        except (HydraException, OmegaConfBaseException) as error:
            option = getattr(error, "full_key", None)
            raise UsageError(f"{option}: {error}" if option else str(error)) from error
