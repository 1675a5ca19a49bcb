"""Closing the gap that the relaxation leaves, by branching on it, many branches at a time.

However each shared node's cost is split among the goals that could use it, the wanted goals'
cheapest options add up to a lower bound. (A clause costs what its cheapest option does.) A branch
inherits its parent's split, and improves it by a few steps of multiplicative weights. These need
not converge, since every split gives a true bound. Each array has a column for each branch.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minexp.arrays import Floats, Ints, Mask, total
from minexp.solver.effort import Deadline
from minexp.solver.model import Model, Relaxation, incidence

_Weights = NDArray[Any]  # single precision, but for the bound itself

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
    shares: _Weights  # (links, branches) sums to 1 over each node
    bound: Floats  # (1, branches)

    def where(self, chosen: Mask) -> "_Branches":
        return _Branches._make(array.compress(chosen, axis=1) for array in self)

    def beside(self, other: "_Branches") -> "_Branches":
        return _Branches._make(np.c_[pair] for pair in zip(self, other, strict=True))


class Branching:
    """For one component. A form is better if it is cheaper by `margin`."""

    def __init__(self, model: Model, margin: float) -> None:
        graph = self._graph = model.graph
        self._margin, self._wanted = margin, graph.wanted[graph.goals, None]
        nodes, self._node = np.unique(model.link_node, return_inverse=True)
        self._goal = np.searchsorted(graph.goals, graph.goal)
        self._goal_sum, self._node_sum = _summing(self._goal), _summing(self._node)
        self._needs, self._needed = model.needs, model.needs.T
        self._costs = model.option_cost[:, None], graph.cost[model.link_node, None]
        self._node_cost = graph.cost[nodes]
        calling = np.flatnonzero(graph.is_goal[model.link_node])
        called = np.searchsorted(graph.goals, model.link_node[calling])
        self._has_clauses = bool(len(calling))
        if self._has_clauses:
            self._calls = incidence(calling, called, len(self._node), len(graph.goals))
            self._called = self._calls.T

        # A goal's steps are in proportion to what its links are worth.
        self._worth = graph.prices[model.link_node, None].clip(0.5)
        link_goal = self._goal[model.needs.indices[model.needs.indptr[:-1]]]
        links = np.bincount(link_goal, minlength=len(graph.goals)).clip(1)
        typical = total(link_goal, self._worth[:, 0], len(links)) / links
        self._rate = _single(_OPTION_RATE / typical.clip(0.5))[self._goal, None]

    def search(
        self, root: Relaxation, known: Outcome, budget: float, deadline: Deadline
    ) -> Outcome:
        """Improve on what is known, until branches times links use up the budget."""
        fields, cost = known.fields, float(self._graph.cost @ known.fields)
        y, shares = _single(root.y[:, None]), _single(root.duals[:, None] / self._worth)
        stack = [_Branches(np.ones(y.shape, bool), y, shares, np.array([[known.bound]]))]
        width = max(2, _CELLS // len(shares))
        while stack and budget > 0 and deadline.left:
            batch = stack.pop()
            while stack and batch.bound.size + stack[-1].bound.size <= width:
                batch = batch.beside(stack.pop())
            budget -= max(batch.shares.size, _CELLS // 8)  # A small batch is no quicker.
            batch = self._within(self._stepped(batch), cost - self._margin)
            if batch.bound.size:
                fields = min(fields, self._rounded(batch), key=self._graph.cost.dot)
                cost = float(self._graph.cost @ fields)
                stack += self._children(batch)
        return Outcome(fields, min([cost, *(batch.bound.min() for batch in stack)]))

    def _stepped(self, batch: _Branches) -> _Branches:
        """Options gain weight if they are cheap, and links gain shares if they are used."""
        y = self._per_goal((batch.y + _REVIVAL) * batch.open)
        shares = self._per_node(batch.shares + _REVIVAL)
        # A goal that needs a node in any case bears nearly all of its cost from the start.
        certain = self._needs @ self._in_play(y, shares) > 0.999
        shares = self._per_node(shares + np.float32(100) * certain)
        costs = tuple(map(_single, self._costs))

        def expected(prices: _Weights) -> _Weights:
            return np.asarray(self._goal_sum @ (y * prices))

        level = expected(self._prices(shares, costs, expected))[self._goal]
        for _ in range(_STEPS):
            advantage = self._rate * (level - self._prices(shares, costs, expected))
            last, y = y, self._per_goal(y * np.exp(np.minimum(np.maximum(advantage, -5), 5)))
            use = self._needs @ self._in_play(2 * y - last, shares)
            shares = self._per_node(shares * np.exp(_SHARE_RATE * use))
        return batch._replace(y=y, shares=shares)

    def _within(self, batch: _Branches, ceiling: float) -> _Branches:
        """The branches and options whose bound does not pass the ceiling."""
        closed = np.where(batch.open, 0, np.inf)
        shares = self._per_node(batch.shares.astype(float))
        prices = closed + self._prices(shares, self._costs, lambda x: self._least(closed + x))
        least = self._least(prices)
        bound = least.sum(axis=0, keepdims=True, where=self._wanted)
        within = bound + (prices - least[self._goal]) <= ceiling
        tightened = batch._replace(open=within, bound=np.maximum(bound, batch.bound))
        return tightened.where(bound[0] <= ceiling)

    def _rounded(self, batch: _Branches) -> Mask:
        """The fields of the branch that is cheapest when each goal takes its heaviest option."""
        lightness = np.where(batch.open, -batch.y, 1)
        picks = _single(self._in_play(_single(lightness == self._least(lightness)[self._goal])) > 0)
        disclosed = self._node_sum @ (self._needs @ picks) > 0
        cheapest = np.argmin(self._costs[0][:, 0] @ picks + self._node_cost @ disclosed)
        return self._graph.fields_of(self._graph.best(lightness[:, cheapest]))

    def _children(self, batch: _Branches) -> list[_Branches]:
        """Without and with the option that most depends on contested nodes.

        A branch with nothing left to decide has none: rounding it was exact.
        """
        possible = _single(self._in_play(_single(batch.open)) > 0)
        undecided = (possible > 0) & (self._goal_sum @ possible > 1)[self._goal]
        unfinished = undecided.any(axis=0)
        if not unfinished.any():
            return []
        contested = self._needed @ (self._worth * batch.shares * (1 - batch.shares))
        doubt = self._in_play(batch.y, batch.shares) * (1 - batch.y)
        option = np.where(undecided, doubt * contested, -np.inf).argmax(axis=0)[unfinished]
        itself = np.arange(len(self._goal))[:, None] == option
        rivals = (self._goal[:, None] == self._goal[option]) & ~itself
        batch = batch.where(unfinished)
        return [batch._replace(open=batch.open & ~closed) for closed in (itself, rivals)]

    def _prices(
        self, shares: _Weights, costs: tuple[_Weights, ...], of_goals: Callable[..., _Weights]
    ) -> _Weights:
        """Each option's own cost and its shares. `of_goals` prices a clause from its options."""
        own_cost, link_cost = costs
        prices: _Weights = own_cost + self._needed @ (link_cost * shares)
        if self._has_clauses:
            prices += self._needed @ (self._calls @ of_goals(prices) * shares)
        return prices

    def _in_play(self, y: _Weights, shares: _Weights | float = 1) -> _Weights:
        """A clause's options count as much as the rules that need the clause do."""
        if not self._has_clauses:
            return y
        return np.asarray(
            y * (self._wanted + self._called @ (self._needs @ y * shares))[self._goal]
        )

    def _least(self, values: _Weights) -> _Weights:
        return np.minimum.reduceat(values, self._graph.first_options)

    def _per_goal(self, y: _Weights) -> _Weights:
        return np.asarray(y / (self._goal_sum @ y)[self._goal])

    def _per_node(self, shares: _Weights) -> _Weights:
        return np.asarray(shares / (self._node_sum @ shares)[self._node])


def _summing(group: Ints) -> Any:
    """The matrix that adds up each group's rows."""
    order = np.argsort(group, kind="stable")
    return incidence(group[order], order, group.max() + 1, len(group))


def _single(array: NDArray[Any]) -> _Weights:
    return array.astype(np.float32)
