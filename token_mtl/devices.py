"""Choosing a device, and the precision in which an encoder runs there."""

import logging
import os
import warnings
from functools import cache, partial

import torch

from token_mtl.errors import TokenError

Device = str | torch.device | None

CPU = torch.device("cpu")

_FIRST_CUDA_WITH_BFLOAT16 = (8, 0)

_logger = logging.getLogger(__name__)


def pick_encoder_device(device: Device = None) -> torch.device:
    """The device on which an encoder runs, with its index resolved.

    Args:
        device: Such as `cpu`, `cuda`, `cuda:1` or `mps`. None picks a CUDA or Apple GPU if one
            works, and otherwise the CPU.

    Raises:
        TokenError: If the named device cannot be used.
    """
    if device is not None:
        return _tried(device)
    if torch.cuda.is_available():
        gpu = "cuda"
    elif torch.backends.mps.is_available():
        gpu = "mps"
    else:
        return CPU
    try:
        picked = _tried(gpu)
    except TokenError as error:
        warnings.warn(f"using the CPU, because {error}", stacklevel=2)
        return CPU
    _logger.info("Using %s", describe_device(picked))
    return picked


def pick_device(device: Device = None) -> torch.device:
    """The device on which the solvers run.

    It is the one that `pick_encoder_device` gives, except that the CPU replaces an Apple GPU,
    which has no float64.
    """
    picked = pick_encoder_device(device)
    return CPU if picked.type == "mps" else picked


def describe_device(device: torch.device) -> str:
    """The device's name for a message, such as `cuda:0 (NVIDIA H100)`."""
    if device.type == "cuda":
        return f"{device} ({torch.cuda.get_device_name(device)})"
    return str(device)


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= _FIRST_CUDA_WITH_BFLOAT16
    else:
        native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


@cache
def make_forks_safe() -> None:
    """Give PyTorch one thread in every process that is forked from this one from now on.

    A fork does not copy OpenMP's threads, and the child would wait for them for ever. That is why
    `datasets.map(num_proc=2)` hangs on a model that has been used. `DataLoader` does the same.
    """
    if hasattr(os, "register_at_fork"):  # Windows has no fork.
        os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


def _tried(device: str | torch.device) -> torch.device:
    """Run one kernel: CUDA also calls a GPU available when this build has no kernels for it.

    The result names its index, because a bare `cuda` means another GPU in each thread.
    """
    try:
        result = torch.ones(1, device=device) + 1
        result.item()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise TokenError(f"device {str(device)!r} is not available: {cause}") from error
    return result.device
