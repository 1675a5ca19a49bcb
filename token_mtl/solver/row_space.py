"""The N x N form, for data with more features than rows."""

import torch

from token_mtl.design import Design
from token_mtl.solver.descent import Parameters
from token_mtl.solver.products import Products


class RowSpace:
    """Coordinates of the centred rows of X in an orthonormal basis of their span.

    The penalty on |L|² keeps every column of L inside that span, so fitting the coordinates
    is the same problem, with fewer than N features.
    """

    def __init__(self, X: Design) -> None:
        self._X = Products(X)
        kernel = self._X.kernel()
        noise = kernel.trace() * 16 * torch.finfo(kernel.dtype).eps
        kernel -= kernel.mean(0)
        kernel -= kernel.mean(1, keepdim=True)
        eigenvalues, vectors = torch.linalg.eigh(kernel)
        rank = max(1, int((eigenvalues > noise).sum()))
        self._vectors = vectors[:, -rank:] * (eigenvalues[-rank:] > noise)
        self._lengths = eigenvalues[-rank:].clamp_min(max(float(noise), 1e-300)).sqrt()
        self.design = Design.of(self._vectors * self._lengths)

    def restore(self, parameters: Parameters) -> Parameters:
        """The parameters for X, from those for the coordinates."""
        L, S, intercept = parameters
        by_row = self._vectors / self._lengths @ L
        L = self._X.transposed_times(by_row - by_row.mean(0))
        mean = self._X.mean(L.new_full((len(by_row),), 1 / len(by_row)))
        return Parameters(L, S, intercept - mean @ L @ S)
