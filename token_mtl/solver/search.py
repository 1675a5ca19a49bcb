"""Cross-validation from the statistics alone, with folds and penalties on one batch axis."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.processes import SINGLE_PROCESS, ProcessGroup
from token_mtl.solver.alternating import Alternation, Penalties, Problems
from token_mtl.solver.grid import derived_grid, distinct_problems, given_grid
from token_mtl.solver.settings import AlternatingSolver
from token_mtl.solver.statistics import Scatter, Spectrum

RIDGE_STEP = 4.0  # each ridge penalty that is tried is this much under the last
RIDGE_COUNT = 16

# Values in one (batch, features, labels) tensor: near the cache on a CPU, 270 MB on a GPU.
_VALUES_PER_CHUNK_ON_CPU = 2**21
_VALUES_PER_CHUNK_ON_GPU = 2**25
_TRIAL_FROM_LABELS = 40
_TRIAL_ROUNDS = 3
_TRIAL_ERRORS = 3.0  # standard errors behind the leader that put a setting out
_FEWEST_FINALISTS, _MOST_FINALISTS = 2, 8
_ENOUGH_SCORES = 400  # labels times folds
# With very many labels, the trial takes a sample of them, and its finalists stop a little sooner.
_SAMPLE_FROM_LABELS, _SAMPLE_SIZE = 256, 128
_SAMPLED_FINALISTS, _SAMPLED_SLACK = 3, 10


class CrossValidation:
    """Fits on all folds but one and scores on that one, for every fold.

    Args:
        training, held_out: Of each fold, along a leading axis.
        processes: The ranks divide the settings among them.
    """

    def __init__(
        self, training: Spectrum, held_out: Scatter, processes: ProcessGroup = SINGLE_PROCESS
    ) -> None:
        self.training, self._held_out, self._processes = training, held_out, processes
        budget = _VALUES_PER_CHUNK_ON_CPU if training.cross.is_cpu else _VALUES_PER_CHUNK_ON_GPU
        n_folds, n_features, n_labels = training.cross.shape
        self._chunk_size = max(1, budget // (n_folds * max(n_features, n_labels) * n_labels))

    def best_ridge(self) -> tuple[float, float]:
        """The ridge penalty of least held-out error, and a label's typical |w| under it."""
        eigenvalues, cross = self.training.eigenvalues, self.training.cross
        largest = float(eigenvalues.max()) or 1.0
        ridges = largest * RIDGE_STEP ** (1 - torch.arange(RIDGE_COUNT).to(cross))

        def errors(chunk: Tensor) -> Tensor:
            weights = cross[:, None] / (eigenvalues[:, None] + chunk[:, None, None])
            covariance, variance = self._held_out_moments(self._by_feature(weights))
            return (variance - 2 * covariance).sum(-1)

        ridge = ridges[self._in_chunks(errors, ridges).argmin()]
        weight_norm = (cross / (eigenvalues + ridge)).square().sum(-2).mean().sqrt()
        return self._processes.on_first(lambda: (float(ridge), float(weight_norm) or 1.0))

    def finalists(
        self, grid: Sequence[Penalties], alternation: Alternation, most: int
    ) -> list[Penalties]:
        """The settings that a few rounds on one fold do not show to be behind.

        A score is a mean over labels. With many of them, fits are slow, and one fold is enough.
        """
        n_labels = self.training.cross.shape[-1]
        if n_labels < _TRIAL_FROM_LABELS:
            return list(grid)
        fold, brief = self._first(1), replace(alternation, max_rounds=_TRIAL_ROUNDS)

        def trial(chunk: Tensor) -> Tensor:
            return fold._explained(fold._fit(chunk, brief)[0])

        settings, rows = distinct_problems(grid)
        by_label = fold._in_chunks(trial, settings).cpu()[rows]
        order = by_label.mean(1).argsort(descending=True, stable=True)
        gaps = by_label[order[0]] - by_label[order]
        close = gaps.mean(1) <= _TRIAL_ERRORS * gaps.std(1) / n_labels**0.5
        close[:_FEWEST_FINALISTS] = True
        return [grid[index] for index in sorted(order[close][:most].tolist())]

    def on_labels(self, labels: Tensor) -> "CrossValidation":
        training, (xx, xy, yy) = self.training, self._held_out
        by_label = ("y_mean", "y_variance", "cross")
        training = replace(training, **{x: getattr(training, x)[..., labels] for x in by_label})
        held_out = Scatter(xx, xy[..., labels], yy[..., labels])
        return CrossValidation(training, held_out, self._processes)

    def enough_folds(self) -> "CrossValidation":
        """Fewer than all if the labels are so many that these settle the choice."""
        n_labels = self.training.cross.shape[-1]
        if n_labels < _TRIAL_FROM_LABELS:
            return self
        return self._first(math.ceil(_ENOUGH_SCORES / n_labels))

    def scores(self, grid: Sequence[Penalties], alternation: Alternation) -> Tensor:
        """The held-out `score` of each setting."""

        def results(chunk: Tensor) -> Tensor:
            W, converged = self._fit(chunk, alternation)
            return torch.stack([self.score(W), (~converged).sum(0)], dim=1)

        settings, rows = distinct_problems(grid)
        scores, unconverged = self._in_chunks(results, settings).cpu().T
        if unconverged.any():
            message = f"{unconverged.sum():.0f} cross-validation fits stopped before converging"
            warnings.warn(f"{message}; raise max_rounds", ConvergenceWarning, stacklevel=2)
        return torch.take(scores, rows)

    def score(self, W: Tensor) -> Tensor:
        """Explained variance, for weights of shape (folds, features, settings, labels).

        That is the squared correlation of score and label, averaged over labels. It weighs a
        rare label like a common one, and ignores scale and offset, which calibration sets.
        """
        return self._explained(W).mean(-1)

    def _first(self, n_folds: int) -> "CrossValidation":
        held_out = Scatter(*(part[:n_folds] for part in self._held_out))
        return CrossValidation(self.training[:n_folds], held_out, self._processes)

    def _explained(self, W: Tensor) -> Tensor:
        covariance, variance = self._held_out_moments(W)
        explained = covariance.relu().square() / (variance * self._held_out.yy.sum(0))
        return explained.nan_to_num(0, 0, 0)

    def _fit(self, settings: Tensor, alternation: Alternation) -> tuple[Tensor, Tensor]:
        """The W that `score` takes, and which fits converged, (folds, settings)."""
        problems = Problems.cross_product(self.training, settings)
        progress = alternation.run(problems)
        weights = problems.best_L(progress.best.S) @ progress.best.S
        by_fold = -1, len(settings)
        return self._by_feature(weights.unflatten(0, by_fold)), progress.converged.view(by_fold)

    def _by_feature(self, weights: Tensor) -> Tensor:
        """From Uᵀ W as (folds, settings, features, labels) to the W that `score` takes."""
        weights = weights.transpose(1, 2)
        return (self.training.basis @ weights.flatten(2)).view(weights.shape)

    def _held_out_moments(self, W: Tensor) -> tuple[Tensor, Tensor]:
        """Σ score · label and Σ score², each (settings, labels)."""
        xx, xy, _ = self._held_out
        return (W * xy[:, :, None]).sum((0, 1)), (W * (xx @ W.flatten(2)).view(W.shape)).sum((0, 1))

    def _in_chunks(self, work: Callable[[Tensor], Tensor], settings: Tensor) -> Tensor:
        """A row of results for each setting. A chunk that runs out of memory halves the rest."""
        processes = self._processes
        left, done = torch.arange(len(settings))[processes.rank :: processes.size], []
        while len(left):
            chunk = left[: self._chunk_size]
            try:
                done.append((chunk, work(settings[chunk])))
                left = left[len(chunk) :]
            except torch.OutOfMemoryError:
                if len(chunk) == 1:
                    raise
                self._chunk_size = len(chunk) // 2
        everyone = [pair for own in processes.gather(done) for pair in own]
        rows, results = map(torch.cat, zip(*everyone, strict=True))
        return results[rows.argsort()]


