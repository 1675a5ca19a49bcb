"""The speed of one fit, one round and the paper's grid."""

import re
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import skglm
import torch
from sklearn.linear_model import MultiTaskLasso

from benchmarks.harness import Setting, race, seconds, show_times
from benchmarks.workloads import PAPER_ROWS, Arrays, goemotions_sized, paper_sized
from token_mtl import TokenClassifier
from token_mtl.design import Design
from token_mtl.solver.alternating import Alternation, Problems
from token_mtl.solver.folds import Folds
from token_mtl.solver.proximal import group_membership
from token_mtl.solver.statistics import Statistics

PAPER_GRID = [10.0**power for power in range(-8, 4)]
_FOLDS = 10
_SAMPLED_FITS = 300


def one_fit(setting: Setting) -> None:
    """Coordinate descent slows down as features correlate, so both ends are shown."""
    if setting.data:
        _one_fit("GoEmotions features", goemotions_sized(setting.data, 2 * PAPER_ROWS), setting)
    _one_fit("correlated features", paper_sized(2 * PAPER_ROWS), setting)
    _one_fit("independent features", paper_sized(2 * PAPER_ROWS, decay=0), setting)


def _one_fit(title: str, data: Arrays, setting: Setting) -> None:
    """Each side runs at the penalties that suit the data, found beforehand and not timed."""
    X, Y, groups = data
    (X, X_spare), (Y, Y_spare) = np.split(X, 2), np.split(Y, 2)
    signs = 2.0 * Y - 1
    largest = np.linalg.norm((X - X.mean(0)).T @ signs, axis=1).max() / len(X)

    alpha, least, path = largest, np.inf, MultiTaskLasso(warm_start=True)
    while True:
        predicted = path.set_params(alpha=alpha / 2).fit(X, signs).predict(X_spare)
        error = np.square(predicted - (2 * Y_spare - 1)).mean()
        if error >= least:
            break
        alpha, least = alpha / 2, error
    token = partial(TokenClassifier, groups, device=setting.device)
    penalties = token(alpha=0).fit(X, Y).penalties_._asdict()
    skglm.MultiTaskLasso(alpha).fit(np.asfortranarray(X[:50]), signs[:50])  # compiles it
    columns_first = np.asfortranarray(X)
    times = race(
        {
            "TokenClassifier, penalties given": lambda: token(**penalties).fit(X, Y),
            "TokenClassifier, cross-validating them": lambda: token().fit(X, Y),
            "scikit-learn MultiTaskLasso": lambda: MultiTaskLasso(alpha).fit(columns_first, signs),
            "skglm MultiTaskLasso": lambda: skglm.MultiTaskLasso(alpha).fit(columns_first, signs),
        }
    )
    show_times(f"One fit, 11,368 x 470, 32 labels: {title}", times)


def one_round(setting: Setting, n_latent: int = 16) -> None:
    """At half the default number of latent features, which favours the Kronecker solve."""
    X, Y, groups = paper_sized()
    design = Design.of(torch.tensor(X, device=setting.device))
    statistics = Statistics.of(design, torch.tensor(Y, device=setting.device), Folds(1))
    spectrum, mu = statistics.spectrum(), 0.01
    problem = Problems.cross_product(spectrum, torch.tensor([[0.003, 0.0003, mu, 0]]))
    alternation = Alternation(
        group_membership(groups).to(setting.device), n_latent, 0, max_rounds=2
    )
    progress = alternation.run(problem)

    S = progress.best.S[0]
    covariance = spectrum.basis * spectrum.eigenvalues.T @ spectrum.basis.T
    system = torch.kron(S @ S.T, covariance)
    system.diagonal().add_(mu)
    right = (spectrum.basis @ spectrum.cross @ S.T).T.reshape(-1, 1)
    repeats = 100
    times = race(
        {
            "a round: L step and S step": lambda: [
                alternation.round(problem, progress) for _ in range(repeats)
            ],
            "equation 7 by LU, already built": lambda: torch.linalg.solve(system, right),
            "equation 7 by Cholesky, already built": lambda: torch.cholesky_solve(
                right, torch.linalg.cholesky(system)
            ),
        }
    )
    times["a round: L step and S step"] /= repeats
    show_times(f"One round at that size, {n_latent} latent features", times)


def paper_grid(setting: Setting) -> None:
    # A process of its own, so that the peak memory is the grid's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        batched, peak = pool.submit(_batched_grid, setting.device).result()
    data = paper_sized()
    fits = list(product(range(_FOLDS), product(PAPER_GRID, repeat=3)))
    order = np.random.default_rng(0).permutation(len(fits))
    sample = [fits[i] for i in order[: None if setting.full else _SAMPLED_FITS]]
    looped = sum(seconds(_single_fit(data, fold, at, setting.device)) for fold, at in sample)
    times = {
        f"batched, with scoring and the final fit; peak {peak:.2f} GB": batched,
        f"a loop of single fits, from {len(sample):,} of the {len(fits):,}": (
            looped * len(fits) / len(sample)
        ),
    }
    show_times("The paper's 12³ grid x 10 folds", times)


def _batched_grid(device: torch.device) -> tuple[float, float]:
    X, Y, groups = paper_sized()
    TokenClassifier(groups, device=device).fit(X[:1000], Y[:1000])
    search = TokenClassifier(groups, None, PAPER_GRID, PAPER_GRID, PAPER_GRID, device, cv=_FOLDS)
    taken = seconds(lambda: search.fit(X, Y))
    if device.type == "cuda":
        return taken, torch.cuda.max_memory_allocated(device) / 1e9
    # getrusage would report the parent's peak, which a child inherits.
    kibibytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return taken, int(kibibytes) * 1024 / 1e9


def _single_fit(
    data: Arrays, fold: int, penalties: tuple[float, ...], device: torch.device
) -> Callable[[], Any]:
    kept = Folds(_FOLDS, seed=0).of(np.arange(len(data.Y))) != fold
    beta, gamma, mu = penalties
    model = TokenClassifier(data.groups, None, beta, gamma, mu, device)
    return partial(model.fit, data.X[kept], data.Y[kept])
