"""BERT's forward pass for inference, over texts laid end to end with no padding.

The dense layers treat each token alone, so they run once over all the tokens of a batch.
Only attention needs to know where a text ends, and it runs per block of equally long texts.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Weights = Mapping[str, Tensor]


class PackedBert:
    """The last hidden state of a transformers `BertModel`, from its weights and its config."""

    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self._words = weights["embeddings.word_embeddings.weight"]
        first_segment = weights["embeddings.token_type_embeddings.weight"][0]
        self._positions = weights["embeddings.position_embeddings.weight"] + first_segment
        self._norm = _layer_norm(weights, "embeddings", config)
        count = config["num_hidden_layers"]
        self._layers = [_Layer(weights, f"encoder.layer.{i}", config) for i in range(count)]

    def __call__(self, blocks: Sequence[Tensor]) -> list[Tensor]:
        """Map blocks of token ids, each (texts, length), to states (texts, length, width)."""
        shapes = [block.shape for block in blocks]
        placed = (self._words[block] + self._positions[: block.shape[1]] for block in blocks)
        states = self._norm(torch.cat([block.flatten(0, 1) for block in placed]))
        for layer in self._layers:
            states = layer(states, shapes)
        return _unpack(states, shapes)


class _Layer:
    def __init__(self, weights: Weights, name: str, config: Mapping[str, Any]) -> None:
        self._heads = config["num_attention_heads"]
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self._query_key_value = _Dense(weights, *projections)
        self._merge_heads = _Dense(weights, f"{name}.attention.output.dense")
        self._attention_norm = _layer_norm(weights, f"{name}.attention.output", config)
        self._widen = _Dense(weights, f"{name}.intermediate.dense", gelu=True)
        self._narrow = _Dense(weights, f"{name}.output.dense")
        self._output_norm = _layer_norm(weights, f"{name}.output", config)

    def __call__(self, states: Tensor, shapes: Sequence[torch.Size]) -> Tensor:
        blocks = _unpack(self._query_key_value(states), shapes)
        attended = torch.cat([_attend(block, self._heads) for block in blocks])
        states = self._attention_norm(self._merge_heads(attended).add_(states))
        return self._output_norm(self._narrow(self._widen(states)).add_(states))


class _Dense:
    """Linear layers side by side as one. oneDNN repacks the weights once and fuses GELU."""

    def __init__(self, weights: Weights, *names: str, gelu: bool = False) -> None:
        self._gelu = gelu
        self._weight = torch.cat([weights[f"{name}.weight"] for name in names])
        self._bias = torch.cat([weights[f"{name}.bias"] for name in names])
        if self._weight.is_cpu and _onednn_pays(self._weight.dtype):
            self._weight = torch.ops.mkldnn._reorder_linear_weight(self._weight)

    def __call__(self, states: Tensor) -> Tensor:
        if self._weight.is_mkldnn:
            activation: tuple[str, list[float], str]
            activation = ("gelu", [], "none") if self._gelu else ("none", [], "")
            linear = torch.ops.mkldnn._linear_pointwise
            fused: Tensor = linear(states, self._weight, self._bias, *activation)
            return fused
        output = functional.linear(states, self._weight, self._bias)
        return functional.gelu(output) if self._gelu else output


def _layer_norm(weights: Weights, name: str, config: Mapping[str, Any]) -> Callable[..., Tensor]:
    own: dict[str, Any] = {x: weights[f"{name}.LayerNorm.{x}"] for x in ("weight", "bias")}
    shape, eps = own["bias"].shape, config["layer_norm_eps"]
    return partial(functional.layer_norm, normalized_shape=shape, eps=eps, **own)


def _onednn_pays(dtype: torch.dtype) -> bool:
    """Without AVX-512, PyTorch's own product is the faster."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    return torch.backends.mkldnn.is_available() and (
        dtype == torch.float32 or bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def _attend(block: Tensor, heads: int) -> Tensor:
    """Self-attention: (texts, length, 3 * width) to (texts * length, width)."""
    attended: Tensor
    by_head = block.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    if block.is_cpu and block.dtype == torch.bfloat16:
        # Two plain products take half the time of the CPU's fused bfloat16 kernel.
        query, key, value = by_head.contiguous()
        weights = (query @ key.mT).mul_(query.shape[-1] ** -0.5).softmax(-1)
        attended = weights @ value
    else:
        attended = functional.scaled_dot_product_attention(*by_head)
    return attended.transpose(1, 2).reshape(block.shape[0] * block.shape[1], -1)


def _unpack(states: Tensor, shapes: Sequence[torch.Size]) -> list[Tensor]:
    parts = torch.split(states, [shape.numel() for shape in shapes])
    return [part.view(*shape, -1) for part, shape in zip(parts, shapes, strict=True)]
