"""Fine-tuned weights as a saved model stores them, under the transformer's own names."""

from collections.abc import Mapping

import torch
from torch import Tensor

from token_mtl.errors import TokenError

Weights = Mapping[str, Tensor]


def apply_tuning(pretrained: Weights, tuned: Weights) -> dict[str, Tensor]:
    """The pretrained weights with these changes, each in one of three forms.

    - `NAME` replaces that weight.
    - `NAME.up @ NAME.down`, a low-rank update, is added to it.
    - `NAME.delta * NAME.scale`, an update from `compress_tuning`, is added to it.
    """
    weights = dict(pretrained)
    try:
        for name, values in tuned.items():
            stem, _, form = name.rpartition(".")
            if form == "up":
                weights[stem] = weights[stem] + values.float() @ tuned[f"{stem}.down"].float()
            elif form == "delta":
                weights[stem] = weights[stem] + _unpacked(values) * tuned[f"{stem}.scale"].float()
            elif form not in ("down", "scale"):
                weights[name] = values.view_as(weights[name])
    except (KeyError, RuntimeError) as error:
        raise TokenError("the fine-tuned weights do not fit the encoder") from error
    return weights


def compress_tuning(pretrained: Weights, tuned: Weights, bits: int = 8) -> dict[str, Tensor]:
    """Fully fine-tuned weights in a quarter or an eighth of the space, for `apply_tuning`.

    Each matrix's change is rounded to `bits` (8 or 4) per entry, with a scale for each row.
    Vectors are kept whole, and weights that did not change are left out.
    """
    if bits not in (4, 8):
        raise TokenError(f"bits must be 4 or 8, not {bits!r}")
    compressed = {}
    for name, weight in tuned.items():
        change = weight.detach().float() - pretrained[name].float()
        if not change.any():
            continue
        if change.ndim != 2:
            compressed[name] = weight.detach().float().clone()
            continue
        scale = change.abs().amax(1, keepdim=True) / (2 ** (bits - 1) - 1)
        steps = (change / scale).nan_to_num().round().to(torch.int8)
        compressed[f"{name}.delta"] = steps if bits == 8 else _packed(steps)
        compressed[f"{name}.scale"] = scale
    return compressed


def _packed(steps: Tensor) -> Tensor:
    """Two numbers from -8 to 7 in each unsigned byte."""
    left, right = (steps + 8).to(torch.uint8).chunk(2, dim=1)
    return left * 16 + right


def _unpacked(delta: Tensor) -> Tensor:
    if delta.dtype != torch.uint8:
        return delta
    return torch.cat([delta // 16, delta % 16], dim=1).to(torch.int8) - 8
