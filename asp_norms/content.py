"""The content analysis module: from a post's text and timestamp to its attributes."""

from collections.abc import Callable
from datetime import date, datetime

from asp_norms.errors import NormsError
from asp_norms.share import Attributes, attributes_of, conditions_of

# From a post's text to its attributes, or to None if the text could not be checked.
Analyser = Callable[[str], Attributes | None]

# The attributes that a timestamp gives, with their values: the paper's Table 2.
TIMING = {
    "time": ("work_time", "day_time", "evening", "night_time"),
    "day": ("weekday", "weekend"),
}


def describe(
    attributes: Attributes | None = None,
    *,
    text: str | None = None,
    when: date | None = None,
    analyse: Analyser | None = None,
) -> Attributes:
    """Gather a post's attributes from its text and its timestamp.

    Args:
        attributes: Those that are known already. They are kept as given.
        text: The post. It needs `analyse`.
        when: Gives `day` and, if it has a clock time, `time`. It is read on its own clock.
        analyse: A function from the text to attributes, or to None if it cannot tell.
    """
    found: dict[str, object] = {} if when is None else _time_and_day(when)
    if text is not None:
        if analyse is None:
            raise NormsError("a post's text needs a content analysis: pass analyse=")
        if (content := analyse(text)) is None:
            raise NormsError("the text could not be checked; give the post's attributes instead")
        found |= content
    given = attributes_of(conditions_of(attributes or {}))
    return attributes_of(conditions_of(found | given))


def _time_and_day(when: date) -> dict[str, object]:
    """A bare date has no time."""
    day = "weekend" if when.weekday() >= 5 else "weekday"
    if not isinstance(when, datetime):
        return {"day": day}
    if day == "weekday" and 9 <= when.hour < 17:
        time = "work_time"
    elif 6 <= when.hour < 18:
        time = "day_time"
    else:
        time = "evening" if 18 <= when.hour < 22 else "night_time"
    return {"day": day, "time": time}
