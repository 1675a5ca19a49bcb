"""Section 6.1's grid search, and the S that wins it."""

from pathlib import Path

import pandas as pd
from omegaconf import DictConfig, OmegaConf

from token_mtl import AlternatingSolver
from token_mtl.baselines import Methods, given_grid
from undershare.errors import UsageError
from undershare.experiments.token import plots
from undershare.experiments.token.common import on_device, read_rows, sample
from undershare.posts.training.settings import build_features
from undershare.tables import write_table

_RESULTS = "grid.csv", "grid.png", "S.csv", "S.png"


def grid_search(config: DictConfig, output: Path) -> pd.DataFrame:
    given = OmegaConf.to_container(config.experiment, resolve=True)
    assert isinstance(given, dict)
    axes = AlternatingSolver(given["beta"], given["gamma"], given["mu"])
    grid = given_grid(axes.beta, axes.gamma, axes.mu, None)
    if grid is None:
        raise UsageError("experiment.beta, gamma and mu must each be a list of numbers")
    rows = sample(config, read_rows(config, output, *_RESULTS))
    X, Y = on_device(config, build_features(config, rows).fit_design(rows.inputs), rows)
    methods = Methods(X, Y, rows.taxonomy.groups, config.experiment.folds, config.seed)
    precision = methods.search(grid)
    best = grid[int(precision.argmax())]

    table = pd.DataFrame(grid).drop(columns="alpha").assign(**{"P@1": 100 * precision.numpy()})
    S = pd.DataFrame(methods.factors(best)[1].cpu().numpy(), columns=rows.taxonomy.labels)
    write_table(output / "grid.csv", table)
    write_table(output / "S.csv", S)
    plots.grid(table, output / "grid.png")
    plots.latent_features(S, rows.taxonomy.groups, output / "S.png")
    print(
        f"Best of {len(grid):,} settings: beta={best.beta:g}, gamma={best.gamma:g}, mu={best.mu:g}"
    )
    print(f"Its P@1 on the folds that chose it, which flatters it: {table['P@1'].max():.1f}")
    print(f"Wrote {', '.join(_RESULTS)} in {output}")
    return table
