"""`minimize`, from data frame to data frame, against other solvers.

The peers are handed the distinct local graphs, ready made, and return only a cost.
"""

import time
from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd

from benchmarks.minexp import peers
from benchmarks.minexp.setting import Setting, timed
from minexp import Graph, RandStar, RuleSet, learn_rules, minimize
from undershare.experiments.minexp.social import social_applications, social_rules

Peer = Callable[[peers.Plain], float | None]

DIRECT: dict[str, Peer] = {"CP-SAT": peers.cp_sat, "RC2": peers.rc2, "HiGHS": peers.highs}


def enron(setting: Setting) -> None:
    rows = setting.mulan("enron")
    race("All of ENRON", learn_rules(rows.X, rows.Y), rows.X, {"CVXPY": peers.cvxpy_model}, setting)


def social(setting: Setting) -> None:
    for scale, sizes in ((1, (1000, 300)), (10, (200, 200))):
        rules = social_rules(scale, seed=setting.seed)
        for p, rows in zip((0.73, 0.88), sizes, strict=True):
            table = social_applications(rules, rows, p, setting.seed)
            race(f"SOCIAL, scale {scale}, p = {p}, {rows:,} rows", rules, table, DIRECT, setting)


def full_graphs(setting: Setting) -> None:
    rivals = {"CP-SAT": DIRECT["CP-SAT"]}
    for seed in range(setting.seed, setting.seed + 5):
        rules = social_rules(seed=seed)
        race(
            f"SOCIAL's full graph, seed {seed}",
            rules,
            social_applications(rules, 1, 1),
            rivals,
            setting,
        )


def hard_graphs(setting: Setting) -> None:
    print("\nFull graphs, one second each: fields kept (lower bound), and RAND*'s")
    for length in (5, 8):
        for seed in range(setting.seed, setting.seed + 5):
            rules = social_rules(mean_length=length, seed=seed)
            solve = partial(minimize, rules, social_applications(rules, 1, 1), time_limit=1)
            ours, drawn = solve(), solve(solver=RandStar(None)).cost[0]
            sizes = f"{ours.cost[0]:.0f} ({ours.bound[0]:.0f}), {drawn:.0f}"
            print(f"  length {length}, seed {seed}: {sizes}: {1 - ours.cost[0] / drawn:.1%} fewer")


def race(
    title: str, rules: RuleSet, table: pd.DataFrame, rivals: Mapping[str, Peer], setting: Setting
) -> None:
    ours, result = timed(partial(minimize, rules, table, n_jobs=1))
    if not result.optimal.all():
        raise RuntimeError("not every form was proved optimal")
    number = {field: index for index, field in enumerate(rules.fields)}
    read = table[list(number)]
    least = {
        peers.plain(Graph.local(rules, read.iloc[[row]]), number): cost
        for row, cost in enumerate(result.cost)
    }
    print(f"\n{title}: {len(least):,} distinct\n  {'minimize':<12}{ours:>10.4g} s")
    for name, peer in rivals.items():
        seconds, note = timed(partial(_solve_all, peer, least, setting.patience))[1]
        print(f"  {name:<12}{seconds:>10.4g} s{seconds / ours:>9.1f}x  {note}", flush=True)


def _solve_all(
    peer: Peer, least: Mapping[peers.Plain, float], patience: float
) -> tuple[float, str]:
    """A slow peer is stopped, and its time is scaled up to all the graphs."""
    start = time.perf_counter()
    for done, (graph, expected) in enumerate(least.items(), 1):
        cost, seconds = peer(graph), time.perf_counter() - start
        if cost is None:
            return seconds, f"or more: it gave up on graph {done}"
        if round(cost) != expected:
            raise RuntimeError(f"the costs differ: {cost} and {expected}")
        if seconds > patience and done < len(least):
            return seconds / done * len(least), f"scaled up from {done:,} graphs"
    return seconds, ""
