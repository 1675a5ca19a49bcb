"""Where tensors live, and in which precision an encoder runs there."""

import torch

from token_mtl.errors import TokenError

Device = str | torch.device | None


def pick_device(device: Device) -> torch.device:
    """The named device, or for None a CUDA card if there is one and otherwise the CPU."""
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        picked = torch.device(device)
        torch.zeros((), dtype=torch.float64, device=picked)
    except (RuntimeError, AssertionError, TypeError) as error:
        raise TokenError(f"device {device!r} is not available for float64 work") from error
    return picked


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
