"""Many rows through the command, and large rule files through each interface."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.minexp.setting import Setting, timed
from minexp import RuleSet, minimize
from undershare.experiments.minexp.social import social_applications, social_rules

_EXAMPLES = Path(__file__).parents[2] / "examples"


def million(setting: Setting) -> None:
    print("\nundershare minimize examples/benefits.yaml, CSV to CSV, whole process")
    with TemporaryDirectory() as folder:
        table = Path(folder, "applicants.csv")
        for rows in (1, 100_000, 1_000_000):
            maker = [
                sys.executable,
                str(_EXAMPLES / "benefits_applicants.py"),
                str(rows),
                str(table),
            ]
            subprocess.run(maker, check=True)
            print(f"  {rows:>9,} rows: {_command(_EXAMPLES / 'benefits.yaml', table)}", flush=True)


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


def _command(rules: Path, table: Path) -> str:
    program = "from undershare.cli.main import main; main()"
    arguments = ["minimize", str(rules), str(table), "-o", str(table.with_name("forms.csv"))]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments], stdout=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError("the command failed")
    return f"{time.perf_counter() - start:.3g} s, {usage.ru_maxrss / 1024:.0f} MB"
