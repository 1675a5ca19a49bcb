"""Any sentence-transformers model, run by that library, which takes seconds to import."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Transformer
from tokenizers import Tokenizer
from torch import Tensor

from token_mtl.encoders.tuning import apply_tuning
from token_mtl.encoders.windows import WindowTokenizer
from token_mtl.errors import TokenError


class AnyModel:
    """Its `tokenizer` is None unless it starts with a plain text transformer."""

    def __init__(
        self, name: str, device: torch.device, dtype: torch.dtype, tuned: Mapping[str, Tensor]
    ) -> None:
        self.model = _load(name).eval()
        if tuned:
            apply_tuning(self.model[0].auto_model.state_dict(), tuned)
        self.model.to(device, dtype)
        self.width: int = self.model.get_embedding_dimension()
        prompt = self.model.prompts.get(self.model.default_prompt_name) or ""
        self._prompt_length = self.model.preprocess([""], prompt).get("prompt_length", 0)
        self.tokenizer: WindowTokenizer | None = None
        if isinstance(self.model[0], Transformer) and self.model[0].modalities == ["text"]:
            own = Tokenizer.from_str(self.model.tokenizer.backend_tokenizer.to_str())
            self.tokenizer = WindowTokenizer(own, self.model.max_seq_length, prompt)

    def embed_padded(self, token_ids: Tensor, mask: Tensor) -> Tensor:
        inputs = {"input_ids": token_ids, "attention_mask": mask}
        outputs: dict[str, Tensor] = self.model(inputs | {"prompt_length": self._prompt_length})
        return outputs["sentence_embedding"]

    def embed(self, blocks: Sequence[Tensor]) -> Tensor:
        """Map blocks of token ids, each (texts, length), to embeddings (all texts, width)."""
        return torch.cat([self.embed_padded(block, torch.ones_like(block)) for block in blocks])

    def encode(self, texts: list[str]) -> Tensor:
        embeddings: Tensor = self.model.encode(texts, convert_to_tensor=True)
        return embeddings


def _load(name: str) -> Any:
    # Ask the disk first: by default the hub is contacted on every load.
    try:
        return SentenceTransformer(name, device="cpu", local_files_only=True)
    except (OSError, ValueError):
        pass
    try:
        return SentenceTransformer(name, device="cpu")
    except (OSError, ValueError) as error:
        raise TokenError(
            f"encoder {name!r} is not a model folder or in the cache, and could not be "
            "downloaded: check the name, and connect to the internet for this one download"
        ) from error
