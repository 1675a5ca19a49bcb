"""RIPPER against Weka's JRip, on the same five folds."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.minexp.setting import Setting, timed
from minexp import RuleSet, learn_rules


def against_jrip(setting: Setting) -> None:
    print("\nRIPPER: seconds of training over five folds, and micro-F1")
    for name in setting.sets:
        rows = setting.mulan(name)
        X, Y = rows.X.copy(), rows.Y.astype(int)
        fold = np.random.default_rng(setting.seed).permutation(len(X)) % 5
        seconds, learned = timed(partial(_learn, X, Y, fold))
        said = pd.concat(rules.decide(X[fold == k]) for k, rules in enumerate(learned)).sort_index()
        f1 = 2 * (said & (Y == 1)).to_numpy().sum() / (said.to_numpy().sum() + Y.to_numpy().sum())
        their_seconds, their_f1 = _jrip(setting.weka, X, Y, fold)
        theirs = f"JRip {their_seconds:.3g} s, {their_f1:.3f}{their_seconds / seconds:>7.1f}x"
        print(f"  {name:<10}{seconds:.3g} s, {f1:.3f}; {theirs}", flush=True)


def _learn(X: pd.DataFrame, Y: pd.DataFrame, fold: np.ndarray) -> list[RuleSet]:
    return [learn_rules(X[fold != k], Y[fold != k], n_jobs=1) for k in range(5)]


def _jrip(weka: Path, X: pd.DataFrame, Y: pd.DataFrame, fold: np.ndarray) -> tuple[float, float]:
    """The file is dense, on which JRip is quicker than on MULAN's sparse ones."""
    table = pd.concat([X, Y, pd.Series(fold)], axis=1, ignore_index=True)
    kinds = ["{0,1}" if cells.isin([0, 1]).all() else "numeric" for _, cells in table.items()]
    header = "".join(f"@attribute a{index} {kind}\n" for index, kind in enumerate(kinds))
    body = table.to_csv(header=False, index=False, float_format="%.17g", na_rep="?")
    with TemporaryDirectory() as folder:
        arff, program = Path(folder, "folds.arff"), Path(__file__).with_name("JRipFolds.java")
        arff.write_text(f"@relation folds\n{header}@data\n{body}")
        command = ["java", "-cp", str(weka), str(program), str(arff), str(Y.shape[1])]
        seconds, f1 = map(float, subprocess.check_output(command, text=True).split())
    return seconds, f1
