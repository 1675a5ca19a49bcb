"""A fit to many rows with many features, in which neither XᵀX nor XXᵀ is formed."""

import math
import warnings
from functools import partial

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.design import Design
from token_mtl.solver.alternating import Penalties, Problems
from token_mtl.solver.fit import AlternatingFit, Solution
from token_mtl.solver.krylov import KrylovSpace
from token_mtl.solver.products import Products
from token_mtl.solver.search import RIDGE_COUNT, RIDGE_STEP, CrossValidation
from token_mtl.solver.statistics import Scatter, Spectrum, assign_folds, stack_padded

_FOLD_SLACK = 10  # Folds only rank settings and calibrate, so their tolerance is this much wider.
_FIRST_CONDITION = 100  # λmax over the ridge penalty for which a space is first grown


class MatrixFreeFit:
    """Runs the solver in a `KrylovSpace` of all the rows, and in one of each fold's.

    Those spaces depend on the labels, which leaves no closed form for leave-one-out scores.
    Each fold's rows are scored instead by an L that was fitted without that fold.

    Args:
        fit: Has the settings, and a team whose members all pass every row and divide the folds.
        limit: The most directions of a space.
    """

    def __init__(self, fit: AlternatingFit, X: Design, Y: Tensor, limit: int) -> None:
        self._fit, self._X, self._Y, self._limit = fit, Products(X), Y, limit
        self._solver, self._team = fit.solver, fit.team
        folds = assign_folds(np.arange(len(X)), fit.solver.cv, fit.solver.seed)
        self._folds = torch.from_numpy(folds).to(Y.device)
        self._spaces: dict[int, KrylovSpace] = {}

    def search(self) -> bool:
        """Choose the fit's penalties, unless the limit is too low to do so accurately."""
        ridge, converged = self._weakest_useful_ridge()
        if converged:
            self._fit.cross_validate(self._cross_validation(ridge))
        return converged

    def solve(self) -> Solution:
        if not self._fit.penalties:
            ridge, _ = self._team.once(self._weakest_useful_ridge)
            self._fit.cross_validate(self._cross_validation(ridge))
        solution = self._team.once(self._on_all_rows)
        score = partial(self._held_out_scores, solution.outcome.penalties, solution.S)
        scores = solution.S.new_empty(self._Y.shape)
        for fold, own in enumerate(self._team.map(score, range(self._solver.cv))):
            scores[self._folds == fold] = own
        return solution._replace(held_out_scores=scores)

    def _fold(self, fold: int) -> KrylovSpace:
        if fold not in self._spaces:
            self._spaces[fold] = self._space(self._folds == fold, _FOLD_SLACK * self._solver.tol)
        return self._spaces[fold]

    def _space(self, held_out: Tensor, tolerance: float) -> KrylovSpace:
        return KrylovSpace(self._X, self._Y, held_out, tolerance, self._limit)

    def _weakest_useful_ridge(self) -> tuple[float, bool]:
        """The first that is past the best on one fold, and whether its solution converged."""
        space, least = self._fold(0), math.inf
        for step in range(RIDGE_COUNT):
            ridge = (space.largest or 1) / RIDGE_STEP**step
            converged, error = space.deepen(ridge), space.ridge_error(ridge)
            if error >= least or not converged:
                break
            least = error
        return ridge, converged

    def _cross_validation(self, ridge: float) -> CrossValidation:
        def project(fold: int) -> tuple[Spectrum, Scatter]:
            space = self._fold(fold)
            space.deepen(ridge)
            return space.spectrum, space.held_out()

        spectra, held_out = zip(*self._team.map(project, range(self._solver.cv)), strict=True)
        scatter = Scatter(*map(stack_padded, zip(*held_out, strict=True)))
        return CrossValidation(Spectrum.stack(spectra), scatter, self._team)

    def _on_all_rows(self) -> Solution:
        """How deep the space must be depends on S, so solving and deepening take turns."""
        space, fit = self._space(self._folds < 0, self._solver.tol), self._fit.alone()
        converged, size = space.deepen(space.largest / _FIRST_CONDITION), -1
        while size < len(space):
            size = len(space)
            fit.set_up(space.spectrum)
            fit.alternate(self._solver.max_rounds)
            L, S, intercept = fit.weights()
            converged = space.deepen(_weakest_ridge(fit.outcome().penalties, S))
        fit.warn_unless_converged()
        if not converged:
            message = f"stopped at {size:,} directions, before converging"
            hint = "; bring the features to one scale, or raise the penalties"
            warnings.warn(message + hint, ConvergenceWarning, stacklevel=2)
        L, outcome = space.expand(L), fit.outcome()._replace(converged=fit.converged and converged)
        return Solution(L, S, intercept - self._X.mean @ L @ S, S[:0], outcome)

    def _held_out_scores(self, penalties: Penalties, S: Tensor, fold: int) -> Tensor:
        space = self._fold(fold)
        space.deepen(_weakest_ridge(penalties, S))
        spectrum = space.spectrum
        # As when one row is left out, the penalties keep their weight against each row's loss.
        more = len(self._Y) / float(spectrum.rows)
        penalties = penalties._replace(mu=penalties.mu * more, alpha=penalties.alpha * more)
        L = Problems.single(spectrum, penalties).best_L(S[None])[0]
        return space.expand(spectrum.basis @ L @ S) + spectrum.y_mean


def _weakest_ridge(penalties: Penalties, S: Tensor) -> float:
    """Along a singular vector of S, the model is ridge regression with α + μ / σ²."""
    strongest = torch.linalg.matrix_norm(S, 2).square().clamp_min(1e-100)
    return penalties.alpha + penalties.mu / float(strongest)
