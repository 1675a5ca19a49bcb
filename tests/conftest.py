import json

import pytest
import torch

from token_mtl import Detector
from undershare.posts.labelled.splits import BUNDLED_POSTS

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


@pytest.fixture(autouse=True)
def _one_line_errors(monkeypatch):
    """A Hydra run in this process sets the variable, which later subprocesses would inherit."""
    monkeypatch.delenv("HYDRA_FULL_ERROR", raising=False)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=NO_GPU)])
def device(request):
    return torch.device(request.param)


@pytest.fixture(scope="session")
def posts():
    return [json.loads(line) for line in BUNDLED_POSTS.read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def ready_made():
    return Detector.load()
