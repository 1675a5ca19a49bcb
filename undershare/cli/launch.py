"""Running a task under Hydra."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, OverrideParseException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from undershare import console
from undershare.errors import UsageError

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the configs inside the package; a checkout has them beside it.
CONFIGS = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def run(command: str) -> None:
    """Compose `conf/<command>.yaml` with the command line, and run the chosen task."""
    debugging = console.DEBUGGING  # A sweep's workers inherit the variable that is set below.

    def launch(config: DictConfig) -> None:
        console.prepare()
        with _reported(debugging):  # Hydra would add a line to an error that reached it.
            task = hydra.utils.get_method(config.task[command])
            task(config, Path(HydraConfig.get().runtime.output_dir))

    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises its own errors instead of printing.
    console.prepare()
    with _reported(debugging):
        hydra.main(str(CONFIGS), command, version_base="1.3")(launch)()


@contextmanager
def _reported(debugging: bool) -> Iterator[None]:
    with console.reported(debugging):
        try:
            yield
        except OverrideParseException as error:
            name, _, value = error.override.partition("=")
            cause = f"{error.override} cannot be parsed; try quotes: \"{name}='{value}'\""
            raise UsageError(cause) from error
        except (HydraException, OmegaConfBaseException) as error:
            option = getattr(error, "full_key", None)
            raise UsageError(f"{option}: {error}" if option else str(error)) from error
