"""Several processes on one training run: started here for `trainer.devices`, or by torchrun.

Lightning would start them too late to share the encoder's work, and by running the command line
again, which repeats a whole sweep.
"""

import atexit
import io
import os
import socket
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from hydra.utils import get_method
from omegaconf import DictConfig, ListConfig
from torch import distributed
from torch.multiprocessing.spawn import ProcessException, start_processes

from token_mtl.devices import pick_device
from token_mtl.solver.team import Team
from undershare import console
from undershare.errors import UsageError

_MAX_PROCESSES = 256
_PATIENCE = timedelta(hours=6)  # The others wait while one solves alone.
_SECONDS_TO_FAIL = 5


@dataclass(frozen=True)
class Place:
    """Where one process stands. `devices` has one for each process on its machine."""

    team: Team
    devices: list[torch.device]

    @property
    def device(self) -> torch.device:
        return self.devices[self.team.rank % len(self.devices)]


@contextmanager
def joined(config: DictConfig, output: Path) -> Iterator[Place]:
    """Every process of the run goes through this block, and only the first is heard."""
    devices = _devices(config)
    with ExitStack() as stack:
        if distributed.is_torchelastic_launched() and not distributed.is_initialized():
            _connect(devices[int(os.environ["LOCAL_RANK"])])
            atexit.register(distributed.destroy_process_group)
        elif len(devices) > 1 and not distributed.is_initialized():
            stack.enter_context(_others_started(config, output, devices))
        place = Place(Team.current(), devices)
        if place.team.rank:
            stack.enter_context(redirect_stdout(io.StringIO()))
            stack.enter_context(warnings.catch_warnings(action="ignore"))
        yield place


def _devices(config: DictConfig) -> list[torch.device]:
    device, asked = pick_device(config.device), config.trainer.get("devices")
    started = distributed.is_torchelastic_launched() and int(os.environ["LOCAL_WORLD_SIZE"])
    if asked is None:
        asked = started or 1
    if device.type == "cuda" and asked in (-1, "auto"):
        asked = torch.cuda.device_count()
    if device.type == "cuda" and isinstance(asked, ListConfig) and asked:
        devices = [pick_device(f"cuda:{card}") for card in asked]
    elif type(asked) is not int or not 1 <= asked <= _MAX_PROCESSES:
        expected = f"a number from 1 to {_MAX_PROCESSES}, or a list of CUDA cards"
        raise UsageError(f"trainer.devices must be {expected}, not {asked!r}")
    elif device.type == "cuda":
        devices = [pick_device(f"cuda:{(device.index or 0) + i}") for i in range(asked)]
    else:
        devices = [device] * asked
    if started and started != len(devices):
        raise UsageError(f"trainer.devices is {asked}, but torchrun started {started} here")
    return devices


@contextmanager
def _others_started(
    config: DictConfig, output: Path, devices: list[torch.device]
) -> Iterator[None]:
    """This process becomes the first, so its results and errors need no passing on."""
    threads = torch.get_num_threads()
    with TemporaryDirectory() as folder, ExitStack() as stack:
        meeting = Path(folder, "meeting").as_uri(), devices, max(1, threads // len(devices))
        others = start_processes(_other, (config, output, *meeting), len(devices) - 1, join=False)
        stack.callback(torch.set_num_threads, threads)
        try:
            _meet(0, *meeting)
            stack.callback(distributed.destroy_process_group)
            try:
                yield
            except RuntimeError:  # A broken connection is how another's failure shows here.
                others.join(_SECONDS_TO_FAIL)
                raise
            while not others.join():
                pass
        except ProcessException as error:
            cause = str(error).strip().splitlines()[-1]
            raise ChildProcessError(f"another process of this run failed: {cause}") from error
        finally:
            for process in others.processes:
                process.kill()
                process.join()


def _other(index: int, config: DictConfig, output: Path, *meeting: Any) -> None:
    console.prepare()
    _meet(index + 1, *meeting)
    get_method(config.task.train)(config, output)
    distributed.destroy_process_group()
    # Gloo's threads can outlive the group, and abort a finished process as Python shuts down.
    atexit.register(os._exit, 0)


def _meet(rank: int, address: str, devices: list[torch.device], threads: int) -> None:
    torch.set_num_threads(threads)
    for backend in ("GLOO", "NCCL"):  # Listen on the loopback interface alone.
        os.environ.setdefault(f"{backend}_SOCKET_IFNAME", socket.if_indextoname(1))
    _connect(devices[rank], init_method=address, rank=rank, world_size=len(devices))


def _connect(device: torch.device, **how: Any) -> None:
    if device.type == "cuda":
        torch.cuda.set_device(device)
    backend = distributed.get_default_backend_for_device(device)
    distributed.init_process_group(backend, timeout=_PATIENCE, **how)
