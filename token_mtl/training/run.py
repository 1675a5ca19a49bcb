"""Where and how `Detector.fit` runs Lightning: checkpoints, logging and processes."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from torch.utils.data import DataLoader

from token_mtl.devices import fastest_dtype
from token_mtl.errors import TokenError
from token_mtl.processes import SINGLE_PROCESS, ProcessGroup

if TYPE_CHECKING:  # Lightning takes seconds to import, and small fits do without it.
    from pytorch_lightning import Trainer
    from pytorch_lightning.loggers import Logger

    from token_mtl.training.module import TokenModule

_PRECISIONS = ("32-true", "bf16-mixed", "16-mixed")
_NOT_TO_SET = ("accelerator", "devices", "num_nodes", "strategy", "use_distributed_sampler")


@dataclass
class TrainingRun:
    """Checkpoints, a logger and several processes for `Detector.fit`.

    Args:
        output: A folder. Checkpoints are written in it under `checkpoints`, and a fit of the same
            data with the same settings resumes from them.
        trainer: Arguments of Lightning's `Trainer`, for the last stage of training.
        logger: Any of Lightning's loggers. It gets the solver's settings, the objective of each
            round, and the gradient solver's losses.
        settings: Others for the logger to record.
        processes: If there are several, each must call `Detector.fit` with the same data.
    """

    output: str | PathLike[str] | None = None
    trainer: Mapping[str, Any] = field(default_factory=dict)
    logger: "Logger | None" = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    processes: ProcessGroup = SINGLE_PROCESS
    _checkpoints: list[Path] = field(default_factory=list, init=False, repr=False)

    def __post_init__(self) -> None:
        self.trainer = {name: value for name, value in self.trainer.items() if value is not None}
        if self.trainer.get("max_epochs") == -1:  # the default
            del self.trainer["max_epochs"]
        if refused := [name for name in _NOT_TO_SET if name in self.trainer]:
            raise TokenError(f"trainer.{refused[0]} follows from the device and the processes")
        if self.trainer.get("precision", _PRECISIONS[0]) not in _PRECISIONS:
            raise TokenError(f"trainer.precision must be one of {', '.join(_PRECISIONS)}")
        if self.trainer:  # A mistyped setting is refused before the slow part.
            self._build_trainer(self.trainer, torch.device("cpu"))

    @property
    def needs_lightning(self) -> bool:
        """Whether anything but checkpoints is asked for, or there is a checkpoint to resume."""
        resumable = self._folder is not None and self._folder.is_dir()
        return bool(self.trainer or self.logger or self.processes.size > 1 or resumable)

    def log_settings(self, settings: Mapping[str, Any]) -> None:
        if self.logger:
            self.logger.log_hyperparams({**settings, **self.settings})

    def log_scores(self, scores: Mapping[str, float]) -> None:
        """Record the final scores, and close the log."""
        if self.logger:
            self.logger.log_metrics(dict(scores), step=0)
            self.logger.finalize("success")

    def fit(
        self,
        name: str,
        module: "TokenModule",
        loaders: list[DataLoader[Any]],
        device: torch.device,
        last_stage: bool = True,
    ) -> dict[str, Any]:
        """Fit one stage, and return the module's summary.

        `name` must change with whatever shapes the result, as a checkpoint of that name resumes.
        """
        from lightning_fabric.utilities.exceptions import MisconfigurationException  # noqa: PLC0415
        from pytorch_lightning.callbacks import ModelCheckpoint  # noqa: PLC0415

        settings = dict(self.trainer) if last_stage else {}
        settings["precision"] = self._precision(module, device)
        settings["logger"] = self.logger or False
        resume = None
        if self._folder:
            saver = ModelCheckpoint(self._folder, name, enable_version_counter=False)
            settings["callbacks"] = [saver, *settings.get("callbacks", [])]
            self._checkpoints.append(checkpoint := self._folder / f"{name}.ckpt")
            if all(self.processes.gather(checkpoint.exists())):
                resume = checkpoint
        if resume and self.processes.rank == 0:
            print(f"Resuming from {resume}")
        try:
            with _deterministic(device):
                trainer = self._build_trainer(settings, device)
                trainer.fit(module, *loaders, ckpt_path=resume, weights_only=True)  # type: ignore[arg-type,misc]
        except MisconfigurationException as error:
            raise TokenError(f"trainer: {error}") from error
        if (summary := module.summary()) is None:
            advice = f"; to resume, use output={self.output}" if self.output else ""
            raise TokenError(f"the trainer stopped early{advice}")
        return summary

    def discard_checkpoints(self) -> None:
        """Delete this run's checkpoints, once the model is saved."""
        for checkpoint in self._checkpoints:
            checkpoint.unlink(missing_ok=True)
        if self._folder and self._folder.is_dir() and not any(self._folder.iterdir()):
            self._folder.rmdir()

    @property
    def _folder(self) -> Path | None:
        return None if self.output is None else Path(self.output) / "checkpoints"

    def _precision(self, module: "TokenModule", device: torch.device) -> str:
        """Half precision is for a network under the head; the head itself never uses it."""
        if not any(p.requires_grad for p in module.network.parameters()):
            return "32-true"
        fastest = "bf16-mixed" if fastest_dtype(device) == torch.bfloat16 else "32-true"
        return str(self.trainer.get("precision", fastest))

    def _build_trainer(self, settings: Mapping[str, Any], device: torch.device) -> "Trainer":
        from token_mtl.training.trainer import build_trainer  # noqa: PLC0415

        return build_trainer(settings, device, self.processes)


@contextmanager
def _deterministic(device: torch.device) -> Iterator[None]:
    """On a GPU, the same seed gives the same result only with torch's deterministic kernels."""
    before = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    if device.type == "cuda" and not before:
        torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warn_only)
