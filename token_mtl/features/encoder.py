"""Sentence embeddings from any sentence-transformers model, without padding or truncation."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from sentence_transformers.base.modules import Transformer
from tokenizers import Tokenizer
from torch import Tensor

from token_mtl.devices import Device, fastest_dtype, pick_device
from token_mtl.features.packed_bert import PackedBert, can_pack

_PROBE = "We moved to the coast in May, and I start at the clinic on Monday."
_TEXTS_PER_SORT = 32_768
_TOKENS_PER_BATCH_ON_CPU = 4096
_TOKENS_PER_BATCH_ON_GPU = 131_072


class SentenceEncoder:
    """Gives the embeddings of `SentenceTransformer.encode`, and reads long texts to their end.

    A text beyond the model's limit is cut into windows. Its embedding is their mean, weighted
    by tokens and stretched back to their mean norm, so that its scale is that of a short text.

    Args:
        model: A name on the Hugging Face hub, or a folder.
        device: None picks a CUDA card if there is one.
        float32: Keep full precision even where the hardware has bfloat16.
    """

    def __init__(self, model: str, device: Device = None, float32: bool = False) -> None:
        self.name = str(Path(model).resolve()) if Path(model).is_dir() else model
        self._device = pick_device(device)
        dtype = torch.float32 if float32 else fastest_dtype(self._device)
        self.model = _load(model).to(self._device, dtype).eval()
        self.width: int = self.model.get_embedding_dimension()
        self.tuned: dict[str, Tensor] = {}
        self._prompt = self.model.prompts.get(self.model.default_prompt_name) or ""
        self._prompt_length = self.model.preprocess([""], self._prompt).get("prompt_length", 0)
        self._tokenizer = _window_tokenizer(self.model)
        self._packed = self._pack()

    def tune(self, weights: dict[str, Tensor]) -> None:
        """Put fine-tuned weights in place of the model's own."""
        if self.model.load_state_dict(weights, strict=False).unexpected_keys:
            raise ValueError(f"the fine-tuned weights do not fit encoder {self.name!r}")
        self.tuned, self._packed = weights, self._pack()

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Embed the texts as an array (texts, width)."""
        embeddings = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), _TEXTS_PER_SORT):
            part = slice(start, start + _TEXTS_PER_SORT)
            embeddings[part] = self._encode(list(texts[part])).float().cpu().numpy()
        return embeddings

    def identity(self) -> dict[str, Any]:
        """What a saved model keeps of its encoder: where it is, and how it embeds one sentence."""
        return {"model": self.name, "probe": self.encode([_PROBE])[0].astype(float).tolist()}

    def check_identity(self, saved: dict[str, Any]) -> None:
        now, then = np.array(self.identity()["probe"]), np.array(saved["probe"])
        if now.shape != then.shape or np.linalg.norm(now - then) > 0.1 * np.linalg.norm(then):
            raise ValueError(f"encoder {self.name!r} has changed since the model was trained")

    def windows(self, texts: Sequence[str]) -> list[list[list[int]]]:
        """For each text, the token ids of its windows."""
        if self._tokenizer is None:
            raise ValueError(f"encoder {self.name!r} is not a plain text transformer")
        encodings = self._tokenizer.encode_batch_fast([self._prompt + text for text in texts])
        return [[window.ids for window in (first, *first.overflowing)] for first in encodings]

    def model_inputs(self, token_ids: Tensor, mask: Tensor) -> dict[str, Any]:
        return {
            "input_ids": token_ids,
            "attention_mask": mask,
            "prompt_length": self._prompt_length,
        }

    def _pack(self) -> PackedBert | None:
        packs = self._tokenizer and can_pack(self.model[0].auto_model)
        return PackedBert(self.model[0].auto_model) if packs else None

    def _encode(self, texts: list[str]) -> Tensor:
        if self._tokenizer is None:
            whole: Tensor = self.model.encode(texts, convert_to_tensor=True)
            return whole
        windows = [(ids, owner) for owner, own in enumerate(self.windows(texts)) for ids in own]
        windows.sort(key=lambda window: len(window[0]))
        token_ids, owners = zip(*windows, strict=True)
        embeddings = torch.cat([self._embed(blocks) for blocks in self._batches(token_ids)])
        lengths = torch.tensor([len(ids) for ids in token_ids])
        return merge_windows(embeddings.cpu().float(), torch.tensor(owners), lengths, len(texts))

    def _batches(self, token_ids: Sequence[list[int]]) -> Iterator[list[Tensor]]:
        """Batches of about equal token count, each a list of blocks of equally long texts."""
        on_cpu = self._device.type == "cpu"
        budget = _TOKENS_PER_BATCH_ON_CPU if on_cpu else _TOKENS_PER_BATCH_ON_GPU
        batch: list[Tensor] = []
        for length, equally_long in groupby(token_ids, len):
            run = torch.from_numpy(np.array(list(equally_long))).to(self._device, non_blocking=True)
            for block in torch.split(run, max(1, budget // length)):
                if batch and sum(map(torch.numel, batch)) + block.numel() > budget:
                    yield batch
                    batch = []
                batch.append(block)
        yield batch

    def _embed(self, blocks: list[Tensor]) -> Tensor:
        transformer, *pooling = self.model
        features = [self.model_inputs(block, torch.ones_like(block)) for block in blocks]
        if self._packed:
            for feature, states in zip(features, self._packed(blocks), strict=True):
                feature["token_embeddings"] = states
        else:
            features = [transformer(feature) for feature in features]
        for module in pooling:
            features = [module(feature) for feature in features]
        return torch.cat([feature["sentence_embedding"] for feature in features])


def _load(model: str) -> Any:
    # Ask the disk first: by default the hub is contacted on every load.
    try:
        return SentenceTransformer(model, device="cpu", local_files_only=True)
    except (OSError, ValueError):
        pass
    try:
        return SentenceTransformer(model, device="cpu")
    except (OSError, ValueError) as error:
        raise ValueError(
            f"encoder {model!r} is not a model folder or in the cache, and could not be "
            "downloaded: check the name and the connection"
        ) from error


def _window_tokenizer(model: Any) -> Tokenizer | None:
    """A tokenizer that pads nothing and keeps the overflow; None unless a plain transformer."""
    first = model[0]
    if not isinstance(first, Transformer) or first.modalities != ["text"]:
        return None
    tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(model.max_seq_length)
    return tokenizer


def merge_windows(embeddings: Tensor, owners: Tensor, lengths: Tensor, n_texts: int) -> Tensor:
    """One embedding for each text, from those of its windows. `owners` names each one's text."""
    shares = lengths / torch.bincount(owners, lengths)[owners]
    weighted, owners = embeddings * shares.to(embeddings)[:, None], owners.to(embeddings.device)
    mean = weighted.new_zeros(n_texts, weighted.shape[1]).index_add(0, owners, weighted)
    mean_norm = weighted.new_zeros(n_texts).index_add(0, owners, weighted.norm(dim=1))
    return torch.nn.functional.normalize(mean, dim=1) * mean_norm[:, None]
