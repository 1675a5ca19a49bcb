"""Run the benchmarks of Privacy Dynamics, each side by side with its peers."""

import argparse
from functools import partial
from pathlib import Path

from benchmarks.norms import catching, habits, speed
from benchmarks.norms.classroom import classroom
from benchmarks.norms.latency import latency, scale

GENERATED = {
    "grid": speed.grid,
    "large": speed.large,
    "latency": latency,
    "risk": catching.risk,
    "defaults": catching.defaults,
    "imperfect": catching.imperfect,
    "questions": catching.questions,
    "habits": habits.made_up,
    "scale": scale,
}
NEEDING_DATA = {
    "circles": catching.circles,
    "habit-circles": habits.on_circles,
    "classroom": classroom,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.norms", description=__doc__)
    names = [*GENERATED, *NEEDING_DATA]
    parser.add_argument("--only", nargs="+", choices=names, help="by default, all that can run")
    parser.add_argument("--data", type=Path, help="a folder that holds circles/ and sharing/")
    parser.add_argument("--seed", type=int, default=5000, help="the first world's")
    parser.add_argument("--worlds", type=int, default=300, help="the most for each row")
    arguments = parser.parse_args()
    chosen = arguments.only or (names if arguments.data else list(GENERATED))
    if not arguments.data and (lacking := NEEDING_DATA.keys() & chosen):
        parser.error(f"{min(lacking)} needs --data")
    for name in chosen:
        print(f"\n{name}", flush=True)
        run = GENERATED.get(name) or partial(NEEDING_DATA[name], data=arguments.data)
        run(range(arguments.seed, arguments.seed + arguments.worlds))


if __name__ == "__main__":
    main()
