import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.simulated_gpu import simulated_gpu
from tests.token_mtl.encoders.tiny import tiny_encoder
from token_mtl import Detector, TokenError
from undershare.errors import InputError, UsageError

KILLED_AT_THE_THIRD_CHUNK = """
import os, signal
from token_mtl import Detector
from undershare.cli.launch import run
predict, calls = Detector.predict_proba, iter(range(2))
def dying(*arguments):
    if next(calls, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    return predict(*arguments)
Detector.predict_proba = dying
run("evaluate")
"""


@pytest.fixture(scope="module")
def table(posts):
    return pd.DataFrame(posts[:330])[["text", "labels"]].assign(
        labels=lambda x: x["labels"].str.join("|")
    )


@pytest.fixture(scope="module")
def models(run, table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, rows in (("a", table[:300]), ("b", table[:100])):
        rows.to_csv(folder / f"{name}.csv", index=False)
        run("train", folder / name, f"data.path={folder}/{name}.csv", "features.encoder=null")
    return folder


@pytest.fixture
def evaluate(run, models, tmp_path):
    def evaluate(data, *overrides, model="a", output="e"):
        paths = f"[{','.join(str(models / name) for name in model)}]"
        return run(
            "evaluate", tmp_path / output, f"data.path={data}", f"model.path={paths}", *overrides
        )

    return evaluate


def same(one, other):
    return all(
        other[x] == (pytest.approx(y) if isinstance(y, float) else y) for x, y in one.items()
    )


@pytest.mark.parametrize(
    "content",
    [
        "text,labels\nI am 30,age\nmy mum,?\nI am 41,Age\nso happy,own_label\n",
        "text,age,likes,rich\nI am 30,1,1,0\nhi,0,0,0\nmy mum,0,7,0\nI am 9,1,0,1\n",
        "text,age,family\nI am 30,x,\nhi,,\nmy mum,,x\n",
        "text,time\nI am 30,2024-01-01 00:00\n,\nmy mum,2024-01-01 09:00\n",
    ],
)
def test_the_size_of_a_chunk_changes_nothing(evaluate, write, tmp_path, content):
    data = write("p.csv", content)
    assert same(evaluate(data, "chunk_rows=1"), evaluate(data, output="whole"))
    assert_frame_equal(*(pd.read_csv(tmp_path / x / "predictions.csv") for x in ("e", "whole")))


def test_a_no_in_a_later_chunk_makes_a_blank_doubtful(evaluate, write, tmp_path):
    with pytest.raises(InputError, match=r"line 2.*data\.blank"):
        evaluate(write("p.csv", "text,age\na,\nb,1\nc,0\n"), "chunk_rows=1")
    assert not (tmp_path / "e").exists()


@pytest.mark.parametrize("kind", ["csv", "parquet", "jsonl"])
def test_formats_keep_order_and_ids(evaluate, models, table, write, tmp_path, kind):
    rows = pd.DataFrame(
        {"id": [f"0{i}" for i in range(12, 0, -1)], "text": ["", *table["text"][:11]]}
    )
    evaluate(write("p.csv", rows.to_csv(index=False)), f"format={kind}", "chunk_rows=1")
    path = tmp_path / "e" / f"predictions.{kind}"
    written = {
        "csv": lambda: pd.read_csv(path, dtype={"id": str}),
        "parquet": lambda: pd.read_parquet(path),
        "jsonl": lambda: pd.DataFrame(map(json.loads, path.read_text().splitlines())),
    }[kind]()
    assert list(written["id"]) == list(rows["id"])
    expected = Detector.load(models / "a").predict_proba(rows["text"])
    np.testing.assert_allclose(written.filter(regex="^p_"), expected, atol=1e-5)
    assert (written["status"][0], pd.isna(written["labels"][0])) == ("not_checked", True)


def test_several_models_each_know_their_own_training_rows(evaluate, models, tmp_path):
    both = evaluate(models / "a.csv", "chunk_rows=64", model="ab")["models"]
    assert (both["a"]["rows_in_training"], both["b"]["rows_in_training"]) == (240, 0)
    for name in "ab":
        assert same(evaluate(models / "a.csv", model=name, output=name), both[name])
        alone = pd.read_csv(tmp_path / name / "predictions.csv")
        assert_frame_equal(
            pd.read_csv(tmp_path / "e" / f"predictions-{name}.csv"), alone, atol=1e-5
        )


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_run_resumes(evaluate, models, table, write, tmp_path, monkeypatch):
    data = write("p.csv", table[285:].to_csv(index=False))
    overrides = [
        f"data.path={data}",
        f"model.path={models}/a",
        f"output={tmp_path}/e",
        "chunk_rows=10",
    ]
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT_THE_THIRD_CHUNK, *overrides], check=False
    )
    assert killed.returncode == -signal.SIGKILL
    assert not (tmp_path / "e" / "predictions.csv").exists()
    whole = evaluate(data, "chunk_rows=10", output="whole")

    predict, asked = Detector.predict_proba, []
    monkeypatch.setattr(
        Detector, "predict_proba", lambda *x: asked.append(len(x[1])) or predict(*x)
    )
    assert same(evaluate(data, "chunk_rows=10"), whole)
    assert asked == [0, 0, 10, 10, 5]
    assert_frame_equal(*(pd.read_csv(tmp_path / x / "predictions.csv") for x in ("e", "whole")))
    assert [path.name for path in (tmp_path / "e").glob("predictions*")] == ["predictions.csv"]


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_give_what_one_does(evaluate, models, table, write, tmp_path):
    data = write("p.csv", table[285:].to_csv(index=False))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    overrides = [f"data.path={data}", f"model.path={models}/a", f"output={tmp_path}/two"]
    subprocess.run(
        [*torchrun, Path(__file__).parents[4] / "evaluate.py", *overrides, "chunk_rows=10"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        check=True,
    )
    assert same(evaluate(data), json.loads((tmp_path / "two" / "metrics.json").read_text()))
    assert_frame_equal(*(pd.read_csv(tmp_path / x / "predictions.csv") for x in ("e", "two")))
    assert not (tmp_path / "two" / "predictions.resume").exists()


def test_thresholds_change_the_labels_and_the_scores(evaluate, models, tmp_path):
    def labels(threshold):
        metrics = evaluate(models / "a.csv", f"threshold={threshold}")
        return metrics["macro_f1"], pd.read_csv(tmp_path / "e" / "predictions.csv")["labels"]

    label = Detector.load(models / "a").aspects[0]
    assert labels("null")[0] > labels(1)[0] == 0
    assert labels(1)[1].isna().all()
    assert labels(f"{{{label}:0}}")[1].str.contains(label).all()


def test_a_gpu_with_workers_gives_what_the_cpu_does(run, table, write, tmp_path, capsys):
    tiny_encoder(tmp_path / "encoder")
    data = f"data.path={write('p.csv', table[:100].to_csv(index=False))}"
    features = f"features.encoder={tmp_path}/encoder", "features.float32=true"
    run("train", tmp_path / "model", data, *features)
    settings = data, f"model.path={tmp_path}/model", "chunk_rows=25"
    on_cpu = run("evaluate", tmp_path / "cpu", *settings, "device=cpu")
    with simulated_gpu() as gpu:
        on_gpu = run("evaluate", tmp_path / "gpu", *settings, "workers=2")
    assert "Running the encoder on cuda:0 (simulated)" in capsys.readouterr().out
    assert 4 < gpu.syncs <= 4 + 4  # one for each chunk; the rest try the device and the encoder
    assert same(on_cpu, on_gpu)
    tables = [pd.read_csv(tmp_path / x / "predictions.csv") for x in ("cpu", "gpu")]
    assert_frame_equal(*tables, atol=1e-4)


@pytest.mark.parametrize(
    "override",
    [
        "format=xlsx",
        "chunk_rows=0",
        "chunk_rows=many",
        "workers=-1",
        "threshold=high",
        "threshold=80",
        "threshold=[1]",
        "device=gpu",
    ],
)
def test_a_mistyped_value(evaluate, models, override):
    with pytest.raises((UsageError, TokenError), match=override.partition("=")[0]):
        evaluate(models / "a.csv", override)
