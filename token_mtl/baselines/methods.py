"""The methods of Table 3, each tuned for P@1 on inner folds of its training rows."""

from collections.abc import Callable, Hashable, Sequence
from itertools import product

import numpy as np
import torch
from joblib import Parallel, delayed
from sklearn.svm import SVC
from torch import Tensor

from token_mtl.baselines.lasso import PATH, LassoPath
from token_mtl.design import Design
from token_mtl.solver.alternating import Alternation, Penalties
from token_mtl.solver.descent import Descent
from token_mtl.solver.folds import Folds
from token_mtl.solver.grid import Choice, derived_grid
from token_mtl.solver.proximal import group_membership
from token_mtl.solver.search import CrossValidation
from token_mtl.solver.settings import AlternatingSolver
from token_mtl.solver.statistics import Statistics

Scorer = Callable[[Design], Tensor]  # from rows to their scores, (rows, labels)

_SVM_WIDTHS = (0.25, 1.0, 4.0)  # times scikit-learn's gamma="scale"
_SVM_COSTS = (1.0, 10.0)


class PrecisionFolds(CrossValidation):
    """Cross-validation by the paper's criterion, P@1, which needs the rows themselves."""

    def __init__(self, statistics: Statistics, X: Design, Y: Tensor) -> None:
        super().__init__(statistics.training_spectra(), statistics.held_out())
        folds = statistics.folds.of(np.arange(len(X)))
        self._rows = [(X[folds == k], Y[folds == k]) for k in range(statistics.folds.count)]

    def score(self, W: Tensor) -> Tensor:
        hits = []
        means = zip(self.training.x_mean, self.training.y_mean, strict=True)
        for weights, (X, Y), (x_mean, y_mean) in zip(W, self._rows, means, strict=True):
            scores = (X @ weights.flatten(1) - x_mean @ weights.flatten(1)).view(-1, *W.shape[2:])
            hits.append(Y.gather(1, (scores + y_mean).argmax(-1)))
        return torch.cat(hits).double().mean(0)


class Methods:
    """Fits each method to one training set. The linear ones share one pass over it."""

    def __init__(
        self, X: Design, Y: Tensor, groups: Sequence[Hashable], cv: int, seed: int
    ) -> None:
        self._X, self._Y, self._cv = X, Y, Folds(cv, seed)
        statistics = Statistics.of(X, Y, self._cv)
        self._folds, self._spectrum = PrecisionFolds(statistics, X, Y), statistics.spectrum()
        membership, solver = group_membership(groups).to(Y.device), AlternatingSolver()
        self._alternation = Alternation(membership, len(groups), solver.tol, solver.max_rounds)

    def search(self, grid: Sequence[Penalties]) -> Tensor:
        """The held-out P@1 of each setting."""
        return self._folds.scores(grid, self._alternation)

    def factors(self, penalties: Penalties) -> tuple[Tensor, Tensor]:
        """L and S on all the rows."""
        L, S, _ = Descent(self._alternation, self._spectrum, penalties).run().parameters()
        return L, S

    def token(self, beta: Choice = None) -> Scorer:
        """Equation 5 as published. With `beta=0` it is GO-MTL."""
        grid = derived_grid(beta, None, None, 0, *self._folds.best_ridge())
        L, S = self.factors(grid[int(self.search(grid).argmax())])
        return self._linear(L @ S)

    def lasso(self, joint: bool) -> Scorer:
        """MTFL if `joint`, and otherwise MTL-Lasso."""
        whole = LassoPath(self._spectrum, joint)
        penalties = (whole.largest_penalty or 1) * PATH
        paths = LassoPath(self._folds.training, joint).solve(penalties)
        best = int(self._folds.score(paths.transpose(1, 2)).argmax())
        return self._linear(whole.solve(penalties[: best + 1])[-1])

    def svm(self) -> Scorer:
        """LIBSVM with an RBF kernel, label by label. Labels share one kernel matrix."""
        X, Y = _dense(self._X), self._Y.cpu().numpy()
        distances = torch.cdist(X, X).square().numpy()
        unit = 1 / (float(X.var()) * X.shape[1] or 1)
        folds = self._cv.of(np.arange(len(X)))

        def held_out_hits(setting: tuple[float, float]) -> float:
            kernel, hits = np.exp(-setting[0] * unit * distances), 0.0
            for held in (folds == k for k in range(self._cv.count)):
                fitted = _fit_svms(kernel[~held][:, ~held], Y[~held], setting[1])
                scores = fitted(kernel[held][:, ~held])
                hits += np.take_along_axis(Y[held], scores.argmax(1)[:, None], 1).sum()
            return hits

        width, cost = max(product(_SVM_WIDTHS, _SVM_COSTS), key=held_out_hits)
        fitted = _fit_svms(np.exp(-width * unit * distances), Y, cost)
        return lambda rows: torch.from_numpy(
            fitted(np.exp(-width * unit * torch.cdist(_dense(rows), X).square().numpy()))
        )

    def _linear(self, W: Tensor) -> Scorer:
        return lambda X: X @ W + (self._spectrum.y_mean - self._spectrum.x_mean @ W)


def _dense(X: Design) -> Tensor:
    return torch.cat([X.dense.cpu(), torch.from_numpy(X.sparse.toarray())], dim=1).double()


def _fit_svms(kernel: np.ndarray, Y: np.ndarray, cost: float) -> Callable[[np.ndarray], np.ndarray]:
    kernel = np.ascontiguousarray(kernel)

    def fit(y: np.ndarray) -> np.ndarray:
        """A weight for each row, and last the intercept."""
        weights = np.append(np.zeros(len(y)), 2.0 * y[0] - 1)
        if y.min() < y.max():
            model = SVC(C=cost, kernel="precomputed").fit(kernel, y)
            weights[model.support_], weights[-1] = model.dual_coef_[0], model.intercept_[0]
        return weights

    weights = np.column_stack(Parallel(-1, prefer="threads")(map(delayed(fit), Y.T)))
    return lambda rows: rows @ weights[:-1] + weights[-1]
