"""Sentence embeddings from any sentence-transformers model, without padding or truncation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from torch import Tensor

from token_mtl.devices import Device, fastest_dtype, pick_device
from token_mtl.encoders.plain_bert import BertFiles, PlainBert
from token_mtl.encoders.windows import merge_windows
from token_mtl.errors import TokenError

if TYPE_CHECKING:
    from token_mtl.encoders.any_model import AnyModel

_PROBE = "We moved to the coast in May, and I start at the clinic on Monday."
_TEXTS_PER_SORT = 32_768
_TOKENS_PER_BATCH_ON_CPU = {torch.float32: 1024, torch.bfloat16: 4096}
_TOKENS_PER_BATCH_ON_GPU = 131_072


class SentenceEncoder:
    """Gives the embeddings of `SentenceTransformer.encode`, and reads long texts to their end.

    A text beyond the model's limit is cut into windows. Its embedding is their mean, weighted
    by tokens and stretched back to their mean norm, so that its scale is that of a short text.

    Args:
        model: A name on the Hugging Face hub, or a folder.
        device: None picks a CUDA card if there is one.
        float32: Keep full precision even where the hardware has bfloat16.
        tuned: Fine-tuned weights, as a saved `Detector` holds them.
    """

    def __init__(
        self,
        model: str,
        device: Device = None,
        float32: bool = False,
        tuned: Mapping[str, Tensor] | None = None,
    ) -> None:
        self.name = str(Path(model).resolve()) if Path(model).is_dir() else model
        self.device, self.tuned, self._float32 = pick_device(device), dict(tuned or {}), float32
        dtype = torch.float32 if float32 else fastest_dtype(self.device)
        self._model = _open(self.name, self.device, dtype, self.tuned)
        self.width = self._model.width
        self._tokens_per_batch = (
            _TOKENS_PER_BATCH_ON_CPU[dtype]
            if self.device.type == "cpu"
            else _TOKENS_PER_BATCH_ON_GPU
        )

    def with_tuning(self, tuned: Mapping[str, Tensor]) -> "SentenceEncoder":
        return SentenceEncoder(self.name, self.device, self._float32, tuned)

    def fingerprint(self) -> tuple[str, bool, bytes]:
        """Equal for encoders that give the same embeddings."""
        return self.name, self._float32, sha256(safetensors.torch.save(self.tuned)).digest()

    @torch.inference_mode()
    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Embed the texts as an array (texts, width)."""
        embeddings = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), _TEXTS_PER_SORT):
            part = slice(start, start + _TEXTS_PER_SORT)
            embeddings[part] = self._encode(list(texts[part])).float().cpu().numpy()
        return embeddings

    def start(self, texts: Sequence[str]) -> Callable[[], NDArray[np.float32]]:
        """Begin to `encode`; the result waits for the end. A card works meanwhile."""
        if self.device.type == "cpu":  # Another thread would only take a core from it.
            return partial(self.encode, texts)
        background = ThreadPoolExecutor(1)
        embeddings = background.submit(self.encode, texts)
        background.shutdown(wait=False)
        return embeddings.result

    def identity(self) -> dict[str, Any]:
        """What a saved model keeps of its encoder: where it is, and how it embeds one sentence."""
        return {"model": self.name, "probe": self.encode([_PROBE])[0].astype(float).tolist()}

    def check_identity(self, saved: dict[str, Any]) -> None:
        now, then = np.array(self.identity()["probe"]), np.array(saved["probe"])
        if now.shape != then.shape or np.linalg.norm(now - then) > 0.1 * np.linalg.norm(then):
            raise TokenError(f"encoder {self.name!r} has changed since the model was trained")

    def _encode(self, texts: list[str]) -> Tensor:
        model: Any = self._model
        if model.tokenizer is None:
            whole: Tensor = model.encode(texts)
            return whole
        windows = [(ids, owner) for owner, own in enumerate(model.tokenizer(texts)) for ids in own]
        windows.sort(key=lambda window: len(window[0]))
        token_ids, owners = zip(*windows, strict=True)
        embeddings = torch.cat([self._embed(blocks) for blocks in self._batches(token_ids)])
        lengths = torch.tensor([len(ids) for ids in token_ids])
        return merge_windows(embeddings.cpu().float(), torch.tensor(owners), lengths, len(texts))

    def _batches(self, token_ids: Sequence[list[int]]) -> Iterator[list[Tensor]]:
        """Batches of about equal token count, each a list of blocks of equally long texts."""
        batch: list[Tensor] = []
        for length, equally_long in groupby(token_ids, len):
            run = self._on_device(np.array(list(equally_long)))
            for block in torch.split(run, max(1, self._tokens_per_batch // length)):
                if batch and sum(map(torch.numel, batch)) + block.numel() > self._tokens_per_batch:
                    yield batch
                    batch = []
                batch.append(block)
        yield batch

    def _on_device(self, token_ids: np.ndarray) -> Tensor:
        """From pinned memory, the copy does not wait for the card to finish its earlier work."""
        tensor = torch.from_numpy(token_ids)
        pinned = tensor.pin_memory() if self.device.type == "cuda" else tensor
        return pinned.to(self.device, non_blocking=True)

    def _embed(self, blocks: list[Tensor]) -> Tensor:
        """A batch that runs out of memory is split, and later ones are made as small."""
        try:
            return self._model.embed(blocks)
        except torch.OutOfMemoryError:
            if sum(map(len, blocks)) == 1:
                raise
        # Out here, the failed attempt's tensors have been freed.
        self._tokens_per_batch = min(self._tokens_per_batch, sum(map(torch.numel, blocks)) // 2)
        pieces = blocks if len(blocks) > 1 else list(blocks[0].chunk(2))
        middle = len(pieces) // 2
        return torch.cat([self._embed(pieces[:middle]), self._embed(pieces[middle:])])


def _open(name: str, *how: Any) -> "PlainBert | AnyModel":
    if files := BertFiles.find(name):
        return PlainBert(files, *how)
    from token_mtl.encoders.any_model import AnyModel  # noqa: PLC0415 (takes seconds)

    model = AnyModel(name, *how)
    files = BertFiles.find(name)  # It may just have been downloaded.
    return PlainBert(files, *how) if files else model
