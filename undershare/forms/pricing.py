"""Costs for Minimum Exposure, from how private the survey finds what each field reveals."""

from collections.abc import Mapping

from token_mtl import CIRCLES, Guidelines, Taxonomy
from undershare.errors import UsageError, did_you_mean


def field_costs(
    aspects: Mapping[str, str], guidelines: Guidelines | None = None
) -> dict[str, float]:
    """From the aspect of each field to its cost: the usual 1, plus the number of circles from
    which people would keep that aspect on average. So naming an aspect never cheapens a field.
    """
    guidelines = guidelines or Guidelines.published()
    known = {*Taxonomy.load().labels, *guidelines.shares}
    for field, aspect in aspects.items():
        if aspect not in known:
            raise UsageError(f"{field}: {aspect!r} is no aspect{did_you_mean(aspect, known)}")
    return {
        field: round(1 + len(CIRCLES) * guidelines.privacy(aspect), 2)
        for field, aspect in aspects.items()
    }
