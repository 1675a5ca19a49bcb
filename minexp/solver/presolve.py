"""Presolve: exact reductions, each of which leaves the least cost as it was."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from minexp.arrays import Ints, Mask, marked, total
from minexp.solver.and_or import ENOUGH, AndOr
from minexp.solver.rewriting import rewritten

_WORTH_ANOTHER_ROUND = 0.005  # share of the edges and options that the last round removed


def presolve(graph: AndOr) -> tuple[Mask, AndOr, Ints]:
    """The fields to disclose in any case, the graph that is left, and where its nodes came from."""
    forced, origin = np.zeros(graph.n_nodes, bool), np.arange(graph.n_nodes)
    while graph.n_options:
        before = graph.n_options + len(graph.node)
        unavoidable = _unavoidable(graph)
        forced[origin[unavoidable & ~graph.is_goal]] = True
        graph, kept = _given(graph, unavoidable)
        graph = rewritten(graph)
        graph, undominated = graph.keeping(graph.in_play(~_dominated(graph)))
        origin = origin[kept[undominated]]
        if graph.n_options + len(graph.node) > before * (1 - _WORTH_ANOTHER_ROUND):
            break
    return forced, graph, origin


def without(graph: AndOr, options: Mask) -> AndOr | None:
    """The graph less these options, and those that then cannot be met. None if too few are left."""
    alive = ~options
    for _ in range(graph.depth + 1):
        lost = graph.is_goal & (total(graph.goal, graph.weight * alive, graph.n_nodes) < ENOUGH)
        alive &= ~lost[graph.goal] & (graph.per_option(lost[graph.node]) == 0)
    if (lost & graph.wanted).any():
        return None
    alive = graph.in_play(alive)
    edges = alive[graph.option]
    option = (np.cumsum(alive) - 1)[graph.option[edges]]
    goal, weight = graph.goal[alive], graph.weight[alive]
    return AndOr(graph.cost, graph.wanted, goal, weight, option, graph.node[edges])


def distinct_components(graph: AndOr) -> tuple[AndOr, Ints]:
    """One of each set of equal components, each in one piece, and every node's counterpart."""
    cuts, (graph, origin) = graph.component_starts(), graph.by_component()
    nodes, options, edges = graph.spans(cuts)
    start = np.repeat(cuts[:-1], np.diff(cuts))  # of each node's component
    option_start = np.repeat(options[:-1], np.diff(edges))
    keys = zip(
        _pieces(np.where(graph.wanted, -1, graph.cost), nodes),
        _pieces(graph.goal - start[graph.goal], options),
        _pieces(graph.weight, options),
        _pieces(graph.option - option_start, edges),
        _pieces(graph.node - start[graph.node], edges),
        strict=True,
    )
    seen: dict[tuple[bytes, ...], int] = {}
    first = [seen.setdefault(key, cut) for key, cut in zip(keys, cuts.tolist(), strict=False)]
    model = np.repeat(np.array(first, np.intp), np.diff(cuts))
    is_first = model == start
    counterpart = np.empty_like(origin)
    counterpart[origin] = (np.cumsum(is_first) - 1)[model + np.arange(graph.n_nodes) - start]
    return graph.keeping(is_first[graph.goal])[0], counterpart


def _unavoidable(graph: AndOr) -> Mask:
    """The nodes without which the options of some wanted goal are not enough."""
    link, goal, node = graph.links
    in_all = total(graph.goal, graph.weight, graph.n_nodes)
    without = in_all[goal] - total(link, graph.weight[graph.option], len(goal))
    return marked(node[(without < ENOUGH - 1e-9) & graph.wanted[goal]], graph.n_nodes)


def _given(graph: AndOr, nodes: Mask) -> tuple[AndOr, Ints]:
    """The graph once these nodes are paid for, without the goals that they prove."""
    unpaid = ~nodes[graph.node]
    is_met = np.equal(graph.per_option(unpaid), 0)
    gained = total(graph.goal[is_met], graph.weight[is_met], graph.n_nodes)
    proved = gained >= ENOUGH
    weight = np.minimum(graph.weight / np.where(proved, 1, 1 - gained)[graph.goal], 1)
    graph = replace(graph, wanted=graph.wanted | (nodes & graph.is_goal), weight=weight)
    return graph.keeping(~(is_met | proved[graph.goal]), unpaid & ~proved[graph.node])


def _dominated(graph: AndOr) -> Mask:
    """The options r that their goal's cheapest option s can replace at no loss.

    The swap costs at most cost(s - r), and saves at least the fields of r - s that no other goal
    can use. A weighted goal keeps all of its options.
    """
    link, _, link_node = graph.links
    price = graph.prices[graph.node]
    prices = graph.per_option(price)
    cheapest = graph.best(prices) | graph.is_weighted[graph.goal]
    shared = marked(link[cheapest[graph.option]], len(link_node))[link]
    spared = graph.per_option(price * (shared | graph.private[graph.node]))
    return (graph.least(prices)[graph.goal] <= spared) & ~cheapest


def _pieces(values: np.ndarray, cuts: Ints) -> list[bytes]:
    raw = values.tobytes()
    return [raw[start:end] for start, end in pairwise((cuts * values.itemsize).tolist())]
