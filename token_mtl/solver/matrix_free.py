"""A fit to many rows with many features, in which neither XᵀX nor XXᵀ is formed."""

import math
import warnings
from functools import partial

import torch
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.processes import ProcessGroup
from token_mtl.solver.alternating import Penalties, Problems
from token_mtl.solver.batch import Batch
from token_mtl.solver.descent import Descent, FitReport, Parameters, Solution
from token_mtl.solver.folds import Folds
from token_mtl.solver.krylov import KrylovSpace
from token_mtl.solver.products import Products
from token_mtl.solver.search import RIDGE_COUNT, RIDGE_STEP, CrossValidation, PenaltySearch
from token_mtl.solver.statistics import MAX_FEATURES, Scatter, Spectrum, stack_padded

_ALWAYS_DECOMPOSED = 3000  # for the final fit
_FOLDS_ALWAYS_DECOMPOSED = 500
_COST_OF_NONZERO = 8  # in dense entries
_MOST_ENTRIES_KEPT = 2**27
# Steps of a Krylov space, each with a direction for every label.
_USUAL_STEPS, _AMPLE_STEPS, _MOST_STEPS = 15, 25, 100
_MAX_LABELS = MAX_FEATURES // _AMPLE_STEPS
_FOLD_SLACK = 10  # Folds only rank settings and calibrate, so their tolerance is this much wider.
_FIRST_CONDITION = 100  # λmax over the ridge penalty for which a space is first grown


def worth_decomposing(size: int, rows: Batch) -> bool:
    """Whether a (size, size) matrix of the rows' products costs less than a matrix-free fit."""
    X, n_labels = rows.inputs, rows.Y.shape[1]
    mostly_dense = X.dense.shape[1] > X.sparse.shape[1]
    small = size <= max(_ALWAYS_DECOMPOSED, _AMPLE_STEPS * n_labels)
    return size <= MAX_FEATURES and (small or mostly_dense)


def cost_of_product(X: Design) -> int:
    """Of X with one vector, in dense entries."""
    return X.dense.numel() + _COST_OF_NONZERO * int(X.sparse.nnz)


def worth_searching_matrix_free(size: int, cost: int, n_labels: int) -> bool:
    """Whether a Krylov space for each fold costs less than decomposing its (size, size) matrix."""
    directions = _USUAL_STEPS * n_labels
    is_large = size > max(_FOLDS_ALWAYS_DECOMPOSED, directions)
    return is_large and cost < min(size**3 / directions, _MOST_ENTRIES_KEPT)


class MatrixFreeFit:
    """Runs the solver in a `KrylovSpace` of all the rows, and in one of each fold's.

    Those spaces depend on the labels, which leaves no closed form for leave-one-out scores.
    Each fold's rows are scored instead by an L that was fitted without that fold.

    Args:
        rows: All of them, on every rank.
        processes: The ranks divide the folds among them.
    """

    def __init__(
        self, rows: Batch, search: PenaltySearch, folds: Folds, processes: ProcessGroup
    ) -> None:
        n_labels = rows.Y.shape[1]
        self._limit = min(MAX_FEATURES, max(_ALWAYS_DECOMPOSED, _MOST_STEPS * n_labels))
        self._rows, self._X = rows, Products(rows.inputs)
        self._search, self._processes = search, processes
        self._tolerance, self._n_folds = search.alternation.tolerance, folds.count
        self._folds = torch.from_numpy(folds.of(rows.positions)).to(rows.Y.device)
        self._spaces: dict[int, KrylovSpace] = {}

    def search(self, limit: int) -> tuple[Penalties | None, dict[Penalties, float]]:
        """Only choose the penalties; None if that would take more directions than the `limit`."""
        self._limit = limit
        ridge, converged = self._processes.on_first(self._weakest_useful_ridge)
        return self._search.choose(self._cross_validation(ridge)) if converged else (None, {})

    def solve(self) -> Solution:
        n_labels = self._rows.Y.shape[1]
        if n_labels > _MAX_LABELS:
            cause = f"with over {MAX_FEATURES:,} rows and as many features"
            raise TokenError(f"{cause}, the limit is {_MAX_LABELS} labels, not {n_labels:,}")
        processes, penalties = self._processes, self._search.fixed
        cv_scores: dict[Penalties, float] = {}
        if penalties is None:
            ridge, _ = processes.on_first(self._weakest_useful_ridge)
            penalties, cv_scores = self._search.choose(self._cross_validation(ridge))
        parameters, report = processes.on_first(partial(self._on_all_rows, penalties))
        score = partial(self._held_out_scores, penalties, parameters.S)
        scores = parameters.S.new_empty(self._rows.Y.shape)
        for fold, own in enumerate(processes.map(score, range(self._n_folds))):
            scores[self._folds == fold] = own
        return Solution(parameters, scores, self._rows.Y, report._replace(cv_scores=cv_scores))

    def _fold(self, fold: int) -> KrylovSpace:
        if fold not in self._spaces:
            self._spaces[fold] = self._space(self._folds == fold, _FOLD_SLACK * self._tolerance)
        return self._spaces[fold]

    def _space(self, held_out: Tensor, tolerance: float) -> KrylovSpace:
        return KrylovSpace(self._X, self._rows, held_out, tolerance, self._limit)

    def _weakest_useful_ridge(self) -> tuple[float, bool]:
        """Going down from strong ridge penalties, the first that is past the best on one fold.

        Also whether its solution converged.
        """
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

        spectra, held_out = zip(*self._processes.map(project, range(self._n_folds)), strict=True)
        scatter = Scatter(*map(stack_padded, zip(*held_out, strict=True)))
        return CrossValidation(Spectrum.stack(spectra), scatter, self._processes)

    def _on_all_rows(self, penalties: Penalties) -> tuple[Parameters, FitReport]:
        """How deep the space must be depends on S, so solving and deepening take turns."""
        space = self._space(self._folds < 0, self._tolerance)
        converged, size = space.deepen(space.largest / _FIRST_CONDITION), -1
        while size < len(space):
            size = len(space)
            descent = Descent(self._search.alternation, space.spectrum, penalties).run()
            L, S, intercept = descent.parameters()
            converged = space.deepen(_weakest_ridge(penalties, S))
        descent.warn_unless_converged()
        if not converged:
            message = f"stopped at {size:,} directions, before converging"
            hint = "; bring the features to one scale, or raise the penalties"
            warnings.warn(message + hint, ConvergenceWarning, stacklevel=2)
        L = space.expand(L)
        report = FitReport(penalties, {}, descent.objectives, descent.converged and converged)
        return Parameters(L, S, intercept - space.x_mean() @ L @ S), report

    def _held_out_scores(self, penalties: Penalties, S: Tensor, fold: int) -> Tensor:
        space = self._fold(fold)
        space.deepen(_weakest_ridge(penalties, S))
        spectrum = space.spectrum
        # As when one row is left out, the penalties keep their weight against each row's loss.
        weights = self._rows.weights
        more = float((len(self._folds) if weights is None else weights.sum()) / spectrum.rows)
        penalties = penalties._replace(mu=penalties.mu * more, alpha=penalties.alpha * more)
        L = Problems.single(spectrum, penalties).best_L(S[None])[0]
        return space.expand(spectrum.basis @ L @ S) + spectrum.y_mean


def _weakest_ridge(penalties: Penalties, S: Tensor) -> float:
    """Along a singular vector of S, the model is ridge regression with α + μ / σ²."""
    strongest = torch.linalg.matrix_norm(S, 2).square().clamp_min(1e-100)
    return penalties.alpha + penalties.mu / float(strongest)
