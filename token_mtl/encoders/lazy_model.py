"""An encoder's tokenizer and network, each loaded when it is first needed."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray

from token_mtl.devices import Device, fastest_dtype, make_forks_safe, pick_encoder_device
from token_mtl.encoders.files import Source
from token_mtl.encoders.plain_bert import BertFiles, PlainBert
from token_mtl.encoders.runner import Runner
from token_mtl.encoders.tuning import Weights
from token_mtl.encoders.windows import Windows, WindowTokenizer
from token_mtl.errors import TokenError

if TYPE_CHECKING:
    from token_mtl.encoders.any_model import AnyModel

_PROBE = "We moved to the coast in May, and I start at the clinic on Monday."
_PROBE_TOLERANCE = 0.1  # relative to the norm, and well above the error of bfloat16


@dataclass(frozen=True)
class Tokenised:
    """Texts on their way into an encoder: as windows of token ids, or else as they were given."""

    texts: Sequence[str] = ()
    windows: Windows | None = None


class LazyModel:
    """The working parts of a `SentenceEncoder`, whose arguments it takes.

    Attributes:
        saved_probe: If set, `probe()` must still give this when the network is loaded.
    """

    def __init__(
        self, source: Source, device: Device, float32: bool, tuned: Weights, pooling: str | None
    ) -> None:
        self.source, self.asked_device, self.float32 = source, device, float32
        self.tuned, self.pooling = tuned, pooling
        self.saved_probe: list[float] | None = None
        self._loading = threading.RLock()

    @cached_property
    def device(self) -> torch.device:
        return pick_encoder_device(self.asked_device)

    @property
    def width(self) -> int:
        with self._loading:
            return int(self._bert.config["hidden_size"]) if self._bert else self._any_model.width

    def tokenise(self, texts: Sequence[str]) -> Tokenised:
        with self._loading:
            tokenizer = self._tokenizer
        return Tokenised(windows=tokenizer.windows(texts)) if tokenizer else Tokenised(texts)

    def embed(self, tokenised: Tokenised) -> NDArray[np.float32]:
        return self._embed(self.load(), tokenised)

    def probe(self) -> list[float]:
        """The embedding of a fixed sentence, by which a changed encoder is noticed."""
        return list(self.embed(self.tokenise([_PROBE]))[0].tolist())

    def load(self) -> Runner:
        with self._loading:
            return self._runner

    @cached_property
    def _bert(self) -> BertFiles | None:
        return BertFiles.read(self.source.folder(), self.pooling)

    @cached_property
    def _any_model(self) -> "AnyModel":
        from token_mtl.encoders.any_model import AnyModel  # noqa: PLC0415 (takes seconds)

        return AnyModel(self.source.folder(), self.tuned, self.pooling)

    @cached_property
    def _tokenizer(self) -> WindowTokenizer | None:
        return self._bert.tokenizer() if self._bert else self._any_model.tokenizer

    @cached_property
    def _runner(self) -> Runner:
        make_forks_safe()
        dtype = torch.float32 if self.float32 else fastest_dtype(self.device)
        if self._bert:
            runner = Runner(PlainBert(self._bert, self.device, dtype, self.tuned), self.device)
        else:
            runner = Runner(self._any_model.to(self.device, dtype), self.device)
        if self.saved_probe:
            self._check(self._embed(runner, self.tokenise([_PROBE]))[0])
        return runner

    def _embed(self, runner: Runner, tokenised: Tokenised) -> NDArray[np.float32]:
        if tokenised.windows:
            return runner.embed(tokenised.windows).numpy()
        if not tokenised.texts:
            return np.empty((0, self.width), np.float32)
        return self._any_model.encode(list(tokenised.texts)).cpu().float().numpy()

    def _check(self, probe: NDArray[np.float32]) -> None:
        saved = np.array(self.saved_probe)
        allowed = _PROBE_TOLERANCE * np.linalg.norm(saved)
        if probe.shape == saved.shape and np.linalg.norm(probe - saved) <= allowed:
            return
        raise TokenError(
            f"encoder {self.source.name!r} has changed since the model was trained, "
            "or one of the two is damaged"
        )
