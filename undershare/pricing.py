"""Costs for Minimum Exposure, from how private the survey finds what each field reveals."""

from collections.abc import Mapping

from token_mtl import Guidelines, Taxonomy
from undershare.errors import did_you_mean

_LEAST_COST = 0.01  # A free field could be disclosed without need.


def field_costs(
    aspects: Mapping[str, str], guidelines: Guidelines | None = None
) -> dict[str, float]:
    """From the aspect of each field to its cost: the share of people who would keep that aspect
    from a circle, averaged over the four. So a field left out, at its usual 1, is the dearest.
    """
    guidelines = guidelines or Guidelines.published()
    known = {*Taxonomy.load().labels, *guidelines.shares}
    for field, aspect in aspects.items():
        if aspect not in known:
            raise ValueError(f"{field}: {aspect!r} is no aspect{did_you_mean(aspect, known)}")
    return {
        field: max(round(guidelines.privacy(aspect), 4), _LEAST_COST)
        for field, aspect in aspects.items()
    }
