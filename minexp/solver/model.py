"""Minimum Exposure as a CVXPY model, with y for each option and x for each shared node:

    minimise    option_cost @ y + cost @ x
    subject to  the y of a goal sum to 1 if it is wanted, and otherwise to its x
                for each link, the y of the goal's options that need the node sum to at most its x

A field that serves one goal has no x: its cost is folded into the options that need it.
"""

import math
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from minexp.arrays import Floats, Ints, Mask, total
from minexp.errors import MinExpError
from minexp.solver.effort import Deadline
from minexp.solver.graph import AndOr

# Every default gap must be 0, or "optimal" is not. HiGHS is quickest on these models bare.
HIGHS_OPTIONS: dict[str, Any] = {
    "mip_rel_gap": 0.0,
    "presolve": "off",
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_pool_soft_limit": 1,
    "mip_pscost_minreliable": 0,
    "mip_heuristic_effort": 0.0,
} | {
    f"mip_heuristic_run_{name}": False
    for name in ("feasibility_jump", "rins", "rens", "root_reduced_cost")
}
_OPTIONS: dict[str, Callable[[float], dict[str, Any]]] = {
    "HIGHS": lambda seconds: HIGHS_OPTIONS | {"time_limit": seconds},
    "SCIPY": lambda seconds: {"scipy_options": {"mip_rel_gap": 0.0, "time_limit": seconds}},
    "SCIP": lambda seconds: {"scip_params": {"limits/gap": 0.0, "limits/time": seconds}},
    "GUROBI": lambda seconds: {"MIPGap": 0.0, "TimeLimit": seconds},
    "CPLEX": lambda seconds: {"cplex_params": {"mip.tolerances.mipgap": 0.0, "timelimit": seconds}},
}
_DEFAULT_GAP = 1e-3  # allowed for in any other solver; the usual default is a tenth of this
_FOREVER = 1e9


class Relaxation(NamedTuple):
    y: Floats
    duals: Floats  # (links,) the part of its node's cost that each link bears


class Model:
    """Attributes:
    option_cost: (options,) Of the fields that serve its goal alone.
    needs: (links, options) Over the links to shared nodes.
    link_node: (links,)
    """

    def __init__(self, graph: AndOr) -> None:
        self.graph = graph
        link, _, link_node = graph.links
        shared = ~graph.private[link_node]
        edges = shared[link]
        self.option_cost = graph.per_option(graph.cost[graph.node] * ~edges)
        self.link_node = link_node[shared]
        rows = (np.cumsum(shared) - 1)[link[edges]]
        self.needs = incidence(rows, graph.option[edges], len(self.link_node), graph.n_options)

    def relax(self, deadline: Deadline) -> Relaxation:
        """Solve the linear relaxation. Without time, or if that fails, each link bears nothing."""
        if deadline.left and len(self.link_node):
            problem, y = self._problem(integer=False)
            _solve(problem, "HIGHS", presolve="off", time_limit=min(deadline.left, _FOREVER))
            if problem.status == "optimal":
                return Relaxation(y.value, np.maximum(problem.constraints[1].dual_value, 0))
        y = self.graph.best(self.graph.per_option(self.graph.cost[self.graph.node]))
        return Relaxation(y.astype(float), np.zeros(len(self.link_node)))

    def bound(self, duals: Floats) -> Floats:
        """(components,) The Lagrangian bound. It holds for any duals, so no solver is trusted."""
        graph = self.graph
        least = graph.least(self.option_cost + duals @ self.needs)
        left = graph.cost + least - total(self.link_node, duals, graph.n_nodes)
        return graph.per_component(np.where(graph.wanted, left, np.minimum(left, 0)))

    def solve(self, solver: str, deadline: Deadline) -> tuple[Mask, float]:
        """Fields that prove every wanted goal, whatever the solver did, and a lower bound."""
        problem, y = self._problem(integer=True)
        options = _OPTIONS[solver](min(deadline.left, _FOREVER)) if solver in _OPTIONS else {}
        _solve(problem, solver, **options)
        # Stopped with no solution, CVXPY gives zeros. Each goal still gets one option here.
        values = np.zeros(self.graph.n_options) if y.value is None else np.nan_to_num(y.value)
        fields = self.graph.fields_of(self.graph.best(-values))
        if problem.status == "optimal":
            slack = 0 if solver in _OPTIONS else _DEFAULT_GAP
            return fields, problem.value * (1 - slack)
        if problem.status is None and deadline.left:
            raise MinExpError(f"the solver {solver} failed; try another")
        stopped = solver == "HIGHS" and problem.status == "user_limit"
        return fields, max(0, problem.solver_stats.extra_stats.mip_dual_bound) if stopped else 0

    def _problem(self, integer: bool) -> tuple[Any, Any]:
        import cvxpy as cp  # noqa: PLC0415

        graph, goals = self.graph, self.graph.goals
        nodes, column = np.unique(self.link_node, return_inverse=True)
        width = max(1, len(nodes))  # CVXPY has no empty variables.
        y, x = (
            cp.Variable(n, boolean=integer, nonneg=not integer) for n in (graph.n_options, width)
        )
        options = np.arange(graph.n_options)
        of_goal = incidence(np.searchsorted(goals, graph.goal), options, len(goals), len(options))
        called = np.flatnonzero(~graph.wanted[goals])
        own_x = incidence(called, np.searchsorted(nodes, goals[called]), len(goals), width)
        constraints = [of_goal @ y == own_x @ x + graph.wanted[goals].astype(float)]
        cost = self.option_cost @ y
        if len(nodes):
            constraints.append(self.needs @ y <= x[column])
            cost += graph.cost[nodes] @ x
        return cp.Problem(cp.Minimize(cost), constraints), y


def incidence(rows: Ints, columns: Ints, height: int, width: int) -> sparse.csr_array:
    """Ones at these places. `rows` ascends."""
    starts = np.searchsorted(rows, np.arange(height + 1))
    return sparse.csr_array((np.ones(len(rows), np.float32), columns, starts), (height, width))


def checked_solver(name: str, deadline: Deadline) -> str:
    solver = name.upper()
    if solver != "HIGHS":
        from cvxpy.reductions.solvers.defines import INSTALLED_MI_SOLVERS  # noqa: PLC0415

        if solver not in INSTALLED_MI_SOLVERS:
            installed = ", ".join(INSTALLED_MI_SOLVERS)
            raise MinExpError(f"{name!r} is not among the installed MIP solvers: {installed}")
    if solver not in _OPTIONS and deadline.at < math.inf:
        raise MinExpError(f"a time limit needs one of the solvers {', '.join(_OPTIONS)}")
    return solver


def _solve(problem: Any, solver: str, **options: Any) -> None:
    """A failure leaves the problem's status at None."""
    from cvxpy import SolverError  # noqa: PLC0415

    outcome = Future[None]()

    def work() -> None:
        try:
            with suppress(SolverError):
                problem.solve(solver=solver, **options)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # The status says so.
        Thread(target=work, daemon=True).start()  # HiGHS does not stop for Ctrl-C; waiting does.
        outcome.result()
