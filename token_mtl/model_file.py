"""The saved model: one safetensors file, with its description as JSON in the header.

Format 2 adds a checksum, and the revision of the encoder. Format 1 is still read.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import safetensors.torch
import torch
from boltons.fileutils import atomic_save
from safetensors import SafetensorError, safe_open
from torch import Tensor

from token_mtl import hub
from token_mtl.errors import TokenError

MODEL_FILE = "model.safetensors"
VERSION = 2

_KEY = "token_mtl"


class Contents(NamedTuple):
    """A model as plain JSON values and named tensors."""

    description: dict[str, Any]
    tensors: dict[str, Tensor]

    def checksum(self) -> str:
        """SHA-256 of the description, and of each tensor's name, type, shape and values."""
        digest = sha256(json.dumps(self.description).encode())
        for name, tensor in sorted(self.tensors.items()):
            digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
            digest.update(tensor.detach().cpu().flatten().view(torch.uint8).numpy().data)
        return digest.hexdigest()

    def __reduce__(self) -> tuple[Any, ...]:
        # Tensors pickle with their addresses, which would give each pickle another hash.
        return _unpickle, (json.dumps(self.description), _serialise(self.tensors))


def write(folder: Path, contents: Contents) -> None:
    """Replace the folder's model in one step, with a file that only its owner can read."""
    header = {"version": VERSION, "checksum": contents.checksum(), **contents.description}
    path, part = folder / MODEL_FILE, f".{MODEL_FILE}.{uuid4().hex}.part"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with atomic_save(str(path), file_perms=0o600, part_file=part) as file:
            file.write(_serialise(contents.tensors, {_KEY: json.dumps(header)}))
    except OSError as error:
        (folder / part).unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error


def locate(name: str | PathLike[str]) -> Path:
    """The model's file, given that file, its folder, or a Hugging Face repository.

    Only a string of the form `owner/name` is taken for a repository, and only if there is no
    folder `owner` here. A mistyped path is thus rarely sent to the Hub.
    """
    path = Path(name).expanduser()
    if isinstance(name, str) and hub.is_repository_name(name) and not path.parent.exists():
        path = hub.cached(name, _holds_model) or _download(name)
    if not path.is_file() and not _holds_model(path):
        raise FileNotFoundError(f"{name}: there is no {MODEL_FILE} here")
    return path if path.is_file() else path / MODEL_FILE


@contextmanager
def read(path: Path) -> Iterator[Contents]:
    """The file's contents. A part that the block finds missing is reported as damage."""
    try:
        with safe_open(path, "pt") as file:
            description = json.loads(file.metadata()[_KEY])
            # Copies, because the file is mapped into memory and may be overwritten later.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        version, checksum = description.pop("version"), description.pop("checksum", None)
        if version > VERSION:
            raise TokenError(f"{path}: format {version} needs a newer undershare")
        contents = Contents(description, tensors)
        whole = _is_plausible(contents) if version == 1 else checksum == contents.checksum()
        if not whole:
            raise TokenError(f"{path}: the model is damaged; copy it again, or train it again")
        yield contents
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise TokenError(f"{path}: not a TOKEN model, or damaged") from error


def _is_plausible(contents: Contents) -> bool:
    """Format 1 has no checksum. This looks for values that no training gives."""
    description, tensors = contents
    L, S = tensors["head.L"], tensors["head.S"]
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        return False
    if not all((tensors[f"calibration.{x}"] > 0).all() for x in ("width", "slope", "thresholds")):
        return False
    # Of an encoder's fine-tuned matrices, only the `up` factors start at zero, and all together.
    tuned = [x for x in tensors if x.startswith("features.") and tensors[x].ndim == 2]
    zeroed = {name for name in tuned if not tensors[name].any()}
    if zeroed and zeroed != {name for name in tuned if name.endswith(".up")}:
        return False
    if not L.any() or not S.any():
        return _learned_nothing(tensors)  # Penalties can remove every latent feature.
    # The first rows of L weigh the embedding. Only a feature that never varies has a row of zeros.
    encoder = description["features"].get("encoder")
    return not encoder or bool(L[: len(encoder["probe"])].any(dim=1).all())


def _learned_nothing(tensors: dict[str, Tensor]) -> bool:
    """Whether the calibration is that of a model which learned nothing from its features."""
    return bool(
        tensors["head.intercept"].any() and (tensors["calibration.thresholds"] == 0.5).all()
    )


def _holds_model(folder: Path) -> bool:
    return (folder / MODEL_FILE).is_file()


def _download(name: str) -> Path:
    try:
        return hub.download(name, _holds_model)
    except TokenError as error:
        raise TokenError(f"there is no folder {name}, and the repository {error}") from error


def _serialise(tensors: dict[str, Tensor], header: dict[str, str] | None = None) -> bytes:
    contiguous = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(contiguous, header)


def _unpickle(description: str, tensors: bytes) -> Contents:
    return Contents(json.loads(description), safetensors.torch.load(tensors))
