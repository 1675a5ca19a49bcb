"""Running a `TokenModule` so that the same command resumes it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from lightning_fabric.utilities.exceptions import MisconfigurationException
from omegaconf import DictConfig, OmegaConf
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader

from token_mtl import TokenModule


def build_trainer(config: DictConfig, device: torch.device, checkpoint: Path) -> Trainer:
    saver = ModelCheckpoint(checkpoint.parent, checkpoint.stem, enable_version_counter=False)
    defaults = {
        "accelerator": device.type,
        "devices": [device.index or 0] if device.type == "cuda" else 1,
        "callbacks": [saver],
        "logger": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    overrides: Any = OmegaConf.to_container(config, resolve=True)
    try:
        return Trainer(**defaults | overrides)
    except (TypeError, MisconfigurationException) as error:
        raise ValueError(f"trainer: {error}") from error


def fit(trainer: Trainer, module: TokenModule, batches: Sequence[Any], checkpoint: Path) -> None:
    resume = checkpoint if checkpoint.exists() else None
    if resume:
        print(f"Resuming from {checkpoint}")
    loader = DataLoader(batches, batch_size=None, collate_fn=tuple)  # type: ignore[arg-type,var-annotated]
    trainer.fit(module, loader, ckpt_path=resume, weights_only=True)
