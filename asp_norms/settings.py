"""What the learner may do, and what it pays for each mistake."""

from dataclasses import dataclass
from numbers import Integral, Real

from asp_norms.errors import NormsError

MAX_COST = 1000


@dataclass(frozen=True)
class Settings:
    """How rules are learned. `only_rules=False, condition_cost=0` is the paper's problem.

    Args:
        max_conditions: The most conditions in one rule; None for any number.
        time_limit: Seconds, after which the best rules found are returned unproved; None for no
            limit.
        leak_cost: The cost of letting a post through to someone from whom it was hidden.
        block_cost: The cost of keeping a post from someone with whom it was shared.
        condition_cost: The cost of each condition. At 0, one stray decision can earn a rule. With
            None, the cost is found from how often the history shows a slip.
        only_rules: Whether to learn "only these groups" rules, and with them exceptions for one
            person and rules over groups of aspects. If false, a rule can only forbid a group.
    """

    max_conditions: int | None = None
    time_limit: float | None = 30.0
    leak_cost: int = 1
    block_cost: int = 1
    condition_cost: int | None = None
    only_rules: bool = True

    def __post_init__(self) -> None:
        if self.max_conditions is not None and not _is_whole(self.max_conditions, 1):
            raise NormsError("max_conditions must be a whole number, at least 1")
        seconds: object = self.time_limit
        if seconds is not None and not (isinstance(seconds, Real) and float(seconds) >= 0):
            raise NormsError("time_limit must be a number of seconds, at least 0")
        _check_cost("leak_cost", self.leak_cost, 1)
        _check_cost("block_cost", self.block_cost, 1)
        if self.condition_cost is not None:
            _check_cost("condition_cost", self.condition_cost, 0)
        if self.only_rules not in (True, False):
            raise NormsError("only_rules must be true or false")


def _check_cost(name: str, cost: int, least: int) -> None:
    if not _is_whole(cost, least) or cost > MAX_COST:
        raise NormsError(f"{name} must be a whole number from {least} to {MAX_COST:,}")


def _is_whole(value: object, least: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least
