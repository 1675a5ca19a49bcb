"""Calling CVXPY's solvers, with the options under which "optimal" means what it says."""

import math
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Thread
from typing import Any

from minexp.errors import MinExpError
from minexp.solver.effort import Deadline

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


def solve_relaxation(problem: Any, deadline: Deadline) -> bool:
    """Whether the linear program was solved."""
    _solve(problem, "HIGHS", presolve="off", time_limit=min(deadline.left, _FOREVER))
    return bool(problem.status == "optimal")


def solve_exactly(problem: Any, solver: str, deadline: Deadline) -> float:
    """Solve a mixed-integer problem. Returns a lower bound, infinite if there is no solution."""
    options = _OPTIONS[solver](min(deadline.left, _FOREVER)) if solver in _OPTIONS else {}
    _solve(problem, solver, **options)
    if problem.status == "optimal":
        return float(problem.value * (1 if solver in _OPTIONS else 1 - _DEFAULT_GAP))
    if problem.status == "infeasible":
        return math.inf
    if problem.status is None and deadline.left:
        raise MinExpError(f"the solver {solver} failed; try another")
    stopped = solver == "HIGHS" and problem.status == "user_limit"
    return max(0.0, problem.solver_stats.extra_stats.mip_dual_bound) if stopped else 0.0


def _solve(problem: Any, solver: str, **options: Any) -> None:
    """A failure leaves the problem's status at None."""
    from cvxpy import SolverError  # noqa: PLC0415

    outcome = Future[None]()

    def work() -> None:
        try:
            with suppress(SolverError):
                problem.solve(solver=solver, canon_backend="SCIPY", **options)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # The status says so.
        Thread(target=work, daemon=True).start()  # HiGHS does not stop for Ctrl-C; waiting does.
        outcome.result()
