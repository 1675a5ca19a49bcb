"""How much harm it can do when an aspect reaches the wrong person."""

from collections.abc import Iterable
from typing import Literal, get_args

from token_mtl.errors import TokenError

Severity = Literal["mild", "moderate", "serious", "grave"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)

_ASPECTS: dict[Severity, str] = {
    # Can cost someone their safety, liberty or money at once, and family may be the danger.
    "grave": """sexual_orientation sex_life reproductive_health self_harm criminal_record
        immigration_status official_id payment_details credential""",
    # Grounds for discrimination, a way to find or reach someone, or another person's secret.
    "serious": """health_condition treatment drug_alcohol home_address contact political_view
        ethnicity religion finances salary third_party""",
    # Identifies or locates someone in part, or is news that people choose when to tell.
    "moderate": """full_name birthday age employer current_location planned_location
        specific_complaint passing_away becoming_parent status_change""",
    # What most everyday posts show.
    "mild": """gender education occupation family relationship_status friendship activity_at_home
        activity_at_work activity_outside positive_emotion negative_emotion general_complaint
        graduation career_promotion neutral""",
}
_SEVERITY = {aspect: level for level, aspects in _ASPECTS.items() for aspect in aspects.split()}


def severity_of(aspect: str) -> Severity:
    """One of `SEVERITIES`. An aspect of your own is moderate."""
    return _SEVERITY.get(aspect, "moderate")


def at_least(severity: Severity, aspects: Iterable[str]) -> list[str]:
    """The aspects of this severity or worse."""
    if severity not in SEVERITIES:
        raise TokenError(f"severity must be one of {', '.join(SEVERITIES)}, not {severity!r}")
    levels = SEVERITIES[SEVERITIES.index(severity) :]
    return [aspect for aspect in aspects if severity_of(aspect) in levels]
