"""A GPU simulated on the CPU, so that the code for a second device runs in every test run.

    with simulated_gpu() as gpu:
        SentenceEncoder(name, "cuda").encode(texts)
    assert gpu.syncs == 1

Tensors hold real numbers in ordinary memory. Their storage is marked as being on the GPU, so
views, parameters and gradients follow. As on a real GPU, it is an error to mix devices in one
operation or to hand a GPU tensor to NumPy. Backward passes run unchecked.
"""

import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

# They return a value to the host, or a tensor whose shape depends on the values.
WAITING = {
    *("item", "tolist", "equal", "allclose", "__bool__", "__float__", "__int__", "__index__"),
    *("nonzero", "unique", "masked_select", "bincount", "argwhere", "__format__", "__repr__"),
    *("eigh", "eigvalsh", "svd", "solve", "cholesky", "inv"),
}
TO_NUMPY = {"numpy", "__array__"}
# A CPU tensor is allowed among the arguments of these.
MIXING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "view_as", "expand_as"}


class SimulatedGpu(TorchFunctionMode):
    """Attributes:
    syncs: How often the host has waited for a result.
    attention_shapes: How often attention has run on queries of each shape.
    cudnn_attention: Whether any of those calls could have gone to cuDNN.
    """

    def __init__(self, kind):
        super().__init__()
        self.device = torch.device(kind, 0)
        self.syncs, self.attention_shapes, self.cudnn_attention = 0, Counter(), False

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        name = getattr(function, "__name__", "").removeprefix("linalg_")
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in ("to", "cpu", "cuda", "type_as"):
            return self._move(name, args[0], args[1:], kwargs)
        if name == "pin_memory":
            return args[0].clone()
        if name == "_parse_to":
            return function(*args, **kwargs)

        inputs = list(_tensors([args, kwargs]))
        on_gpu = any(map(_is_marked, inputs))
        if on_gpu:
            self._check(name, args, kwargs, inputs)
        if name in ("__getitem__", "__setitem__", "copy_"):
            on_gpu = _is_marked(args[0])
        if str(kwargs.get("device")) not in ("None", "meta"):
            on_gpu, kwargs["device"] = self._is_this(kwargs["device"]), "cpu"
            if name in ("as_tensor", "asarray"):
                return self._place(function(*args, **kwargs), on_gpu)
        result = function(*args, **kwargs)
        if on_gpu and name not in MIXING:
            for tensor in _tensors(result):
                self._mark(tensor)
        return result

    def _check(self, name, args, kwargs, inputs):
        if name in TO_NUMPY and not kwargs.get("force"):
            raise TypeError(f"can't convert {self.device} device type tensor to numpy")
        if name in ("__getitem__", "__setitem__"):
            indices = list(_tensors(args[1]))
            if not _is_marked(args[0]) and any(x.ndim and _is_marked(x) for x in indices):
                raise RuntimeError("indices should be either on cpu or on the same device")
            self.syncs += any(x.dtype == torch.bool and _is_marked(x) for x in indices)
        elif name not in MIXING and any(x.ndim and not _is_marked(x) for x in inputs):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device")
        self.syncs += name in WAITING | TO_NUMPY
        if name == "scaled_dot_product_attention":
            self.attention_shapes[tuple(inputs[0].shape)] += 1
            self.cudnn_attention |= torch.backends.cuda.cudnn_sdp_enabled()

    def _attribute(self, getter, tensor):
        name, value = getattr(getter.__self__, "__name__", ""), getter(tensor)
        if not _is_marked(tensor):
            return value
        if name == "grad" and value is not None:
            return self._mark(value)
        own = {"device": self.device, "is_cpu": False, f"is_{self.device.type}": True}
        return own.get(name, value)

    def _move(self, name, tensor, args, kwargs):
        on_gpu = {"cpu": False, "cuda": True}.get(name, _is_marked(tensor))
        dtype = tensor.dtype
        for value in [*args, *kwargs.values()]:
            if isinstance(value, Tensor):
                on_gpu, dtype = _is_marked(value), value.dtype
            elif isinstance(value, torch.dtype):
                dtype = value
            elif isinstance(value, str | torch.device):
                on_gpu = self._is_this(value)
        self.syncs += _is_marked(tensor) and not on_gpu
        copy = kwargs.get("copy", False) or on_gpu != _is_marked(tensor)
        moved = tensor.to(dtype, copy=copy)
        return self._mark(moved) if on_gpu else moved

    def _place(self, tensor, on_gpu):
        return self._move("cuda" if on_gpu else "cpu", tensor, (), {})

    def _is_this(self, device):
        device = torch.device(device)
        if device.type != "cpu" and (device.type != self.device.type or device.index):
            raise RuntimeError(f"invalid device ordinal: {device}")
        return device.type != "cpu"

    def _mark(self, tensor):
        if self.device.type == "mps" and tensor.dtype == torch.float64:
            raise TypeError("the MPS framework doesn't support float64")
        _storage(tensor).on_simulated_gpu = True
        return tensor


@contextmanager
def simulated_gpu(kind="cuda", capability=(9, 0)):
    """One GPU, `cuda` or `mps`, in this thread and in those that it starts."""
    gpu, run = SimulatedGpu(kind), threading.Thread.run

    def run_with_gpu(thread):
        with gpu:
            run(thread)

    answers = {"torch.backends.mps.is_available": True}
    if kind == "cuda":
        answers = {
            "torch.cuda.is_available": True,
            "torch.cuda.device_count": 1,
            "torch.cuda.current_device": 0,
            "torch.cuda.get_device_name": "simulated",
            "torch.cuda.get_device_capability": capability,
            "torch.cuda.is_bf16_supported": capability >= (8, 0),
            "torch.cuda.is_current_stream_capturing": False,
            "torch.cuda.get_rng_state": torch.zeros(1, dtype=torch.uint8),
            "torch.cuda.set_rng_state": None,
            "torch.cuda.set_device": None,
            "torch.cuda.synchronize": None,
        }
    with ExitStack() as stack:
        for name, answer in answers.items():
            stack.enter_context(patch(name, lambda *_, answer=answer, **__: answer))
        stack.enter_context(patch.object(threading.Thread, "run", run_with_gpu))
        yield stack.enter_context(gpu)


def _storage(tensor):
    if tensor.layout == torch.sparse_coo:
        return tensor._values().untyped_storage()
    return (tensor if tensor.layout == torch.strided else tensor.values()).untyped_storage()


def _is_marked(tensor):
    return not tensor.is_mkldnn and hasattr(_storage(tensor), "on_simulated_gpu")


def _tensors(value):
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tensors(item)
