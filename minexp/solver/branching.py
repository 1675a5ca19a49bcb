"""Closing the gap that the relaxation leaves, by branching on it, many branches at a time.

However each shared field's cost is split among the goals that could use it, the goals' cheapest
options add up to a lower bound. A branch inherits its parent's split, and improves it by a few
steps of multiplicative weights. These need not converge, since every split gives a true bound.
Each array has a column for each branch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minexp.arrays import Floats, Ints, Mask, total
from minexp.solver.effort import Deadline
from minexp.solver.model import Model, Relaxation, incidence

_Weights = NDArray[np.float32]

_STEPS = 15
_OPTION_RATE, _SHARE_RATE = 2.7, 1.4  # The steps diverge once the product passes about 5.
_REVIVAL = 0.01  # added to inherited weights, since a zero would stay zero
_CELLS = 2**17  # links times branches in one batch, which then stays in the cache


class Outcome(NamedTuple):
    fields: Mask
    bound: float


class _Branches(NamedTuple):
    open: Mask  # (options, branches) the options not ruled out
    y: _Weights  # (options, branches) sums to 1 over each goal
    shares: _Weights  # (links, branches) sums to 1 over each field
    bound: Floats  # (1, branches)

    def where(self, chosen: Mask) -> "_Branches":
        return _Branches._make(array.compress(chosen, axis=1) for array in self)

    def beside(self, other: "_Branches") -> "_Branches":
        return _Branches._make(np.c_[pair] for pair in zip(self, other, strict=True))


class Branching:
    """For one component whose goals are all wanted. A form is better if cheaper by `margin`."""

    def __init__(self, model: Model, margin: float) -> None:
        graph = self._graph = model.graph
        self._margin, self._own_cost = margin, model.option_cost[:, None]
        fields, self._field = np.unique(model.link_node, return_inverse=True)
        self._field_cost, self._link_cost = graph.cost[fields], graph.cost[model.link_node, None]
        self._goal = np.searchsorted(graph.goals, graph.goal)
        self._link_goal = self._goal[model.needs.indices[model.needs.indptr[:-1]]]
        self._goal_sum, self._field_sum = _summing(self._goal), _summing(self._field)
        self._needs, self._needed = model.needs, model.needs.T

        # A goal's steps are in proportion to the costs that it shares.
        links = np.bincount(self._link_goal, minlength=len(graph.goals))
        typical = total(self._link_goal, self._link_cost[:, 0], len(links)) / links.clip(1)
        self._rate = (_OPTION_RATE / typical.clip(0.5))[self._goal, None]

    def search(
        self, root: Relaxation, known: Outcome, budget: float, deadline: Deadline
    ) -> Outcome:
        """Improve on what is known, until branches times links use up the budget."""
        fields, cost = known.fields, float(self._graph.cost @ known.fields)
        shares = root.duals[:, None] / self._link_cost.clip(self._margin)
        y, everything = root.y[:, None], np.ones((len(root.y), 1), bool)
        stack = [_Branches(everything, _single(y), _single(shares), np.array([[known.bound]]))]
        width = max(2, _CELLS // len(shares))
        while stack and budget > 0 and deadline.left:
            batch = stack.pop()
            while stack and batch.bound.size + stack[-1].bound.size <= width:
                batch = batch.beside(stack.pop())
            budget -= max(batch.shares.size, _CELLS // 8)  # A small batch is no quicker.
            batch = self._tightened(batch, cost - self._margin)
            if batch.bound.size:
                fields = min(fields, self._rounded(batch), key=self._graph.cost.dot)
                cost = float(self._graph.cost @ fields)
                stack += self._children(batch)
        return Outcome(fields, min([cost, *(batch.bound.min() for batch in stack)]))

    def _tightened(self, batch: _Branches, ceiling: float) -> _Branches:
        """After some steps, the branches and options whose bound is still within the ceiling."""
        is_open = _single(batch.open)
        # A goal that needs a field in any case bears nearly all of its cost from the start.
        certain = self._needs @ is_open == (self._goal_sum @ is_open)[self._link_goal]
        shares = self._per_field(batch.shares + _REVIVAL + np.float32(100) * certain)
        y = self._per_goal((batch.y + _REVIVAL) * is_open)
        least = self._least(self._prices(shares, batch.open))[self._goal]
        head_start = _single(self._rate * (least - self._own_cost))
        rate, link_cost = _single(self._rate), _single(self._link_cost)
        for _ in range(_STEPS):
            advantage = head_start - rate * (self._needed @ (link_cost * shares))
            last, y = y, self._per_goal(y * np.exp(np.minimum(np.maximum(advantage, -5), 5)))
            shares = self._per_field(shares * np.exp(self._needs @ (_SHARE_RATE * (2 * y - last))))

        prices = self._prices(self._per_field(shares.astype(float)), batch.open)
        least = self._least(prices)
        bound = least.sum(axis=0, keepdims=True)
        within = bound + (prices - least[self._goal]) <= ceiling
        tightened = _Branches(within, y, shares, np.maximum(bound, batch.bound))
        return tightened.where(bound[0] <= ceiling)

    def _rounded(self, batch: _Branches) -> Mask:
        """The fields of the branch that is cheapest when each goal takes its heaviest option."""
        lightness = np.where(batch.open, -batch.y, 1)
        picks = _single(lightness == self._least(lightness)[self._goal])
        disclosed = self._field_sum @ (self._needs @ picks) > 0
        cheapest = np.argmin(self._own_cost[:, 0] @ picks + self._field_cost @ disclosed)
        return self._graph.fields_of(self._graph.best(lightness[:, cheapest]))

    def _children(self, batch: _Branches) -> list[_Branches]:
        """Without and with the option that most depends on contested fields.

        A branch with nothing left to decide has none: rounding it was exact.
        """
        undecided = batch.open & (self._goal_sum @ _single(batch.open) > 1)[self._goal]
        unfinished = undecided.any(axis=0)
        if not unfinished.any():
            return []
        contested = self._needed @ (self._link_cost * batch.shares * (1 - batch.shares))
        score = np.where(undecided, batch.y * (1 - batch.y) * contested, -np.inf)
        batch, option = batch.where(unfinished), score.argmax(axis=0)[unfinished]
        itself = np.arange(len(self._goal))[:, None] == option
        rivals = (self._goal[:, None] == self._goal[option]) & ~itself
        return [batch._replace(open=batch.open & ~closed) for closed in (itself, rivals)]

    def _prices(self, shares: _Weights | Floats, is_open: Mask) -> Floats:
        return np.where(is_open, self._own_cost + self._needed @ (self._link_cost * shares), np.inf)

    def _least(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self._graph.first_options)

    def _per_goal(self, y: np.ndarray) -> np.ndarray:
        return np.asarray(y / (self._goal_sum @ y)[self._goal])

    def _per_field(self, shares: np.ndarray) -> np.ndarray:
        return np.asarray(shares / (self._field_sum @ shares)[self._field])


def _summing(group: Ints) -> Any:
    """The matrix that adds up each group's rows."""
    order = np.argsort(group, kind="stable")
    return incidence(group[order], order, group.max() + 1, len(group))


def _single(array: np.ndarray) -> _Weights:
    return array.astype(np.float32)
