import json
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer, BertConfig, BertModel

from tests.token_mtl.training.test_distributed import LOOPBACK
from token_mtl.features.text import DEFAULT_ENCODER

QUICK = "features.encoder=null"


@pytest.fixture
def data(simple_posts, write):
    path = write("posts.jsonl", "".join(json.dumps(post) + "\n" for post in simple_posts[:151]))
    return f"data.path={path}", "device=cpu", "data.background=false"


def assert_same_results(one, two, atol):
    metrics = [json.loads((folder / "metrics.json").read_text()) for folder in (one, two)]
    for name, value in metrics[0].items():
        assert metrics[1][name] == pytest.approx(value, abs=atol)
    assert_frame_equal(*(pd.read_csv(x / "predictions.csv") for x in (one, two)), atol=atol)


def small_encoder(folder):
    """Without dropout, which draws other numbers in each process."""
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
    steady = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    BertModel(BertConfig(num_hidden_layers=1, **shape, **steady)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(DEFAULT_ENCODER).save_pretrained(folder)
    SentenceTransformer(str(folder)).save(str(folder / "encoder"), create_model_card=False)
    return folder / "encoder"


def test_two_processes_fine_tune_as_one_does(run, data, tmp_path, capfd):
    encoder = f"features.encoder={small_encoder(tmp_path)}", "features.float32=true"
    solver = "solver=gradient", "solver.finetune=all", "solver.batch_size=7", "solver.epochs=1"
    alone = [f"features.{name}=false" for name in ("categories", "privacy", "words")]
    settings = *data, *encoder, *alone, *solver, "trainer.precision=32-true", "logger=csv"
    run("train", tmp_path / "one", *settings)
    capfd.readouterr()
    run("train", tmp_path / "two", *settings, "+trainer.devices=2")
    assert capfd.readouterr().out.count("Training on") == 1
    # The losses of the epoch's end tell of the training even if the start is kept.
    logs = [pd.read_csv(path) for path in tmp_path.glob("*/logs/*/metrics.csv")]
    assert logs[0]["val_loss"].count() == 1
    assert_frame_equal(*logs, atol=1e-5, check_like=True)
    assert_same_results(tmp_path / "one", tmp_path / "two", atol=1e-4)


def test_torchrun_gives_the_same_model_in_the_first_process_s_folder(run, data, tmp_path):
    run("train", tmp_path / "one", *data, QUICK)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = Path(__file__).parents[4] / "train.py"
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nnodes=2",
        f"--master-port={port}",
    ]
    machines = [
        subprocess.Popen(
            [*torchrun, f"--node-rank={node}", script, *data, QUICK, f"output={tmp_path}/{node}"],
            env=os.environ | LOOPBACK,
            stdout=subprocess.PIPE,
        )
        for node in range(2)
    ]
    printed = [machine.communicate(timeout=300)[0] for machine in machines]
    assert [machine.returncode for machine in machines] == [0, 0]
    assert b"Saved the model" in printed[0]
    assert not printed[1]
    assert not list((tmp_path / "1").glob("[!.]*"))
    assert_same_results(tmp_path / "one", tmp_path / "0", atol=2e-6)


def test_a_process_that_dies_ends_the_run_with_one_line(run, data, tmp_path):
    earlier = set(multiprocessing.active_children())

    def kill_one():
        while len(started := set(multiprocessing.active_children()) - earlier) < 2:
            time.sleep(0.05)
        started.pop().kill()

    threading.Thread(target=kill_one, daemon=True).start()
    with pytest.raises(OSError, match=r"a process of this run failed: .*SIGKILL"):
        run("train", tmp_path, *data, QUICK, "trainer.devices=2")
    assert set(multiprocessing.active_children()) == earlier


@pytest.mark.parametrize(
    "setting", ["trainer.devices=0", "trainer.devices=two", "+trainer.num_nodes=2"]
)
def test_settings_that_cannot_be_met_are_refused(run, data, tmp_path, setting):
    with pytest.raises(ValueError, match=setting.strip("+").partition("=")[0]):
        run("train", tmp_path, *data, QUICK, setting)
