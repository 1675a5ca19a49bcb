"""The design matrix X, with its dense and its sparse columns each multiplied their own way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

Rows = slice | np.ndarray

_DENSE_ABOVE = 0.1
_STRIP_WIDTH = 128


@dataclass(frozen=True)
class Design:
    """X = [dense | sparse]. Products with the sparse part cost its non-zeros, not its size."""

    dense: Tensor
    sparse: sparse.csr_array

    @classmethod
    def of(cls, X: "Design | Tensor") -> "Design":
        if isinstance(X, Design):
            return X
        if X.layout == torch.strided:
            return cls(X.detach(), sparse.csr_array((len(X), 0)))
        return cls(torch.empty(len(X), 0, device=X.device), to_scipy(X))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        below = sparse.vstack([part.sparse for part in parts], format="csr")
        return cls(torch.cat([part.dense for part in parts]), below)

    @classmethod
    def by_density(cls, X: Any) -> tuple["Design", NDArray[np.intp]]:
        """Split an array or a SciPy matrix. Also returns where in X each column came from."""
        if not sparse.issparse(X):
            writable = np.require(X, requirements=["C", "W"])
            return cls.of(torch.from_numpy(writable)), np.arange(X.shape[1])
        X = sparse.csr_array(X)
        dense = is_dense_column(np.bincount(X.indices, minlength=X.shape[1]), X.shape[0])
        design = cls(torch.from_numpy(X[:, dense].toarray()), X[:, ~dense])
        return design, np.argsort(~dense, kind="stable")

    def __len__(self) -> int:
        return len(self.dense)

    @property
    def width(self) -> int:
        return self.dense.shape[1] + int(self.sparse.shape[1])

    def __getitem__(self, rows: Rows) -> Self:
        index = rows if isinstance(rows, slice) else torch.tensor(rows)
        return type(self)(self.dense[index], self.sparse[rows])

    def to(self, device: torch.device) -> Self:
        """Move the dense part. The sparse part stays with SciPy until a product needs it."""
        return type(self)(self.dense.to(device), self.sparse)

    def to_scipy(self) -> sparse.csr_array:
        return sparse.hstack([sparse.csr_array(self.dense.numpy()), self.sparse], format="csr")

    def batches(self, size: int | None = None) -> Iterator[slice]:
        """Row ranges. Dense rows on a CPU are fastest in batches that stay in its cache."""
        if size is None:
            size = 2048 if self.dense.is_cpu and not self.sparse.shape[1] else 32_768
        return (slice(start, start + size) for start in range(0, len(self), size))

    def scale_rows(self, factors: Tensor) -> Self:
        below = sparse.diags_array(factors.cpu().numpy()) @ self.sparse
        return type(self)(self.dense * factors[:, None], below)

    def centre_dense(self, mean: Tensor) -> tuple[Self, Tensor]:
        """Subtract `mean` where that fills in no zeros. Also returns what is left of it."""
        split = self.dense.shape[1]
        remainder = torch.nn.functional.pad(mean[split:], (split, 0))
        return type(self)(self.dense - mean[:split], self.sparse), remainder

    def __matmul__(self, weights: Tensor) -> Tensor:
        """X @ weights, in the type of `weights` and on its device. Differentiable."""
        split = self.dense.shape[1]
        product = self.dense.to(weights) @ weights[:split]
        if self.sparse.shape[1]:
            product = product + SparseRows(self.sparse, weights).times(weights[split:])
        return product

    def add_upper_gram(self, gram: Tensor) -> None:
        """Add XᵀX to the upper triangle of `gram`. What lies below the diagonal is undefined."""
        dense, split = self.dense.to(gram), self.dense.shape[1]
        # torch has no symmetric product; going by strips skips most of the lower triangle.
        for start in range(0, split, _STRIP_WIDTH):
            strip = slice(start, min(start + _STRIP_WIDTH, split))
            gram[strip, start:split] += dense[:, strip].T @ dense[:, start:]
        if self.sparse.shape[1]:
            values = self.sparse.astype(np.float64)
            transposed = values.T.tocsr()
            gram[:split, split:] += SparseRows(transposed, dense).times(dense).T
            pairs = (transposed @ values).tocoo()
            where = tuple(torch.from_numpy(index).to(gram.device) for index in pairs.coords)
            gram[split:, split:][where] += torch.from_numpy(pairs.data).to(gram)


def to_scipy(X: Tensor) -> sparse.csr_array:
    """From any of torch's sparse layouts."""
    X = X.detach().cpu().to_sparse_coo().coalesce()
    values = X.values().float() if X.element_size() < 4 else X.values()
    return sparse.csr_array((values.numpy(), tuple(X.indices().numpy())), X.shape)


def is_dense_column(nonzeros: NDArray[np.intp], n_rows: int) -> NDArray[np.bool_]:
    return nonzeros > _DENSE_ABOVE * n_rows


class SparseRows:
    """A sparse matrix with the type and device of `like`."""

    def __init__(self, matrix: sparse.csr_array, like: Tensor) -> None:
        self._columns = torch.tensor(matrix.indices, dtype=torch.long).to(like.device)
        self._starts = torch.tensor(matrix.indptr[:-1], dtype=torch.long).to(like.device)
        self._values = torch.tensor(matrix.data).to(like)

    def times(self, weights: Tensor) -> Tensor:
        """Each row of the product is a weighted bag of the rows of `weights`. Differentiable."""
        if not len(weights):
            return weights.new_zeros(len(self._starts), weights.shape[1])
        return torch.nn.functional.embedding_bag(
            self._columns,
            weights.contiguous(),
            self._starts,
            mode="sum",
            per_sample_weights=self._values,
        )
