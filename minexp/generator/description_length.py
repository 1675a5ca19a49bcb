"""How many bits it takes to send rules and their mistakes (Quinlan 1995, as RIPPER uses it)."""

from math import log2

_REDUNDANCY = 0.5  # Conditions say much the same, so a rule is charged half.


def rule_bits(conditions: int, possible: float) -> float:
    if not conditions:
        return 0
    length = log2(conditions) + (2 * log2(log2(conditions)) if conditions > 1 else 0)
    return _REDUNDANCY * (length + _subset_bits(possible, conditions, conditions / possible))


def error_bits(covered: int, uncovered: int, wrongly: int, missed: int, expected: float) -> float:
    """`expected` is the share of the mistakes that should be among the covered rows."""
    if covered > uncovered:
        in_covered, in_uncovered = expected * (wrongly + missed), float(missed)
    else:
        in_covered, in_uncovered = wrongly, (1 - expected) * (wrongly + missed)
    return (
        log2(covered + uncovered + 1)
        + _subset_bits(covered, wrongly, in_covered / max(covered, 1))
        + _subset_bits(uncovered, missed, in_uncovered / max(uncovered, 1))
    )


def _subset_bits(size: float, chosen: int, share: float) -> float:
    share = min(max(share, 1e-12), 1 - 1e-12)
    return -chosen * log2(share) - max(size - chosen, 0) * log2(1 - share)
