"""The graph that the solver works on, as flat arrays.

Many applications make one graph of many components, so each step serves all of them in a few
array operations.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from minexp.arrays import Floats, Ints, Mask, marked, run_starts, total

ENOUGH = 1 - 1e-9  # the weight that proves a goal, allowing for rounding

_WHOLE = 2**42  # A weight of 1, for sums in integers, whose errors do not pile up.


@dataclass(frozen=True, eq=False)
class AndOr:
    """A node is a field or a goal. An option needs all of its nodes, and a goal some options.

    A label is a goal, and its options are its atomic rules. A clause that any of several fields
    can show, or a concept that rules share, is a goal too, which only the options that have it
    need. Each of these is proved by one option.

    A sum is a weighted goal. Each of its options makes up a part of what the sum lacks on a blank
    form, and it is proved by options whose weights add up to 1.

    Attributes:
        cost: (nodes,) Of disclosing a field; 0 for a goal.
        wanted: (nodes,) The goals that must be proved.
        goal: (options,) The goal that each option proves, ascending.
        weight: (options,) At most 1.
        option, node: (edges,) This option needs that node. Ordered by goal, node and option.
    """

    cost: Floats
    wanted: Mask
    goal: Ints
    weight: Floats
    option: Ints
    node: Ints

    @classmethod
    def unordered(
        cls, cost: Floats, wanted: Mask, goal: Ints, weight: Floats, option: Ints, node: Ints
    ) -> "AndOr":
        """From options and edges in any order. An edge may be repeated."""
        options = np.argsort(goal, kind="stable")
        goal, option = goal[options], _inverse(options)[option]
        edges = np.argsort(goal[option] * len(cost) + node, kind="stable")
        option, node = option[edges], node[edges]
        distinct = run_starts(option, node)
        return cls(cost, wanted, goal, weight[options], option[distinct], node[distinct])

    @property
    def n_nodes(self) -> int:
        return len(self.cost)

    @property
    def n_options(self) -> int:
        return len(self.goal)

    @cached_property
    def first_options(self) -> Ints:
        """Where the options of each goal start."""
        return np.flatnonzero(run_starts(self.goal))

    @cached_property
    def goals(self) -> Ints:
        return self.goal[self.first_options]

    @cached_property
    def is_goal(self) -> Mask:
        return marked(self.goals, self.n_nodes)

    @cached_property
    def is_weighted(self) -> Mask:
        """(nodes,) The goals that one option may not be enough for."""
        return marked(self.goal[self.weight < 1], self.n_nodes)

    @cached_property
    def depth(self) -> int:
        """The most goals on a path down from a wanted one, that one aside."""
        inner = np.flatnonzero(self.is_goal[self.node])
        parent, child, depth = self.goal[self.option[inner]], self.node[inner], 0
        while len(child):
            is_deeper = marked(child, self.n_nodes)[parent]
            parent, child, depth = parent[is_deeper], child[is_deeper], depth + 1
        return depth

    @cached_property
    def links(self) -> tuple[Ints, Ints, Ints]:
        """A link joins a goal to a node that some of its options need.

        Returns the link of each edge, and the goal and the node of each link.
        """
        goal = self.goal[self.option]
        starts = run_starts(goal, self.node)
        first = np.flatnonzero(starts)
        return np.cumsum(starts) - 1, goal[first], self.node[first]

    @cached_property
    def private(self) -> Mask:
        """The fields that serve a single goal."""
        return np.equal(np.bincount(self.links[2], minlength=self.n_nodes), 1) & ~self.is_goal

    @cached_property
    def component(self) -> Ints:
        """(nodes,) Numbered in the order of their first nodes."""
        _, goal, node = self.links
        joined = sparse.coo_array((np.ones(len(goal)), (goal, node)), (self.n_nodes,) * 2)
        return np.asarray(pd.factorize(connected_components(joined, directed=False)[1])[0])

    def component_starts(self, nodes: Ints | None = None) -> Ints:
        """Where each component starts among these nodes, or all, once they are `by_component`."""
        of_nodes = self.component if nodes is None else self.component[nodes]
        return np.bincount(of_nodes + 1, minlength=self.component.max() + 2).cumsum()

    @cached_property
    def prices(self) -> Floats:
        """(nodes,) A field's cost, and a cost at which each inner goal can surely be proved."""
        prices = self.cost
        for _ in range(self.depth):
            options = self.per_option(prices[self.node])
            every = total(self.goal, options, self.n_nodes)
            prices = self.cost + np.where(self.is_weighted, every, self.least(options))
        return prices

    @cached_property
    def typical_cost(self) -> float:
        return float(np.median(self.cost[self.cost > 0])) if self.cost.any() else 1.0

    def per_option(self, edge_values: Floats | Mask) -> Floats:
        return total(self.option, edge_values, self.n_options)

    def per_component(self, node_values: Floats | Mask) -> Floats:
        return total(self.component, node_values, 0)

    def least(self, option_values: Floats) -> Floats:
        """(nodes,) The least value among each goal's options; 0 for a field."""
        least = np.zeros(self.n_nodes)
        least[self.goals] = np.minimum.reduceat(option_values, self.first_options)
        return least

    def best(self, option_values: Floats) -> Mask:
        """(options,) For each goal, the options of least value that are enough to prove it."""
        tied = np.flatnonzero(option_values == self.least(option_values)[self.goal])
        picks = marked(tied[run_starts(self.goal[tied])], self.n_options)
        parts = np.flatnonzero(self.is_weighted[self.goal])
        if len(parts):
            parts = parts[np.lexsort((option_values[parts], self.goal[parts]))]
            weights = np.rint(self.weight[parts] * _WHOLE).astype(np.int64)
            before, is_first = np.cumsum(weights) - weights, run_starts(self.goal[parts])
            picks[parts] = before - before[is_first][np.cumsum(is_first) - 1] < ENOUGH * _WHOLE
        return picks

    def proved(self, fields: Mask) -> tuple[Mask, Mask]:
        """The nodes and the options that these fields prove."""
        nodes = fields
        for _ in range(self.depth + 1):
            options = np.equal(self.per_option(~nodes[self.node]), 0)
            nodes = fields | (total(self.goal, self.weight * options, self.n_nodes) >= ENOUGH)
        return nodes, options

    def needed_by(self, options: Mask) -> Mask:
        return marked(self.node[options[self.option]], self.n_nodes)

    def in_play(self, options: Mask) -> Mask:
        """Those of these options whose goal is wanted, or needed by another of them."""
        playing = options & self.wanted[self.goal]
        for _ in range(self.depth):
            playing = options & (self.wanted | self.needed_by(playing))[self.goal]
        return playing

    def fields_of(self, picks: Mask) -> Mask:
        """What is disclosed when each goal is proved by its pick."""
        return self.needed_by(self.in_play(picks)) & ~self.is_goal

    def keeping(self, options: Mask, edges: Mask | bool = True) -> tuple["AndOr", Ints]:
        """The graph of these options and edges alone, and where its nodes stand in this one."""
        kept = np.flatnonzero(options[self.option] & edges)
        goal, node = self.goal[options], self.node[kept]
        used = marked(goal, self.n_nodes)
        used[node] = True
        origin, place = np.flatnonzero(used), np.cumsum(used) - 1
        option = (np.cumsum(options) - 1)[self.option[kept]]
        cost, wanted = self.cost[origin], self.wanted[origin]
        return AndOr(cost, wanted, place[goal], self.weight[options], option, place[node]), origin

    def by_component(self) -> tuple["AndOr", Ints]:
        """The same graph with each component in one piece, and where its nodes stand in this."""
        origin = np.argsort(self.component, kind="stable")
        options = np.argsort(self.component[self.goal], kind="stable")
        edges = np.argsort(self.component[self.node], kind="stable")
        place, option_place = _inverse(origin), _inverse(options)
        graph = AndOr(
            self.cost[origin],
            self.wanted[origin],
            place[self.goal[options]],
            self.weight[options],
            option_place[self.option[edges]],
            place[self.node[edges]],
        )
        return graph, origin

    def spans(self, cuts: Ints) -> tuple[Ints, Ints, Ints]:
        """The nodes, options and edges at which each piece starts. No edge may cross a cut."""
        return cuts, np.searchsorted(self.goal, cuts), np.searchsorted(self.goal[self.option], cuts)

    def cut(self, cuts: Ints) -> Iterator["AndOr"]:
        for (a, b), (c, d), (e, f) in zip(*map(pairwise, self.spans(cuts)), strict=True):
            goal, option, node = self.goal[c:d] - a, self.option[e:f] - c, self.node[e:f] - a
            yield AndOr(self.cost[a:b], self.wanted[a:b], goal, self.weight[c:d], option, node)

    @staticmethod
    def beside(graphs: Sequence["AndOr"]) -> "AndOr":
        """One graph of these, one after the other."""
        nodes = np.cumsum([0, *(graph.n_nodes for graph in graphs[:-1])])
        options = np.cumsum([0, *(graph.n_options for graph in graphs[:-1])])
        parts = [
            (
                own.cost,
                own.wanted,
                own.goal + node,
                own.weight,
                own.option + option,
                own.node + node,
            )
            for own, node, option in zip(graphs, nodes, options, strict=True)
        ]
        return AndOr(*map(np.concatenate, zip(*parts, strict=True)))


def _inverse(order: Ints) -> Ints:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
