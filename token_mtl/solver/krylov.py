"""The few directions that matter among very many features, found without forming XᵀX.

Whatever S and the penalties are, L is made of ridge solutions (C + r I)⁻¹ B, with C = XᵀX / N
and B = XᵀY / N. For every r at once, those converge in the span of B, C B, C² B and so on. Block
Lanczos gives C in that span as a small matrix T, on which the solver runs as on any other data.
"""

from functools import cached_property

import torch
from torch import Tensor

from token_mtl.solver.batch import Batch
from token_mtl.solver.products import Products
from token_mtl.solver.statistics import Scatter, Spectrum

_NOISE = 1e-12


class KrylovSpace:
    """Grows by a block of up to one direction per label at each step.

    A block is made orthogonal to the last two only. Rounding then lets old directions return,
    which delays convergence and does not change its limit (Greenbaum, 1989).

    Args:
        rows: For their labels and weights.
        held_out: The rows to leave out, whose coordinates are kept. If there are none, the
            directions themselves are kept instead.
        tolerance: A ridge solution has converged when a step improves it by this fraction.
        limit: The most directions.
    """

    def __init__(
        self, X: Products, rows: Batch, held_out: Tensor, tolerance: float, limit: int
    ) -> None:
        self._X, self._held_out, self._limit = X, held_out, limit
        self._tolerance = max(tolerance, _NOISE)
        signs = 2 * rows.Y.double() - 1
        weights = signs.new_ones(len(signs)) if rows.weights is None else rows.weights
        self._rows, self._n_rows = weights[~held_out].sum(), int((~held_out).sum())
        # A product with this is a weighted mean over the training rows.
        self._fractions = weights * ~held_out / self._rows
        self._y_mean = self._fractions @ signs
        self._y_variance = self._fractions @ (signs - self._y_mean).square()
        self._held_out_signs, self._held_out_weights = signs[held_out], weights[held_out]
        self._diagonal: list[Tensor] = []  # the blocks of T
        self._below: list[Tensor] = []  # first B in the first block, and then those under them
        self._kept: list[Tensor] = []
        self._advance(self._mean_product(signs - self._y_mean), X.mean_square**0.5)
        self._last = self._block[:, :0]
        self.largest = 0.0  # of the eigenvalues found so far, roughly
        self._step()

    def __len__(self) -> int:
        return sum(map(len, self._diagonal))

    def deepen(self, ridge: float) -> bool:
        """Grow until the solution for this ridge penalty has converged, or False if too large.

        In a block LDLᵀ factorisation of T + r I, each step adds one term to Bᵀ (C + r I)⁻¹ B.
        """
        step, total, right = 0, 0.0, self._below[0]
        schur = torch.zeros_like(self._diagonal[0])
        while True:
            pivot = self._diagonal[step] - schur
            pivot.diagonal().add_(max(ridge, _NOISE * self.largest))
            solved = torch.linalg.solve(pivot, right)
            gain = float((right * solved).sum())
            step, total = step + 1, total + gain
            below = self._below[step]
            if step == len(self._diagonal):
                if gain <= self._tolerance * total or not len(below):
                    return True
                if len(self) + len(below) > self._limit:
                    return False
                self._step()
            right, schur = -below @ solved, below @ torch.linalg.solve(pivot, below.T)

    def ridge_error(self, ridge: float) -> float:
        """The squared error on the held-out rows."""
        T, B = self._projected()
        T.diagonal().add_(ridge)
        residuals = self._held_out_signs - self._y_mean - self.expand(torch.linalg.solve(T, B))
        return float(self._held_out_weights @ residuals.square().sum(1))

    @cached_property
    def spectrum(self) -> Spectrum:
        """Of the training rows' coordinates."""
        T, B = self._projected()
        x_mean, rank = B.new_zeros(len(B)), min(self._X.width, max(1, self._n_rows - 1))
        mean_eigenvalue = B.new_tensor(self._X.variance(self._fractions) / rank)
        known = self._rows, x_mean, self._y_mean, self._y_variance
        return Spectrum.of(T, B, *known, mean_eigenvalue)

    def x_mean(self) -> Tensor:
        """Of the training rows of X."""
        return self._X.mean(self._fractions)

    def held_out(self) -> Scatter:
        """Of the held-out rows' coordinates."""
        Z, Y = self._side_by_side(), self._held_out_signs
        weights = self._held_out_weights
        fractions, roots = weights / weights.sum(), weights.sqrt()[:, None]
        Z, Y = Z.sub_(fractions @ Z).mul_(roots), (Y - fractions @ Y) * roots
        return Scatter(Z.T @ Z, Z.T @ Y, Y.square().sum(0))

    def expand(self, weights: Tensor) -> Tensor:
        """From weights on the directions to the held-out rows' scores, or else to weights on X."""
        result = weights.new_zeros(len(self._kept[0]), weights.shape[1])
        sizes = list(map(len, self._diagonal))
        for block, part in zip(self._kept, weights[: len(self)].split(sizes), strict=True):
            result.addmm_(block.double(), part)
        return result

    def _step(self) -> None:
        self.__dict__.pop("spectrum", None)
        block, Z = self._block, self._X.times(self._block)
        Z -= self._fractions @ Z
        self._kept.append(Z[self._held_out] if len(self._held_out_signs) else block)
        product = self._mean_product(Z)
        if self._diagonal:
            product.addmm_(self._last, self._below[-1].T, alpha=-1)
        diagonal = block.T @ product
        self._diagonal.append((diagonal + diagonal.T) / 2)
        self.largest = max(self.largest, float(torch.linalg.matrix_norm(diagonal, 2)))
        self._last = block
        self._advance(product.addmm_(block, diagonal, alpha=-1), self.largest)

    def _mean_product(self, Z: Tensor) -> Tensor:
        """XᵀZ / N over the training rows. Z is centred on them, so X need not be.

        It overwrites Z.
        """
        return self._X.transposed_times(Z.mul_(self._fractions[:, None]))

    def _advance(self, remainder: Tensor, scale: float) -> None:
        """The next block: an orthonormal basis of the remainder, less what is mere rounding."""
        block, lengths, turn = torch.linalg.svd(remainder, full_matrices=False)
        rank = int((lengths > _NOISE * scale).sum())
        self._block = block[:, :rank].contiguous()
        self._below.append(lengths[:rank, None] * turn[:rank])

    def _projected(self) -> tuple[Tensor, Tensor]:
        """T and B. Data without any direction get one that is all zeros."""
        size, start = max(1, len(self)), 0
        first = self._below[0]
        T, B = first.new_zeros(size, size), first.new_zeros(size, first.shape[1])
        B[: len(first)] = first
        for step, diagonal in enumerate(self._diagonal):
            own, below = slice(start, start + len(diagonal)), self._below[step]
            T[own, own] = diagonal
            if step:
                before = slice(start - below.shape[1], start)
                T[own, before], T[before, own] = below, below.T
            start = own.stop
        return T, B

    def _side_by_side(self) -> Tensor:
        Z = torch.cat(self._kept, dim=1).double()
        return Z if len(self) else Z.new_zeros(len(Z), 1)
