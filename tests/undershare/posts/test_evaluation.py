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

from token_mtl import Detector, multilabel_metrics
from undershare.errors import InputError
from undershare.posts.evaluation import scores as token_evaluate_scores
from undershare.posts.evaluation.scores import Scoreboard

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
    assert asked == [10, 10, 5]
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
        [*torchrun, Path(__file__).parents[3] / "evaluate.py", *overrides, "chunk_rows=10"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        check=True,
    )
    assert same(evaluate(data), json.loads((tmp_path / "two" / "metrics.json").read_text()))
    assert_frame_equal(*(pd.read_csv(tmp_path / x / "predictions.csv") for x in ("e", "two")))
    assert not (tmp_path / "two" / "predictions.resume").exists()


def test_counted_scores_agree_with_exact_ones(monkeypatch):
    monkeypatch.setattr(token_evaluate_scores, "_HELD_CELLS", 1000)
    rng = np.random.default_rng(0)
    probabilities = pd.DataFrame(rng.beta(0.3, 2, (5000, 6)), columns=list("abcdef"))
    labels = (rng.random((5000, 6)) < probabilities).astype(float).mask(rng.random((5000, 6)) < 0.1)
    labels[:400] = 0.0
    board = Scoreboard()
    for start in range(0, 5000, 200):
        part = slice(start, start + 200)
        decided = [list(labels.columns[row]) for row in probabilities[part].to_numpy() > 0.4]
        board.add(labels[part], probabilities[part], decided)
    exact, counted = multilabel_metrics(labels, probabilities, probabilities > 0.4), board.scores()
    name = "mean_average_precision"
    assert counted.pop(name) == pytest.approx(exact.pop(name), abs=1e-3)
    assert counted == pytest.approx(exact)


@pytest.mark.parametrize("override", ["format=xlsx", "chunk_rows=0", "chunk_rows=many"])
def test_a_mistyped_value(evaluate, models, override):
    with pytest.raises(ValueError, match=override.partition("=")[0]):
        evaluate(models / "a.csv", override)
