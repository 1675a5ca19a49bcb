"""Files of any length: how fast they are read and written, and whether memory stays level.

python -m benchmarks.streaming tables [--rows 1000000]
python -m benchmarks.streaming posts --model FOLDER [--rows 20000]
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd

from undershare.tables import read_chunks, table_writer

_ROWS_AT_ONCE = 25_000


def tables(folder: Path, rows: int) -> None:
    """Fifty columns of small and large whole numbers, amounts, yes/no and categories."""
    rng, n = np.random.default_rng(0), _ROWS_AT_ONCE
    kinds = (
        lambda: rng.integers(0, 100, n),
        lambda: rng.integers(0, 50_000, n),
        lambda: (rng.random(n) * 1e4).round(2),
        lambda: rng.choice(["yes", "no"], n),
        lambda: rng.choice(["single", "married", "widowed"], n),
    )
    plain = pd.DataFrame({f"c{i}": kinds[i % len(kinds)]() for i in range(50)})
    frames = {"plain.csv": plain, "quoted.csv": plain.assign(c0="a, b")}
    for name, frame in (frames | {"t.parquet": plain, "t.jsonl": plain}).items():
        start = time.perf_counter()
        with table_writer(folder / name) as write:
            for _ in range(rows // n):
                write(frame)
        written = time.perf_counter()
        count = sum(map(len, read_chunks(folder / name, ["c0"])))
        read = time.perf_counter() - written
        print(f"{name}: {count:,} rows written in {written - start:.1f} s, read in {read:.1f} s")


def posts(folder: Path, rows: int, model: str) -> None:
    """The bundled posts with their labels, each copy made distinct by a number."""
    lines = resources.files("token_mtl").joinpath("data/posts.jsonl").read_bytes().splitlines()
    samples, rng, data = list(map(json.loads, lines)), random.Random(0), folder / "posts.csv"
    commands = {
        "evaluate": [f"data.path={data}", f"model.path={model}", f"output={folder}/scores"],
        "audit": [str(data), "--model", model, "-o", f"{folder}/report.html"],
    }
    for count in (rows, 10 * rows):
        chosen = enumerate(rng.choices(samples, k=count))
        table = [(f"{x['text']} {number}", "|".join(x["labels"])) for number, x in chosen]
        pd.DataFrame(table, columns=["text", "labels"]).to_csv(data, index=False)
        for name, arguments in commands.items():
            start = time.perf_counter()
            command = [sys.executable, "-m", "undershare"]
            with subprocess.Popen([*command, name, *arguments], stdout=subprocess.DEVNULL) as run:
                _, status, usage = os.wait4(run.pid, 0)
            if status:
                raise SystemExit(f"{name} failed")
            seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / 1024
            print(f"{name}: {count:,} posts in {seconds:.1f} s, at most {megabytes:.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=("tables", "posts"))
    parser.add_argument("--rows", type=int)
    parser.add_argument("--model", default=".")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.work == "tables":
            tables(Path(folder), arguments.rows or 1_000_000)
        else:
            posts(Path(folder), arguments.rows or 20_000, arguments.model)


if __name__ == "__main__":
    main()
