"""Many rows through the command, and large rule files through each interface."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.minexp.flat_applicants import applicants
from benchmarks.minexp.setting import BENEFITS, FLAT_BENEFITS, Setting, timed
from benchmarks.minexp.setting import households as made_up_households
from minexp import RuleSet, minimize
from undershare.experiments.minexp.social import social_applications, social_rules


def million(setting: Setting) -> None:
    print("\nundershare minimize flat_benefits.yaml, 1,000,000 rows, CSV to CSV, whole process")
    with TemporaryDirectory() as folder:
        table = _saved(applicants(1_000_000, setting.seed), Path(folder))
        for options in ((), ("--ranges",)):
            print(
                f"  {' '.join(options):<10}{_command(FLAT_BENEFITS, table, *options)}", flush=True
            )


def households(setting: Setting) -> None:
    print("\nundershare minimize examples/benefits.yaml, CSV to CSV, whole process")
    with TemporaryDirectory() as folder:
        for rows in (1, 100_000):
            table = _saved(made_up_households(rows, setting.seed), Path(folder))
            print(f"  {rows:>7,} households: {_command(BENEFITS, table)}", flush=True)


def large_rule_sets(setting: Setting) -> None:
    rules = social_rules(23, seed=setting.seed)
    table = social_applications(rules, 1000, 0.73, setting.seed)
    with TemporaryDirectory() as folder:
        rule_file, table_file = Path(folder, "rules.yaml"), Path(folder, "applications.csv")
        table.to_csv(table_file, index=False)
        steps: dict[str, Callable[[], object]] = {
            "save": partial(rules.save, rule_file),
            "load, and decide 1 row": lambda: RuleSet.load(rule_file).decide(table[:1]),
            "decide 1,000 rows": partial(rules.decide, table),
            "minimize 1 row": partial(minimize, rules, table[:1]),
            "minimize 1,000 rows": partial(minimize, rules, table, n_jobs=1),
            "explain 1 row": minimize(rules, table[:1]).explain,
        }
        print(f"\n{rules}")
        for name, work in steps.items():
            print(f"  {name:<26}{timed(work)[0]:.3g} s", flush=True)
        print(f"  {'the command, 1,000 rows':<26}{_command(rule_file, table_file)}")


def _saved(table: pd.DataFrame, folder: Path) -> Path:
    path, plain = folder / "applications.csv", csv.WriteOptions(quoting_style="none")
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, plain)
    return path


def _command(rules: Path, table: Path, *options: str) -> str:
    program = "from undershare.cli.main import main; main()"
    arguments = ["minimize", str(rules), str(table), "-o", str(table.with_name("forms.csv"))]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments, *options], stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError("the command failed")
    return f"{time.perf_counter() - start:.3g} s, {usage.ru_maxrss / 1024:.0f} MB"
