"""Any sentence-transformers model, run by that library, which takes seconds to import."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Transformer
from sentence_transformers.sentence_transformer.modules import Pooling
from tokenizers import Tokenizer
from torch import Tensor

from token_mtl.encoders.batches import Block
from token_mtl.encoders.tuning import Weights, apply_tuning
from token_mtl.encoders.windows import WindowTokenizer
from token_mtl.errors import TokenError


class AnyModel:
    """The model in a folder. Its `tokenizer` is None unless it starts with a text transformer."""

    def __init__(self, folder: Path, tuned: Weights, pooling: str | None = None) -> None:
        self.model = _load(folder).float().eval()
        if tuned:
            network = self.model[0].auto_model
            network.load_state_dict(apply_tuning(network.state_dict(), tuned))
        for module in self.model:
            if pooling and isinstance(module, Pooling):
                module.pooling_mode = pooling
        self.width: int = self.model.get_embedding_dimension()
        prompt = self.model.prompts.get(self.model.default_prompt_name) or ""
        self._prompt_length = self.model.preprocess([""], prompt).get("prompt_length", 0)
        self.tokenizer: WindowTokenizer | None = None
        if isinstance(self.model[0], Transformer) and self.model[0].modalities == ["text"]:
            own = Tokenizer.from_str(self.model.tokenizer.backend_tokenizer.to_str())
            self.tokenizer = WindowTokenizer(own, self.model.max_seq_length, prompt)

    def to(self, device: torch.device, dtype: torch.dtype) -> Self:
        self.model.to(device, dtype)
        return self

    def embed_padded(self, token_ids: Tensor, mask: Tensor) -> Tensor:
        inputs = {"input_ids": token_ids, "attention_mask": mask}
        outputs: dict[str, Tensor] = self.model(inputs | {"prompt_length": self._prompt_length})
        return outputs["sentence_embedding"]

    def embed(self, blocks: Sequence[Block]) -> Tensor:
        """The embedding of each row of each block, (rows, width)."""
        return torch.cat([self._embed(block) for block in blocks])

    def encode(self, texts: list[str]) -> Tensor:
        embeddings: Tensor = self.model.encode(texts, convert_to_tensor=True)
        return embeddings

    def _embed(self, block: Block) -> Tensor:
        mask = torch.ones_like(block.ids) if block.mask is None else block.mask.long()
        limit = self.model.max_seq_length  # Padding may reach past the model's last position.
        return self.embed_padded(block.ids[:, :limit], mask[:, :limit])


def _load(folder: Path) -> Any:
    # Given a name, the library would ask the Hub about it even when the files are cached.
    try:
        with torch.random.fork_rng(devices=[]):
            return SentenceTransformer(str(folder), device="cpu", local_files_only=True)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise TokenError(f"{folder}: this encoder cannot be loaded: {cause}") from error
