"""How long each feature takes: on one post, at the paper's size, and on large histories."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from asp_norms import Repository, Share, learn
from benchmarks.norms.habits import SLIPS, User
from undershare.norms.worlds import World

# A child's peak memory starts from its parent's, so a small process starts the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.check_output(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")
"""

Case = tuple[dict[str, list[str]], list[Share]]  # Groups and a history.


def latency(seeds: range) -> None:
    cases = {
        "warm-up": _conflicts(seeds[0], 150, 8, 20),
        "1 post": _conflicts(seeds[0], 150, 8, 1),
        "20 x 150": _conflicts(seeds[0], 150, 8, 20),
        "500 x 1,000": _conflicts(seeds[0], 1000, 20, 500),
        "500 x 1,000, habits": _habits(seeds[0], 1000, 20, 500),
    }
    times = {}
    for name, case in cases.items():
        with TemporaryDirectory() as folder:
            times[name] = _milliseconds(*case, Path(folder, "norms.db"))
    print(pd.DataFrame(times).drop(columns="warm-up").round(1).to_string())


def scale(seeds: range) -> None:
    """5,000 people, 150 groups and 5,000 posts. Each command is a process of its own."""
    for name, make in (("conflicts", _conflicts_everywhere), ("habits", _habits)):
        groups, history = make(seeds[0], 5000, 150, 5000)
        with TemporaryDirectory() as folder:
            repository = Repository(Path(folder, "norms.db"))
            repository.import_groups(groups)
            start = time.perf_counter()
            repository.import_history(history)
            seconds, megabytes = time.perf_counter() - start, repository.path.stat().st_size / 1e6
            print(f"  {name}: import {seconds:.1f} s, {megabytes:.0f} MB, {repository.norms()!r}")
            command = [sys.executable, "-c", _MEASURE, *_advise(repository, history[-1])]
            print(f"    advise {subprocess.check_output(command, text=True)}", end="", flush=True)


def _conflicts(seed: int, people: int, groups: int, posts: int) -> Case:
    world = World.generate(seed, 40, people, groups)
    return world.groups(), world.history(posts, "grouped", SLIPS)


def _conflicts_everywhere(seed: int, people: int, groups: int, posts: int) -> Case:
    """Unlike in the paper's worlds, most people are in a group."""
    world = World.on(User.generate(seed, people, groups).member, seed, 40)
    return world.groups(), world.history(posts, "grouped", SLIPS)


def _habits(seed: int, people: int, groups: int, posts: int) -> Case:
    user = User.generate(seed, people, groups)
    described = user.posts(posts)
    return user.groups, user.history(described, user.hidden(described, SLIPS))


def _advise(repository: Repository, post: Share) -> list[str]:
    command = [sys.executable, "-m", "undershare", "norms", "advise", "-r", str(repository.path)]
    pairs = [f"{name}={value}" for name, value in post.conditions]
    return [*command, "--about", *(post.subjects or ["me"]), "--with", *pairs]


def _milliseconds(
    groups: dict[str, list[str]], history: list[Share], path: Path
) -> dict[str, float]:
    norms, last, repository = learn(groups, history), history[-1], Repository(path)
    post = last.subjects, last.attributes
    repository.import_groups(groups)
    contrary = replace(last, shared_with=last.hidden_from, hidden_from=last.shared_with)
    work: dict[str, Callable[[], object]] = {
        "learn": lambda: learn(groups, history),
        "blocked": lambda: norms.blocked(*post),
        "risk, first call": lambda: norms.risk(*post),
        "risk": lambda: norms.risk(*post),
        "advise, everyone": lambda: norms.advise(*post),
        "question": norms.question,
        "import_history": lambda: repository.import_history(history),
        "Repository.norms": repository.norms,
        "record, relearning": lambda: repository.record(contrary),
        "undershare norms advise": lambda: subprocess.check_output(_advise(repository, last)),
    }
    times = {}
    for name, job in work.items():
        start = time.perf_counter()
        job()
        times[name] = 1e3 * (time.perf_counter() - start)
    return times
