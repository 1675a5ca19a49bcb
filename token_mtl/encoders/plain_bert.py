"""The commonest sentence encoders, BERT and XLM-RoBERTa with pooling, straight from their files.

That saves the seconds that importing transformers takes, and lets `PackedBert` run them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor
from torch.nn import functional

from token_mtl.encoders.batches import Block
from token_mtl.encoders.files import damaged, read_settings
from token_mtl.encoders.packed_bert import PackedBert, first_position
from token_mtl.encoders.tuning import Weights, apply_tuning
from token_mtl.encoders.windows import WindowTokenizer

_NEEDED = "modules.json", "config.json", "model.safetensors", "tokenizer.json"
_POOLING = {
    "pooling_mode=mean": "mean",
    "pooling_mode_mean_tokens=True": "mean",
    "pooling_mode=cls": "cls",
    "pooling_mode_cls_token=True": "cls",
}


@dataclass(frozen=True)
class BertFiles:
    """What a plain encoder's folder says about it."""

    folder: Path
    config: dict[str, Any]
    token_limit: int
    pooling: str
    normalises: bool

    @classmethod
    def read(cls, folder: Path, pooling: str | None = None) -> Self | None:
        """None unless `PlainBert` is known to compute what sentence-transformers would."""
        if not all((folder / file).is_file() for file in _NEEDED):
            return None
        kinds = [x["type"].rpartition(".")[2] for x in read_settings(folder / "modules.json")]
        config = read_settings(folder / "config.json")
        wrapper = read_settings(folder / "sentence_bert_config.json")
        prompts = read_settings(folder / "config_sentence_transformers.json")
        pooler = read_settings(folder / "1_Pooling" / "config.json")
        modes = [f"{key}={x}" for key, x in pooler.items() if x and key.startswith("pooling_mode")]
        plain = (
            kinds in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])
            and len(modes) == 1
            and modes[0] in _POOLING
            and config.get("architectures") in (["BertModel"], ["XLMRobertaModel"])
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not config.get("is_decoder")
            and not wrapper.get("do_lower_case")
            and not prompts.get("default_prompt_name")
        )
        if not plain:
            return None
        positions = config["max_position_embeddings"] - first_position(config)
        words = read_settings(folder / "tokenizer_config.json")
        limit = wrapper.get("max_seq_length") or words.get("model_max_length", positions)
        pooling = pooling or _POOLING[modes[0]]
        return cls(folder, config, min(limit, positions), pooling, "Normalize" in kinds)

    def tokenizer(self) -> WindowTokenizer:
        path = self.folder / "tokenizer.json"
        try:
            tokenizer = Tokenizer.from_file(str(path))
        except Exception as error:  # The library raises no narrower class.
            raise damaged(path) from error
        if self.config["model_type"] == "xlm-roberta":  # transformers adds this step on loading.
            steps = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps)
        return WindowTokenizer(tokenizer, self.token_limit)


class PlainBert:
    """The network and the pooling of a plain encoder."""

    def __init__(
        self, files: BertFiles, device: torch.device, dtype: torch.dtype, tuned: Weights
    ) -> None:
        path = files.folder / "model.safetensors"
        try:
            weights = apply_tuning(safetensors.torch.load_file(path), tuned)
        except SafetensorError as error:
            raise damaged(path) from error
        self._files, self._network = files, PackedBert(weights, files.config, device, dtype)
        self.width: int = files.config["hidden_size"]

    def embed(self, blocks: Sequence[Block]) -> Tensor:
        """The embedding of each row of each block, (rows, width)."""
        pooled = torch.cat(list(map(self._pool, self._network(blocks), blocks)))
        return functional.normalize(pooled) if self._files.normalises else pooled

    def _pool(self, states: Tensor, block: Block) -> Tensor:
        if self._files.pooling == "cls":
            return states[:, 0].float()
        if block.mask is None:
            return states.mean(1, dtype=torch.float32)
        real = block.mask[:, :, None]
        return (states * real).sum(1, dtype=torch.float32) / real.sum(1)
