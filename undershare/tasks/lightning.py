"""Running `TokenModule`s so that the same command resumes them."""

import sys
from pathlib import Path
from typing import Any

import torch
from hydra.utils import instantiate
from lightning_fabric.utilities.exceptions import MisconfigurationException
from omegaconf import DictConfig, OmegaConf
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader

from token_mtl import TokenModule
from token_mtl.devices import fastest_dtype, pick_device


class Stages:
    """Fits one module after another, each with a checkpoint under the run's name."""

    def __init__(self, config: DictConfig, output: Path, run_name: str) -> None:
        self._config, self._output, self._run_name = config, output, run_name
        self._folder = output / "checkpoints"
        self._device = pick_device(config.device)
        overrides: Any = OmegaConf.to_container(config.trainer, resolve=True)
        self._overrides = {key: value for key, value in overrides.items() if value is not None}
        self._trainer(self._overrides)  # A mistyped setting is refused before the slow part.

    def fit(
        self,
        stage: str,
        module: TokenModule,
        train: DataLoader[Any],
        validation: DataLoader[Any] | None = None,
        configured: bool = True,
        half_precision: bool = False,
    ) -> dict[str, Any]:
        """Returns the module's summary. The `trainer` config applies if `configured`."""
        name = f"{self._run_name}-{stage}"
        checkpoint = self._folder / f"{name}.ckpt"
        half = half_precision and fastest_dtype(self._device) == torch.bfloat16
        settings: dict[str, Any] = {
            "callbacks": [ModelCheckpoint(self._folder, name, enable_version_counter=False)],
            "precision": "bf16-mixed" if half else "32-true",
        }
        if configured:
            logger = self._config.get("logger")
            settings |= self._overrides
            settings["logger"] = bool(logger) and instantiate(logger, save_dir=self._output)
        if checkpoint.exists():
            print(f"Resuming from {checkpoint}")
        resume = checkpoint if checkpoint.exists() else None
        self._trainer(settings).fit(module, train, validation, ckpt_path=resume, weights_only=True)
        if (summary := module.summary()) is None:
            raise ValueError(f"the trainer stopped early; to resume, use output={self._output}")
        return summary

    def discard_checkpoints(self) -> None:
        for checkpoint in self._folder.glob(f"{self._run_name}-*.ckpt"):
            checkpoint.unlink()
        if self._folder.is_dir() and not any(self._folder.iterdir()):
            self._folder.rmdir()

    def _trainer(self, settings: dict[str, Any]) -> Trainer:
        defaults: dict[str, Any] = {
            "accelerator": self._device.type,
            "devices": [self._device.index or 0] if self._device.type == "cuda" else 1,
            "max_epochs": -1,
            "num_sanity_val_steps": -1,
            "logger": False,
            "enable_progress_bar": sys.stderr.isatty(),
            "enable_model_summary": False,
        }
        try:
            return Trainer(**defaults | settings)
        except (TypeError, MisconfigurationException) as error:
            raise ValueError(f"trainer: {error}") from error
