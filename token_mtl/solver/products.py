"""Products with the whole of X, for the forms of the problem that do without XᵀX."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import safe_sparse_dot
from torch import Tensor

from token_mtl.design import Design, SparseRows
from token_mtl.errors import TokenError
from token_mtl.solver.statistics import NOT_FINITE


class Products:
    """X and Xᵀ in float64 and on X's device, for many products.

    The dense columns are centred, so that a large mean does not cancel their variance.
    """

    def __init__(self, X: Design) -> None:
        self._dense, self._sparse = X.dense.to(torch.float64, copy=True), X.sparse.astype(float)
        dense_mean = self._dense.mean(0)
        self._dense -= dense_mean
        self._subtracted = torch.nn.functional.pad(dense_mean, (0, X.sparse.shape[1]))
        self.width = X.width
        self._times_sparse = self._multiplier(self._sparse)
        self._times_transposed = self._multiplier(self._sparse.T)
        self._squares = self._dense.norm(dim=1).square() + self._tensor(
            self._sparse.power(2).sum(1)
        )
        self.mean_square = float(self._squares.mean())
        if not np.isfinite(self.mean_square):
            raise TokenError(NOT_FINITE)

    def times(self, weights: Tensor) -> Tensor:
        split = self._dense.shape[1]
        product = self._times_sparse(weights[split:])
        return product.addmm_(self._dense, weights[:split])

    def transposed_times(self, by_row: Tensor) -> Tensor:
        return torch.cat([self._dense.T @ by_row, self._times_transposed(by_row)])

    def kernel(self) -> Tensor:
        """XXᵀ."""
        kernel = self._tensor(safe_sparse_dot(self._sparse, self._sparse.T, dense_output=True))
        return kernel.addmm_(self._dense, self._dense.T)

    def mean(self, fractions: Tensor) -> Tensor:
        """Of each column, with each row weighted by its fraction of the whole."""
        return self._subtracted + self.transposed_times(fractions[:, None])[:, 0]

    def variance(self, fractions: Tensor) -> float:
        """Summed over the columns, with each row weighted by its fraction of the whole."""
        mean = self.transposed_times(fractions[:, None])
        return max(0.0, float(fractions @ self._squares - mean.square().sum()))

    def _multiplier(self, matrix: sparse.sparray) -> Callable[[Tensor], Tensor]:
        """On a CPU, SciPy's product is the faster. A GPU is given the matrix once."""
        if self._dense.is_cpu:
            return lambda weights: torch.from_numpy(matrix @ weights.numpy())
        return SparseRows(sparse.csr_array(matrix), like=self._dense).times

    def _tensor(self, array: NDArray[np.float64]) -> Tensor:
        return torch.from_numpy(array).to(self._dense.device)
