"""Figures 3 to 5: how well learned conflicts predict sharing, with noise as a further axis."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from omegaconf import DictConfig, OmegaConf
from tqdm import tqdm

from asp_norms import Settings, learn
from undershare.errors import UsageError
from undershare.norms.scores import METRICS, scores
from undershare.norms.worlds import World, blocked
from undershare.outputs import private_file
from undershare.tables import write_table

_AXES = ["conflicts", "completeness", "noise", "examples"]


@dataclass
class Grid:
    maps: int
    conflicts: list[int]
    examples: list[int]
    completeness: list[float]
    noise: list[float]
    draw: str
    jobs: int

    def __post_init__(self) -> None:
        counts, fractions = [*self.conflicts, self.maps], [*self.completeness, *self.noise]
        if not all(getattr(self, axis) for axis in _AXES):
            raise UsageError(f"experiment: each of {', '.join(_AXES)} needs a value")
        if min(counts) < 1 or min(self.examples) < 0:
            raise UsageError("experiment: maps and conflicts start at 1, and examples at 0")
        if not all(0 <= fraction <= 1 for fraction in fractions):
            raise UsageError("experiment: completeness and noise lie between 0 and 1")


def figures(config: DictConfig, output: Path) -> pd.DataFrame:
    grid: Any = OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(Grid), config.experiment))
    if config.data.path or config.data.groups:
        raise UsageError("this experiment generates its data, and takes no data.*")
    settings = Settings(**config.model)
    if settings.only_rules:
        raise UsageError("this experiment scores rules of the paper's kind; model.only_rules=false")
    worlds = list(product(range(grid.maps), grid.conflicts))
    results = Parallel(grid.jobs, return_as="generator")(
        delayed(_one_world)(config.seed * grid.maps + number, conflicts, grid, settings)
        for number, conflicts in worlds
    )
    runs = pd.concat(tqdm(results, total=len(worlds), unit="map", disable=None))
    means: pd.DataFrame = runs.groupby(_AXES).mean().reset_index()
    write_table(output / "results.csv", means)
    for number, metric in enumerate(METRICS, 3):
        _plot(means, metric, output / f"figure{number}_{metric}.png")
    last = means[means["examples"] == max(grid.examples)]
    print(last[[*_AXES, *METRICS]].to_string(index=False, float_format="{:.3g}".format))
    print(f"{runs['optimal'].sum():,} of {len(runs):,} runs were proved optimal")
    print(f"Wrote results.csv and figures 3 to 5 in {output}")
    return means


def _one_world(seed: int, conflicts: int, grid: Grid, settings: Settings) -> pd.DataFrame:
    """Scored on every post and person, with the rules applied to the true and the known map."""
    world, rows = World.generate(seed, conflicts), []
    histories = {n: world.history(max(grid.examples), grid.draw, n) for n in grid.noise}
    for completeness in grid.completeness:
        groups = world.groups(completeness)
        both = np.stack([world.member, world.seen(completeness)], axis=1)
        kinds, counts = np.unique(both, axis=0, return_counts=True)
        true, seen, weights = kinds[:, 0], kinds[:, 1], np.outer(counts, counts)
        truth = blocked(world.conflicts, true, true)
        for noise, examples in product(grid.noise, grid.examples):
            norms = learn(groups, histories[noise][:examples], **vars(settings))
            row: dict[str, Any] = dict(
                zip(_AXES, (conflicts, completeness, noise, examples), strict=True)
            )
            for suffix, people in (("", true), ("_on_known_map", seen)):
                found = scores(truth, blocked(norms.rules, people, people), weights)
                row |= {name + suffix: value for name, value in found.items()}
            rows.append(row | {"conditions": norms.size, "optimal": norms.optimal})
    return pd.DataFrame(rows)


def _plot(means: pd.DataFrame, metric: str, path: Path) -> None:
    panels = means.groupby(["noise", "conflicts"])
    shape = means["noise"].nunique(), means["conflicts"].nunique()
    figure = Figure((3.6 * shape[1] + 0.5, 2.8 * shape[0] + 0.5), layout="constrained")
    every = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, ((noise, conflicts), panel) in zip(every, panels, strict=True):
        for completeness, line in panel.groupby("completeness"):
            axes.plot(line["examples"], 100 * line[metric], ".-", label=f"{completeness:.0%}")
        axes.set_title(f"{conflicts} conflicts, {noise:.0%} noise")
        axes.locator_params("x", integer=True)
        axes.grid(alpha=0.3)
    every[0].legend(title="map known")
    figure.supxlabel("examples")
    figure.supylabel(f"{metric}, %")
    with private_file(path) as file:
        figure.savefig(file, format="png", dpi=120)
