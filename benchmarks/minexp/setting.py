"""What a benchmark is given, and the clock."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from undershare.forms.training_data import LabelledApplications, RuleDataOptions

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    data: Path | None
    seed: int
    sets: list[str]
    shuffles: int
    weka: Path

    def mulan(self, name: str) -> LabelledApplications:
        return RuleDataOptions(f"{self.data}/mulan/{name}.arff").read()


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The median of three runs after a warm-up, or one run of over two seconds, and the result."""
    times: list[float] = []
    while len(times) < 4 and max(times, default=0) < 2:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result
