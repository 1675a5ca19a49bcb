"""From applications to their smallest forms."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Mask, pack, unpack
from minexp.forms import withhold
from minexp.names import column_names, listed, near_match, positions
from minexp.proofs import Proofs
from minexp.ruleset import RuleSet
from minexp.scoring import checked_costs
from minexp.solver.effort import Deadline
from minexp.solver.exact import Exact
from minexp.solver.model import checked_solver
from minexp.solver.rand_star import RandStar

MAX_COST_RATIO = 1e15

_EDGES_AT_ONCE = 2**22  # of the full graph, times rows
_MAX_WHOLE = 10**6


@dataclass(frozen=True, eq=False)
class Minimized:
    """Each attribute has the index of the applications.

    Attributes:
        forms: The applications, with withheld fields missing.
        labels: What each form proves, which is what its application did.
        cost: Of the fields on the form, the required ones included.
        bound: No form that proves the labels costs less.
        optimal: Whether the cost is proved to be the least.
    """

    forms: pd.DataFrame
    labels: pd.DataFrame
    cost: "pd.Series[float]"
    bound: "pd.Series[float]"
    optimal: "pd.Series[bool]"


def minimize(
    rules: RuleSet,
    applications: pd.DataFrame,
    costs: Mapping[str, float] | None = None,
    required: Iterable[str] = (),
    *,
    time_limit: float | None = None,
    solver: str | RandStar = "HIGHS",
    reductions: bool = True,
    seed: int = 0,
    n_jobs: int = -1,
) -> Minimized:
    """The cheapest form of each application that still proves all of its labels.

    Args:
        costs: Of disclosing a field. These replace the rule set's own; any other field costs 1.
        required: Fields to keep on every form, beside the rule set's own.
        time_limit: Seconds of solving for the whole call. Forms are valid all the same.
        solver: The name of an installed MIP solver in CVXPY, or `RandStar()`.
        reductions: False gives each application to the solver as it is. The cost is the same.
        n_jobs: Processes, as in joblib. They start only if the work would pay for them.
    """
    kept = listed((*rules.required, *listed(required)))
    columns = column_names(applications)
    prices = field_costs(rules, costs, columns)
    kept_columns = positions(applications, kept)
    minimizer = Minimizer(rules, prices, kept, time_limit, solver, reductions, seed, n_jobs)
    tests = rules.circuit.tests(applications)
    needed, gaps = minimizer.solve(tests, len(applications))

    disclosed = np.zeros((len(columns), len(applications)), bool)
    disclosed[positions(applications, rules.fields)] = needed
    disclosed[kept_columns] = applications.iloc[:, kept_columns].notna().to_numpy().T
    forms = withhold(applications, disclosed)
    labels = rules.decide(forms)
    if not np.array_equal(labels.T, unpack(rules.circuit.labels(tests), len(applications))):
        raise RuntimeError("a form does not give its application's labels; this is a bug")
    cost = np.einsum("c,cr->r", np.array([prices.get(name, 1.0) for name in columns]), disclosed)
    series = partial(pd.Series, index=applications.index)
    return Minimized(
        forms,
        labels,
        series(cost, name="cost"),
        series(np.maximum(cost - gaps, 0), name="bound"),
        series(gaps == 0, name="optimal"),
    )


def field_costs(
    rules: RuleSet, costs: Mapping[str, float] | None, columns: Iterable[str] = ()
) -> dict[str, float]:
    given, known = checked_costs(costs), {*rules.fields, *rules.required, *columns}
    for field in sorted(given.keys() - known):
        raise ValueError(f"{field!r} has a cost, but is no field{near_match(field, known)}")
    return rules.costs | given


class Minimizer:
    """Minimises rows of a circuit's tests, whether they come from a table or are supposed."""

    def __init__(
        self,
        rules: RuleSet,
        costs: Mapping[str, float],
        required: Iterable[str],
        time_limit: float | None = None,
        solver: str | RandStar = "HIGHS",
        reductions: bool = True,
        seed: int = 0,
        n_jobs: int = 1,
    ) -> None:
        if time_limit is not None and not time_limit >= 0:
            raise ValueError(f"the time limit must be seconds from 0 up, not {time_limit!r}")
        if n_jobs == 0:
            raise ValueError("n_jobs must be a number of processes, or -1 for all cores")
        self._circuit, self._deadline = rules.circuit, Deadline.after(time_limit)
        kept = set(required)
        given = np.array([field in kept for field in rules.fields], bool)
        self.costs = np.array([costs.get(field, 1.0) for field in rules.fields]) * ~given
        self._given = given
        self._unit, whole = _unit(self.costs)
        scaled = self.costs / self._unit
        self._proofs = Proofs(rules.circuit, scaled.round() if whole else scaled, given)
        if isinstance(solver, RandStar):
            self._solve = partial(solver.solve, seed=seed)
        else:
            name = checked_solver(solver, self._deadline)
            self._solve = partial(Exact(name, reductions, whole, seed, n_jobs).solve)

    def solve(self, tests: Bits, rows: int) -> tuple[Mask, Floats]:
        """The fields to disclose (fields, rows), and how far each row may be above its optimum."""
        graph = self._proofs.graph
        options, which = self._proofs.local(tests, rows)
        fields, gaps = np.zeros((len(options), len(self.costs)), bool), np.zeros(len(options))
        step = max(1, _EDGES_AT_ONCE // (len(graph.node) + graph.n_nodes))
        for start in range(0, len(options), step):
            some, share = slice(start, start + step), step / (len(options) - start)
            local = np.unpackbits(options[some], axis=1, count=graph.n_options).view(bool)
            nodes, gaps[some] = self._solve(graph, local, self._deadline.share(share))
            fields[some] = nodes[:, : len(self.costs)]
        needed = np.ascontiguousarray(fields[which].T)
        return self._without_spare_fields(tests, needed), gaps[which] * self._unit

    def _without_spare_fields(self, tests: Bits, needed: Mask) -> Mask:
        """The solver has no reason to withhold a field that costs nothing. The applicant has."""
        free = np.flatnonzero((self.costs == 0) & needed.any(axis=1))
        if len(free):
            circuit, rows = self._circuit, needed.shape[1]
            labels = circuit.labels(tests)
            shown = tests & pack(needed | self._given[:, None])[circuit.test_field]
            for field in free:
                others = shown * (circuit.test_field != field)[:, None]
                missed = np.bitwise_or.reduce(circuit.labels(others) ^ labels)
                shown = others | (shown & missed)
                needed[field] = unpack(missed, rows)
        return needed


def _unit(costs: Floats) -> tuple[float, bool]:
    """What to divide the costs by, for the solvers' tolerances, and whether that makes them whole."""
    positive = np.unique(costs[costs > 0]).tolist() or [1.0]
    if positive[-1] > positive[0] * MAX_COST_RATIO:
        raise ValueError(f"one cost is past the limit of {MAX_COST_RATIO:g} times another")
    decimals = [Fraction(repr(cost)) for cost in positive]
    denominator = math.lcm(*(cost.denominator for cost in decimals))
    common = Fraction(math.gcd(*(int(cost * denominator) for cost in decimals)), denominator)
    return (float(common), True) if decimals[-1] <= common * _MAX_WHOLE else (positive[0], False)
