"""From applications to their smallest forms."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from minexp.arrays import pack, unpack
from minexp.forms.blanking import withhold
from minexp.forms.explanation import Explanation, explain
from minexp.forms.widening import widen
from minexp.names import column_names, listed, positions
from minexp.rules.ruleset import Claim, RuleSet
from minexp.scoring import checked_costs
from minexp.solver.rand_star import RandStar
from minexp.solver.selection import PATIENCE, Selector, spare_fields


@dataclass(frozen=True, eq=False)
class Minimized:
    """The result of `minimize`. The tables and series have the index of the applications.

    Attributes:
        forms: The applications, with withheld fields missing.
        labels: What each form claims and proves.
        cost: Of the fields on the form, the required ones included.
        bound: No form that proves the labels costs less.
        optimal: Whether the cost is proved to be the least.
        rules: With the costs and required fields that applied.
        claims_all: Whether every label that an application wins is claimed.
    """

    forms: pd.DataFrame
    labels: pd.DataFrame
    cost: "pd.Series[float]"
    bound: "pd.Series[float]"
    optimal: "pd.Series[bool]"
    rules: RuleSet
    claims_all: bool = True

    def explain(self, row: int = 0) -> Explanation:
        """What proves each label of the form at this position, and what the form gives away."""
        score = (
            float(self.cost.iloc[row]),
            float(self.bound.iloc[row]),
            bool(self.optimal.iloc[row]),
        )
        form, labels = self.forms.iloc[[row]], self.labels.iloc[[row]]
        return explain(self.rules, form, labels, self.claims_all, *score)


def minimize(
    rules: RuleSet,
    applications: pd.DataFrame,
    costs: Mapping[str, float] | None = None,
    required: Iterable[str] = (),
    *,
    claim: Claim = None,
    ranges: bool = False,
    time_limit: float | None = None,
    solver: str | RandStar = "HIGHS",
    reductions: bool = True,
    seed: int = 0,
    n_jobs: int = -1,
) -> Minimized:
    """The cheapest form of each application that still proves its labels.

    Args:
        rules: The organisation's rules.
        applications: A row for each application, and a column for each field.
        costs: Of disclosing a field. These replace the rule set's own; any other field costs 1.
        required: Fields to keep on every form, beside the rule set's own.
        claim: The labels to prove where they are won, or a table of them like `decide`'s. By
            default, all.
        ranges: Disclose a number or a date as the widest `pandas.Interval` that proves the claims,
            and a category as a `frozenset` or a `NoneOf`. A required field stays as it is.
        time_limit: Seconds of solving for the whole call. Forms are valid all the same. By default
            each independent part of an application gets ten seconds; `math.inf` lifts that.
        solver: The name of an installed MIP solver in CVXPY, or `RandStar()`.
        reductions: False gives each application to the solver as it is. The cost is the same.
        seed: For the local search, and for `RandStar`.
        n_jobs: Processes, as in joblib. They start only if the work would pay for them.
    """
    columns = column_names(applications)
    # A column that is never disclosed may have a cost all the same.
    unread = set(columns) - {*rules.fields, *rules.required, *(required := listed(required))}
    priced = {name: cost for name, cost in checked_costs(costs).items() if name not in unread}
    rules = rules.amended(priced, required)
    present = set(columns)
    kept = [x for x in rules.required if x in present or not rules.is_in_a_list(x)]
    kept_columns = positions(applications, kept)
    selector = Selector(rules, time_limit, solver, reductions, seed, n_jobs)
    circuit, evidence = rules.circuit, rules.read(applications)
    claims = rules.claims(claim, applications.index) & circuit.proves(evidence)
    needed, gaps = selector.solve(evidence, claims)

    disclosed = np.zeros((len(columns), len(applications)), bool)
    has_column = np.array([field in present for field in rules.fields], bool)
    read = positions(applications, (field for field in rules.fields if field in present))
    disclosed[read] = needed[has_column]
    disclosed[kept_columns] = applications.iloc[:, kept_columns].notna().to_numpy().T
    forms = withhold(applications, disclosed)
    if ranges:
        evidence = circuit.showing(evidence, pack(needed))
        forms = widen(rules, forms, evidence, claims, needed & ~selector.given[:, None])
    if circuit.misses(circuit.read(forms, strict=False), claims).any():
        raise RuntimeError("a form does not prove its application's labels; this is a bug")

    cost = np.einsum("c,cr->r", np.array([rules.cost(name) for name in columns]), disclosed)
    scores = {"cost": cost, "bound": np.maximum(cost - gaps, 0), "optimal": gaps == 0}
    table = pd.DataFrame(scores, applications.index)
    if gaps.any() and time_limit is None and not isinstance(solver, RandStar):
        warnings.warn(
            f"the solver stopped after {PATIENCE:g} s on {np.count_nonzero(gaps):,} forms, before "
            "converging. They are valid, but may not be the cheapest; set a time limit to go on",
            stacklevel=2,
        )
    labels = rules.label_table(claims, applications.index)
    return Minimized(
        forms, labels, table["cost"], table["bound"], table["optimal"], rules, claim is None
    )


def unneeded_fields(rules: RuleSet, forms: pd.DataFrame, claimed: pd.DataFrame) -> pd.DataFrame:
    """For each cell of some received forms: is it filled in, though the form does not need it?

    The marked cells of a form can all be blanked with no proved claim lost. Another choice of
    fields may be cheaper still. A required field counts as needed.

    Args:
        rules: The organisation's rules.
        forms: As for `RuleSet.verify`.
        claimed: The labels that each form claims.
    """
    circuit, evidence = rules.circuit, rules.read(forms, strict=False)
    claims = rules.claims(claimed, forms.index) & circuit.proves(evidence)
    selector = Selector(rules)
    everything = pack(np.ones((len(rules.fields), len(forms)), bool))
    optional = everything & ~circuit.out_of_bounds(evidence)
    optional[selector.given] = 0
    shown = circuit.tests_by_column.any(evidence.tests)
    spare = spare_fields(circuit, evidence, claims, shown, optional, selector.costs)
    needed = dict(zip(rules.fields, unpack(shown & ~spare, len(forms)), strict=True))
    needed |= dict.fromkeys(rules.required, np.ones(len(forms), bool))
    nowhere = np.zeros(len(forms), bool)
    is_needed = np.array([needed.get(name, nowhere) for name in column_names(forms)])
    return forms.notna() & ~is_needed.T
