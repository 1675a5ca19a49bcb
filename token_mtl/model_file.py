"""The saved model: one safetensors file, with its description as JSON in the header."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import safetensors.torch
from boltons.fileutils import atomic_save
from safetensors import SafetensorError, safe_open
from torch import Tensor

from token_mtl.errors import TokenError

MODEL_FILE = "model.safetensors"
VERSION = 1

_KEY = "token_mtl"


def write(folder: Path, description: dict[str, Any], tensors: dict[str, Tensor]) -> None:
    header = json.dumps({"version": VERSION, **description})
    contiguous = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(folder / MODEL_FILE), file_perms=0o600, overwrite_part=True) as file:
        file.write(safetensors.torch.save(contiguous, {_KEY: header}))


@contextmanager
def read(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """The description and the tensors. A part found missing in the block is reported as damage."""
    path = folder if folder.is_file() else folder / MODEL_FILE
    if not path.is_file():
        raise FileNotFoundError(f"{folder}: there is no {MODEL_FILE} here")
    try:
        with safe_open(path, "pt") as file:
            description = json.loads(file.metadata()[_KEY])
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if description["version"] != VERSION:
            raise TokenError(f"{path}: format {description['version']} needs a newer undershare")
        yield description, tensors
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise TokenError(f"{path}: not a TOKEN model, or damaged") from error
