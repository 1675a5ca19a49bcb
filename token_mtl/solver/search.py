"""Cross-validation from the statistics alone, with folds and penalties on one batch axis."""

import warnings
from collections.abc import Sequence

import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.solver.alternating import Alternation, Penalties, Problems
from token_mtl.solver.grid import distinct_problems
from token_mtl.solver.statistics import Statistics

# Values in one (batch, features, labels) tensor: near the cache on a CPU, 270 MB on a card.
_VALUES_PER_CHUNK_ON_CPU = 2**21
_VALUES_PER_CHUNK_ON_GPU = 2**25
_RIDGE_RANGE = 16, 4.0  # so many penalties, each this much under the last


class CrossValidation:
    """Fits on all folds but one and scores on that one, for every fold."""

    def __init__(self, statistics: Statistics) -> None:
        self.training = statistics.training_spectra()
        self._xx, self._xy, self._yy = statistics.held_out()

    def best_ridge(self) -> tuple[float, float]:
        """The ridge penalty of least held-out error, and a label's typical |w| under it."""
        eigenvalues, cross = self.training.eigenvalues, self.training.cross
        count, factor = _RIDGE_RANGE
        largest = float(eigenvalues.max()) or 1.0
        ridges = largest * factor ** (1 - torch.arange(count).to(cross))
        errors = []
        for chunk in torch.split(ridges, self._chunk_size()):
            weights = cross[:, None] / (eigenvalues[:, None] + chunk[:, None, None])
            covariance, variance = self._held_out_moments(self._by_feature(weights))
            errors.append((variance - 2 * covariance).sum(-1))
        ridge = ridges[torch.cat(errors).argmin()]
        weight_norm = (cross / (eigenvalues + ridge)).square().sum(-2).mean().sqrt()
        return float(ridge), float(weight_norm) or 1.0

    def scores(
        self, grid: Sequence[Penalties], alternation: Alternation, n_latent: int, max_rounds: int
    ) -> Tensor:
        """The held-out `score` of each setting."""
        settings, rows = distinct_problems(grid)
        scores, unconverged = [], 0
        for chunk in torch.split(settings, self._chunk_size()):
            problems = Problems.cross_product(self.training, chunk)
            progress = alternation.run(problems, alternation.start(problems, n_latent), max_rounds)
            weights = problems.best_L(progress.best.S) @ progress.best.S
            scores.append(self.score(self._by_feature(weights.unflatten(0, (-1, len(chunk))))))
            unconverged += int((~progress.converged).sum())
        if unconverged:
            message = f"{unconverged} cross-validation fits stopped before converging"
            warnings.warn(f"{message}; raise max_rounds", ConvergenceWarning, stacklevel=2)
        return torch.cat(scores).cpu()[rows]

    def score(self, W: Tensor) -> Tensor:
        """Explained variance, for weights of shape (folds, features, settings, labels).

        That is the squared correlation of score and label, averaged over labels. It weighs a
        rare label like a common one, and ignores scale and offset, which calibration sets.
        """
        covariance, variance = self._held_out_moments(W)
        explained = covariance.relu().square() / (variance * self._yy.sum(0))
        return explained.nan_to_num(0, 0, 0).mean(-1)

    def _by_feature(self, weights: Tensor) -> Tensor:
        """From Uᵀ W as (folds, settings, features, labels) to the W that `score` takes."""
        weights = weights.transpose(1, 2)
        return (self.training.basis @ weights.flatten(2)).view(weights.shape)

    def _held_out_moments(self, W: Tensor) -> tuple[Tensor, Tensor]:
        """Σ score · label and Σ score², each (settings, labels)."""
        covariance = (W * self._xy[:, :, None]).sum((0, 1))
        return covariance, (W * (self._xx @ W.flatten(2)).view(W.shape)).sum((0, 1))

    def _chunk_size(self) -> int:
        cross = self.training.cross
        budget = _VALUES_PER_CHUNK_ON_CPU if cross.is_cpu else _VALUES_PER_CHUNK_ON_GPU
        n_folds, n_features, n_labels = cross.shape
        return max(1, budget // (n_folds * max(n_features, n_labels) * n_labels))
