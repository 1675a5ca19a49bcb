"""The one driver of the alternating solver: from batches of rows to a solution."""

from dataclasses import replace
from typing import Any

import numpy as np
from torch import Tensor

from token_mtl.design import Design
from token_mtl.errors import TokenError
from token_mtl.processes import SINGLE_PROCESS, ProcessGroup
from token_mtl.solver.alternating import Alternation, Penalties
from token_mtl.solver.batch import Batch, gather_rows
from token_mtl.solver.descent import Descent, FitReport, Solution
from token_mtl.solver.folds import Folds
from token_mtl.solver.leave_one_out import LeaveOneOut
from token_mtl.solver.matrix_free import (
    MatrixFreeFit,
    cost_of_product,
    worth_decomposing,
    worth_searching_matrix_free,
)
from token_mtl.solver.row_space import RowSpace
from token_mtl.solver.search import CrossValidation, PenaltySearch
from token_mtl.solver.settings import AlternatingSolver
from token_mtl.solver.statistics import Statistics, origin_of

ROUNDS_PER_PASS = 100


class AlternatingFit:
    """A fit in passes. In each, `add` every batch if the fit `wants_rows`, and then `advance`.

    The first pass sums the rows into statistics, chooses the penalties and runs the first rounds.
    Further passes run more rounds, and the last reads the rows again for their leave-one-out
    scores. Rows are kept while they are few for their width, as matrix-free folds then choose the
    penalties sooner. Data that is too wide for statistics is all solved in the first pass.
    `solve` makes the passes over rows in memory; under Lightning, each pass is an epoch.

    Args:
        membership: (labels, groups), on the device to solve on.
        processes: Each rank adds its own rows, and all end with the model of all the rows.
        folds: In place of the solver's `cv` and `seed`.
    """

    def __init__(
        self,
        solver: AlternatingSolver,
        membership: Tensor,
        n_latent: int,
        processes: ProcessGroup = SINGLE_PROCESS,
        folds: Folds | None = None,
    ) -> None:
        self._solver, self._processes = solver, processes
        self._alternation = Alternation(
            membership.double(), n_latent, solver.tol, solver.max_rounds
        )
        self._search = PenaltySearch(solver, self._alternation)
        self._folds = folds or Folds(solver.cv, solver.seed)
        self._kept: list[Batch] = []
        self._n_rows = self._cost = 0
        self._penalties = self._search.fixed
        self._origin: Tensor | None = None
        self._statistics: Statistics | None = None
        self._cv_scores: dict[Penalties, float] = {}
        self._leave_one_out: LeaveOneOut | None = None
        self.descent: Descent | None = None
        self.solution: Solution | None = None

    @property
    def wants_rows(self) -> bool:
        return self.descent is None or self.descent.finished

    def add(self, batch: Batch) -> None:
        """Take in rows whose inputs are a `Design`, and whose labels are 0 or 1."""
        if self.descent:
            self._leave_one_out = self._leave_one_out or self.descent.leave_one_out()
            self._kept.append(batch._replace(inputs=self._leave_one_out(batch)))
            return
        if self._origin is None:
            self._origin = self._processes.on_first(lambda: origin_of(batch.inputs))
            self._width = batch.inputs.width
            self._suits_statistics = worth_decomposing(self._width, batch)
        self._kept.append(batch.without_padding())
        self._n_rows += len(self._kept[-1].Y)
        self._cost += cost_of_product(self._kept[-1].inputs)
        if self._is_tall(self._n_rows) and not self._searches_matrix_free(self._n_rows, self._cost):
            self._sum_kept_rows()

    def advance(self) -> None:
        """End a pass. After the last one, there is a `solution`."""
        if self.descent is None:
            self._start()
        elif not self.descent.finished:
            self.descent.run(ROUNDS_PER_PASS, self._processes)
        else:
            descent, rows = self.descent, gather_rows(self._kept, self._processes)
            descent.warn_unless_converged()
            report = FitReport(
                descent.penalties, self._cv_scores, descent.objectives, descent.converged
            )
            self.solution = Solution(descent.parameters(), rows.inputs, rows.Y, report)
        self._kept = []

    def solve(self, X: Design, Y: Tensor, weights: Tensor | None = None) -> Solution:
        """Make all the passes over these rows."""
        rows = Batch(X, Y, np.arange(len(X)), weights)
        while self.solution is None:
            if self.wants_rows:
                for part in X.batches():
                    self.add(rows.select(part))
            self.advance()
        return self.solution

    def state_dict(self) -> dict[str, Any]:
        """All that is needed to go on after the passes so far."""
        return self.descent.state_dict() if self.descent else {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state:
            self.descent = Descent.from_state_dict(self._alternation, state)

    def _is_tall(self, n_rows: int) -> bool:
        """Whether XᵀX is affordable, and no larger than XXᵀ."""
        return self._suits_statistics and n_rows >= self._width

    def _searches_matrix_free(self, n_rows: int, cost: int) -> bool:
        size, n_labels = min(n_rows, self._width), len(self._alternation.membership)
        return self._search.is_open and worth_searching_matrix_free(size, cost, n_labels)

    def _sum_kept_rows(self) -> Statistics:
        if self._statistics is None:
            assert self._origin is not None
            folds = Folds(1) if self._penalties else self._folds
            n_labels = len(self._alternation.membership)
            self._statistics = Statistics.empty(self._origin, n_labels, folds)
        for batch in self._kept:
            self._statistics.add(batch)
        self._kept = []
        return self._statistics

    def _start(self) -> None:
        n_rows, cost = np.sum(self._processes.gather((self._n_rows, self._cost)), axis=0).tolist()
        if n_rows < 2:
            raise TokenError("training needs more than 1 sample")
        size, is_tall = min(n_rows, self._width), self._is_tall(n_rows)
        if not (is_tall or worth_decomposing(size, self._kept[0])):
            self.solution = self._matrix_free().solve()
            return
        if self._searches_matrix_free(n_rows, cost):
            self._penalties, self._cv_scores = self._matrix_free().search(limit=size)
        if is_tall:
            self._start_descent()
        else:
            rows = gather_rows(self._kept, self._processes)
            self.solution = self._processes.on_first(lambda: self._solve_in_row_space(rows))

    def _start_descent(self) -> None:
        statistics, processes = self._sum_kept_rows(), self._processes
        self._statistics = None
        processes.all_reduce(statistics.sums)
        if self._penalties is None:
            training, held_out = statistics.training_spectra(processes), statistics.held_out()
            folds = CrossValidation(training, held_out, processes)
            self._penalties, self._cv_scores = self._search.choose(folds)
        spectrum = processes.on_first(statistics.spectrum)
        self.descent = Descent(self._alternation, spectrum, self._penalties)
        self.descent.run(ROUNDS_PER_PASS, processes)

    def _matrix_free(self) -> MatrixFreeFit:
        rows = gather_rows(self._kept, self._processes)
        return MatrixFreeFit(rows, self._search, self._folds, self._processes)

    def _solve_in_row_space(self, rows: Batch) -> Solution:
        """The rows' coordinates are tall data, for a fit of their own."""
        space, alternation = RowSpace(rows.inputs), self._alternation
        solver = replace(self._solver, **self._penalties._asdict() if self._penalties else {})
        fit = AlternatingFit(
            solver, alternation.membership, alternation.n_latent, folds=self._folds
        )
        parameters, scores, Y, report = fit.solve(space.design, rows.Y, rows.weights)
        report = report._replace(cv_scores=self._cv_scores or report.cv_scores)
        return Solution(space.restore(parameters), scores, Y, report)
