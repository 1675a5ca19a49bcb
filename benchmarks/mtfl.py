"""MTFL on ENRON along a path of penalties, against coordinate descent."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import MultiTaskLasso

from benchmarks.harness import Setting, race, show_times
from benchmarks.workloads import label_matrix, read
from token_mtl.baselines.lasso import PATH, LassoPath
from token_mtl.design import Design
from token_mtl.solver.folds import Folds
from token_mtl.solver.statistics import Statistics

_TOLERANCE = 1e-6  # On the duality gap; it reaches the objective that the peers do by default.


def mtfl_path(setting: Setting) -> None:
    """The top of the path suits coordinate descent best. skglm needs minutes for the whole."""
    _race_along(PATH[:4], setting, with_skglm=True)
    _race_along(PATH, setting, with_skglm=setting.full)


def _race_along(shares: np.ndarray, setting: Setting, with_skglm: bool) -> None:
    import skglm  # noqa: PLC0415

    assert setting.data
    rows = read(setting.data / "mulan" / "enron.arff")
    X, Y = np.asfortranarray(rows.inputs, float), label_matrix(rows)
    centred, targets = X - X.mean(0), 2 * (Y - Y.mean(0))
    penalties = np.linalg.norm(centred.T @ targets, axis=1).max() / len(X) * shares
    paths: dict[str, np.ndarray] = {}

    def ours() -> np.ndarray:
        design = Design.by_density(X)[0].to(setting.device)
        statistics = Statistics.of(design, torch.tensor(Y, device=setting.device), Folds(1))
        path = LassoPath(statistics.spectrum(), joint=True, tolerance=_TOLERANCE)
        return path.solve(penalties).cpu().numpy()

    def peer(estimator: Any) -> np.ndarray:
        model = estimator(warm_start=True)
        return np.array(
            [model.set_params(alpha=a).fit(X, 2.0 * Y - 1).coef_.T.copy() for a in penalties]
        )

    def keep(name: str, solve: Callable[[], np.ndarray]) -> None:
        paths[name] = solve()

    skglm.MultiTaskLasso(0.01).fit(np.asfortranarray(X[:50]), 2.0 * Y[:50] - 1)  # compiles it
    solvers: dict[str, Callable[[], np.ndarray]] = {
        "LassoPath": ours,
        "scikit-learn, warm-started": partial(peer, MultiTaskLasso),
    }
    if with_skglm:
        solvers["skglm, warm-started"] = partial(peer, skglm.MultiTaskLasso)
    times = race({name: partial(keep, name, solve) for name, solve in solvers.items()})
    show_times(f"MTFL on ENRON at {len(penalties)} penalties", times)
    objectives = {
        name: np.square(targets - centred @ W).sum((1, 2)) / (2 * len(X))
        + penalties * np.linalg.norm(W, axis=2).sum(1)
        for name, W in paths.items()
    }
    least = np.min(list(objectives.values()), axis=0)
    for name, values in objectives.items():
        print(f"  {name}: objective at most {(values / least - 1).max():.1e} over the least")
