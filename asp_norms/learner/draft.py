"""A quick greedy draft of the rules.

Its cost bounds the optimum, which rules out most candidates. If too many are still left, clingo
chooses among the draft's rules and their closest rivals.
"""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Ints
from asp_norms.cells import Cells, rule_totals
from asp_norms.learner.bodies import Bodies

# What a needless block counts for, in each round. A rule that is too wide can never be narrowed
# again, so the rules that do almost no harm go first.
_CAUTION = (10, 1)
_RIVALS = 6


def draft(
    cells: Cells,
    bodies: Bodies,
    gain: NDArray[np.float32],
    price: Callable[[float], int],
    deadline: float,
) -> tuple[Ints, Ints]:
    """Add the rule that gains the most, while any gains more than its price.

    Args:
        gain: (situations, audiences), the cost saved by blocking each cell. It is used up.
        price: From the cost that the rules so far have saved, to the price of a condition.

    Returns:
        The rules, and a shortlist of them and of the runners-up at each step. Both have the shape
        (rules, 3): the body, the group of subjects and the target of each.
    """
    length = bodies.length[:, None, None] + cells.further_groups
    audiences = cells.audiences.astype(np.float32)
    chosen: list[tuple[np.intp, ...]] = []
    shortlist: list[int] = []
    saved = 0.0
    for caution in _CAUTION:
        worth = rule_totals(bodies.extents, cells.about, _cautious(gain, caution) @ audiences)
        worth = (worth - 0.5 * length).astype(np.float32)  # In a tie, the shorter rule wins.
        while worth.size and (not chosen or time.monotonic() < deadline):
            body, about, target = np.unravel_index(worth.argmax(), worth.shape)
            if worth[body, about, target] <= price(saved) * length[body, 0, target]:
                break
            chosen.append((body, about, target))
            close = np.flatnonzero(worth >= worth[body, about, target] / 2)
            shortlist += close[np.argsort(-worth.flat[close], kind="stable")[:_RIVALS]].tolist()
            rows = np.flatnonzero(bodies.extents[body] & (cells.about[:, about] > 0))
            columns = np.flatnonzero(audiences[:, target])
            taken = gain[np.ix_(rows, columns)]
            gain[np.ix_(rows, columns)] = 0
            saved += float(taken.sum())
            groups = np.flatnonzero(cells.about[rows].any(axis=0))
            worth[:, groups] -= rule_totals(
                bodies.extents[:, rows],
                cells.about[np.ix_(rows, groups)],
                _cautious(taken, caution) @ audiences[columns],
            )
    rivals = np.unravel_index(np.unique(np.array(shortlist, np.int64)), worth.shape)
    return np.array(chosen, np.int64).reshape(-1, 3), np.column_stack(rivals)


def _cautious(gain: NDArray[np.float32], caution: int) -> NDArray[np.float32]:
    """The gains, with each loss multiplied."""
    weighted = gain.copy()
    np.multiply(gain, caution, out=weighted, where=gain < 0)
    return weighted