class PenaltySearch:
    """Chooses the penalties that a solver's settings leave open.

    Attributes:
        fixed: The penalties, if the settings leave no choice.
        is_open: Whether the data must supply the settings to choose from.
    """

    def __init__(self, solver: AlternatingSolver, alternation: Alternation) -> None:
        self.alternation, self._seed = alternation, solver.seed
        self._choices = solver.beta, solver.gamma, solver.mu, solver.alpha
        self._grid = given_grid(*self._choices)
        self.is_open = self._grid is None
        self.fixed = self._grid[0] if self._grid and len(self._grid) == 1 else None

    def choose(self, folds: CrossValidation) -> tuple[Penalties, dict[Penalties, float]]:
        """The best setting, and the score of each one that was fitted to its end."""
        grid, alternation = self._grid, self.alternation
        if grid is None:
            if len(alternation.membership) < _SAMPLE_FROM_LABELS:
                grid = self._finalists(folds, alternation, _MOST_FINALISTS)
            else:
                grid = self._finalists(*self._label_sample(folds), _SAMPLED_FINALISTS)
                alternation = replace(alternation, tolerance=_SAMPLED_SLACK * alternation.tolerance)
            folds = folds.enough_folds()
        scores = dict(zip(grid, folds.scores(grid, alternation).tolist(), strict=True))
        return max(grid, key=scores.__getitem__), scores

    def _finalists(
        self, folds: CrossValidation, alternation: Alternation, most: int
    ) -> list[Penalties]:
        return folds.finalists(derived_grid(*self._choices, *folds.best_ridge()), alternation, most)

    def _label_sample(self, folds: CrossValidation) -> tuple[CrossValidation, Alternation]:
        """The same problem on some random groups, kept whole as far as the sample's size allows."""
        membership, rng = self.alternation.membership, np.random.default_rng(self._seed)
        n_labels, n_groups = membership.shape
        turn_of_group = rng.permutation(n_groups)[membership.argmax(1).cpu().numpy()]
        order = np.lexsort((rng.random(n_labels), turn_of_group))
        labels = torch.from_numpy(order[:_SAMPLE_SIZE]).to(membership.device)
        sampled = membership[labels]
        n_latent = math.ceil(self.alternation.n_latent * _SAMPLE_SIZE / n_labels)
        fewer = replace(self.alternation, membership=sampled[:, sampled.any(0)], n_latent=n_latent)
        return folds.on_labels(labels), fewer
