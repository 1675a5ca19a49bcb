"""The graph that the solver works on, as flat arrays.

Many applications make one graph of many components, so each step serves all of them in a few
array operations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from minexp.arrays import Floats, Ints, Mask, marked, run_starts, total


@dataclass(frozen=True, eq=False)
class AndOr:
    """A node is a field or a goal. A goal needs one of its options, and an option all its nodes.

    A label is a goal, and its options are its atomic rules. A clause that any of several fields
    can show (an `or`, or an exception to refute) is a goal too, with an option for each field. It
    is needed only by the rules that have it, and its options need no further goals.

    Attributes:
        cost: (nodes,) Of disclosing a field; 0 for a goal.
        wanted: (nodes,) The goals that must be proved.
        goal: (options,) The goal that each option proves, ascending.
        option, node: (edges,) This option needs that node. Ordered by goal, then node.
    """

    cost: Floats
    wanted: Mask
    goal: Ints
    option: Ints
    node: Ints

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
        """(nodes,) A field's cost, and for a clause that of its cheapest field."""
        return self.cost + self.least(self.per_option(self.cost[self.node]))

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
        """(options,) The first option of least value in each goal."""
        tied = np.flatnonzero(option_values == self.least(option_values)[self.goal])
        return marked(tied[run_starts(self.goal[tied])], self.n_options)

    def needed_by(self, options: Mask) -> Mask:
        return marked(self.node[options[self.option]], self.n_nodes)

    def in_play(self, options: Mask) -> Mask:
        """Those of these options whose goal is wanted, or needed by another of them."""
        called = self.needed_by(options & self.wanted[self.goal])
        return options & (self.wanted | called)[self.goal]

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
        return AndOr(
            self.cost[origin], self.wanted[origin], place[goal], option, place[node]
        ), origin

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
            yield AndOr(self.cost[a:b], self.wanted[a:b], goal, option, node)

    def copies(self, options: Mask) -> tuple["AndOr", Ints]:
        """A copy for each row of `options` (copies, options), with those options alone.

        Also returns, for each node, its copy's number times `n_nodes` plus its own place here.
        """
        copy, option = np.divmod(np.flatnonzero(options), self.n_options or 1)
        edge_copy, edge = np.divmod(np.flatnonzero(options[:, self.option]), len(self.node) or 1)
        goal = copy * self.n_nodes + self.goal[option]
        node = edge_copy * self.n_nodes + self.node[edge]
        used = marked(goal, len(options) * self.n_nodes)
        used[node] = True
        origin, place = np.flatnonzero(used), np.cumsum(used) - 1
        owner = (np.cumsum(options) - 1)[edge_copy * self.n_options + self.option[edge]]
        own = origin % (self.n_nodes or 1)
        return AndOr(self.cost[own], self.wanted[own], place[goal], owner, place[node]), origin


def _inverse(order: Ints) -> Ints:
    inverse = np.empty_like(order)
    inverse[order] = np.arange(len(order))
    return inverse
