"""The sentence encoder as a trainable network, beside the features that stay fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from token_mtl.design import Design
from token_mtl.features.encoder import SentenceEncoder, merge_windows
from token_mtl.features.text import TextFeatures


@dataclass(frozen=True)
class TokenisedPosts:
    """The token ids of each post's windows, and its features other than the embedding."""

    windows: Sequence[Sequence[Tensor]]
    fixed: Design

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)([self.windows[row] for row in rows], self.fixed[rows])

    def to(self, device: torch.device) -> Self:
        """The token ids move later, once they are padded into one tensor."""
        return type(self)(self.windows, self.fixed.to(device))

    def lengths(self) -> np.ndarray:
        return np.array([sum(map(len, windows)) for windows in self.windows])


class TunableEncoder(nn.Module):
    """Maps `TokenisedPosts` to the design matrix of fitted `features`, with gradients.

    Args:
        layers: How many of the top layers to train, or "all" for the word embeddings too.
    """

    def __init__(self, features: TextFeatures, layers: int | str) -> None:
        super().__init__()
        self._scale = features.scales_["embedding"]
        self._encoder = SentenceEncoder(features.sentence_encoder.name, "cpu", float32=True)
        self.model = self._encoder.model.train()
        self._encoder.windows([])  # Refuses a model that is not a plain transformer.
        network = self.model[0].auto_model
        if features.sentence_encoder.model.device.type == "cpu":
            # With dropout, the CPU has no fused attention and its fallback works in float32.
            network.set_attn_implementation("eager")
        if layers != "all":
            stack = _layer_stack(network)
            if not isinstance(layers, int) or not 0 < layers <= len(stack):
                raise ValueError(f"fine-tune all or 1 to {len(stack)} layers, not {layers!r}")
            network.requires_grad_(False)
            stack[-layers:].requires_grad_(True)

    def tokenise(self, texts: Sequence[str], X: Design) -> TokenisedPosts:
        """The inputs for these texts, whose design matrix under the untuned encoder is X."""
        windows = [list(map(torch.tensor, own)) for own in self._encoder.windows(texts)]
        return TokenisedPosts(windows, Design(X.dense[:, self._encoder.width :], X.sparse))

    def forward(self, posts: TokenisedPosts) -> Design:
        device = posts.fixed.dense.device
        windows = [ids for own in posts.windows for ids in own]
        owners = torch.tensor([row for row, own in enumerate(posts.windows) for _ in own])
        lengths = torch.tensor([len(ids) for ids in windows])
        token_ids = pad_sequence(windows, True, self.model.tokenizer.pad_token_id or 0)
        mask = (torch.arange(token_ids.shape[1]) < lengths[:, None]).long()
        inputs = self._encoder.model_inputs(token_ids.to(device), mask.to(device))
        embeddings = self.model(inputs)["sentence_embedding"].float()
        merged = merge_windows(embeddings, owners, lengths, len(posts.windows))
        return Design(torch.cat([merged * self._scale, posts.fixed.dense], 1), posts.fixed.sparse)

    def tuned_weights(self) -> dict[str, Tensor]:
        return {name: p.detach() for name, p in self.model.named_parameters() if p.requires_grad}


def _layer_stack(network: nn.Module) -> nn.ModuleList:
    """Whatever the architecture calls it, the list of layers is the one with most weights."""
    lists = [module for module in network.modules() if isinstance(module, nn.ModuleList)]
    return max(lists, key=lambda stack: sum(p.numel() for p in stack.parameters()))
