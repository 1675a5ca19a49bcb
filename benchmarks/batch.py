"""Whole commands, from start to exit, against the scripts that one would write instead."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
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
        "sentence-transformers": partial(_run, _ONE_POST, _encoder().name, device, _POST),
    }
    show_times("One post, whole process", race(entrants, repeats=5))


def whole_file(setting: Setting) -> None:
    rows, encoder = _usual_rows(setting), _encoder()
    with TemporaryDirectory() as folder:
        settings = _posts(setting, Path(folder), rows)
        rng = np.random.default_rng(0)
        X, Y = rng.normal(size=(200, encoder.width)), rng.integers(2, size=(200, 32))
        joblib.dump(OneVsRestClassifier(LogisticRegression()).fit(X, Y), f"{folder}/classifier")
        peer = partial(_run, _WHOLE_FILE, encoder.name, str(setting.device), folder)
        times = {
            "evaluate.py": seconds(partial(_run, _UNDERSHARE, "evaluate", *settings)),
            "encode and scikit-learn": seconds(peer),
        }
        show_times(f"From a file of {rows:,} posts to predictions, whole process", times)
        forward = _forward_seconds(settings, Path(folder))
    whole = times["evaluate.py"]
    print(f"  {rows / whole:,.0f} posts/s; all but the forward pass: {1 - forward / whole:.0%}")


def ten_times_the_rows(setting: Setting) -> None:
    print("\nevaluate.py, whole process")
    for rows in (_usual_rows(setting), 10 * _usual_rows(setting)):
        with TemporaryDirectory() as folder:
            settings, start = _posts(setting, Path(folder), rows), time.perf_counter()
            peak = _run(_UNDERSHARE, "evaluate", *settings)
        print(f"  {rows:>10,} rows{time.perf_counter() - start:>9.1f} s{peak / 2**20:>8.2f} GB")


def _usual_rows(setting: Setting) -> int:
    return 10_000 if setting.device.type == "cpu" else 1_000_000


def _encoder() -> SentenceEncoder:
    features = Detector.load(device="cpu").features
    assert isinstance(features, TextFeatures)
    return features.sentence_encoder


def _posts(setting: Setting, folder: Path, rows: int) -> list[str]:
    """Writes a file of distinct posts, and gives the overrides that evaluate it."""
    texts = [f"{text} {i}" for i, text in enumerate(workloads.texts(setting.data, rows))]
    pd.DataFrame({"text": texts}).to_csv(folder / "posts.csv", index_label="id")
    return [f"data.path={folder}/posts.csv", f"output={folder}/out", f"device={setting.device}"]


def _forward_seconds(settings: Sequence[str], output: Path) -> float:
    embed, spent = SentenceEncoder._embed, []

    def timed(encoder: SentenceEncoder, blocks: list[torch.Tensor]) -> torch.Tensor:
        results = []
        spent.append(seconds(lambda: results.append(embed(encoder, blocks))))
        return results[0]

    with initialize_config_dir(str(CONFIGS), version_base="1.3"):
        config = compose("evaluate", list(settings))
    with patch.object(SentenceEncoder, "_embed", timed), patch("builtins.print"):
        evaluate(config, output / "timed")
    return sum(spent)


def _run(program: str, *arguments: str) -> int:
    """Returns the process's peak memory, in KiB."""
    command = [sys.executable, "-c", program, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return usage.ru_maxrss
