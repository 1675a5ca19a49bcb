"""Sentence embeddings from any sentence-transformers model, without truncation."""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray

from token_mtl.devices import Device
from token_mtl.encoders.files import Source
from token_mtl.encoders.lazy_model import LazyModel, Tokenised
from token_mtl.encoders.tuning import Weights, compress_tuning
from token_mtl.errors import TokenError

_TEXTS_AT_ONCE = 32_768


class SentenceEncoder:
    """Gives the embeddings of `SentenceTransformer.encode`, and reads long texts to their end.

    A text beyond the model's limit is cut into windows. Its embedding is their mean, weighted
    by tokens and stretched back to their mean norm, so that its scale is that of a short text.

    The weights are loaded on first use, and several threads may use one encoder. A pickle or a
    copy holds the encoder's name, its revision and `tuned`, but not the pretrained weights.

    Args:
        model: A folder, or a name on the Hugging Face Hub, perhaps as `name@revision`.
        device: None picks a CUDA or Apple GPU if one works.
        float32: Keep full precision even where the hardware has bfloat16.
        tuned: Fine-tuned weights, as a saved `Detector` holds them.
        pooling: `mean` or `cls`, to replace the model's own way of pooling its tokens.
    """

    def __init__(
        self,
        model: str,
        device: Device = None,
        float32: bool = False,
        tuned: Weights | None = None,
        pooling: str | None = None,
    ) -> None:
        if pooling not in (None, "mean", "cls"):
            raise TokenError(f"pooling must be mean or cls, not {pooling!r}")
        self._model = LazyModel(Source.find(model), device, float32, dict(tuned or {}), pooling)

    @property
    def name(self) -> str:
        """The name on the Hub, or the folder's full path."""
        return self._model.source.name

    @property
    def revision(self) -> str | None:
        """The commit on the Hub, or None for a folder."""
        return self._model.source.revision

    @property
    def folder(self) -> Path:
        """The folder of the pretrained files. They are downloaded if they are missing."""
        return self._model.source.folder()

    @property
    def device(self) -> torch.device:
        """The device on which the network runs."""
        return self._model.device

    @property
    def width(self) -> int:
        """The length of an embedding."""
        return self._model.width

    @property
    def tuned(self) -> Weights:
        return self._model.tuned

    @property
    def pooling(self) -> str | None:
        return self._model.pooling

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Embed the texts as an array (texts, width)."""
        if isinstance(texts, str):
            raise TypeError("expected a list of texts, not one text")
        texts = list(texts)
        embeddings = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            embeddings[part] = self.embed(self.tokenise(texts[part]))
        return embeddings

    def tokenise(self, texts: Sequence[str]) -> Tokenised:
        """The first half of `encode`. It needs no GPU, so it can run in a worker process."""
        return self._model.tokenise(texts)

    def embed(self, tokenised: Tokenised) -> NDArray[np.float32]:
        """The second half of `encode`, which runs the network."""
        return self._model.embed(tokenised)

    def with_tuning(self, tuned: Weights) -> "SentenceEncoder":
        """The same pretrained encoder with these fine-tuned weights."""
        own = self._model
        return SentenceEncoder(str(own.source), own.asked_device, own.float32, tuned, own.pooling)

    def compressed(self, bits: int = 8) -> "SentenceEncoder":
        """A copy that stores each fully fine-tuned matrix as a change of 8 or 4 bits an entry."""
        pretrained = safetensors.torch.load_file(self.folder / "model.safetensors")
        whole = {name: weight for name, weight in self.tuned.items() if name in pretrained}
        others = {name: weight for name, weight in self.tuned.items() if name not in pretrained}
        return self.with_tuning(others | compress_tuning(pretrained, whole, bits))

    def fingerprint(self) -> bytes:
        """A digest that is equal for encoders that give the same embeddings."""
        settings = json.dumps([str(self._model.source), self._model.float32, self.pooling])
        return sha256(settings.encode() + safetensors.torch.save(dict(self.tuned))).digest()

    def to_json(self) -> dict[str, Any]:
        """What a saved model keeps besides `tuned`, with the embedding of one fixed sentence."""
        return self._settings() | {"probe": self._model.saved_probe or self._model.probe()}

    @classmethod
    def from_json(
        cls, state: dict[str, Any], tuned: Weights | None = None, device: Device = None
    ) -> Self:
        """The inverse of `to_json`. An encoder that no longer gives the probe is refused.

        With a pinned revision, that check and any download wait until the first use.
        """
        encoder = cls._restored(state, tuned, device)
        if not state.get("revision"):
            encoder._model.load()
        return encoder

    def __reduce__(self) -> tuple[Any, ...]:
        # Tensors pickle with their addresses, which would give each pickle another hash.
        state = json.dumps(self._settings() | {"probe": self._model.saved_probe})
        tuned = safetensors.torch.save(dict(self.tuned))
        return _unpickle, (state, tuned, self._model.asked_device)

    @classmethod
    def _restored(cls, state: dict[str, Any], tuned: Weights | None, device: Device) -> Self:
        source = Source(state["model"], state.get("revision"))
        encoder = cls(str(source), device, state["float32"], tuned, state.get("pooling"))
        encoder._model.saved_probe = state["probe"]
        return encoder

    def _settings(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "revision": self.revision,
            "float32": self._model.float32,
            "pooling": self.pooling,
        }


class EncoderWrapper(SentenceEncoder):
    """The base of encoders that pass only some texts on to another. It pickles as that other."""

    def __init__(self, encoder: SentenceEncoder) -> None:
        self.wrapped = encoder
        self._model = encoder._model

    def tokenise(self, texts: Sequence[str]) -> Tokenised:
        """Leaves the texts as they are, as only some of them will need tokens."""
        return Tokenised(texts)


def _unpickle(state: str, tuned: bytes, device: Device) -> SentenceEncoder:
    return SentenceEncoder._restored(json.loads(state), safetensors.torch.load(tuned), device)
