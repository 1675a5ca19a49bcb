"""TOKEN as a scikit-learn estimator."""

from collections.abc import Hashable, Sequence
from numbers import Number
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_array
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data
from torch import Tensor

from token_mtl.calibration import Calibration
from token_mtl.design import Design, to_scipy
from token_mtl.devices import Device, pick_device
from token_mtl.errors import TokenError
from token_mtl.solver.descent import Solution
from token_mtl.solver.fit import AlternatingFit
from token_mtl.solver.folds import Folds
from token_mtl.solver.grid import Choice
from token_mtl.solver.proximal import group_membership
from token_mtl.solver.settings import AlternatingSolver, check_count

_X_FORMAT: dict[str, Any] = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


class TokenClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Multi-label classifier whose labels share latent features within their groups.

    Minimises, for Y in {-1, +1}:

        |Y - X L S - b|² / 2N + β/2 Σ_g Σ_j |S[j, g]|₂ + γ/2 |S|₁ + μ/2 |L|² + α/2 |L S|²

    Args:
        groups: The group of each label; None puts all labels in one.
        n_latent: The number of latent features; None gives one per label.
        beta, gamma, mu: A number, a list to choose from, or None to find it from the data.
        device: None picks a GPU if there is one.
        alpha: Likewise, but None means 0 (the paper's objective) if the other three are given.
        cv: The number of folds for choosing among penalties. Or a scikit-learn splitter or list
            of splits that holds each row out once.
        tol: The fit has converged when a round lowers the objective by less than this fraction.
        max_rounds: Stop after this many rounds, with a `ConvergenceWarning`.
        random_state: A whole number, for assigning the rows to folds.

    Attributes:
        L_: (features, latent).
        S_: (latent, labels).
        coef_: (labels, features). The paper's scores are `X @ coef_.T + intercept_`.
        intercept_: (labels,).
        thresholds_: (labels,). `predict` says 1 where the probability is higher.
        penalties_: The `beta`, `gamma`, `mu` and `alpha` that were used.
        cv_scores_: Held-out explained variance of each setting that was fitted to its end.
        objective_, n_rounds_, converged_: How the final fit ended.
    """

    def __init__(
        self,
        groups: Sequence[Hashable] | None = None,
        n_latent: int | None = None,
        beta: Choice = None,
        gamma: Choice = None,
        mu: Choice = None,
        device: Device = None,
        *,
        alpha: Choice = None,
        cv: Any = AlternatingSolver.cv,
        tol: float = AlternatingSolver.tol,
        max_rounds: int = AlternatingSolver.max_rounds,
        random_state: int = AlternatingSolver.seed,
    ) -> None:
        self.groups = groups
        self.n_latent = n_latent
        self.beta = beta
        self.gamma = gamma
        self.mu = mu
        self.device = device
        self.alpha = alpha
        self.cv = cv
        self.tol = tol
        self.max_rounds = max_rounds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model, and calibrate it on leave-one-out scores.

        Args:
            X: (rows, features).
            y: 0/1 (rows, labels), or one class for each row.
            sample_weight: (rows,). A row of weight 3 counts as three copies, and one of weight 0
                is left out. Weights that average under 1 are scaled up to average 1.
        """
        X, y = validate_data(self, _off_torch(X), _off_torch(y), multi_output=True, **_X_FORMAT)
        device = pick_device(self.device)
        indicators, folds, weights = self._indicators(y), self._given_folds(X, y), None
        if sample_weight is not None:
            copies = _copies(_off_torch(sample_weight), len(indicators))
            if not (kept := copies > 0).all():
                X, indicators = X[kept], indicators[kept]
                folds = None if folds is None else folds[kept]
            weights = torch.from_numpy(copies[kept]).to(device)
        Y = torch.from_numpy(indicators).to(device)
        design, columns = Design.by_density(X)
        parameters, held_out_scores, _, report = self._solve(design.to(device), Y, weights, folds)
        L, self.S_, self.intercept_ = (part.cpu().numpy() for part in parameters)
        self.L_ = L[np.argsort(columns)]
        self.penalties_, self.cv_scores_ = report.penalties, report.cv_scores
        self.objective_, self.n_rounds_ = report.objectives[-1], len(report.objectives)
        self.converged_ = report.converged
        self._calibration = Calibration(Y.shape[1]).fit(held_out_scores, Y, weights=weights).cpu()
        self.thresholds_ = self._calibration.thresholds.numpy()
        if self._target != "labels":
            self.thresholds_[:] = 0.5  # With one class for each row, the likeliest wins.
        return self

    @property
    def coef_(self) -> NDArray[np.float64]:
        """(L_ @ S_)ᵀ, with a row for each label as in scikit-learn's linear models."""
        check_is_fitted(self)
        coefficients: NDArray[np.float64] = (self.L_ @ self.S_).T
        return coefficients

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Log-odds less those of the threshold: positive where `predict` says 1."""
        margins: NDArray[np.float64] = self._logits(X) - special.logit(self.thresholds_)
        return margins.ravel() if self._target == "binary" else margins

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Calibrated probabilities, (rows, labels). Rank a row's labels by these."""
        p: NDArray[np.float64] = special.expit(self._logits(X))
        if self._target == "binary":
            return np.hstack([1 - p, p])
        return p if self._target == "labels" else p / p.sum(1, keepdims=True)

    def predict(self, X: Any) -> NDArray[Any]:
        """0/1 (rows, labels), or a class for each row, like the y that was fitted."""
        margins = self.decision_function(X)
        if self._target == "labels":
            return (margins > 0).astype(self._label_dtype)
        chosen = (margins > 0).astype(int) if self._target == "binary" else margins.argmax(1)
        return np.take(self.classes_, chosen)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags

    def _indicators(self, y: Any) -> NDArray[np.bool_]:
        y = y.toarray() if sparse.issparse(y) else y
        if y.ndim == 2 and ((y == 0) | (y == 1)).all():
            self._target, self._label_dtype = "labels", y.dtype
            self.classes_ = np.arange(y.shape[1])
            return np.ascontiguousarray(y == 1)
        if y.ndim == 2 and y.shape[1] > 1:
            raise TokenError("a y with a column for each label must hold only 0 and 1")
        check_classification_targets(y)
        self.classes_, codes = np.unique(column_or_1d(y, warn=True), return_inverse=True)
        self._target = "binary" if len(self.classes_) == 2 else "classes"
        columns = [1] if self._target == "binary" else np.arange(len(self.classes_))
        return np.equal(codes[:, None], columns)

    def _given_folds(self, X: Any, y: Any) -> NDArray[np.intp] | None:
        """The fold of each row, unless `cv` is only their number."""
        if isinstance(self.cv, Number):
            return None
        n_rows = X.shape[0]
        folds, times_held_out = np.zeros((2, n_rows), np.intp)
        for fold, (train, test) in enumerate(check_cv(self.cv).split(X, y)):
            if len(train) + len(test) != n_rows:
                raise TokenError("each split of cv must train on all the rows it does not hold out")
            folds[test] = fold
            times_held_out[test] += 1
        if (times_held_out != 1).any():
            raise TokenError("cv must hold each row out exactly once, as KFold does")
        return np.asarray(folds)

    def _solve(
        self, X: Design, Y: Tensor, weights: Tensor | None, folds: NDArray[np.intp] | None
    ) -> Solution:
        n_labels = Y.shape[1]
        groups = [0] * n_labels if self.groups is None else np.asarray(self.groups, object).tolist()
        if not isinstance(groups, list) or len(groups) != n_labels:
            raise TokenError(f"groups must name a group for each of the {n_labels} labels")
        n_latent = n_labels if self.n_latent is None else self.n_latent
        check_count("n_latent", n_latent, 1)
        penalties = self.beta, self.gamma, self.mu, self.alpha
        cv = self.cv if folds is None else int(folds.max()) + 1
        solver = AlternatingSolver(*penalties, cv, self.tol, self.max_rounds, self.random_state)
        membership = group_membership(groups).to(Y.device)
        fit = AlternatingFit(solver, membership, n_latent, folds=Folds(cv, solver.seed, folds))
        return fit.solve(X, Y, weights)

    def _logits(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        X = validate_data(self, _off_torch(X), reset=False, **_X_FORMAT)
        scores = torch.from_numpy(X @ self.L_ @ self.S_ + self.intercept_)
        return np.asarray(self._calibration(scores))


def _copies(sample_weight: Any, n_rows: int) -> NDArray[np.float64]:
    if isinstance(sample_weight, Number):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise TokenError(f"sample_weight must have shape ({n_rows},), not {weights.shape}")
    if (weights < 0).any() or not weights.any():
        raise TokenError("sample_weight must not be negative, nor all zero")
    return np.asarray(weights / min(1, weights[weights > 0].mean()))


def _off_torch(data: Any) -> Any:
    if not isinstance(data, Tensor):
        return data
    if data.layout != torch.strided:
        return to_scipy(data)
    return (data.float() if data.dtype == torch.bfloat16 else data).numpy(force=True)
