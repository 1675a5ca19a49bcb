"""Who may see a post: the guidelines of section 5, and their analysis in section 6.4."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Self

import pandas as pd
import yaml

from token_mtl.errors import TokenError
from token_mtl.findings.severity import severity_of
from token_mtl.taxonomy import NEUTRAL

CIRCLES = ("family", "close_friends", "casual_friends", "outsiders")

_INNER = 2  # family and close friends
_NOBODY = (0.0,) * len(CIRCLES)


@dataclass(frozen=True)
class Audience:
    """The circles that may see a post.

    Attributes:
        objections: For each other circle, the aspects that keep the post from it.
        not_surveyed: The aspects for which the guidelines have no figures.
    """

    circles: tuple[str, ...]
    objections: Mapping[str, tuple[str, ...]]
    not_surveyed: tuple[str, ...]


class Guidelines:
    """For each aspect, the fraction of people who would show it to each of the four circles.

    A grave aspect without figures is for no circle. Any other aspect without figures is for family
    and close friends at most, and takes their figures from the most private surveyed aspect.

    Args:
        shares: Four numbers from 0 to 1 for each aspect, in the order of `CIRCLES`.
        agreement: The fraction of people that must be willing for a circle to be suggested.
    """

    def __init__(self, shares: Mapping[str, Sequence[float]], agreement: float = 0.5) -> None:
        if not 0 < agreement <= 1:
            raise TokenError(f"agreement must be above 0 and at most 1, not {agreement}")
        for aspect, row in shares.items():
            if len(row) != len(CIRCLES) or not all(0 <= share <= 1 for share in row):
                raise TokenError(f"{aspect!r} needs a share from 0 to 1 for each of {CIRCLES}")
        self.shares = {aspect: tuple(map(float, row)) for aspect, row in shares.items()}
        self.agreement = agreement
        closest = min(self.shares.values(), key=lambda row: sum(row[_INNER:]), default=_NOBODY)
        self._cautious = closest[:_INNER] + _NOBODY[_INNER:]

    @classmethod
    def published(cls, culture: str | None = None, agreement: float = 0.5) -> Self:
        """The paper's survey in "us" or "asia"; None takes the lower of the two figures."""
        surveys = _surveys()
        if culture is None:
            us, asia = surveys.values()
            return cls({aspect: [*map(min, us[aspect], asia[aspect])] for aspect in us}, agreement)
        if culture.lower() not in surveys:
            raise TokenError(f"culture must be {' or '.join(surveys)}, not {culture!r}")
        return cls(surveys[culture.lower()], agreement)

    @classmethod
    def from_answers(cls, answers: pd.DataFrame, agreement: float = 0.5) -> Self:
        """From a survey (section 5.1): a row for each person and `aspect`, and for each circle
        a column that says whether they would show it there. A missing answer is not counted.
        """
        if lacking := [name for name in ("aspect", *CIRCLES) if name not in answers]:
            raise TokenError(f"the answers have no column {lacking[0]!r}")
        if answers["aspect"].isna().any():
            raise TokenError("an answer names no aspect")
        votes = answers[list(CIRCLES)].apply(pd.to_numeric, errors="coerce").astype(float)
        if not ((votes >= 0) & (votes <= 1) | answers[list(CIRCLES)].isna()).all(axis=None):
            raise TokenError("an answer must be true, false or a share from 0 to 1")
        shares = votes.groupby(answers["aspect"].to_numpy(), sort=False).mean()
        return cls(dict(zip(shares.index, shares.to_numpy().tolist(), strict=True)), agreement)

    def override(self, shares: Mapping[str, Sequence[float]]) -> Self:
        """A copy with these rows added or replaced. Other aspects are advised on as before."""
        changed = type(self)({**self.shares, **shares}, self.agreement)
        changed._cautious = self._cautious
        return changed

    def suggest(self, aspects: Iterable[str] | None) -> Audience:
        """The circles to which enough people would show every one of the aspects (section 5.2).

        None stands for a post that could not be checked, which is cleared for no circle.
        """
        if aspects is None:
            return Audience((), dict.fromkeys(CIRCLES, ()), ())
        names = _names(aspects) or ((NEUTRAL,) if NEUTRAL in self.shares else ())
        objections = {
            circle: tuple(name for name in names if self._row(name)[i] < self.agreement)
            for i, circle in enumerate(CIRCLES)
        }
        return Audience(
            tuple(circle for circle in CIRCLES if not objections[circle]),
            {circle: against for circle, against in objections.items() if against},
            tuple(name for name in names if name not in self.shares),
        )

    def gap(self, aspects: Iterable[str] | None, real: Iterable[str]) -> tuple[str, ...]:
        """The circles that really see a post, but are not its intended audience (section 6.4.2)."""
        reached = _names(real)
        if unknown := [circle for circle in reached if circle not in CIRCLES]:
            raise TokenError(f"{unknown[0]!r} is not one of {CIRCLES}")
        return tuple(circle for circle in self.suggest(aspects).objections if circle in reached)

    def privacy(self, aspect: str) -> float:
        """The fraction of people who would keep the aspect from a circle, on average."""
        return 1 - fmean(self._row(aspect))

    def to_frame(self) -> pd.DataFrame:
        """The shares, with a row for each aspect and a column for each circle."""
        return pd.DataFrame(list(self.shares.values()), list(self.shares), list(CIRCLES))

    def compare(self, other: "Guidelines") -> pd.DataFrame:
        """These shares less the other's, for the aspects that both have (section 6.4.1).

        `distance` is the mean absolute difference, and the most different aspect comes first.
        """
        lead = (self.to_frame() - other.to_frame()).dropna()
        return lead.assign(distance=lead.abs().mean(axis=1)).sort_values(
            "distance", ascending=False
        )

    def _row(self, aspect: str) -> tuple[float, ...]:
        return self.shares.get(
            aspect, _NOBODY if severity_of(aspect) == "grave" else self._cautious
        )


def suggest_audience(
    aspects: Iterable[str] | None, culture: str | None = None, agreement: float = 0.5
) -> Audience:
    """`Guidelines.suggest`, under the published guidelines."""
    return Guidelines.published(culture, agreement).suggest(aspects)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    if isinstance(names, str):
        raise TypeError(f"expected a list of names, as in [{names!r}]")
    return tuple(dict.fromkeys(names))


@cache
def _surveys() -> dict[str, dict[str, list[float]]]:
    percentages = yaml.safe_load((Path(__file__).parent / "data" / "guidelines.yaml").read_bytes())
    return {
        culture: {aspect: [round(x / 100, 3) for x in row] for aspect, row in rows.items()}
        for culture, rows in percentages.items()
    }
