"""Exact reductions: each leaves the least cost as it was."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from minexp.arrays import Ints, Mask, marked
from minexp.solver.graph import AndOr

_WORTH_ANOTHER_ROUND = 0.005  # share of the edges and options that the last round removed


def reduce(graph: AndOr) -> tuple[Mask, AndOr, Ints]:
    """The fields to disclose in any case, the graph that is left, and where its nodes came from."""
    forced, origin = np.zeros(graph.n_nodes, bool), np.arange(graph.n_nodes)
    while graph.n_options:
        before = graph.n_options + len(graph.node)
        unavoidable = _unavoidable(graph)
        forced[origin[unavoidable & ~graph.is_goal]] = True
        graph, kept = _given(graph, unavoidable)
        graph, undominated = graph.keeping(graph.in_play(~_dominated(graph)))
        origin = origin[kept[undominated]]
        if graph.n_options + len(graph.node) > before * (1 - _WORTH_ANOTHER_ROUND):
            break
    return forced, graph, origin


def distinct_components(graph: AndOr) -> tuple[AndOr, Ints]:
    """One of each set of equal components, each in one piece, and every node's counterpart."""
    cuts, (graph, origin) = graph.component_starts(), graph.by_component()
    nodes, options, edges = graph.spans(cuts)
    start = np.repeat(cuts[:-1], np.diff(cuts))  # of each node's component
    option_start = np.repeat(options[:-1], np.diff(edges))
    keys = zip(
        _pieces(np.where(graph.wanted, -1, graph.cost), nodes),
        _pieces(graph.goal - start[graph.goal], options),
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
    """The nodes that every option of some wanted goal needs."""
    link, goal, node = graph.links
    options = np.bincount(graph.goal, minlength=graph.n_nodes)
    common = np.bincount(link, minlength=len(goal)) == options[goal]
    return marked(node[common & graph.wanted[goal]], graph.n_nodes)


def _given(graph: AndOr, nodes: Mask) -> tuple[AndOr, Ints]:
    """The graph once these nodes are paid for: goals that then need nothing more are proved."""
    unpaid = ~nodes[graph.node]
    proved = marked(graph.goal[graph.per_option(unpaid) == 0], graph.n_nodes)
    graph = replace(graph, wanted=graph.wanted | (nodes & graph.is_goal))
    return graph.keeping(~proved[graph.goal], unpaid & ~proved[graph.node])


def _dominated(graph: AndOr) -> Mask:
    """The options r that their goal's cheapest option s can replace at no loss.

    The swap costs at most cost(s - r), and saves at least the fields of r - s that no other goal
    can use.
    """
    link, _, link_node = graph.links
    price = graph.prices[graph.node]
    prices = graph.per_option(price)
    cheapest = graph.best(prices)
    shared = marked(link[cheapest[graph.option]], len(link_node))[link]
    spared = graph.per_option(price * (shared | graph.private[graph.node]))
    return (graph.least(prices)[graph.goal] <= spared) & ~cheapest


def _pieces(values: np.ndarray, cuts: Ints) -> list[bytes]:
    raw = values.tobytes()
    return [raw[start:end] for start, end in pairwise((cuts * values.itemsize).tolist())]
