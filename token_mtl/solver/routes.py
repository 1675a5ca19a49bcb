"""Which form of the problem to solve, by the shape of the data."""

from torch import Tensor

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.solver.fit import AlternatingFit, Solution
from token_mtl.solver.matrix_free import MatrixFreeFit
from token_mtl.solver.row_space import RowSpace
from token_mtl.solver.statistics import MAX_FEATURES

_ALWAYS_DECOMPOSED = 3000  # for the final fit
_ALWAYS_EXACT = 500  # for the folds too
# Steps of a Krylov space, each with a direction for every label.
_USUAL_STEPS, _AMPLE_STEPS, _MOST_STEPS = 15, 25, 100
_COST_OF_NONZERO = 8  # in dense entries
MAX_WIDE_LABELS = MAX_FEATURES // _AMPLE_STEPS


def worth_decomposing(size: int, X: Design, n_labels: int) -> bool:
    """Whether a (size, size) matrix of X's products costs less than a matrix-free solve."""
    mostly_dense = X.dense.shape[1] > X.sparse.shape[1]
    small = size <= max(_ALWAYS_DECOMPOSED, _AMPLE_STEPS * n_labels)
    return size <= MAX_FEATURES and (small or mostly_dense)


def solve(fit: AlternatingFit, X: Design, Y: Tensor) -> Solution:
    """Fit rows that are all at hand, to every member of the team."""
    if len(X) < 2:
        raise TokenError("training needs more than 1 sample")
    size, n_labels = min(len(X), X.width), Y.shape[1]
    if worth_decomposing(size, X, n_labels):
        return fit.team.once(lambda: _decomposed(fit.alone(), X, Y))
    if n_labels > MAX_WIDE_LABELS:
        cause = f"with over {MAX_FEATURES:,} rows and as many features"
        raise TokenError(f"{cause}, the limit is {MAX_WIDE_LABELS} labels, not {n_labels:,}")
    limit = min(MAX_FEATURES, max(_ALWAYS_DECOMPOSED, _MOST_STEPS * n_labels))
    return MatrixFreeFit(fit, X, Y, limit).solve()


def _decomposed(fit: AlternatingFit, X: Design, Y: Tensor) -> Solution:
    size, directions = min(len(X), X.width), _USUAL_STEPS * Y.shape[1]
    entries = X.dense.numel() + _COST_OF_NONZERO * X.sparse.nnz
    # A decomposition for each fold may cost more than a Krylov space for each.
    if (
        fit.derives_penalties
        and _ALWAYS_EXACT < size > directions
        and directions * entries < size**3
    ):
        MatrixFreeFit(fit, X, Y, limit=size).search()
    space = RowSpace(X) if X.width > len(X) else None
    X = space.design if space else X
    for rows in X.batches():
        fit.gather(X[rows], Y[rows])
    fit.choose_penalties()
    fit.alternate(fit.solver.max_rounds)
    fit.warn_unless_converged()
    weights = space.restore(*fit.weights()) if space else fit.weights()
    return Solution(*weights, fit.leave_one_out()(X, Y), fit.outcome())
