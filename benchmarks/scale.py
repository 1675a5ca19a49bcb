"""Training on wide data, on many labels, on more rows and in two processes."""

import re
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
from scipy import sparse

from benchmarks.harness import Setting, race, show_times
from benchmarks.workloads import PAPER_FEATURES, PAPER_ROWS, Arrays, label_matrix, read
from token_mtl import TableFeatures, TokenClassifier
from token_mtl.solver import fit as driver

_TRAIN = str(Path(__file__).parents[1] / "train.py")
_WORDS_PER_ROW = 60
_LABELS_PER_GROUP = 4
_FIT = """
import sys, time, joblib
from token_mtl import TokenClassifier
X, Y, groups = joblib.load(sys.argv[1])
start = time.perf_counter()
TokenClassifier(groups, device=sys.argv[2]).fit(X, Y)
print(time.perf_counter() - start)
"""


def wide(setting: Setting) -> None:
    print("\n50,000 sparse features and 32 labels")
    _both_ways(_words(30_000, 50_000, 32), setting)
    _classifier(_words(300_000, 50_000, 32), setting)


def many_labels(setting: Setting) -> None:
    print("\n1,000 labels")
    data = _numbers(PAPER_ROWS, 1000)
    _classifier(data, setting)
    if setting.full:
        _train_py(data, setting)


def more_rows(setting: Setting) -> None:
    print("\n470 dense features and 32 labels")
    for rows in (10, PAPER_ROWS, 10 * PAPER_ROWS):
        _both_ways(_numbers(rows, 32), setting)


def matrix_free_folds(setting: Setting) -> None:
    """What choosing the penalties in Krylov spaces saves, on data that could be decomposed."""
    assert setting.data
    for name in ("enron", "medical"):
        rows = read(setting.data / "mulan" / f"{name}.arff")
        X, Y = TableFeatures().fit_design(rows.inputs).to_scipy(), label_matrix(rows)
        fit = partial(TokenClassifier(rows.taxonomy.groups, device=setting.device).fit, X, Y)
        never = patch.object(driver, "worth_searching_matrix_free", lambda *_: False)
        times = race({"folds in Krylov spaces": fit, "each fold decomposed": never(fit)})
        show_times(f"A default fit to {name}, {X.shape[0]:,} x {X.shape[1]:,}", times)


def two_processes(setting: Setting) -> None:
    print("\ntrain.py on the bundled posts")
    for overrides in ([], ["trainer.devices=2"], ["features.words=50000"]):
        _show_run(" ".join(overrides) or "the defaults", overrides, setting)


def _words(rows: int, features: int, n_labels: int) -> Arrays:
    """Which words each row has, drawn by Zipf's law."""
    rng = np.random.default_rng(0)
    drawn = (features ** rng.random(rows * _WORDS_PER_ROW)).astype(int)
    cells = np.arange(rows).repeat(_WORDS_PER_ROW), drawn
    X = sparse.csr_array((np.ones(len(drawn)), cells), (rows, features))
    return _labelled(X.sign(), n_labels, rng)


def _numbers(rows: int, n_labels: int) -> Arrays:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, PAPER_FEATURES)) / np.arange(1, PAPER_FEATURES + 1) ** 0.375
    return _labelled(X.round(4), n_labels, rng)


def _labelled(X: sparse.csr_array | np.ndarray, n_labels: int, rng: np.random.Generator) -> Arrays:
    """Rare labels, each half its group's signal and half its own, with as much noise again."""
    groups = np.arange(n_labels) // _LABELS_PER_GROUP
    shared, own = rng.normal(size=(2, X.shape[1], n_labels))
    signal = X @ (shared[:, groups] + own)
    noisy = signal / signal.std(0) + rng.normal(size=signal.shape)
    rates = rng.uniform(0.01, 0.1, n_labels)
    Y = noisy.argsort(0).argsort(0) + 1 >= (1 - rates) * len(noisy)
    return Arrays(X, Y.astype(np.int8), tuple(map(str, groups)))


def _both_ways(data: Arrays, setting: Setting) -> None:
    _classifier(data, setting)
    _train_py(data, setting)


def _classifier(data: Arrays, setting: Setting) -> None:
    with TemporaryDirectory() as folder:
        joblib.dump(tuple(data), path := f"{folder}/arrays")
        printed, peak = _run(["-c", _FIT, path, str(setting.device)])
    _show(f"TokenClassifier.fit, {len(data.Y):,} rows", float(printed), peak)


def _train_py(data: Arrays, setting: Setting) -> None:
    names = [f"{group}.{label}" for label, group in enumerate(data.groups)]
    cells = sparse.hstack([sparse.csr_array(data.Y), sparse.csr_array(data.X)], format="csr")
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "rows.arff")).open("w") as file:
            file.write(f"@relation 'made up: -C {len(names)}'\n")
            file.writelines(f"@attribute {name} {{0,1}}\n" for name in names)
            file.writelines(f"@attribute x{column} real\n" for column in range(data.X.shape[1]))
            file.write("@data\n")
            for own in map(slice, cells.indptr, cells.indptr[1:]):
                pairs = map("{} {:g}".format, cells.indices[own].tolist(), cells.data[own].tolist())
                file.write("{" + ",".join(pairs) + "}\n")
        _show_run(f"train.py, {len(data.Y):,} rows of ARFF", [f"data.path={path}"], setting)


def _show_run(title: str, overrides: Sequence[str], setting: Setting) -> None:
    with TemporaryDirectory() as output:
        start = time.perf_counter()
        _, peak = _run([_TRAIN, *overrides, f"output={output}", f"device={setting.device}"])
        _show(title, time.perf_counter() - start, peak)


def _run(arguments: Sequence[str]) -> tuple[str, float]:
    """What a new Python process prints, and its peak resident gigabytes."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as run:
        # Asked while it runs: at its end, the system reports this process's peak if that is higher.
        status, peak = Path(f"/proc/{run.pid}/status"), 0
        while run.poll() is None:
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status.read_text()))])
            time.sleep(0.05)
        printed = run.communicate()[0]
    if run.returncode:
        raise SystemExit("a run failed")
    return printed, peak * 1024 / 1e9


def _show(title: str, seconds: float, gigabytes: float) -> None:
    print(f"  {title:<46}{seconds:>9.3g} s{gigabytes:>7.2f} GB", flush=True)
