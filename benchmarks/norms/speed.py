"""`learn` against the ASPAL encoding. Wherever both prove an optimum, the two must be equal."""

import statistics
import time
from collections.abc import Iterable, Iterator
from itertools import product

from asp_norms import Share, learn
from benchmarks.norms import aspal
from undershare.norms.worlds import World

Problem = tuple[World, float, list[Share]]  # with the completeness of its map


def grid(seeds: range) -> None:
    def problems(draw: str, examples: Iterable[int]) -> Iterator[Problem]:
        for seed, conflicts in product(seeds[:10], (10, 20, 40)):
            world = World.generate(seed, conflicts)
            history = world.history(20, draw)
            for completeness, count in product((0.5, 0.9, 0.95, 1.0), examples):
                yield world, completeness, history[:count]

    race("1 to 20 examples, any post", problems("any", range(1, 21)))
    race("20 examples, withheld posts", problems("withheld", [20]))


def large(seeds: range) -> None:
    for name, completeness, noise in (
        ("clean", 1, 0),
        ("5% noise", 1, 0.05),
        ("half a map", 0.5, 0),
    ):
        worlds = (World.generate(seed, 40, people=1000, groups=20) for seed in seeds[:3])
        race(name, ((w, completeness, w.history(500, noise=noise)) for w in worlds))


def race(title: str, problems: Iterable[Problem]) -> None:
    ours, theirs, proved, peer_proved = [], [], 0, 0
    learn({"a": ["a"]}, [Share([], {"a": "a"}, [], ["a"])])  # Imports are not timed.
    for world, completeness, history in problems:
        groups = world.groups(completeness)
        start = time.perf_counter()
        norms = learn(groups, history, only_rules=False, condition_cost=0)
        found = norms.errors, norms.size
        middle = time.perf_counter()
        best = aspal.optimum(world.people, groups, history)
        ours.append(middle - start)
        theirs.append(min(time.perf_counter() - middle, aspal.TIME_LIMIT))
        proved, peer_proved = proved + norms.optimal, peer_proved + (best is not None)
        if norms.optimal and best not in (None, found):
            raise AssertionError(f"seed {world.seed}: {found} is not ASPAL's {best}")
    mean, peer = statistics.mean(ours), statistics.mean(theirs)
    print(
        f"  {title:<30}learn {mean * 1e3:7.2f} ms, {proved}/{len(ours)} proved;"
        f" ASPAL {peer * 1e3:8.1f} ms, {peer_proved} proved; {peer / mean:.1f}x",
        flush=True,
    )
