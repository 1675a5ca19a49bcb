"""Repositories on the Hugging Face Hub. This module is the package's only use of the network.

A repository that is whole in the Hub's cache is used without any request. Its weights are
downloaded last, so a download that was interrupted leaves none, and the next use finishes it.
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import constants

from token_mtl.errors import TokenError

_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(@[\w.-]+)?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}")
_SETTINGS = ["*.json", "*.txt", "*.model", "*.jinja"]
_WEIGHTS_OF_SUBMODULES = ["*/model.safetensors", "*/pytorch_model.bin"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "coreml/*"]
_WEIGHTS_BY_PREFERENCE = "model*.safetensors", "pytorch_model*.bin"


def is_repository_name(name: str) -> bool:
    """Whether it has the form `owner/name`, perhaps with `@revision`, or just `name`."""
    return bool(_NAME.fullmatch(name))


def is_commit(revision: str) -> bool:
    """Whether the revision is a full commit hash, whose files never change."""
    return bool(_COMMIT.fullmatch(revision))


def cached(name: str, is_whole: Callable[[Path], bool]) -> Path | None:
    """The folder of `owner/name[@revision]` in the cache. It is named after its commit.

    This reads the cache's documented layout, as importing the Hub's client would add a tenth to
    the time of `undershare check`.
    """
    repository, _, revision = name.partition("@")
    root = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    reference = root / "refs" / (revision or "main")
    if reference.is_file():
        folders = [root / "snapshots" / reference.read_text().strip()]
    elif revision:
        folders = [root / "snapshots" / revision]
    else:  # A download by commit leaves no reference.
        folders = sorted(root.glob("snapshots/*"), key=lambda x: x.stat().st_mtime, reverse=True)
    return next(filter(is_whole, folders), None)


def download(name: str, is_whole: Callable[[Path], bool]) -> Path:
    """Fetch whichever files of `owner/name[@revision]` the cache lacks, and return their folder."""
    from huggingface_hub import snapshot_download  # noqa: PLC0415 (slow, and rarely needed)

    repository, _, revision = name.partition("@")
    if sys.stderr and sys.stderr.isatty():  # A command would otherwise seem to hang.
        print(f"Downloading {repository} from the Hugging Face Hub, once", file=sys.stderr)
    try:
        folder = Path(
            snapshot_download(
                repository,
                revision=revision or None,
                allow_patterns=_SETTINGS + _WEIGHTS_OF_SUBMODULES,
                ignore_patterns=_OTHER_RUNTIMES,
            )
        )
        for weights in _WEIGHTS_BY_PREFERENCE:
            snapshot_download(repository, revision=folder.name, allow_patterns=weights)
            if is_whole(folder):
                return folder
    except Exception as error:  # The client passes on the errors of each of its transports.
        raise TokenError(f"{name!r} could not be downloaded: {_advice(error)}") from error
    raise TokenError(f"{name!r} lacks some files of a model, even after downloading it")


def _advice(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return f"{error.strerror} in {constants.HF_HUB_CACHE}"
    return (
        "check the name, and connect to the internet for this one download. "
        "If it was interrupted, the next run finishes it"
    )
