import pytest
import torch

from tests.simulated_gpu import simulated_gpu
from token_mtl import TokenError
from token_mtl.devices import describe_device, fastest_dtype, pick_device, pick_encoder_device


def test_the_simulated_gpu_fails_where_a_real_one_would():
    with simulated_gpu() as gpu:
        on_gpu, on_cpu = torch.ones(3, device="cuda"), torch.ones(3)
        with pytest.raises(RuntimeError, match="same device"):
            on_gpu[:2] + on_cpu[:2]
        with pytest.raises(RuntimeError, match="same device"):
            torch.nn.Linear(3, 1).cuda()(on_cpu)
        with pytest.raises(TypeError, match="numpy"):
            (on_gpu * torch.tensor(2.0)).numpy()
        assert gpu.syncs == 0
        assert on_gpu.sum().item() == on_gpu.cpu().numpy().sum() == 3
        assert gpu.syncs == 2


@pytest.mark.parametrize("asked", [None, "cuda"])
def test_a_gpu_is_named_with_its_index(asked):
    with simulated_gpu():
        assert describe_device(pick_device(asked)) == "cuda:0 (simulated)"


@pytest.mark.parametrize("asked", [None, "mps"])
def test_an_apple_gpu_runs_the_encoder_and_leaves_the_solver_on_the_cpu(asked):
    with simulated_gpu("mps"):
        assert (pick_encoder_device(asked).type, pick_device(asked).type) == ("mps", "cpu")


def test_a_gpu_that_runs_no_kernel_is_passed_over_unless_it_is_named(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nSearch for...")

    with simulated_gpu():
        monkeypatch.setattr(torch, "ones", no_kernel)
        with pytest.warns(UserWarning, match="using the CPU.*no kernel image"):
            assert pick_device().type == "cpu"
        with pytest.raises(TokenError, match=r"'cuda' is not available: .*is available$"):
            pick_device("cuda")


@pytest.mark.parametrize("name", ["cuda:77", "gpu", "meta", "", "hpu", 1.5])
def test_a_device_that_does_not_work(name):
    with pytest.raises(TokenError, match="not available"):
        pick_device(name)


@pytest.mark.parametrize(("generation", "dtype"), [((7, 5), "float32"), ((8, 0), "bfloat16")])
def test_bfloat16_is_used_only_where_it_is_native(generation, dtype):
    with simulated_gpu(capability=generation):
        assert fastest_dtype(pick_device()) == getattr(torch, dtype)
