"""The processes of a training run: torchrun's, or those that Lightning starts for it.

The launcher watches them, and stops all as soon as one fails.
"""

import os
import re
from collections.abc import Callable
from typing import Any

import torch
from omegaconf import DictConfig, ListConfig
from torch.distributed import is_torchelastic_launched

from token_mtl import ProcessGroup, pick_device
from undershare.errors import UsageError

Work = Callable[[ProcessGroup, torch.device], dict[str, Any]]

_MAX_PROCESSES = 256


def requested_devices(config: DictConfig) -> list[torch.device]:
    """The device of each process on this machine, from `device` and `trainer.devices`."""
    asked = config.trainer.get("devices")
    started = int(os.environ["LOCAL_WORLD_SIZE"]) if is_torchelastic_launched() else None
    if asked is None:
        asked = started or 1
    device = pick_device(config.device) if asked == 1 and not started else _untried(config.device)
    on_gpu = device.type == "cuda"
    if on_gpu and asked in (-1, "auto"):
        asked = torch.cuda.device_count()
    if on_gpu and isinstance(asked, ListConfig) and asked:
        indices = list(asked)
    elif type(asked) is int and 1 <= asked <= _MAX_PROCESSES:
        indices = [(device.index or 0) + offset for offset in range(asked)]
    else:
        expected = f"a number from 1 to {_MAX_PROCESSES}, or a list of GPUs"
        raise UsageError(f"trainer.devices must be {expected}, not {asked!r}")
    if started and started != len(indices):
        raise UsageError(f"trainer.devices is {asked}, but torchrun started {started} here")
    if not on_gpu:
        return [device] * len(indices)
    present = range(torch.cuda.device_count())  # Counting them touches none.
    if missing := [index for index in indices if index not in present]:
        raise UsageError(f"trainer.devices asks for GPU {missing[0]}, which is not there")
    return [torch.device("cuda", index) for index in indices]


def _untried(name: str | None) -> torch.device:
    """Trying a GPU would take memory on it, so each process tries only its own, later."""
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if re.fullmatch(r"cuda(:\d+)?", str(name)):
        return torch.device(name)
    return pick_device(name)


def run_in_processes(work: Work, devices: list[torch.device]) -> dict[str, Any]:
    """Run `work` in every process, and return this one's result, or that of the first it starts."""
    if is_torchelastic_launched():
        device = devices[int(os.environ["LOCAL_RANK"])]
        with ProcessGroup.join(device) as processes:
            return work(processes, device)
    if len(devices) == 1:
        return work(ProcessGroup(), devices[0])
    from undershare.posts.training.spawning import spawn  # noqa: PLC0415 (imports Lightning)

    return spawn(work, devices)
