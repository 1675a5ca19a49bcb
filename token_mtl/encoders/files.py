"""Finding an encoder's files, in a folder or in the Hugging Face cache."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from token_mtl import hub
from token_mtl.errors import TokenError

_WEIGHTS = "model.safetensors", "pytorch_model.bin"
_VOCABULARIES = "tokenizer.json", "vocab.*", "*.model"


@dataclass(frozen=True)
class Source:
    """A folder's full path, or a name on the Hub with a commit."""

    name: str
    revision: str | None = None

    @classmethod
    def find(cls, model: str) -> Self:
        """A name without a commit is resolved to the cached one, after a download if need be."""
        path = Path(model).expanduser()
        if model and path.is_dir():
            return cls(str(path.resolve()))
        if not hub.is_repository_name(model):
            raise TokenError(f"encoder {model!r} is neither a folder nor a Hugging Face name")
        if hub.is_commit(model.partition("@")[2]):
            return cls(*model.split("@"))
        # sentence-transformers lets its own models be named without their owner.
        name, folder = _fetch(
            [model] if "/" in model else [f"sentence-transformers/{model}", model]
        )
        return cls(name.partition("@")[0], folder.name)

    def folder(self) -> Path:
        return _fetch([str(self)])[1] if self.revision else Path(self.name)

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name


def read_settings(path: Path) -> Any:
    """The content of one of an encoder's JSON files. They are optional, so a missing one is {}."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise damaged(path) from error


def damaged(path: Path) -> TokenError:
    return TokenError(f"{path}: this encoder cannot be read; if it is damaged, download it again")


def _fetch(names: list[str]) -> tuple[str, Path]:
    """The first of the names that is cached, or else that can be downloaded, and its folder."""
    for name in names:
        if folder := hub.cached(name, _is_whole):
            return name, folder
    for name in names:
        try:
            return name, hub.download(name, _is_whole)
        except TokenError as error:
            failure = error
    raise TokenError(f"encoder {failure}") from failure


def _is_whole(folder: Path) -> bool:
    """Another program's download may have stopped at any file, so every module is looked for."""
    modules = read_settings(folder / "modules.json") or [{"path": "", "type": "Transformer"}]
    return all(_module_is_whole(folder / module["path"], module["type"]) for module in modules)


def _module_is_whole(folder: Path, class_name: str) -> bool:
    match class_name.rpartition(".")[2]:
        case "Normalize":
            return True
        case "Transformer":
            has_config = _holds(folder, "config.json")
            return has_config and _holds(folder, *_VOCABULARIES) and _has_weights(folder)
        case "StaticEmbedding":
            return _holds(folder, *_VOCABULARIES) and _has_weights(folder)
        case "Dense":
            return _holds(folder, "config.json") and _has_weights(folder)
        case "Router":
            routes = read_settings(folder / "router_config.json").get("types", {})
            return bool(routes) and all(_module_is_whole(folder / x, routes[x]) for x in routes)
        case _:
            return _holds(folder, "*.json")


def _has_weights(folder: Path) -> bool:
    for name in _WEIGHTS:
        shards = read_settings(folder / f"{name}.index.json").get("weight_map", {}).values()
        if all((folder / file).is_file() for file in set(shards) or [name]):
            return True
    return False


def _holds(folder: Path, *patterns: str) -> bool:
    return any(file.is_file() for pattern in patterns for file in folder.glob(pattern))
