"""Section 5's measures on one set of rules and applications."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from minexp import Graph, RandStar, RuleSet, exposure, minimize


@dataclass(frozen=True)
class Measures:
    metrics: dict[str, Any]
    applications: pd.DataFrame
    curves: pd.DataFrame


def measure(
    name: str, rules: RuleSet, X: pd.DataFrame, draws: Sequence[int], **options: Any
) -> Measures:
    """`options` go to `minimize`. The first, untimed solves also load the solver.

    Rules with arithmetic have no full graph, so its measures are None.
    """
    result = minimize(rules, X, **options)
    local, full = exposure(X, result), None if rules.has_arithmetic else Graph.full(rules)
    least = full.minimized(**options) if full else None
    atomic_rules = [rule for own in rules.rules.values() for rule in own]
    largest = local["fields"].rank(method="first", ascending=False) <= max(1, len(X) / 10)
    gains = {
        "exp_full": full.exp(least) if full and least else None,
        "exp_local": local["exp"].mean(),
        "exp_largest_tenth": local["exp"][largest].mean(),
        "form_gain": local["form_gain"].mean(),
    }
    metrics = {
        "predicates": len({x for rule in atomic_rules for own in rule.clauses() for x in own}),
        "atomic_rules": len(atomic_rules),
        "labels": len(rules.labels),
        "labels_with_rules": sum(map(bool, rules.rules.values())),
        "fields": len(rules.fields),
        "fields_kept_of_full": len(least.fields) if least else None,
        "full_optimal": least.optimal if least else None,
        "applications": len(X),
        "with_a_local_graph": int(local["exp"].count()),
        "optimal": int(result.optimal.sum()),
    } | {measure: None if pd.isna(gain) else float(gain) for measure, gain in gains.items()}

    def on_full(full: Graph, **method: Any) -> tuple[float, float]:
        seconds, graph = _timed(partial(full.minimized, **options | method))
        return seconds, full.exp(graph)

    def on_local(rows: pd.DataFrame, **method: Any) -> tuple[float, float]:
        seconds, forms = _timed(partial(minimize, rules, rows, **options | method))
        return seconds / len(rows), exposure(rows, forms)["exp"].mean()

    kinds: dict[str, Callable[..., tuple[float, float]]] = {
        **({"full graph": partial(on_full, full)} if full else {}),
        "local graphs": partial(on_local, X),
        "largest tenth": partial(on_local, X[largest]),
    }
    points = [(name, kind, *point) for kind, run in kinds.items() for point in _curve(run, draws)]
    curves = pd.DataFrame(points, columns=["data", "graphs", "method", "draws", "seconds", "exp"])
    scores = local.assign(cost=result.cost, bound=result.bound, optimal=result.optimal)
    return Measures(metrics, scores, curves.astype({"draws": "Int64"}))


def _curve(
    run: Callable[..., tuple[float, float]], draws: Sequence[int]
) -> Iterator[tuple[str, int | None, float, float]]:
    yield "exact", None, *run()
    for count in draws:
        yield "RAND*", count, *run(solver=RandStar(count), time_limit=None)


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Short work is repeated, and its least time taken."""
    times: list[float] = []
    while len(times) < 7 and sum(times) < 0.5:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result
