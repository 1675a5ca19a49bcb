"""Fine-tuned weights as a model stores them, under the transformer's own names."""

from collections.abc import Mapping

from torch import Tensor

from token_mtl.errors import TokenError


def apply_tuning(weights: Mapping[str, Tensor], tuned: Mapping[str, Tensor]) -> None:
    """In place: `NAME` replaces that weight, and `NAME.up @ NAME.down` is added to it."""
    try:
        for name, values in tuned.items():
            if name.endswith(".up"):
                stem = name.removesuffix(".up")
                weights[stem].add_(values.float() @ tuned[f"{stem}.down"].float())
            elif not name.endswith(".down"):
                weights[name].copy_(values)
    except (KeyError, RuntimeError) as error:
        raise TokenError("the fine-tuned weights do not fit the encoder") from error
