"""Running `TokenModule`s so that the same command resumes them."""

import sys
from pathlib import Path
from typing import Any

import torch
from hydra.utils import instantiate
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from lightning_fabric.utilities.exceptions import MisconfigurationException
from omegaconf import DictConfig, OmegaConf
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.strategies import DDPStrategy
from torch.utils.data import DataLoader

from token_mtl import TokenModule
from token_mtl.devices import fastest_dtype
from undershare.errors import UsageError
from undershare.posts.training.processes import Place

_PRECISIONS = ("32-true", "bf16-mixed", "16-mixed")
_NOT_TO_SET = ("accelerator", "num_nodes", "strategy", "use_distributed_sampler")


class Stages:
    """Fits one module after another, each with a checkpoint of its own."""

    def __init__(self, config: DictConfig, output: Path, place: Place) -> None:
        self._logger, self._output = config.get("logger"), output
        self._folder, self._checkpoints = output / "checkpoints", list[Path]()
        self._place, self.team = place, place.team
        overrides: Any = OmegaConf.to_container(config.trainer, resolve=True)
        self._overrides = {key: value for key, value in overrides.items() if value is not None}
        self._overrides.pop("devices", None)
        for name in self._overrides.keys() & _NOT_TO_SET:
            raise UsageError(f"trainer.{name} follows from device, trainer.devices and torchrun")
        self._precision = self._overrides.pop("precision", None)
        if self._precision not in (None, *_PRECISIONS):
            raise UsageError(f"trainer.precision must be one of {', '.join(_PRECISIONS)}")
        self._trainer(self._overrides)  # A mistyped setting is refused before the slow part.

    def fit(
        self,
        name: str,
        module: TokenModule,
        train: DataLoader[Any],
        validation: DataLoader[Any] | None = None,
        last: bool = True,
    ) -> dict[str, Any]:
        """Returns the module's summary. The `trainer` and `logger` configs apply to the `last`.

        `name` must change with whatever shapes the result, as a checkpoint of that name resumes.
        """
        checkpoint = self._folder / f"{name}.ckpt"
        self._checkpoints.append(checkpoint)
        settings: dict[str, Any] = {
            "callbacks": [ModelCheckpoint(self._folder, name, enable_version_counter=False)],
            "precision": self._precision_for(module),
        }
        if last:
            logger = bool(self._logger) and instantiate(self._logger, save_dir=self._output)
            settings |= self._overrides | {"logger": logger}
        resume = checkpoint if all(self.team.gather(checkpoint.exists())) else None
        if resume:
            print(f"Resuming from {checkpoint}")
        try:
            self._trainer(settings).fit(
                module, train, validation, ckpt_path=resume, weights_only=True
            )
        except MisconfigurationException as error:
            raise UsageError(f"trainer: {error}") from error
        if (summary := module.summary()) is None:
            raise UsageError(f"the trainer stopped early; to resume, use output={self._output}")
        return summary

    def discard_checkpoints(self) -> None:
        for checkpoint in self._checkpoints:
            checkpoint.unlink(missing_ok=True)
        if self._folder.is_dir() and not any(self._folder.iterdir()):
            self._folder.rmdir()

    def _precision_for(self, module: TokenModule) -> str:
        """Half precision is for a network under the head; the head itself never uses it."""
        if not any(p.requires_grad for p in module.network.parameters()):
            return "32-true"
        half = fastest_dtype(self._place.device) == torch.bfloat16
        return self._precision or ("bf16-mixed" if half else "32-true")

    def _trainer(self, settings: dict[str, Any]) -> Trainer:
        devices, kind = self._place.devices, self._place.device.type
        defaults: dict[str, Any] = {
            "accelerator": kind,
            "devices": [card.index for card in devices] if kind == "cuda" else len(devices),
            "max_epochs": -1,
            "num_sanity_val_steps": -1,
            "deterministic": "warn" if kind == "cuda" else None,
            "logger": False,
            "enable_progress_bar": sys.stderr.isatty(),
            "enable_model_summary": False,
        }
        if self.team.size > 1:
            defaults["strategy"] = DDPStrategy(cluster_environment=_Started(self._place))
            defaults["num_nodes"] = self.team.size // len(devices)
            defaults["use_distributed_sampler"] = False
        try:
            return Trainer(**defaults | settings)
        except (TypeError, MisconfigurationException) as error:
            raise UsageError(f"trainer: {error}") from error


class _Started(LightningEnvironment):
    """Tells Lightning of processes that run already."""

    def __init__(self, place: Place) -> None:
        super().__init__()
        self._node_rank, self._local_rank = divmod(place.team.rank, len(place.devices))

    @property
    def creates_processes_externally(self) -> bool:
        return True

    def local_rank(self) -> int:
        return self._local_rank

    def node_rank(self) -> int:
        return self._node_rank

    def teardown(self) -> None:
        """The processes go on to the next stage."""
