"""How often the user departs from her own norms."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Floats

_PRIOR_RATE, _PRIOR_DECISIONS = 0.001, 50  # At first, a decision is taken to be meant.
_WORST_RATE = 0.45  # Past one half, to block someone would make sharing with them likelier.


@dataclass(frozen=True)
class Slips:
    """hiding: the chance that she hides what her norms allow; sharing: the reverse."""

    hiding: float
    sharing: float

    @classmethod
    def counted(
        cls, hidden: float, shared: float, blocked_hidden: float, blocked_shared: float
    ) -> "Slips":
        """From the numbers of all decisions, and of those that the norms block."""
        return cls(
            _rate(hidden - blocked_hidden, shared - blocked_shared),
            _rate(blocked_shared, blocked_hidden),
        )

    def evidence(self, hidden: NDArray[Any], shared: NDArray[Any]) -> Floats:
        """The log likelihood ratio of these counts of decisions: blocked, against allowed."""
        for_blocking = math.log((1 - self.sharing) / self.hiding)
        against = math.log((1 - self.hiding) / self.sharing)
        return np.asarray(hidden * for_blocking - shared * against)


def _rate(slips: float, others: float) -> float:
    rate = (slips + _PRIOR_RATE * _PRIOR_DECISIONS) / (slips + others + _PRIOR_DECISIONS)
    return min(rate, _WORST_RATE)
