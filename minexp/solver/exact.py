"""The exact method: reduce, relax, and give each component still open as much work as it needs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from minexp.arrays import Floats, Mask, total
from minexp.solver.branching import Branching, Outcome
from minexp.solver.effort import Deadline, spread
from minexp.solver.graph import AndOr
from minexp.solver.model import Model, Relaxation
from minexp.solver.reductions import distinct_components, reduce
from minexp.solver.search import anneal, improve

_TOLERANCE = 1e-6  # of the smallest cost
_ROUNDING = 1e-12  # of a form's cost
_NODES_IN_A_RELAXATION = 4000  # The simplex method slows down on more.
_POLISH = np.linspace(0.3, 0.05, 30)
_FIRST_BUDGET, _FULL_BUDGET = 2**21, 2**28  # branches times links: about 0.1 s and 10 s


@dataclass(frozen=True)
class _Open:
    """A component that the relaxation did not settle."""

    graph: AndOr
    known: Outcome
    root: Relaxation
    start: int  # of its nodes


@dataclass(frozen=True)
class Exact:
    """`whole` says that every cost is a whole number, so that a bound can be rounded up."""

    solver: str
    reductions: bool
    whole: bool
    seed: int
    n_jobs: int

    def solve(self, full: AndOr, options: Mask, deadline: Deadline) -> tuple[Mask, Floats]:
        """For each row of `options`: the fields, and how far they may be above the least cost."""
        graph, origin = full.copies(options)
        copy = origin // full.n_nodes
        if self.reductions:
            fields, gaps = self._reduced(graph, deadline)
        else:
            cuts = np.unique(np.searchsorted(copy, np.arange(len(options) + 1)))
            outcomes = spread(self._by_model, list(graph.cut(cuts)), deadline, self.n_jobs)
            fields, gaps = self._joined(graph, np.zeros(graph.n_nodes, bool), cuts[:-1], outcomes)
        disclosed = np.zeros((len(options), full.n_nodes), bool)
        disclosed.flat[origin[fields]] = True
        return disclosed, total(copy, gaps, len(options))

    def _reduced(self, graph: AndOr, deadline: Deadline) -> tuple[Mask, Floats]:
        fields, rest, kept = reduce(graph)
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
        outcomes = spread(self._closed, left, deadline, self.n_jobs)
        fields = np.concatenate([fields for fields, _ in relaxed])
        return self._joined(graph, fields, [part.start for part in left], outcomes)

    def _joined(
        self, graph: AndOr, fields: Mask, starts: Iterable[int], outcomes: list[Outcome]
    ) -> tuple[Mask, Floats]:
        """The outcomes of pieces, put in their places. A piece's gap stands at its first node."""
        gaps = np.zeros(graph.n_nodes)
        for start, outcome in zip(starts, outcomes, strict=True):
            piece = slice(start, start + len(outcome.fields))
            fields[piece], gaps[start] = outcome.fields, self._gap(graph.cost[piece], outcome)
        return fields, gaps

    def _relaxed(self, batch: tuple[AndOr, int], deadline: Deadline) -> tuple[Mask, list[_Open]]:
        """Round one relaxation of many components. Those that meet their bound are done."""
        graph, start = batch
        model = Model(graph)
        y, duals = model.relax(deadline)
        bounds, picks = model.bound(duals), graph.best(-y)
        fields = graph.fields_of(picks)
        if (graph.per_component(graph.cost * fields) - bounds >= self._margin).any():
            fields = improve(graph, picks, _POLISH * graph.typical_cost, self._random())
        unsettled = graph.per_component(graph.cost * fields) - bounds >= self._margin

        nodes, options, _ = graph.spans(graph.component_starts())
        links = graph.component_starts(model.link_node)
        left = []
        for i, part in compress(enumerate(graph.cut(nodes)), unsettled):
            known = Outcome(fields[nodes[i] : nodes[i + 1]], bounds[i])
            root = Relaxation(y[options[i] : options[i + 1]], duals[links[i] : links[i + 1]])
            left.append(_Open(part, known, root, start + nodes[i]))
        return fields, left

    def _closed(self, part: _Open, deadline: Deadline) -> Outcome:
        """Each step is taken only while a gap and some time are left."""
        graph, known = part.graph, part.known
        model = Model(graph)
        steps: list[Callable[[], Outcome]] = [partial(self._by_model, graph, deadline)]
        if len(model.link_node):
            search = partial(Branching(model, self._margin).search, part.root)
            steps[:0] = (
                lambda: search(known, _FIRST_BUDGET, deadline.share(0.2)),
                lambda: self._annealed(graph, known, deadline.share(0.7)),
                lambda: search(known, _FULL_BUDGET, deadline.share(0.7)),
            )
        for step in steps:
            if self._gap(graph.cost, known) and deadline.left:
                known = _better(graph, known, step())
        return known

    def _annealed(self, graph: AndOr, known: Outcome, deadline: Deadline) -> Outcome:
        gap = self._gap(graph.cost, known) / graph.typical_cost
        return Outcome(anneal(graph, int(8 * min(gap, 30) ** 2), deadline, self._random()), 0)

    def _by_model(self, graph: AndOr, deadline: Deadline) -> Outcome:
        return Outcome(*Model(graph).solve(self.solver, deadline))

    def _gap(self, costs: Floats, outcome: Outcome) -> float:
        cost = float(costs @ outcome.fields)
        gap = cost - outcome.bound - (0 if self.whole else cost * _ROUNDING)
        return 0.0 if gap < self._margin else np.floor(gap + _TOLERANCE) if self.whole else gap

    @property
    def _margin(self) -> float:
        """The least by which one form can be cheaper than another."""
        return 1 - _TOLERANCE if self.whole else _TOLERANCE

    def _random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


def _better(graph: AndOr, first: Outcome, second: Outcome) -> Outcome:
    fields = min(first.fields, second.fields, key=graph.cost.dot)
    return Outcome(fields, max(first.bound, second.bound))
