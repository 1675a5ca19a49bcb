"""Form Scoring (section 3): what disclosing each field costs. Without a cost, a field costs 1."""

import math
from collections.abc import Mapping
from numbers import Real

import pandas as pd

from minexp.errors import MinExpError
from minexp.names import column_names, near_match


def minimal_distortion(heights: Mapping[str, float]) -> dict[str, float]:
    """Minimal distortion (Samarati; Sweeney): one unit for each step that generalises a value.

    A withheld field stands at the top of its hierarchy, so disclosing it gives away all of its
    `heights[field]` steps: 3 for a date of birth that goes day, month, year, blank.
    """
    for field, height in heights.items():
        if not isinstance(height, Real) or height < 1 or height % 1:
            raise MinExpError(f"the height of {field!r} must be a whole number from 1 up")
    return checked_costs(heights)


def iloss(
    domains: pd.DataFrame | Mapping[str, int], weights: Mapping[str, float] | None = None
) -> dict[str, float]:
    """ILoss (Xiao and Tao): weight * (|D| - 1) / |D|, for a field whose domain D a blank hides.

    Args:
        domains: The number of values that each field can take, or a table in which to count them.
        weights: The importance of a field, where that is not 1.
    """
    if isinstance(domains, pd.DataFrame):
        domains = dict(zip(column_names(domains), domains.nunique().clip(lower=1), strict=True))
    weights = checked_costs(weights)
    if stray := sorted(weights.keys() - domains.keys()):
        hint = near_match(stray[0], domains)
        raise MinExpError(f"{stray[0]!r} has a weight but no domain{hint}")
    for field, size in domains.items():
        if not size >= 1:
            raise MinExpError(f"the domain of {field!r} must hold at least one value")
    return {field: weights.get(field, 1) * (1 - 1 / size) for field, size in domains.items()}


def checked_costs(costs: Mapping[str, float] | None) -> dict[str, float]:
    given = {} if costs is None else {str(field): cost for field, cost in costs.items()}
    for field, cost in given.items():
        if not isinstance(cost, Real) or not 0 <= float(cost) < math.inf:
            raise MinExpError(f"the cost of {field!r} must be a number from 0 up, not {cost!r}")
    return {field: float(cost) for field, cost in given.items()}
