"""The commonest kind of sentence encoder, BERT with mean pooling, straight from its files.

That spares the seconds that importing transformers takes, and lets `PackedBert` run it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from huggingface_hub import try_to_load_from_cache
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from token_mtl.encoders.packed_bert import PackedBert
from token_mtl.encoders.tuning import apply_tuning
from token_mtl.encoders.windows import WindowTokenizer

_NEEDED = "modules.json", "config.json", "model.safetensors", "tokenizer.json"


@dataclass(frozen=True)
class BertFiles:
    folder: Path
    config: dict[str, Any]
    token_limit: int
    normalises: bool

    @classmethod
    def find(cls, name: str) -> Self | None:
        """None unless the model is on this disk, and is known to be nothing more than that."""
        listing = Path(name, _NEEDED[0]) if Path(name).is_dir() else _cached(name, _NEEDED[0])
        if listing is None or not all(listing.with_name(file).is_file() for file in _NEEDED):
            return None
        folder = listing.parent
        kinds = [module["type"].rpartition(".")[2] for module in _settings(listing)]
        config, words = (
            _settings(folder / "config.json"),
            _settings(folder / "tokenizer_config.json"),
        )
        wrapper = _settings(folder / "sentence_bert_config.json")
        pooling = _settings(folder / "1_Pooling" / "config.json")
        modes = [f"{key}={x}" for key, x in pooling.items() if x and key.startswith("pooling_mode")]
        plain = (
            kinds in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
            and modes in (["pooling_mode=mean"], ["pooling_mode_mean_tokens=True"])
            and config.get("architectures") == ["BertModel"]
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not config.get("is_decoder")
            and not wrapper.get("do_lower_case")
            and not _settings(folder / "config_sentence_transformers.json").get(
                "default_prompt_name"
            )
        )
        if not plain:
            return None
        positions = config["max_position_embeddings"]
        limit = wrapper.get("max_seq_length") or words.get("model_max_length", positions)
        return cls(folder, config, min(limit, positions), "Normalize" in kinds)


class PlainBert:
    def __init__(
        self,
        files: BertFiles,
        device: torch.device,
        dtype: torch.dtype,
        tuned: Mapping[str, Tensor],
    ) -> None:
        weights = safetensors.torch.load_file(files.folder / "model.safetensors")
        apply_tuning(weights, tuned)
        self._network = PackedBert(
            {k: w.to(device, dtype) for k, w in weights.items()}, files.config
        )
        self._normalises = files.normalises
        self.width: int = files.config["hidden_size"]
        own = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self.tokenizer = WindowTokenizer(own, files.token_limit)

    def embed(self, blocks: Sequence[Tensor]) -> Tensor:
        """Map blocks of token ids, each (texts, length), to embeddings (all texts, width)."""
        means = torch.cat([states.mean(1, dtype=torch.float32) for states in self._network(blocks)])
        return functional.normalize(means) if self._normalises else means


def _cached(name: str, file: str) -> Path | None:
    try:
        found = try_to_load_from_cache(name, file)
    except ValueError:  # not a hub name
        return None
    return Path(found) if isinstance(found, str) else None


def _settings(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.is_file() else {}
