"""The N x N form, for data with more features than rows."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot
from torch import Tensor

from token_mtl.design import Design


class RowSpace:
    """Coordinates of the centred rows of X in an orthonormal basis of their span.

    The penalty on |L|² keeps every column of L inside that span, so fitting the coordinates
    is the same problem, with fewer than N features.
    """

    def __init__(self, X: Any, device: torch.device) -> None:
        X = X.astype(np.float64)
        self._mean = np.asarray(X.mean(0)).ravel()
        self._X = X if sparse.issparse(X) else X - self._mean
        kernel = torch.from_numpy(safe_sparse_dot(self._X, self._X.T, dense_output=True)).to(device)
        noise = kernel.trace() * 16 * torch.finfo(kernel.dtype).eps
        kernel -= kernel.mean(0)
        kernel -= kernel.mean(1, keepdim=True)
        eigenvalues, vectors = torch.linalg.eigh(kernel)
        rank = max(1, int((eigenvalues > noise).sum()))
        self._vectors = vectors[:, -rank:] * (eigenvalues[-rank:] > noise)
        self._lengths = eigenvalues[-rank:].clamp_min(max(float(noise), 1e-300)).sqrt()
        self.design = Design.of(self._vectors * self._lengths)

    def restore(self, L: Tensor, S: Tensor, intercept: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The weights for X, from those for the coordinates."""
        by_row = self._vectors / self._lengths @ L
        L = torch.from_numpy(self._X.T @ (by_row - by_row.mean(0)).cpu().numpy()).to(S)
        return L, S, intercept - torch.from_numpy(self._mean).to(S) @ L @ S
