"""From applications to their smallest forms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from minexp.arrays import unpack
from minexp.explanation import Explanation, explain
from minexp.forms import withhold
from minexp.minimizer import Minimizer
from minexp.names import column_names, listed, positions
from minexp.ruleset import RuleSet
from minexp.scoring import checked_costs
from minexp.solver.rand_star import RandStar


@dataclass(frozen=True, eq=False)
class Minimized:
    """The tables and series have the index of the applications.

    Attributes:
        forms: The applications, with withheld fields missing.
        labels: What each form proves, which is what its application did.
        cost: Of the fields on the form, the required ones included.
        bound: No form that proves the labels costs less.
        optimal: Whether the cost is proved to be the least.
        rules: With the costs and required fields that applied.
    """

    forms: pd.DataFrame
    labels: pd.DataFrame
    cost: "pd.Series[float]"
    bound: "pd.Series[float]"
    optimal: "pd.Series[bool]"
    rules: RuleSet

    def explain(self, row: int = 0) -> Explanation:
        """What proves each label of the form at this position, and what the form gives away."""
        cost, bound = float(self.cost.iloc[row]), float(self.bound.iloc[row])
        return explain(
            self.rules, self.forms.iloc[[row]], cost, bound, bool(self.optimal.iloc[row])
        )


def minimize(
    rules: RuleSet,
    applications: pd.DataFrame,
    costs: Mapping[str, float] | None = None,
    required: Iterable[str] = (),
    *,
    time_limit: float | None = None,
    solver: str | RandStar = "HIGHS",
    reductions: bool = True,
    seed: int = 0,
    n_jobs: int = -1,
) -> Minimized:
    """The cheapest form of each application that still proves all of its labels.

    Args:
        costs: Of disclosing a field. These replace the rule set's own; any other field costs 1.
        required: Fields to keep on every form, beside the rule set's own.
        time_limit: Seconds of solving for the whole call. Forms are valid all the same.
        solver: The name of an installed MIP solver in CVXPY, or `RandStar()`.
        reductions: False gives each application to the solver as it is. The cost is the same.
        n_jobs: Processes, as in joblib. They start only if the work would pay for them.
    """
    columns = column_names(applications)
    # A column that is never disclosed may have a cost all the same.
    unread = set(columns) - {*rules.fields, *rules.required, *(required := listed(required))}
    rules = rules.amended(
        {x: y for x, y in checked_costs(costs).items() if x not in unread}, required
    )
    kept_columns = positions(applications, rules.required)
    minimizer = Minimizer(rules, time_limit, solver, reductions, seed, n_jobs)
    tests = rules.circuit.tests(applications)
    needed, gaps = minimizer.solve(tests, len(applications))

    disclosed = np.zeros((len(columns), len(applications)), bool)
    disclosed[positions(applications, rules.fields)] = needed
    disclosed[kept_columns] = applications.iloc[:, kept_columns].notna().to_numpy().T
    forms = withhold(applications, disclosed)
    labels = rules.decide(forms)
    if not np.array_equal(labels.T, unpack(rules.circuit.labels(tests), len(applications))):
        raise RuntimeError("a form does not give its application's labels; this is a bug")
    cost = np.einsum(
        "c,cr->r", np.array([rules.costs.get(name, 1.0) for name in columns]), disclosed
    )
    scores = {"cost": cost, "bound": np.maximum(cost - gaps, 0), "optimal": gaps == 0}
    table = pd.DataFrame(scores, applications.index)
    return Minimized(forms, labels, table["cost"], table["bound"], table["optimal"], rules)
