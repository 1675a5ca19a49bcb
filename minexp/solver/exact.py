"""The exact method: presolve, relax in batches, and give what is still open to the MIP."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from minexp.arrays import Floats, Ints, Mask
from minexp.solver.and_or import AndOr
from minexp.solver.effort import Deadline, spread
from minexp.solver.model import Model
from minexp.solver.presolve import distinct_components, presolve, without
from minexp.solver.search import anneal, improve, pruned

_TOLERANCE = 1e-6  # of the smallest cost
_WORTH_ANNEALING = 4  # a gap, in typical costs, that the MIP may not close in time
_EASY = 150  # options, up to which it will all the same
_OPTIONS_IN_A_GROUP = 150
_ROUNDING = 1e-12  # of a form's cost
_NODES_IN_A_RELAXATION = 4000  # The simplex method slows down on more.
# Of the local search, in typical costs of a field: a short polish, then a longer one for the rest.
_SCHEDULES = np.linspace(0.3, 0.05, 20), np.linspace(0.4, 0.2, 150)


class Solution(NamedTuple):
    fields: Mask
    bound: float


@dataclass(frozen=True)
class _Open:
    """A component that the relaxation did not settle."""

    graph: AndOr
    known: Solution
    penalties: Floats
    start: int  # of its nodes


@dataclass(frozen=True)
class Exact:
    """Attributes:
    whole: Every cost is a whole number, so that a bound can be rounded up.
    patience: The most seconds that one component may take.
    """

    solver: str
    reductions: bool
    whole: bool
    seed: int
    n_jobs: int
    patience: float

    def solve(self, graph: AndOr, cuts: Ints, deadline: Deadline) -> tuple[Mask, Floats]:
        """The fields to disclose, for applications whose nodes start at `cuts`.

        Also returns how far they may be above the least cost, spread over each application's nodes.
        """
        if not self.reductions:
            cuts = np.unique(cuts)
            solutions = spread(self._unreduced, list(graph.cut(cuts)), deadline, self.n_jobs)
            return self._joined(graph, np.zeros(graph.n_nodes, bool), cuts[:-1], solutions)
        fields, rest, kept = presolve(graph)
        gaps = np.zeros(graph.n_nodes)
        if rest.n_options:
            distinct, counterpart = distinct_components(rest)
            fields[kept], gaps[kept] = (x[counterpart] for x in self._kernel(distinct, deadline))
        return fields, gaps

    def _kernel(self, graph: AndOr, deadline: Deadline) -> tuple[Mask, Floats]:
        starts = graph.component_starts()
        evenly = np.r_[0 : graph.n_nodes : _NODES_IN_A_RELAXATION, graph.n_nodes]
        cuts = np.unique(starts[np.searchsorted(starts, evenly)])
        batches = list(zip(graph.cut(cuts), cuts.tolist(), strict=False))
        relaxed = spread(self._relaxed, batches, deadline.share(0.7), self.n_jobs)
        # The easy ones go first, and leave their time to the hard ones.
        left = sorted((x for _, own in relaxed for x in own), key=lambda x: x.graph.n_options)
        groups = spread(self._closed, _grouped(left), deadline, self.n_jobs)
        solutions = [solution for group in groups for solution in group]
        fields = np.concatenate([fields for fields, _ in relaxed])
        return self._joined(graph, fields, [part.start for part in left], solutions)

    def _joined(
        self, graph: AndOr, fields: Mask, starts: Iterable[int], solutions: list[Solution]
    ) -> tuple[Mask, Floats]:
        """The solutions of pieces, put in their places. A piece's gap stands at its first node."""
        gaps = np.zeros(graph.n_nodes)
        for start, solution in zip(starts, solutions, strict=True):
            piece = slice(start, start + len(solution.fields))
            fields[piece], gaps[start] = solution.fields, self._gap(graph.cost[piece], solution)
        return fields, gaps

    def _relaxed(self, batch: tuple[AndOr, int], deadline: Deadline) -> tuple[Mask, list[_Open]]:
        """Round one relaxation of many components. Those that meet their bound are done."""
        graph, start = batch
        relaxation = Model(graph).relax(deadline.within(self.patience))

        def is_open(fields: Mask) -> Mask:
            return graph.per_component(graph.cost * fields) - relaxation.bounds >= self._margin

        fields = graph.fields_of(graph.best(-relaxation.options))
        has_sums = graph.per_component(graph.is_weighted) > 0
        if has_sums.any():  # Their options overlap, so rounding leaves spare fields.
            fields = pruned(graph, fields, relaxation.nodes)
        for temperatures in _SCHEDULES:
            chosen = (is_open(fields) & ~has_sums)[graph.component]
            if chosen.any() and deadline.left:
                part, nodes = graph.keeping(chosen[graph.goal])
                met = graph.proved(fields)[1][chosen[graph.goal]]
                heat = temperatures * graph.typical_cost
                fields[nodes] = improve(
                    part, part.best(np.where(met, 0.0, 1.0)), heat, self._random()
                )

        nodes, options, _ = graph.spans(graph.component_starts())
        left = []
        for i, part in compress(enumerate(graph.cut(nodes)), is_open(fields)):
            known = Solution(fields[nodes[i] : nodes[i + 1]], relaxation.bounds[i])
            penalties = relaxation.penalties[options[i] : options[i + 1]]
            left.append(_Open(part, known, penalties, start + nodes[i]))
        return fields, left

    def _closed(self, parts: list[_Open], deadline: Deadline) -> list[Solution]:
        """Small components go to the solver together, since a call costs more than they do."""
        if len(parts) == 1:
            return [self._bettered(parts[0], deadline)]
        known = [part.known for part in parts]
        if deadline.left:
            graph = AndOr.beside([part.graph for part in parts])
            joint = Solution(*Model(graph).solve(self.solver, deadline.within(self.patience)))
            if not self._gap(graph.cost, joint):
                ends = np.cumsum([part.graph.n_nodes for part in parts])
                each = zip(parts, np.split(joint.fields, ends[:-1]), strict=True)
                return [Solution(own, float(part.graph.cost @ own)) for part, own in each]
        return known

    def _bettered(self, part: _Open, deadline: Deadline) -> Solution:
        """Ask the MIP for a form that is cheaper than the one known, or for proof that none is."""
        graph, (fields, bound) = part.graph, part.known
        deadline = deadline.within(self.patience)
        gap = self._gap(graph.cost, part.known) / graph.typical_cost
        if gap > _WORTH_ANNEALING and graph.n_options > _EASY and not graph.is_weighted.any():
            annealed = anneal(
                graph, int(8 * min(gap, 30) ** 2), deadline.share(0.5), self._random()
            )
            fields = min(fields, annealed, key=graph.cost.dot)
        cost = float(graph.cost @ fields)
        if not (self._gap(graph.cost, Solution(fields, bound)) and deadline.left):
            return Solution(fields, bound)

        # An option whose penalty lifts the bound to the known cost is in no cheaper form.
        rest = without(graph, bound + part.penalties > cost - self._margin)
        if rest is None:
            return Solution(fields, cost)
        found, rest, kept = presolve(rest)
        paid, least = float(graph.cost @ found), 0.0
        if rest.n_options and paid <= cost - self._margin:
            cutoff = cost - paid - self._margin / 2
            found[kept], least = Model(rest).solve(self.solver, deadline, cutoff)
        elif rest.n_options:
            return Solution(fields, cost)
        return Solution(min(fields, found, key=graph.cost.dot), max(bound, min(paid + least, cost)))

    def _unreduced(self, graph: AndOr, deadline: Deadline) -> Solution:
        return Solution(*Model(graph).solve(self.solver, deadline.within(self.patience)))

    def _gap(self, costs: Floats, solution: Solution) -> float:
        cost = float(costs @ solution.fields)
        gap = cost - solution.bound - (0 if self.whole else cost * _ROUNDING)
        if gap < self._margin:
            return 0.0
        return math.floor(gap + _TOLERANCE) if self.whole else gap

    @property
    def _margin(self) -> float:
        """The least by which one form can be cheaper than another."""
        return 1 - _TOLERANCE if self.whole else _TOLERANCE

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


def _grouped(parts: list[_Open]) -> list[list[_Open]]:
    groups: list[list[_Open]] = []
    size = math.inf
    for part in parts:
        size += part.graph.n_options
        if size > _OPTIONS_IN_A_GROUP:
            groups.append([])
            size = part.graph.n_options
        groups[-1].append(part)
    return groups
