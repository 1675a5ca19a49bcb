"""The score that each training row would get, had L been fitted without it."""

import torch
from torch import Tensor

from token_mtl.solver.alternating import Penalties
from token_mtl.solver.batch import Batch
from token_mtl.solver.sparsity import eigh, times
from token_mtl.solver.statistics import Spectrum

_FLOAT32_CONDITION = 1e4


class LeaveOneOut:
    """With S fixed, the model is one ridge regression along each right singular vector of S.

    Ridge has these scores in closed form, so they calibrate with no rows set aside.
    """

    @torch.inference_mode()
    def __init__(self, spectrum: Spectrum, penalties: Penalties, S: Tensor) -> None:
        sigma, directions = eigh(times(S.T, S))
        sigma = sigma * (sigma > sigma.max() * 1e-14)
        inverse = sigma / ((spectrum.eigenvalues + penalties.alpha) * sigma + penalties.mu)
        inverse *= spectrum.eigenvalues > 0
        self._spectrum, self._directions = spectrum, directions
        self._weights = spectrum.basis @ (inverse * (spectrum.cross @ directions))
        # Leverages take most of the time. float32 serves unless the penalty is so weak
        # that 1 - leverage, which is at least ridge / (ridge + λmax), is lost in rounding.
        ridge = penalties.alpha + penalties.mu / sigma.max()
        condition = spectrum.eigenvalues.max() / ridge
        dtype = torch.float32 if condition < _FLOAT32_CONDITION else torch.float64
        self._basis, self._inverse = spectrum.basis.to(dtype).contiguous(), inverse.to(dtype)

    @torch.inference_mode()
    def __call__(self, batch: Batch) -> Tensor:
        """A row with a weight over 1 counts as several copies, of which one is left out."""
        X, Y = batch.inputs, batch.Y
        spectrum, basis, weights = self._spectrum, self._basis, self._weights
        scores = [weights[:0]]
        for rows in X.batches(2048):
            centred, remainder = X[rows].centre_dense(spectrum.x_mean)
            targets = times(2 * Y[rows].double() - 1 - spectrum.y_mean, self._directions)
            residuals, Z = targets - centred @ weights, centred @ basis
            if X.sparse.shape[1]:
                residuals += remainder @ weights
                Z -= remainder.to(basis) @ basis
            leverage = (1 + Z.square_() @ self._inverse) / spectrum.rows
            if batch.weights is not None:
                leverage = leverage * batch.weights[rows, None].clamp_max(1)
            left_out = targets - residuals / (1 - leverage).clamp_min(1e-12)
            scores.append(times(left_out, self._directions.T))
        return torch.cat(scores) + spectrum.y_mean
