"""A Lightning `Trainer` for one process of a run, on that process's own device."""

import sys
from collections.abc import Mapping
from typing import Any

import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from pytorch_lightning import Trainer

from token_mtl.errors import TokenError
from token_mtl.processes import ProcessGroup


def build_trainer(
    settings: Mapping[str, Any], device: torch.device, processes: ProcessGroup
) -> Trainer:
    """`settings` are arguments of `Trainer`, and replace the defaults that suit `TokenModule`."""
    defaults: dict[str, Any] = {
        "accelerator": device.type,
        "devices": [device.index or 0] if device.type == "cuda" else 1,
        "num_nodes": processes.size,
        "strategy": "ddp" if processes.size > 1 else "auto",
        "plugins": [_RunningProcesses(processes)],
        "use_distributed_sampler": False,
        "max_epochs": -1,
        "num_sanity_val_steps": -1,
        "logger": False,
        "enable_autolog_hparams": False,  # The run logs its settings once, for all its stages.
        "enable_checkpointing": "callbacks" in settings,
        "enable_progress_bar": sys.stderr.isatty(),
        "enable_model_summary": False,
    }
    try:
        return Trainer(**defaults | dict(settings))
    except (TypeError, ValueError, MisconfigurationException) as error:
        raise TokenError(f"trainer: {error}") from error


class _RunningProcesses(LightningEnvironment):
    """Shows Lightning each rank as a node with one device, whatever started it.

    Lightning then starts no process, touches no other rank's GPU, and does not take the variables
    of a cluster's scheduler, such as SLURM_NTASKS, for a description of this run.
    """

    def __init__(self, processes: ProcessGroup) -> None:
        super().__init__()
        self._rank = processes.rank
        self.set_global_rank(processes.rank)

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def local_rank(self) -> int:
        return 0

    def node_rank(self) -> int:
        return self._rank

    def teardown(self) -> None:
        """The processes go on to the next stage."""
