"""RAND*, the paper's baseline (section 4)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from minexp.arrays import Floats, Ints, Mask
from minexp.errors import MinExpError
from minexp.solver.and_or import AndOr
from minexp.solver.effort import Deadline

_CELLS = 2**18  # edges times draws in one batch


@dataclass(frozen=True)
class RandStar:
    """Pick a rule for each label at random, many times over, and keep the cheapest union.

    The paper has no sums. Here a sum takes every field that makes it safer.

    Args:
        draws: For each application. None goes on until the time limit.
    """

    draws: int | None = 1000

    def __post_init__(self) -> None:
        if self.draws is not None and not (isinstance(self.draws, int) and self.draws >= 1):
            raise MinExpError(f"draws must be a whole number from 1 up, not {self.draws!r}")

    def solve(self, graph: AndOr, cuts: Ints, deadline: Deadline, seed: int) -> tuple[Mask, Floats]:
        """As `Exact.solve`. Nothing is proved, unless there was nothing to choose."""
        if self.draws is None and deadline.at == math.inf:
            raise MinExpError("RAND* needs a number of draws or a time limit")
        random = np.random.default_rng(seed)
        fields, gaps = ~graph.is_goal, np.zeros(graph.n_nodes)
        for row, own in enumerate(graph.cut(cuts)):
            if own.n_options > len(own.goals):
                cheapest = self._cheapest(own, deadline.share(1 / (len(cuts) - 1 - row)), random)
                fields[cuts[row] : cuts[row + 1]], gaps[cuts[row]] = cheapest, own.cost @ cheapest
        return fields, gaps

    def _cheapest(self, graph: AndOr, deadline: Deadline, random: np.random.Generator) -> Mask:
        edges = np.ones(len(graph.node), np.uint8).view(bool), (graph.node, graph.option)
        needs = sparse.csr_array(edges, (graph.n_nodes, graph.n_options))
        goal = np.searchsorted(graph.goals, graph.goal)
        sizes = np.bincount(goal)[:, None].astype(np.float32)
        rank = (np.arange(graph.n_options) - graph.first_options[goal])[:, None].astype(np.int32)
        wanted = graph.wanted[graph.goal, None]
        best, least, left = np.zeros(graph.n_nodes, bool), math.inf, self.draws or math.inf
        while left and (deadline.left or least == math.inf):
            draws = int(min(left, max(1, _CELLS // (len(graph.node) + 1))))
            left -= draws
            drawn = (random.random((len(sizes), draws), np.float32) * sizes).astype(np.int32)
            picks = (drawn[goal] == rank) | graph.is_weighted[graph.goal, None]
            needed = needs @ (picks & wanted)
            for _ in range(graph.depth):
                needed |= needs @ (picks & needed[graph.goal])
            costs = graph.cost @ needed
            if costs.min() < least:
                best, least = needed[:, costs.argmin()] & ~graph.is_goal, costs.min()
        return best
