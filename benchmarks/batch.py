"""Whole commands, from start to exit, against the scripts that one would write instead."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
import torch
from hydra import compose, initialize_config_dir
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from benchmarks import workloads
from benchmarks.harness import Setting, race, seconds, show_times
from token_mtl import Detector, SentenceEncoder, TextFeatures
from token_mtl.encoders.batches import Block
from token_mtl.encoders.plain_bert import PlainBert
from undershare.cli.launch import CONFIGS
from undershare.posts.evaluation.task import evaluate

_UNDERSHARE = "from undershare.cli.main import main; main()"
_POST = "round four starts tomorrow, hair's already going"
_ONE_POST = """
import sys
from sentence_transformers import SentenceTransformer
SentenceTransformer(sys.argv[1], device=sys.argv[2], local_files_only=True).encode(sys.argv[3])
"""
_WHOLE_FILE = """
import sys, joblib, pandas as pd
from sentence_transformers import SentenceTransformer
name, device, folder = sys.argv[1:]
encoder = SentenceTransformer(name, device=device, local_files_only=True)
posts = pd.read_csv(f"{folder}/posts.csv", keep_default_na=False)
texts = list(posts["text"])
X = encoder.encode(texts) if device == "cpu" else encoder.half().encode(texts, batch_size=1024)
scores = pd.DataFrame(joblib.load(f"{folder}/classifier").predict_proba(X), posts["id"])
scores.round(6).to_csv(f"{folder}/peer.csv")
"""


def one_post(setting: Setting) -> None:
    device = str(setting.device)
    entrants = {
        "undershare check": partial(_run, _UNDERSHARE, "check", _POST, "--device", device),
        "sentence-transformers": partial(_run, _ONE_POST, str(_encoder().folder), device, _POST),
    }
    show_times("One post, whole process", race(entrants, repeats=5))


def whole_file(setting: Setting) -> None:
    rows, encoder = _usual_rows(setting), _encoder()
    with TemporaryDirectory() as folder:
        settings = _posts(setting, Path(folder), rows)
        rng = np.random.default_rng(0)
        X, Y = rng.normal(size=(200, encoder.width)), rng.integers(2, size=(200, 45))
        joblib.dump(OneVsRestClassifier(LogisticRegression()).fit(X, Y), f"{folder}/classifier")
        peer = partial(_run, _WHOLE_FILE, str(encoder.folder), str(setting.device), folder)
        times = {
            "evaluate.py": seconds(partial(_run, _UNDERSHARE, "evaluate", *settings)),
            "encode and scikit-learn": seconds(peer),
        }
        show_times(f"From a file of {rows:,} posts to predictions, whole process", times)
    print(f"  {rows / times['evaluate.py']:,.0f} posts/s")


def host_work(setting: Setting) -> None:
    """Everything but the encoder's forward pass, which is replaced by a constant."""
    rows, detector = 8192, Detector.load(device="cpu")
    texts = workloads.distinct_texts(setting.data, rows)
    chunks = [texts[start : start + 4096] for start in range(0, rows, 4096)]
    detector.predict([_POST, "Tengo diabetes desde hace años"])  # loads and checks both encoders
    with TemporaryDirectory() as folder, patch.object(PlainBert, "embed", _constant_embeddings):
        with initialize_config_dir(str(CONFIGS), version_base="1.3"):
            config = compose("evaluate", [*_posts(setting, Path(folder), rows), "device=cpu"])
        work: dict[str, Callable[[], object]] = {
            "Detector.predict_proba": lambda: list(map(detector.predict_proba, chunks)),
            "  of which Detector.prepare, in workers": lambda: list(map(detector.prepare, chunks)),
            "evaluate.py, with reading and writing": partial(evaluate, config, Path(folder)),
        }
        with patch.object(Detector, "load", lambda *_: detector), patch("builtins.print"):
            times = {name: min(_cpu_seconds(each) for _ in range(3)) for name, each in work.items()}
    print("\nHost work for one post, in CPU time")
    for name, taken in times.items():
        print(f"  {name:<58}{taken / rows * 1e6:>8.1f} µs")


def ten_times_the_rows(setting: Setting) -> None:
    print("\nevaluate.py, whole process")
    for rows in (_usual_rows(setting), 10 * _usual_rows(setting)):
        with TemporaryDirectory() as folder:
            settings, start = _posts(setting, Path(folder), rows), time.perf_counter()
            peak = _run(_UNDERSHARE, "evaluate", *settings)
        print(f"  {rows:>10,} rows{time.perf_counter() - start:>9.1f} s{peak / 2**20:>8.2f} GiB")


def _usual_rows(setting: Setting) -> int:
    return 10_000 if setting.device.type == "cpu" else 1_000_000


def _encoder() -> SentenceEncoder:
    features = Detector.load(device="cpu").features
    assert isinstance(features, TextFeatures)
    return features.sentence_encoder


def _posts(setting: Setting, folder: Path, rows: int) -> list[str]:
    """Writes a file of distinct posts, and gives the overrides that evaluate it."""
    texts = workloads.distinct_texts(setting.data, rows)
    pd.DataFrame({"text": texts}).to_csv(folder / "posts.csv", index_label="id")
    return [f"data.path={folder}/posts.csv", f"output={folder}/out", f"device={setting.device}"]


def _constant_embeddings(network: PlainBert, blocks: Sequence[Block]) -> torch.Tensor:
    return torch.ones(sum(len(block.ids) for block in blocks), network.width)


def _cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _run(program: str, *arguments: str) -> int:
    """Returns the process's peak memory, in KiB."""
    command = [sys.executable, "-c", program, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_maxrss
