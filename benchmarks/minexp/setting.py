"""What a benchmark is given, and the clock."""

import runpy
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from undershare.forms.training_data import LabelledApplications, RuleDataOptions

T = TypeVar("T")

EXAMPLES = Path(__file__).parents[2] / "examples"
BENEFITS, FLAT_BENEFITS = EXAMPLES / "benefits.yaml", Path(__file__).with_name("flat_benefits.yaml")


@dataclass(frozen=True)
class Setting:
    data: Path | None
    seed: int
    sets: list[str]
    shuffles: int
    patience: float
    weka: Path

    def mulan(self, name: str) -> LabelledApplications:
        return RuleDataOptions(f"{self.data}/mulan/{name}.arff").read()


def households(rows: int, seed: int) -> pd.DataFrame:
    """Made-up applications for `BENEFITS`."""
    maker = runpy.run_path(str(EXAMPLES / "benefits_applicants.py"))["Households"]
    return pd.DataFrame(maker(rows, seed).table())


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The median of three runs after a warm-up, or one run of over two seconds, and the result."""
    times: list[float] = []
    while len(times) < 4 and max(times, default=0) < 2:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times), result
