import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from numpy.testing import assert_allclose

from tests.token_mtl.training import own_trainer

LOOPBACK = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "OMP_NUM_THREADS": "1"}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    command = [sys.executable, "-m", own_trainer.__name__, "2", folder]
    root = Path(__file__).parents[3]
    subprocess.run(command, cwd=root, env=os.environ | LOOPBACK, check=True, timeout=300)
    return own_trainer.results(1), [torch.load(folder / f"{rank}.pt") for rank in range(2)]


@pytest.mark.parametrize(
    "way", ["alternating", "gradient", "network", "batched", "matrix-free", "detector"]
)
def test_two_processes_train_the_model_that_one_does(runs, way):
    alone, ranks = runs
    expected, expected_summary = alone[way]
    for probabilities, summary in (found[way] for found in ranks):
        assert_allclose(probabilities, expected, atol=1e-5)
        for name, value in expected_summary.items():
            assert summary[name] == pytest.approx(value)


def test_two_processes_divide_the_texts_to_embed(runs):
    assert [found["embedded"] for found in runs[1]] == [32, 31]
