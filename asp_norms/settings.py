"""What the learner may do, and what it pays for each mistake."""

from dataclasses import dataclass
from numbers import Integral, Real

from asp_norms.errors import NormsError

MAX_COST = 1000


@dataclass(frozen=True)
class Settings:
    """max_conditions: the longest rule; None for any length.
    time_limit: seconds, after which the best rules found are returned unproved; None for none.
    leak_cost: of letting a post through to someone it was hidden from.
    block_cost: of keeping a post from someone it was shared with.
    condition_cost: of each condition. At the paper's 0, one stray decision can earn a rule.
    """

    max_conditions: int | None = None
    time_limit: float | None = 30.0
    leak_cost: int = 1
    block_cost: int = 1
    condition_cost: int = 0

    def __post_init__(self) -> None:
        if self.max_conditions is not None and not _is_whole(self.max_conditions, 1):
            raise NormsError("max_conditions must be a whole number, at least 1")
        seconds: object = self.time_limit
        if seconds is not None and not (isinstance(seconds, Real) and float(seconds) >= 0):
            raise NormsError("time_limit must be a number of seconds, at least 0")
        for name, least in (("leak_cost", 1), ("block_cost", 1), ("condition_cost", 0)):
            if not _is_whole(cost := getattr(self, name), least) or cost > MAX_COST:
                raise NormsError(f"{name} must be a whole number from {least} to {MAX_COST:,}")


def _is_whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least
