"""Run the Minimum Exposure benchmarks. Everything uses one core, but for the command."""

import argparse
from pathlib import Path

from benchmarks.minexp import bulk, disclosure, learning, models, solving
from benchmarks.minexp.setting import Setting

SPEED = {
    "social": solving.social,
    "full": solving.full_graphs,
    "hard": solving.hard_graphs,
    "million": bulk.million,
    "households": bulk.households,
    "sizes": bulk.large_rule_sets,
    "models": models.ensembles,
    "ranges": disclosure.ranges,
    "questions": disclosure.questions,
}
NEEDING_DATA = {"enron": solving.enron, "ripper": learning.against_jrip}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.minexp", description=__doc__)
    every, add = SPEED | NEEDING_DATA, parser.add_argument
    add("--only", nargs="+", choices=every, help="by default, all that can run")
    add("--data", type=Path, help="a folder that holds mulan/")
    add("--seed", type=int, default=100, help="of the made-up rules, and of the folds")
    add("--sets", nargs="+", default=["enron", "medical", "emotions", "yeast"], help="for ripper")
    add("--shuffles", type=int, default=1, help="of the folds, for ripper to average over")
    add("--patience", type=float, default=10, help="seconds after which a peer's time is scaled up")
    add("--weka", type=Path, default=Path("/usr/share/java/weka.jar"), help="needs a JDK too")
    arguments = parser.parse_args()
    names = arguments.only or (every if arguments.data else SPEED)
    if not arguments.data and (lacking := NEEDING_DATA.keys() & names):
        parser.error(f"{min(lacking)} needs --data")
    setting = Setting(**{x: value for x, value in vars(arguments).items() if x != "only"})
    for name in names:
        every[name](setting)


if __name__ == "__main__":
    main()
