"""From the scores of each fold to a table like the paper's Tables 2 and 3."""

import numpy as np
import pandas as pd
from scipy import stats

RANKING_METRICS = ["S@1", "S@3", "S@5", "P@1", "P@3", "P@5"]


def summarise(folds: pd.DataFrame, reference: str, tested: str = "S@5") -> pd.DataFrame:
    """Means and deviations in percent, and p-values against the reference.

    Args:
        folds: Columns `name`, `fold` and the ranking metrics.
    """
    by_name = folds.set_index("fold").groupby("name", sort=False)
    table = pd.DataFrame(index=pd.Index(folds["name"].unique(), name="name"))
    for metric in RANKING_METRICS:
        table[metric], table[f"{metric} sd"] = (
            100 * by_name[metric].mean(),
            100 * by_name[metric].std(),
        )
    scores = folds.pivot(index="fold", columns="name", values=tested)
    differences = scores.sub(scores[reference], axis=0).drop(columns=reference)
    for column, corrected in (("p", False), ("p corrected", True)):
        values = {name: p_value(differences[name], corrected) for name in differences}
        table[column] = pd.Series(values, dtype=float)
    return table


def p_value(differences: "pd.Series[float]", corrected: bool) -> float:
    """A two-sided paired t-test over folds.

    Folds share most of their training rows, which makes the plain test too confident. The
    correction is Nadeau and Bengio's: the ratio of test to training rows joins 1 / folds.
    """
    n = len(differences)
    error = differences.std() * np.sqrt(1 / n + corrected / (n - 1))
    if not error:
        return float(not differences.any())
    return float(2 * stats.t.sf(abs(differences.mean()) / error, n - 1))
