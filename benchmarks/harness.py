"""Timing and reporting."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch


@dataclass(frozen=True)
class Setting:
    device: torch.device
    data: Path | None
    full: bool


def seconds(work: Callable[[], object]) -> float:
    _wait_for_device()
    start = time.perf_counter()
    work()
    _wait_for_device()
    return time.perf_counter() - start


def race(entrants: Mapping[str, Callable[[], object]], repeats: int = 3) -> dict[str, float]:
    """Median seconds after a warm-up. Entrants take turns, so that drift hits all alike.

    Work of over ten seconds is timed once.
    """
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(1 + repeats):
        for name, work in entrants.items():
            if max(times[name], default=0) < 10:
                time.sleep(0.2)  # Another library's idle threads spin, and hold the cores.
                times[name].append(seconds(work))
    return {name: statistics.median(taken[1:] or taken) for name, taken in times.items()}


def race_on_texts(
    entrants: Mapping[str, Callable[[list[str]], object]], texts: list[str], repeats: int = 3
) -> dict[str, float]:
    """`race`, with the texts divided among the warm-up and the repeats.

    No entrant is timed on texts that it has seen, so compiling a kernel for a new shape counts.
    """

    def on_next_part(work: Callable[[list[str]], object]) -> Callable[[], object]:
        parts = (texts[first :: 1 + repeats] for first in range(1 + repeats))
        return lambda: work(next(parts))

    return race({name: on_next_part(work) for name, work in entrants.items()}, repeats)


def show_times(title: str, times: Mapping[str, float]) -> None:
    """The first entry is this project's."""
    ours = next(iter(times.values()))
    print(f"\n{title}")
    for name, taken in times.items():
        print(f"  {name:<58}{taken:>11.4g} s{taken / ours:>11.2f}x", flush=True)


def _wait_for_device() -> None:
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    if torch.backends.mps.is_available():
        torch.mps.synchronize()
