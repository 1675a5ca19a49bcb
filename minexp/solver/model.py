"""Minimum Exposure as a CVXPY mixed-integer model, with y for each option and x for each node:

    minimise    cost @ x
    subject to  for each goal:  weight @ y of its options = its x, or 1 if it is wanted
                for each link:  the y of a goal's options that need a node sum to at most its x

A weighted goal may take several options, so it has `>=` in the first line, and a link for each of
its options. Three exact shortcuts keep the model small:

- A field that serves one goal has no x. Its cost is folded into the options that need it.
- A clause of fields has no variables. The sum of the fields' x stands in for its own.
- An option of a weighted goal that needs all that the one before it does is linked to that option.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from minexp.arrays import Floats, Ints, Mask, marked, total
from minexp.solver import backends
from minexp.solver.and_or import AndOr
from minexp.solver.effort import Deadline


class Relaxation(NamedTuple):
    """Attributes:
    options, nodes: The value of each in the linear relaxation.
    bounds: (components,) No form costs less.
    penalties: (options,) By how much taking the option raises its component's bound.
    """

    options: Floats
    nodes: Floats
    bounds: Floats
    penalties: Floats


class Model:
    """The columns are the y of ordinary options, then x, then the y of weighted options.

    The last need not be binary: once the fields are, an option is either met or held at 0.
    """

    def __init__(self, graph: AndOr) -> None:
        self.graph = graph
        link, link_goal, link_node = graph.links
        is_clause = _clauses(graph)
        is_ordinary = graph.is_goal & ~is_clause & ~graph.is_weighted
        is_folded = graph.private & marked(link_node[is_ordinary[link_goal]], graph.n_nodes)
        ordinary, weighted = (
            np.flatnonzero(x[graph.goal]) for x in (is_ordinary, graph.is_weighted)
        )
        nodes = np.flatnonzero(~(graph.wanted | is_clause | is_folded))
        self._n_binary = len(ordinary) + len(nodes)
        self._owner = np.r_[graph.goal[ordinary], nodes, graph.goal[weighted]]
        self._y, self._x = np.full(graph.n_options, -1), np.full(graph.n_nodes, -1)
        self._y[ordinary] = np.arange(len(ordinary))
        self._x[nodes] = np.arange(len(ordinary), self._n_binary)
        self._y[weighted] = np.arange(self._n_binary, len(self._owner))
        folded_cost = graph.per_option(graph.cost[graph.node] * is_folded[graph.node])
        self.cost = np.r_[folded_cost[ordinary], graph.cost[nodes], np.zeros(len(weighted))]

        # What stands for each node, and each option, as a sum of columns.
        in_clause = np.flatnonzero(is_clause[graph.goal[graph.option]])
        clause, field = graph.goal[graph.option[in_clause]], graph.node[in_clause]
        self._y[graph.option[in_clause]] = self._x[field]
        self._node_value = self._matrix(
            np.r_[nodes, clause], self._x[np.r_[nodes, field]], graph.n_nodes
        )

        rows = _Rows(self._node_value, len(self._owner))
        for options in (ordinary, weighted):
            goals, row = np.unique(graph.goal[options], return_inverse=True)
            rows.add(goals, -1, row, self._y[options], graph.weight[options], graph.wanted[goals])
        self._n_equal = int(is_ordinary.sum())
        is_linked = is_ordinary[link_goal] & ~is_folded[link_node]
        edges = np.flatnonzero(is_linked[link])
        row = (np.cumsum(is_linked) - 1)[link[edges]]
        rows.add(link_node[is_linked], 1, row, self._y[graph.option[edges]], -1)
        if len(weighted):
            self._link_weighted_options(rows)
        self._rows, self._floor = rows.stacked()

    def relax(self, deadline: Deadline) -> Relaxation:
        """Solve the linear relaxation, of all components at once.

        The bounds are Lagrangian. They hold for any duals, so no solver is trusted.
        """
        graph = self.graph
        values, duals = np.zeros(len(self.cost)), np.zeros(len(self._floor))
        if deadline.left:
            problem, columns = self._problem(integer=False)
            if backends.solve_relaxation(problem, deadline):
                values = _values(columns)
                duals = np.concatenate([np.atleast_1d(x.dual_value) for x in problem.constraints])
                equal = np.arange(len(duals)) < self._n_equal
                duals = np.where(equal, -duals, np.maximum(duals, 0))
        reduced = self.cost - duals @ self._rows
        at_nodes = total(self._owner, np.minimum(reduced, 0), graph.n_nodes)
        goals = np.flatnonzero(self._floor)
        first_column = self._rows.indices[self._rows.indptr[goals]]
        at_nodes += total(self._owner[first_column], duals[goals], graph.n_nodes)
        penalties = np.maximum(reduced, 0)[self._y]
        return Relaxation(
            values[self._y], self._node_value @ values, graph.per_component(at_nodes), penalties
        )

    def solve(self, solver: str, deadline: Deadline, cutoff: float = np.inf) -> tuple[Mask, float]:
        """Fields that prove every wanted goal, whatever the solver did, and a lower bound.

        The solver looks only at forms that cost at most `cutoff`, and the bound is for those.
        """
        problem, columns = self._problem(integer=True, cutoff=cutoff)
        bound = backends.solve_exactly(problem, solver, deadline)
        # Stopped with no solution, CVXPY gives zeros. Each goal still gets its options here.
        return self.graph.fields_of(self.graph.best(-_values(columns)[self._y])), bound

    def _link_weighted_options(self, rows: "_Rows") -> None:
        graph = self.graph
        edges = np.flatnonzero(graph.is_weighted[graph.goal[graph.option]])
        option, link = graph.option[edges], graph.links[0][edges]
        is_inherited = np.r_[False, (link[1:] == link[:-1]) & (option[1:] == option[:-1] + 1)]
        inherited = total(option, is_inherited, graph.n_options)
        sizes = np.bincount(option, minlength=graph.n_options)
        follows = np.r_[False, inherited[1:] == sizes[:-1]] & (inherited > 0)
        own = edges[~(is_inherited & follows[option])]
        rows.add(graph.node[own], 1, np.arange(len(own)), self._y[graph.option[own]], -1)
        later = np.flatnonzero(follows)
        each = np.arange(len(later))
        columns, signs = self._y[np.r_[later - 1, later]], np.repeat([1, -1], len(later))
        rows.add(graph.goal[later], 0, np.r_[each, each], columns, signs)

    def _matrix(self, rows: Ints, columns: Ints, height: int) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (height, len(self._owner)))

    def _problem(self, integer: bool, cutoff: float = np.inf) -> tuple[Any, list[Any]]:
        import cvxpy as cp  # noqa: PLC0415

        split, width = self._n_binary if integer else 0, len(self.cost)
        parts = [(slice(split), cp.Variable(split, boolean=True))] if split else []
        if split < width:
            parts.append((slice(split, width), cp.Variable(width - split, bounds=[0, 1])))

        def times(matrix: Any) -> Any:
            if len(parts) == 1:
                return matrix @ parts[0][1]
            return matrix[:, :split] @ parts[0][1] + matrix[:, split:] @ parts[1][1]

        equal, rows, floor = self._n_equal, self._rows, self._floor
        if cutoff < np.inf:
            rows, floor = sparse.vstack([rows, -self.cost[None]], "csr"), np.r_[floor, -cutoff]
        constraints = [times(rows[:equal]) == floor[:equal]] if equal else []
        if equal < len(floor):
            constraints.append(times(rows[equal:]) >= floor[equal:])
        cost = self.cost[parts[0][0]] @ parts[0][1]
        return cp.Problem(cp.Minimize(cost), constraints), [variable for _, variable in parts]


class _Rows:
    """Constraints of the form `factor * node + coefficients @ columns >= floor`, or `=`."""

    def __init__(self, node_value: sparse.csr_array, width: int) -> None:
        self._node_value, self._width = node_value, width
        self._entries: list[tuple[Ints, Ints, Floats]] = []
        self._nodes: list[Ints] = []
        self._factors: list[Floats] = []
        self._floors: list[Floats] = []

    def add(
        self, nodes: Ints, factor: float, row: Ints, column: Ints, coefficient: Any, floor: Any = 0
    ) -> None:
        """A row for each of `nodes`, with these entries."""
        start = sum(map(len, self._nodes))
        self._entries.append((start + row, column, coefficient * np.ones(len(row))))
        self._nodes.append(nodes)
        self._factors.append(np.full(len(nodes), factor, float))
        self._floors.append(floor * np.ones(len(nodes)))

    def stacked(self) -> tuple[sparse.csr_array, Floats]:
        row, column, coefficient = map(np.concatenate, zip(*self._entries, strict=True))
        nodes, factors = np.concatenate(self._nodes), np.concatenate(self._factors)
        of_nodes = self._node_value[nodes]
        of_nodes.data *= factors.repeat(np.diff(of_nodes.indptr))
        own = sparse.csr_array((coefficient, (row, column)), (len(nodes), self._width))
        return own + of_nodes, np.concatenate(self._floors)


def _clauses(graph: AndOr) -> Mask:
    """(nodes,) The inner goals of which each option is a single field."""
    sizes = np.bincount(graph.option, minlength=graph.n_options)
    is_other = (sizes != 1) | (graph.per_option(graph.is_goal[graph.node]) > 0)
    others = marked(graph.goal[is_other], graph.n_nodes)
    return graph.is_goal & ~(graph.wanted | graph.is_weighted | others)


def _values(variables: list[Any]) -> Floats:
    return np.concatenate(
        [np.zeros(x.size) if x.value is None else np.nan_to_num(x.value) for x in variables]
    )
