"""Starting a process for each of `trainer.devices`, with Lightning's launcher."""

import atexit
import os
import socket
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.strategies.ddp import DDPStrategy
from torch.multiprocessing.spawn import ProcessExitedException, ProcessRaisedException

from token_mtl import ProcessGroup, TokenError
from undershare import console
from undershare.errors import UsageError

Work = Callable[[ProcessGroup, torch.device], dict[str, Any]]

_MISTAKE = "mistake"  # a file for a user's error, as the launcher passes on only a traceback


def spawn(work: Work, devices: list[torch.device]) -> dict[str, Any]:
    """The first process's result.

    The processes are spawned with `work` pickled. Lightning's usual way is to run the command line
    again, which would repeat a whole sweep.
    """
    strategy = _LaunchOnly(start_method="spawn", cluster_environment=LightningEnvironment())
    # On the CPU accelerator the launcher touches no GPU. Each process takes its own.
    fabric = Fabric(accelerator="cpu", devices=len(devices), strategy=strategy)
    with TemporaryDirectory() as folder:
        mistake = Path(folder, _MISTAKE)
        try:
            result: Any = fabric.launch(_run, work, devices, Path(folder))  # type: ignore[arg-type]
        except ProcessExitedException as error:
            raise ChildProcessError(f"a process of this run failed: {error}") from error
        except ProcessRaisedException as error:
            if not mistake.is_file():
                raise
            raise UsageError(mistake.read_text("utf-8")) from error
    return dict(result)


class _LaunchOnly(DDPStrategy):
    def setup_environment(self) -> None:
        """Lightning would join the processes through a port that is open to the network."""


def _run(fabric: Fabric, work: Work, devices: list[torch.device], folder: Path) -> dict[str, Any]:
    console.prepare()
    for backend in ("GLOO", "NCCL"):  # Listen on the loopback interface alone.
        os.environ.setdefault(f"{backend}_SOCKET_IFNAME", socket.if_indextoname(1))
    rank = fabric.local_rank
    address = (folder / "rendezvous").as_uri()
    rendezvous = {"init_method": address, "rank": rank, "world_size": len(devices)}
    with ProcessGroup.join(devices[rank], **rendezvous) as processes:
        try:
            result = work(processes, devices[rank])
        except (UsageError, TokenError, OSError) as error:
            (folder / _MISTAKE).write_text(str(error), "utf-8")
            raise
    # Gloo's threads can outlive the group, and abort a finished process as Python shuts down.
    atexit.register(os._exit, 0)
    return result
