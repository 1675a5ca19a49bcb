"""The local search: good forms without proof, by re-picking options in all components at once."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from minexp.arrays import Floats, Mask, marked
from minexp.solver.and_or import AndOr
from minexp.solver.effort import Deadline

_MOVING = 0.3  # share of the goals that re-pick in one step
_HOT, _COLD = 0.7, 0.2  # in typical costs of a field
_ANNEALED_EDGES = 6000  # Below this, more copies take no more time.


def improve(
    graph: AndOr, picks: Mask, temperatures: Iterable[float], random: np.random.Generator
) -> Mask:
    """The cheapest fields met in each component, in a step at each temperature from `picks`."""
    best = graph.fields_of(picks)
    least = graph.per_component(graph.cost * best)
    for temperature in temperatures:
        in_play = graph.in_play(picks)
        noise = temperature * np.log(
            random.standard_exponential(graph.n_options, np.float32) + 1e-30
        )
        moving = random.random(graph.n_nodes, np.float32) < _MOVING
        moving |= ~marked(graph.goal[in_play], graph.n_nodes)
        picks = np.where(
            moving[graph.goal], graph.best(_extra_costs(graph, in_play) + noise), picks
        )
        fields = graph.fields_of(picks)
        cost = graph.per_component(graph.cost * fields)
        best = np.where((cost < least)[graph.component], fields, best)
        least = np.minimum(least, cost)
    return best


def _extra_costs(graph: AndOr, in_play: Mask) -> Floats:
    """What each option would add to the fields that the other goals disclose."""
    link, _, link_node = graph.links
    active = marked(link[in_play[graph.option]], len(link_node))
    uses = np.bincount(link_node[active], minlength=graph.n_nodes)
    unpaid = (uses[link_node] == active)[link]
    cost = graph.cost[graph.node] * unpaid
    extra = graph.per_option(cost)
    for _ in range(graph.depth):
        extra = graph.per_option(cost + graph.least(extra / graph.weight)[graph.node] * unpaid)
    return extra


def anneal(graph: AndOr, steps: int, deadline: Deadline, random: np.random.Generator) -> Mask:
    """The best of several annealed copies of one component. It cools in time for the deadline."""
    n_copies = max(1, _ANNEALED_EDGES // len(graph.node))
    copies = AndOr.beside([graph] * n_copies)
    seconds = deadline.left

    def temperatures() -> Iterator[float]:
        for step in range(steps):
            if not (left := deadline.left):
                return
            done = max(step / steps, 1 - left / seconds if left < math.inf else 0)
            yield graph.typical_cost * (_HOT + (_COLD - _HOT) * done)

    start = copies.best(copies.per_option(copies.cost[copies.node]))
    fields = improve(copies, start, temperatures(), random).reshape(n_copies, -1)
    return np.asarray(fields[np.argmin(fields @ graph.cost)])


def pruned(graph: AndOr, fields: Mask, keep: Floats) -> Mask:
    """Withhold each field that the wanted goals can do without, those of least `keep` first."""
    fields, component = fields.copy(), graph.component
    candidates = np.flatnonzero(fields)
    candidates = candidates[np.lexsort((keep[candidates], component[candidates]))]
    owners = component[candidates]
    rank = np.arange(len(candidates)) - np.searchsorted(owners, owners)
    for turn in range(rank.max(initial=-1) + 1):
        tried = candidates[rank == turn]
        fields[tried] = False
        failed = graph.per_component(graph.wanted & ~graph.proved(fields)[0])
        fields[tried] = failed[component[tried]] > 0
    return fields
