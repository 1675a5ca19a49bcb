"""BERT's forward pass for inference, over the blocks of a batch laid end to end.

The dense layers treat each token alone, so they run once over all the tokens of a batch.
Only attention needs to know where a text ends, and it runs once for each block.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from token_mtl.encoders.batches import Block
from token_mtl.encoders.tuning import Weights

# oneDNN compiles and keeps a kernel for each number of rows, so only multiples of this are used.
_ROW_STEP = 32
_ROW_STEP_FOR_ONE_POST = 8  # In a batch so small, filler rows would be much of the work.
_WORDS = "embeddings.word_embeddings.weight"


class PackedBert:
    """The last hidden state of a `BertModel` or an `XLMRobertaModel`, from weights and config."""

    def __init__(
        self, weights: Weights, config: Mapping[str, Any], device: torch.device, dtype: torch.dtype
    ) -> None:
        # The table of words keeps its type, so a CPU reads only the rows in use from the file.
        self._words = weights[_WORDS].to(device)
        weights = {name: x.to(device, dtype) for name, x in weights.items() if name != _WORDS}
        positions = weights["embeddings.position_embeddings.weight"][first_position(config) :]
        self._positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
        self._norm = _layer_norm(weights, "embeddings", config)
        count = config["num_hidden_layers"]
        self._layers = [_Layer(weights, f"encoder.layer.{i}", config) for i in range(count)]

    def __call__(self, blocks: Sequence[Block]) -> list[Tensor]:
        """The states of each block, (windows, length, width)."""
        states = self._norm(_pack([self._embed(block.ids) for block in blocks]))
        biases = [_attention_bias(block, states.dtype) for block in blocks]
        for layer in self._layers:
            states = layer(states, blocks, biases)
        return _unpack(states, blocks)

    def _embed(self, ids: Tensor) -> Tensor:
        # Padding may reach past the last position. It is masked, so any position will do for it.
        last = len(self._positions) - 1
        positions = torch.arange(ids.shape[1], device=ids.device).clamp(max=last)
        return self._words[ids].to(self._positions.dtype) + self._positions[positions]


def first_position(config: Mapping[str, Any]) -> int:
    """RoBERTa numbers its positions from just after the id of its padding token."""
    return int(config["pad_token_id"]) + 1 if config["model_type"] == "xlm-roberta" else 0


class _Layer:
    def __init__(self, weights: Weights, name: str, config: Mapping[str, Any]) -> None:
        self._heads = config["num_attention_heads"]
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self._query_key_value = _dense(weights, *projections)
        self._merge_heads = _dense(weights, f"{name}.attention.output.dense")
        self._attention_norm = _layer_norm(weights, f"{name}.attention.output", config)
        self._widen = _dense(weights, f"{name}.intermediate.dense")
        self._narrow = _dense(weights, f"{name}.output.dense")
        self._output_norm = _layer_norm(weights, f"{name}.output", config)

    def __call__(
        self, states: Tensor, blocks: Sequence[Block], biases: Sequence[Tensor | None]
    ) -> Tensor:
        projected = _unpack(self._query_key_value(states), blocks)
        attended = _pack(list(map(self._attend, projected, biases)))
        states = self._attention_norm(self._merge_heads(attended).add_(states))
        hidden = functional.gelu(self._widen(states))
        return self._output_norm(self._narrow(hidden).add_(states))

    def _attend(self, projected: Tensor, bias: Tensor | None) -> Tensor:
        """Self-attention: (windows, length, 3 * width) to (windows, length, width)."""
        query, key, value = projected.unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value, bias)
        return attended.transpose(1, 2).flatten(2)


def _dense(weights: Weights, *names: str) -> Callable[[Tensor], Tensor]:
    """Linear layers side by side as one, in the form that is fastest on their device."""
    weight = torch.cat([weights[f"{name}.weight"] for name in names])
    bias = torch.cat([weights[f"{name}.bias"] for name in names])
    if weight.is_cpu and weight.dtype == torch.bfloat16:
        # `linear` would first copy the bias to every row, which is slower than adding it.
        return lambda states: (states @ weight.T).add_(bias)
    if weight.is_cpu and onednn_pays():
        weight, bias = weight.to_mkldnn(), bias.to_mkldnn()
        return lambda states: functional.linear(states.to_mkldnn(), weight, bias).to_dense()
    return partial(functional.linear, weight=weight, bias=bias)


def onednn_pays() -> bool:
    """In float32, PyTorch's default product is the faster one unless the CPU has AVX-512."""
    avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return avx512 and bool(torch.backends.mkldnn.is_available())


def _layer_norm(weights: Weights, name: str, config: Mapping[str, Any]) -> Callable[..., Tensor]:
    own: dict[str, Any] = {x: weights[f"{name}.LayerNorm.{x}"] for x in ("weight", "bias")}
    shape, eps = own["bias"].shape, config["layer_norm_eps"]
    return partial(functional.layer_norm, normalized_shape=shape, eps=eps, **own)


def _attention_bias(block: Block, dtype: torch.dtype) -> Tensor | None:
    """0 for a real token and minus infinity for padding, (windows, 1, 1, length)."""
    return None if block.mask is None else block.mask[:, None, None].to(dtype).log()


def _pack(parts: list[Tensor]) -> Tensor:
    """Parts of shape (windows, length, width) as one (tokens, width), with filler rows last."""
    rows = [part.flatten(0, 1) for part in parts]
    n_rows = sum(map(len, rows))
    n_filler = -n_rows % (_ROW_STEP if n_rows > 2 * _ROW_STEP else _ROW_STEP_FOR_ONE_POST)
    return torch.cat([*rows, rows[0].new_zeros(n_filler, rows[0].shape[1])])


def _unpack(states: Tensor, blocks: Sequence[Block]) -> list[Tensor]:
    sizes = [block.ids.numel() for block in blocks]
    parts = states[: sum(sizes)].split(sizes)
    return [part.view(*block.ids.shape, -1) for part, block in zip(parts, blocks, strict=True)]
