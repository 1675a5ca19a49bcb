"""The content analysis module: from a post's text and timestamp to its attributes."""

from collections.abc import Callable
from datetime import date, datetime

from asp_norms.errors import NormsError
from asp_norms.share import Attributes, attributes_of, conditions_of

# From a post's text to its attributes, or to None if the text could not be checked.
Analyser = Callable[[str], Attributes | None]

TIMING = ("time", "day")


def describe(
    attributes: Attributes | None = None,
    *,
    text: str | None = None,
    when: date | None = None,
    analyse: Analyser | None = None,
) -> Attributes:
    """`attributes`, and beside them what `analyse` finds in `text`, and the time and day.

    An attribute that is given outright is kept as given. A timestamp is read on its own clock.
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
    """The values of the paper's Table 2. A bare date has no time."""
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
