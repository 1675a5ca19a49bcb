"""Cross-validation from the statistics alone, with folds and penalties on one batch axis."""

from collections.abc import Sequence

import torch
from torch import Tensor

from token_mtl.solver.alternating import Alternation, Penalties, Problems
from token_mtl.solver.grid import distinct_problems
from token_mtl.solver.statistics import Statistics

# Values in one (batch, features, labels) tensor: near the cache on a CPU, 1 GB on a card.
_VALUES_PER_CHUNK_ON_CPU = 2**21
_VALUES_PER_CHUNK_ON_GPU = 2**27
_RIDGE_RANGE = 16, 4.0  # so many penalties, each this much under the last


class CrossValidation:
    """Fits on all folds but one and scores on that one, for every fold."""

    def __init__(self, statistics: Statistics) -> None:
        self._training = statistics.training_spectra()
        self._xx, self._xy, self._yy = statistics.held_out()

    def best_ridge(self) -> tuple[float, float]:
        """The ridge penalty of least held-out error, and a label's typical |w| under it."""
        eigenvalues, cross = self._training.eigenvalues, self._training.cross
        count, factor = _RIDGE_RANGE
        largest = float(eigenvalues.max()) or 1.0
        ridges = largest * factor ** (1 - torch.arange(count).to(cross))
        errors = []
        for chunk in torch.split(ridges, self._chunk_size()):
            weights = cross[:, None] / (eigenvalues[:, None] + chunk[:, None, None])
            covariance, variance = self._held_out_moments(weights)
            errors.append((variance - 2 * covariance).sum(-1))
        ridge = ridges[torch.cat(errors).argmin()]
        weight_norm = (cross / (eigenvalues + ridge)).square().sum(-2).mean().sqrt()
        return float(ridge), float(weight_norm) or 1.0

    def scores(
        self, grid: Sequence[Penalties], alternation: Alternation, n_latent: int, max_rounds: int
    ) -> tuple[Tensor, int]:
        """Each setting's held-out explained variance, and how many fits ran out of rounds.

        The score is the squared correlation of score and label, averaged over labels. It weighs
        a rare label like a common one, and ignores scale and offset, which calibration sets.
        """
        settings, rows = distinct_problems(grid)
        scores, unconverged = [], 0
        for chunk in torch.split(settings, self._chunk_size()):
            problems = Problems.cross_product(self._training, chunk)
            progress = alternation.run(problems, alternation.start(problems, n_latent), max_rounds)
            weights = problems.best_L(progress.best.S) @ progress.best.S
            covariance, variance = self._held_out_moments(weights.unflatten(0, (-1, len(chunk))))
            explained = covariance.relu().square() / (variance * self._yy.sum(0))
            scores.append(explained.nan_to_num(0, 0, 0).mean(-1))
            unconverged += int((~progress.converged).sum())
        return torch.cat(scores).cpu()[rows], unconverged

    def _held_out_moments(self, weights: Tensor) -> tuple[Tensor, Tensor]:
        """Σ score · label and Σ score², for Uᵀ W of shape (folds, settings, features, labels)."""
        by_feature = weights.transpose(1, 2)
        W = self._training.basis @ by_feature.flatten(2)
        covariance = (W.view(by_feature.shape) * self._xy[:, :, None]).sum((0, 1))
        variance = (W * (self._xx @ W)).sum((0, 1)).view_as(covariance)
        return covariance, variance

    def _chunk_size(self) -> int:
        cross = self._training.cross
        budget = _VALUES_PER_CHUNK_ON_CPU if cross.is_cpu else _VALUES_PER_CHUNK_ON_GPU
        n_folds, n_features, n_labels = cross.shape
        return max(1, budget // (n_folds * max(n_features, n_labels) * n_labels))
