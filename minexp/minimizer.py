"""Between a rule set and the solver: costs are scaled, and equal rows are solved once."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np
from numpy.typing import NDArray

from minexp.arrays import Bits, Floats, Mask, pack, unpack
from minexp.errors import MinExpError
from minexp.proofs import Proofs
from minexp.ruleset import RuleSet
from minexp.solver.effort import Deadline, spread
from minexp.solver.exact import Exact
from minexp.solver.graph import AndOr
from minexp.solver.model import checked_solver
from minexp.solver.rand_star import RandStar

Method = Callable[[AndOr, Mask, Deadline], tuple[Mask, Floats]]

MAX_COST_RATIO = 1e15

_EDGES_AT_ONCE = 2**21  # of the full graph, times rows
_MAX_WHOLE = 10**6


class Minimizer:
    """Minimises rows of a circuit's tests, whether they come from a table or are supposed."""

    def __init__(
        self,
        rules: RuleSet,
        time_limit: float | None = None,
        solver: str | RandStar = "HIGHS",
        reductions: bool = True,
        seed: int = 0,
        n_jobs: int = 1,
    ) -> None:
        if time_limit is not None and not time_limit >= 0:
            raise MinExpError(f"the time limit must be seconds from 0 up, not {time_limit!r}")
        if n_jobs == 0:
            raise MinExpError("n_jobs must be a number of processes, or -1 for all cores")
        self._circuit, self._deadline = rules.circuit, Deadline.after(time_limit)
        kept = set(rules.required)
        given = np.array([field in kept for field in rules.fields], bool)
        self.costs = np.array([rules.costs.get(field, 1.0) for field in rules.fields]) * ~given
        self.given = given
        self._unit, whole = _unit(self.costs)
        scaled = self.costs / self._unit
        self._proofs = Proofs(rules.circuit, scaled.round() if whole else scaled, given)
        self._n_jobs = n_jobs
        self._method: Callable[[int], Method]
        if isinstance(solver, RandStar):
            self._method = lambda _: partial(solver.solve, seed=seed)
        else:
            name = checked_solver(solver, self._deadline)
            self._method = lambda jobs: Exact(name, reductions, whole, seed, jobs).solve

    def solve(self, tests: Bits, rows: int) -> tuple[Mask, Floats]:
        """The fields to disclose (fields, rows), and how far each row may be above its optimum."""
        graph = self._proofs.graph
        options, which = self._proofs.local(tests, rows)
        size = len(options) * (len(graph.node) + graph.n_nodes)
        blocks = np.array_split(options, 1 + min(len(options), size // _EDGES_AT_ONCE))
        # The cores go to the blocks, or else to the parts of the only one.
        method = self._method(1 if len(blocks) > 1 else self._n_jobs)
        work = partial(_solve_block, method, graph, len(self.costs))
        solved = spread(work, blocks, self._deadline, self._n_jobs)
        fields, gaps = (np.concatenate(parts)[which] for parts in zip(*solved, strict=True))
        return self._without_spare_fields(tests, fields.T.copy()), gaps * self._unit

    def _without_spare_fields(self, tests: Bits, needed: Mask) -> Mask:
        """The solver has no reason to withhold a field that costs nothing. The applicant has."""
        free = np.flatnonzero((self.costs == 0) & needed.any(axis=1))
        if len(free):
            circuit, rows = self._circuit, needed.shape[1]
            labels = circuit.labels(tests)
            shown = tests & pack(needed | self.given[:, None])[circuit.test_field]
            for field in free:
                others = shown * (circuit.test_field != field)[:, None]
                missed = np.bitwise_or.reduce(circuit.labels(others) ^ labels)
                shown = others | (shown & missed)
                needed[field] = unpack(missed, rows)
        return needed


def _solve_block(
    method: Method, graph: AndOr, n_fields: int, packed: NDArray[np.uint8], deadline: Deadline
) -> tuple[Mask, Floats]:
    options = np.unpackbits(packed, axis=1, count=graph.n_options).view(bool)
    nodes, gaps = method(graph, options, deadline)
    return nodes[:, :n_fields].copy(), gaps


def _unit(costs: Floats) -> tuple[float, bool]:
    """What to divide the costs by, so that none is under 1, and whether they are then whole."""
    positive = np.unique(costs[costs > 0]).tolist() or [1.0]
    if positive[-1] > positive[0] * MAX_COST_RATIO:
        raise MinExpError(f"one cost is past the limit of {MAX_COST_RATIO:g} times another")
    decimals = [Fraction(repr(cost)) for cost in positive]
    denominator = math.lcm(*(cost.denominator for cost in decimals))
    common = Fraction(math.gcd(*(int(cost * denominator) for cost in decimals)), denominator)
    return (float(common), True) if decimals[-1] <= common * _MAX_WHOLE else (positive[0], False)
