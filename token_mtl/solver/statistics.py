"""All that the solver needs to know of the data, gathered in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.processes import SINGLE_PROCESS, ProcessGroup
from token_mtl.solver.batch import Batch
from token_mtl.solver.folds import Folds

MAX_FEATURES = 10_000
NOT_FINITE = "the features hold NaN, infinity or values too large to square"


@dataclass(frozen=True)
class Spectrum:
    """Centred data in the eigenbasis of XᵀX / N = U diag(λ) Uᵀ, with Y in {-1, +1}."""

    rows: Tensor  # (...), their total weight
    x_mean: Tensor  # (..., features)
    y_mean: Tensor  # (..., labels)
    y_variance: Tensor  # (..., labels)
    basis: Tensor  # U, (..., features, features)
    eigenvalues: Tensor  # λ, (..., features, 1)
    cross: Tensor  # Uᵀ XᵀY / N, (..., features, labels)
    mean_eigenvalue: Tensor  # (...), also of those that a subspace leaves out

    @classmethod
    def of(
        cls,
        covariance: Tensor,
        cross: Tensor,
        rows: Tensor,
        x_mean: Tensor,
        y_mean: Tensor,
        y_variance: Tensor,
        mean_eigenvalue: Tensor | None = None,
    ) -> Self:
        """From XᵀX / N and XᵀY / N."""
        eigenvalues, basis = torch.linalg.eigh(covariance)
        # The data do not vary along these directions; rounding must not give them a weight.
        varies = (eigenvalues > eigenvalues[-1] * 16 * torch.finfo(basis.dtype).eps)[:, None]
        eigenvalues, cross = eigenvalues[:, None] * varies, basis.T @ cross * varies
        if mean_eigenvalue is None:
            mean_eigenvalue = eigenvalues.mean()
        return cls(rows, x_mean, y_mean, y_variance, basis, eigenvalues, cross, mean_eigenvalue)

    @classmethod
    def stack(cls, spectra: Sequence[Self]) -> Self:
        parts = zip(*(vars(spectrum).values() for spectrum in spectra), strict=True)
        return cls(*map(stack_padded, parts))

    def __getitem__(self, index: slice) -> Self:
        return type(self)(*(part[index] for part in vars(self).values()))


class Scatter(NamedTuple):
    """Centred XᵀX, XᵀY and the diagonal of YᵀY."""

    xx: Tensor
    xy: Tensor
    yy: Tensor


@dataclass
class Statistics:
    """For each fold, AᵀA with A = [1 | Y | X - origin]: the count, sums and products at once.

    The sums add across batches, and a fold's training set is the total less that fold.
    Measuring X from one of its own rows keeps a large mean from cancelling the variance.
    """

    sums: Tensor  # (folds, 1 + labels + features, the same); only the upper triangle counts
    origin: Tensor  # (features,)
    folds: Folds

    @classmethod
    def empty(cls, origin: Tensor, n_labels: int, folds: Folds) -> Self:
        """Zero sums, on the device of `origin`."""
        if len(origin) > MAX_FEATURES:
            raise TokenError(f"{len(origin):,} features are past the limit of {MAX_FEATURES:,}")
        size = 1 + n_labels + len(origin)
        return cls(origin.new_zeros(folds.count, size, size), origin, folds)

    @classmethod
    def of(cls, X: Design, Y: Tensor, folds: Folds) -> Self:
        """For rows that are all in memory."""
        statistics = cls.empty(origin_of(X), Y.shape[1], folds)
        rows = Batch(X, Y, np.arange(len(X)))
        for part in X.batches():
            statistics.add(rows.select(part))
        return statistics

    def add(self, batch: Batch) -> None:
        folds = self.folds.of(batch.positions)
        for fold, sums in enumerate(self.sums):
            rows = batch if self.folds.count == 1 else batch.select(folds == fold)
            self._augment(rows).add_upper_gram(sums)

    def spectrum(self) -> Spectrum:
        """Of all the rows."""
        return self._decompose(self.sums.sum(0))

    def training_spectra(self, processes: ProcessGroup = SINGLE_PROCESS) -> Spectrum:
        """Of each fold's training rows, along a leading axis."""
        total = self.sums.sum(0)
        # One at a time, as each decomposition needs several times its matrix in scratch space.
        spectra = processes.map(lambda own: self._decompose(total - own), list(self.sums))
        return Spectrum.stack(spectra)

    def held_out(self) -> Scatter:
        """Of each fold's own rows."""
        return self._scatter(self.sums)

    def _augment(self, batch: Batch) -> Design:
        """A, with each row times the root of its weight."""
        X, Y = batch.inputs, batch.Y
        first_x = 1 + Y.shape[1]
        dense = self.origin.new_empty(len(X), first_x + X.dense.shape[1])
        dense[:, 0] = 1
        dense[:, 1:first_x] = 2 * Y.double() - 1
        dense[:, first_x:].copy_(X.dense).sub_(self.origin[: X.dense.shape[1]])
        A = Design(dense, X.sparse)
        return A if batch.weights is None else A.scale_rows(batch.weights.sqrt())

    def _scatter(self, sums: Tensor) -> Scatter:
        count, totals = sums[..., :1, :1].clamp_min(1e-300), sums[..., :1, :]
        scatter = sums.triu().add_(sums.triu(1).mT).addcmul_(totals.mT, totals / count, value=-1)
        y, x = slice(1, -len(self.origin)), slice(-len(self.origin), None)
        yy = scatter[..., y, y].diagonal(0, -2, -1)
        return Scatter(scatter[..., x, x], scatter[..., x, y], yy)

    def _decompose(self, sums: Tensor) -> Spectrum:
        if not sums.diagonal().isfinite().all():
            raise TokenError(NOT_FINITE)
        rows, n_features = sums[0, 0].clone(), len(self.origin)
        means = sums[0] / rows
        xx, xy, yy = self._scatter(sums)
        x_mean, y_mean = means[-n_features:] + self.origin, means[1:-n_features]
        return Spectrum.of(xx / rows, xy / rows, rows, x_mean, y_mean, yy.clamp_min(0) / rows)


def stack_padded(tensors: Sequence[Tensor]) -> Tensor:
    """Like `torch.stack`, with zeros where a tensor is smaller than the others."""
    shape = map(max, zip(*(tensor.shape for tensor in tensors), strict=True))
    stacked = tensors[0].new_zeros(len(tensors), *shape)
    for target, tensor in zip(stacked, tensors, strict=True):
        target[tuple(map(slice, tensor.shape))] = tensor
    return stacked


def origin_of(X: Design) -> Tensor:
    """The first row, with zeros for the sparse columns, which must stay sparse."""
    return torch.nn.functional.pad(X.dense[0].double(), (0, X.sparse.shape[1]))
