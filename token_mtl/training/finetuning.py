"""The sentence encoder as a trainable network, beside the features that stay fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import sdpa_kernel
from torch.nn.utils.parametrize import is_parametrized, register_parametrization
from torch.nn.utils.rnn import pad_sequence

from token_mtl.design import Design
from token_mtl.encoders.any_model import AnyModel
from token_mtl.encoders.batches import round_up
from token_mtl.encoders.runner import WITHOUT_CUDNN
from token_mtl.encoders.windows import merge_windows
from token_mtl.errors import TokenError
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
        rank: Train only an update of this rank to each of those layers' matrices (LoRA; Hu et
            al., 2022), which is far smaller to store. None trains the weights themselves.
        dropout: False switches the encoder's dropout off, which makes a CPU a third faster.
    """

    def __init__(
        self,
        features: TextFeatures,
        layers: int | str,
        rank: int | None = None,
        dropout: bool = True,
    ) -> None:
        super().__init__()
        self._scale = features.scales_["embedding"]
        pretrained = features.sentence_encoder
        self._encoder = AnyModel(pretrained.folder, {}, pretrained.pooling)
        if self._encoder.tokenizer is None:
            raise TokenError(f"encoder {pretrained.name!r} is not a plain text transformer")
        self._windows, self._spelled = self._encoder.tokenizer, features.for_encoder
        self.model = self._encoder.model.train(dropout).requires_grad_(False)
        network = self.model[0].auto_model
        if features.sentence_encoder.device.type == "cpu":
            # With dropout, the CPU has no fused attention and its fallback works in float32.
            network.set_attn_implementation("eager")
        stack = _layer_stack(network)
        if layers != "all" and not (isinstance(layers, int) and 0 < layers <= len(stack)):
            raise TokenError(f"fine-tune all or 1 to {len(stack)} layers, not {layers!r}")
        top = stack[-layers:] if isinstance(layers, int) else stack
        if rank:
            generator = torch.Generator().manual_seed(0)
            for dense in [module for module in top.modules() if isinstance(module, nn.Linear)]:
                register_parametrization(dense, "weight", _LowRankUpdate(dense, rank, generator))
        else:
            (network if layers == "all" else top).requires_grad_(True)
            self._freeze_unused()

    def tokenise(self, texts: Sequence[str], X: Design) -> TokenisedPosts:
        """The inputs for these texts, whose design matrix under the untuned encoder is X."""
        windows = [list(map(torch.tensor, own)) for own in self._windows(self._spelled(texts))]
        return TokenisedPosts(windows, Design(X.dense[:, self._encoder.width :], X.sparse))

    def forward(self, posts: TokenisedPosts) -> Design:
        device = posts.fixed.dense.device
        windows = [ids for own in posts.windows for ids in own]
        owners = torch.tensor([row for row, own in enumerate(posts.windows) for _ in own])
        lengths = torch.tensor([len(ids) for ids in windows])
        padding = self.model.tokenizer.pad_token_id or 0
        token_ids = pad_sequence(windows, batch_first=True, padding_value=padding)
        if device.type == "cuda":  # The kernels want a mask with aligned rows.
            extra = int(round_up(lengths.numpy()).max()) - token_ids.shape[1]
            token_ids = nn.functional.pad(token_ids, (0, extra), value=padding)
        mask = (torch.arange(token_ids.shape[1]) < lengths[:, None]).long()
        with sdpa_kernel(WITHOUT_CUDNN):
            embeddings = self._encoder.embed_padded(token_ids.to(device), mask.to(device)).float()
        merged = merge_windows(embeddings, owners, lengths, len(posts.windows))
        return Design(torch.cat([merged * self._scale, posts.fixed.dense], 1), posts.fixed.sparse)

    def tuned_weights(self) -> dict[str, Tensor]:
        """As `apply_tuning` takes them."""
        network = self.model[0].auto_model
        factors = {
            f"{name}.weight.{side}": factor.detach().cpu().half()
            for name, dense in network.named_modules()
            if is_parametrized(dense)
            for side, factor in dense.parametrizations.weight[0].named_parameters()
        }
        trained = network.named_parameters()
        return factors or {name: p.detach().cpu() for name, p in trained if p.requires_grad}

    def _freeze_unused(self) -> None:
        """Such as BERT's pooler. DDP would wait for their gradients."""
        weights = [p for p in self.model.parameters() if p.requires_grad]
        token_ids = torch.tensor(self._windows(["a"])[0])
        embedding = self._encoder.embed_padded(token_ids, torch.ones_like(token_ids))
        gradients = torch.autograd.grad(embedding.sum(), weights, allow_unused=True)
        for parameter, gradient in zip(weights, gradients, strict=True):
            parameter.requires_grad_(gradient is not None)


class _LowRankUpdate(nn.Module):
    def __init__(self, dense: nn.Linear, rank: int, generator: torch.Generator) -> None:
        super().__init__()
        down = torch.randn(rank, dense.in_features, generator=generator) * dense.in_features**-0.5
        self.down = nn.Parameter(down)
        self.up = nn.Parameter(torch.zeros(dense.out_features, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down)


def _layer_stack(network: nn.Module) -> nn.ModuleList:
    """Whatever the architecture calls it, the list of layers is the one with most weights."""
    lists = [module for module in network.modules() if isinstance(module, nn.ModuleList)]
    return max(lists, key=lambda stack: sum(p.numel() for p in stack.parameters()))
