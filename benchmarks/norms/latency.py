"""Each feature, on one post, on the paper's size, and on the large world."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from asp_norms import Repository, learn
from undershare.norms.worlds import World

_SIZES = {"1 post": (150, 8, 1), "20 posts": (150, 8, 20), "500 x 1,000": (1000, 20, 500)}


def latency(seeds: range) -> None:
    times = {}
    for name, (people, groups, posts) in [("warm-up", _SIZES["20 posts"]), *_SIZES.items()]:
        with TemporaryDirectory() as folder:
            world = World.generate(seeds[0], 40, people, groups)
            times[name] = _milliseconds(world, posts, Path(folder, "norms.db"))
    print(pd.DataFrame(times).drop(columns="warm-up").round(2).to_string())


def _milliseconds(world: World, posts: int, path: Path) -> dict[str, float]:
    groups, history = world.groups(), world.history(posts, "grouped", noise=0.01)
    norms, last, repository = learn(groups, history), history[-1], Repository(path)
    post = last.subjects, last.attributes
    repository.import_groups(groups)
    command = [
        sys.executable,
        "-m",
        "undershare",
        "norms",
        "advise",
    ]
    command += ["-r", str(path), "--about", *last.subjects, "--with", "location=gym"]
    work: dict[str, Callable[[], object]] = {
        "learn": lambda: learn(groups, history),
        "blocked": lambda: norms.blocked(*post),
        "risk, first call": lambda: norms.risk(*post),
        "risk": lambda: norms.risk(*post),
        "advise, everyone": lambda: norms.advise(*post),
        "question": norms.question,
        "import_history": lambda: repository.import_history(history),
        "Repository.norms": repository.norms,
        "record, relearning": lambda: repository.record(
            replace(last, shared_with=last.hidden_from, hidden_from=last.shared_with)
        ),
        "undershare norms advise": lambda: subprocess.check_output(command),
    }
    times = {}
    for name, job in work.items():
        start = time.perf_counter()
        job()
        times[name] = 1e3 * (time.perf_counter() - start)
    return times
