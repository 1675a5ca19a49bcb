"""The part of the presolve for nested goals. Each rewrite keeps the forms that are valid, and
makes the relaxation tighter: a choice that is spelled twice would otherwise be paid for by halves.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from minexp.arrays import Ints, marked, run_starts, runs, total
from minexp.solver.and_or import ENOUGH, AndOr

_MOST_COPIED = 32  # edges that inlining one goal may add


def rewritten(graph: AndOr) -> AndOr:
    """The same nodes, with simpler options."""
    if graph.is_weighted.any():
        graph = _with_equal_weights(graph)
    if graph.depth:
        graph = _inlined(graph)
    return _without_repeats(graph) if graph.depth or graph.is_weighted.any() else graph


def _with_equal_weights(graph: AndOr) -> AndOr:
    """If any k options of a goal are enough, and no fewer are, each weighs 1 / k."""
    fewest, most = (
        total(graph.goal, graph.best(sign * graph.weight), graph.n_nodes) for sign in (-1, 1)
    )
    count = np.where(fewest == most, fewest, 0)[graph.goal]
    return replace(graph, weight=np.where(count > 0, 1 / np.maximum(count, 1), graph.weight))


def _inlined(graph: AndOr) -> AndOr:
    """An option that needs a goal with a single option takes over what that one needs."""
    for _ in range(graph.depth):
        n_options = np.bincount(graph.goal, minlength=graph.n_nodes)
        sizes = np.bincount(graph.goal[graph.option], minlength=graph.n_nodes)
        uses = np.bincount(graph.node, minlength=graph.n_nodes)
        is_inlined = (n_options == 1) & ((sizes - 1) * (uses - 1) <= _MOST_COPIED)
        if not (is_replaced := is_inlined[graph.node]).any():
            break
        goal = graph.node[is_replaced]
        taken_over = graph.node[runs((np.cumsum(sizes) - sizes)[goal], sizes[goal])]
        option = np.r_[graph.option[~is_replaced], graph.option[is_replaced].repeat(sizes[goal])]
        graph = _with_edges(graph, option, np.r_[graph.node[~is_replaced], taken_over])
    return graph


def _without_repeats(graph: AndOr) -> AndOr:
    """Options of a goal that need the same nodes become one, and so do goals with the same options.

    Equal sets are found by adding up their members' hashes, which have 64 bits.
    """
    needs = _added(graph.option, _hashed(graph.node), graph.n_options)
    twin = _first_alike(_hashed(needs + graph.goal.astype(np.uint64)))
    is_first = twin == np.arange(graph.n_options)
    weight = np.minimum(total(twin, graph.weight, graph.n_options), 1)
    weight[weight >= ENOUGH] = 1

    signature = _added(
        graph.goal, _hashed(needs ^ weight.view(np.uint64)) * is_first, graph.n_nodes
    )
    is_plain = ~marked(
        graph.goal[needs == 0], graph.n_nodes
    )  # Empty options look alike in any row.
    goals = graph.goals[is_plain[graph.goals]]
    goals = goals[np.argsort(~graph.wanted[goals], kind="stable")]
    stand_in = np.arange(graph.n_nodes)
    stand_in[goals] = goals[_first_alike(signature[goals])]
    is_own = stand_in == np.arange(graph.n_nodes)

    kept = is_first & is_own[graph.goal]
    node = stand_in[graph.node]
    edges = kept[graph.option] & ~graph.wanted[node]
    option = (np.cumsum(kept) - 1)[graph.option[edges]]
    graph = replace(graph, wanted=graph.wanted & is_own, goal=graph.goal[kept], weight=weight[kept])
    return _with_edges(graph, option, node[edges])


def _with_edges(graph: AndOr, option: Ints, node: Ints) -> AndOr:
    order = np.argsort(option, kind="stable")
    return AndOr.unordered(
        graph.cost, graph.wanted, graph.goal, graph.weight, option[order], node[order]
    )


def _hashed(numbers: Ints | NDArray[np.uint64]) -> NDArray[np.uint64]:
    return np.asarray(pd.util.hash_array(numbers.astype(np.uint64) + np.uint64(1)))


def _added(groups: Ints, hashes: NDArray[np.uint64], size: int) -> NDArray[np.uint64]:
    sums = np.zeros(size, np.uint64)
    np.add.at(sums, groups, hashes)
    return sums


def _first_alike(keys: NDArray[np.uint64]) -> Ints:
    """For each key, where it first occurs."""
    which = pd.factorize(keys)[0]
    return np.asarray(np.flatnonzero(run_starts(np.maximum.accumulate(which)))[which])
