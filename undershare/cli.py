"""The commands. Whatever is wrong with a user's input ends as one line and a non-zero exit."""

import argparse
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

_PACKAGE = Path(__file__).parent
# The wheel carries the configs inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="undershare",
        description="Share less personal data.",
        epilog="example: undershare train data.path=posts.csv output=my-model",
    )
    parser.add_argument("command", choices=("train", "evaluate"))
    parser.add_argument("overrides", nargs=argparse.REMAINDER, help="see COMMAND --help")
    arguments = parser.parse_args()
    sys.argv[1:] = arguments.overrides
    run(arguments.command)


def run(command: str) -> None:
    """Compose `conf/<command>.yaml` with the command line, and run the chosen task."""

    debugging = "HYDRA_FULL_ERROR" in os.environ

    def launch(config: DictConfig) -> None:
        _quieten_libraries()
        with _reported(debugging):  # Hydra would add a line to an error that reached it.
            task = hydra.utils.get_method(config.task[command])
            task(config, Path(HydraConfig.get().runtime.output_dir))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its own errors instead of printing.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    os.umask(0o077)  # Checkpoints and logs, which libraries write, derive from personal data too.
    with _reported(debugging):
        hydra.main(str(CONFIGS), command, version_base="1.3")(launch)()


@contextmanager
def _reported(debugging: bool) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, HydraException, OmegaConfBaseException) as error:
        if debugging:
            raise
        sys.exit(f"error: {_one_line(error)}")
    except KeyboardInterrupt:
        sys.exit(130)


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, OverrideParseException):
        name, _, value = error.override.partition("=")
        return f"{error.override} cannot be parsed; try quotes: \"{name}='{value}'\""
    first = str(error).strip().partition("\n")[0]
    option = getattr(error, "full_key", None)
    return f"{option}: {first}" if option else first


def _quieten_libraries() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    warnings.filterwarnings("default", ".*stopped.* before converging")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
