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
    """`options` go to `minimize`. The first, untimed solves also load the solver."""
    full, result = Graph.full(rules), minimize(rules, X, **options)
    least, local = full.minimized(**options), exposure(X, result)
    largest = local["fields"].rank(method="first", ascending=False) <= max(1, len(X) / 10)
    gains = {
        "exp_full": full.exp(least),
        "exp_local": local["exp"].mean(),
        "exp_largest_tenth": local["exp"][largest].mean(),
        "form_gain": local["form_gain"].mean(),
    }
    metrics = {
        "predicates": len(full.predicates),
        "atomic_rules": len(full.atomic_rules),
        "labels": len(rules.labels),
        "labels_with_rules": len(full.labels),
        "fields": len(rules.fields),
        "fields_kept_of_full": len(least.fields),
        "full_optimal": least.optimal,
        "applications": len(X),
        "with_a_local_graph": int(local["exp"].count()),
        "optimal": int(result.optimal.sum()),
    } | {measure: None if pd.isna(gain) else float(gain) for measure, gain in gains.items()}

    def on_full(**method: Any) -> tuple[float, float]:
        seconds, graph = _timed(partial(full.minimized, **options | method))
        return seconds, full.exp(graph)

    def on_local(rows: pd.DataFrame, **method: Any) -> tuple[float, float]:
        seconds, forms = _timed(partial(minimize, rules, rows, **options | method))
        return seconds / len(rows), exposure(rows, forms)["exp"].mean()

    kinds: dict[str, Callable[..., tuple[float, float]]] = {
        "full graph": on_full,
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
