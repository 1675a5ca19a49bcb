"""RIPPER against Weka's JRip, on the same five folds."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.minexp.setting import Setting, timed
from minexp import learn_rules


def against_jrip(setting: Setting) -> None:
    print("\nRIPPER: seconds of training over five folds, and micro-F1")
    seeds = range(setting.seed, setting.seed + setting.shuffles)
    for name in setting.sets:
        rows = setting.mulan(name)
        X, Y = rows.X.copy(), rows.Y.astype(int)
        folds = [np.random.default_rng(seed).permutation(len(X)) % 5 for seed in seeds]
        runs = [(*_ripper(X, Y, fold), *_jrip(setting.weka, X, Y, fold)) for fold in folds]
        seconds, f1, their_seconds, their_f1 = np.mean(runs, axis=0)
        theirs = f"JRip {their_seconds:.3g} s, {their_f1:.3f}{their_seconds / seconds:>7.1f}x"
        print(f"  {name:<10}{seconds:.3g} s, {f1:.3f}; {theirs}", flush=True)


def _ripper(X: pd.DataFrame, Y: pd.DataFrame, fold: np.ndarray) -> tuple[float, float]:
    parts = [(X[fold != k], Y[fold != k]) for k in range(5)]
    seconds, learned = timed(lambda: [learn_rules(*part, n_jobs=1) for part in parts])
    said = pd.concat(rules.decide(X[fold == k]) for k, rules in enumerate(learned))
    ours, true = said.sort_index().to_numpy(), Y.to_numpy()
    return seconds, 2 * (ours * true).sum() / (ours.sum() + true.sum())


def _jrip(weka: Path, X: pd.DataFrame, Y: pd.DataFrame, fold: np.ndarray) -> tuple[float, float]:
    """The file is dense, on which JRip is quicker than on MULAN's sparse ones."""
    table = pd.concat([X, Y, pd.DataFrame(fold)], axis=1, ignore_index=True)
    kinds = ["{0,1}" if cells.isin([0, 1]).all() else "numeric" for _, cells in table.items()]
    header = "".join(f"@attribute a{index} {kind}\n" for index, kind in enumerate(kinds))
    body = table.to_csv(header=False, index=False, float_format="%.17g", na_rep="?")
    with TemporaryDirectory() as folder:
        arff, program = Path(folder, "folds.arff"), Path(__file__).with_name("JRipFolds.java")
        arff.write_text(f"@relation folds\n{header}@data\n{body}")
        command = ["java", "-cp", str(weka), str(program), str(arff), str(Y.shape[1])]
        seconds, f1 = map(float, subprocess.check_output(command, text=True).split())
    return seconds, f1
