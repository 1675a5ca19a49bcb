"""What a solve may spend: time and cores."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_POOL = 4.0  # seconds of work left
_STARTING = 1.0  # seconds that the first job may lose to imports


@dataclass(frozen=True)
class Deadline:
    at: float = math.inf

    @classmethod
    def after(cls, seconds: float | None) -> Self:
        return cls(math.inf if seconds is None else time.monotonic() + seconds)

    @property
    def left(self) -> float:
        return max(0.0, self.at - time.monotonic())

    def within(self, seconds: float) -> Self:
        """This deadline, or that many seconds from now if that is sooner."""
        return self.after(min(self.left, seconds))

    def share(self, fraction: float) -> Self:
        """The deadline that leaves the rest of the time to later work."""
        return self.after(self.left * min(1, fraction))


def spread(
    work: Callable[[Job, Deadline], Result], jobs: Sequence[Job], deadline: Deadline, n_jobs: int
) -> list[Result]:
    """Do each job in its share of the time: here, until the rest would pay for a pool."""
    results: list[Result] = []
    start = time.monotonic()
    for done, job in enumerate(jobs):
        waiting = len(jobs) - done
        expected = (time.monotonic() - start - _STARTING) / max(done, 1) * waiting
        if n_jobs != 1 and waiting > 1 and min(expected, deadline.left) > _WORTH_A_POOL:
            return results + _in_pool(work, jobs[done:], deadline, n_jobs)
        results.append(_within(work, job, deadline, 1 / waiting))
    return results


def _in_pool(
    work: Callable[[Job, Deadline], Result], jobs: Sequence[Job], deadline: Deadline, n_jobs: int
) -> list[Result]:
    import joblib  # noqa: PLC0415

    workers = joblib.effective_n_jobs(n_jobs)
    calls = (
        joblib.delayed(_within)(work, job, deadline, workers / (len(jobs) - done))
        for done, job in enumerate(jobs)
    )
    # Without `max_nbytes`, joblib would pass large arrays through files.
    return list(joblib.Parallel(n_jobs, max_nbytes=None)(calls))


def _within(
    work: Callable[[Job, Deadline], Result], job: Job, deadline: Deadline, share: float
) -> Result:
    return work(job, deadline.share(share))
