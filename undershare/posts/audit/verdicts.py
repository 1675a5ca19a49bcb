"""What each post reveals, and how much it is worth deleting."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from statistics import fmean
from typing import NamedTuple

import numpy as np
import pandas as pd
from boltons.iterutils import chunked_iter
from numpy.typing import NDArray

from token_mtl import Detector, Guidelines
from token_mtl.taxonomy import NEUTRAL
from undershare.posts.exports import REACH, Post
from undershare.posts.journal import Journal, fingerprint

STATUSES = ("found", "nothing_found", "empty", "other_language")
UNCHECKED = STATUSES[2:]

_POSTS_AT_ONCE = 2048


class Disclosure(NamedTuple):
    """An aspect that a post reveals, in the sentence `text[start:end]`."""

    aspect: str
    probability: float
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Verdict:
    """Attributes:
    suggested: The circles that the guidelines would show the post to.
    exposed: The other circles that can see it, supposing it public if the export does not say.
    priority: The higher, the more it is worth deleting; None if it could not be checked.
    """

    post: Post
    status: str
    disclosures: Sequence[Disclosure]
    suggested: tuple[str, ...]
    exposed: tuple[str, ...]
    priority: float | None


class Judge:
    """Holds what was found in a post against the guidelines and its real audience."""

    def __init__(self, guidelines: Guidelines) -> None:
        self.guidelines = guidelines
        surveyed = [guidelines.privacy(aspect) for aspect in guidelines.shares if aspect != NEUTRAL]
        # The cautious rule would rank every unsurveyed aspect, friendship too, above health.
        self._typical = fmean(surveyed or [1])
        self._advice = lru_cache(2**16)(self._advise)

    def __call__(self, post: Post, status: str, disclosures: Sequence[Disclosure]) -> Verdict:
        if status in UNCHECKED:
            return Verdict(post, status, (), (), (), None)
        aspects = tuple(sorted(found.aspect for found in disclosures))
        suggested, exposed, _ = self._advice(aspects, post.audience)
        priority = sum(
            found.probability * self._advice((found.aspect,), post.audience)[2]
            for found in disclosures
        )
        return Verdict(post, status, disclosures, suggested, exposed, round(priority, 3))

    def _advise(
        self, aspects: tuple[str, ...], audience: str | None
    ) -> tuple[tuple[str, ...], tuple[str, ...], float]:
        """The suggested circles, the exposed ones, and the harm: privacy times their number."""
        exposed = self.guidelines.gap(aspects, REACH[audience or "public"])
        harm = sum(map(self._privacy, aspects)) * len(exposed)
        return self.guidelines.suggest(aspects).circles, exposed, harm

    def _privacy(self, aspect: str) -> float:
        surveyed = aspect in self.guidelines.shares
        return self.guidelines.privacy(aspect) if surveyed else self._typical


def check_posts(
    posts: Iterable[Post], detector: Detector, judge: Judge, journal: Journal
) -> Iterator[list[Verdict]]:
    """The verdicts in the order of the posts, a batch at a time."""
    model, labels = fingerprint(detector), detector.taxonomy.labels
    for batch in chunked_iter(posts, _POSTS_AT_ONCE):
        texts = [post.text for post in batch]
        rows = journal.recall(
            model + json.dumps(texts).encode(), partial(_explain, detector, texts)
        )
        statuses, found = [""] * len(batch), [list[Disclosure]() for _ in batch]
        for (post, status, label, start, end), probability in zip(
            rows[:, :-1].astype(int).tolist(), rows[:, -1].tolist(), strict=True
        ):
            statuses[post] = STATUSES[status]
            if label >= 0:
                found[post].append(Disclosure(labels[label], probability, start, end))
        yield list(map(judge, batch, statuses, found))


def as_table(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """A row for each post. Lists are joined by `|`."""
    rows = [
        {
            "id": x.post.id,
            "time": x.post.time,
            "url": x.post.url,
            "audience": x.post.audience,
            "status": x.status,
            "priority": x.priority,
            "aspects": "|".join(found.aspect for found in x.disclosures),
            "probabilities": "|".join(f"{found.probability:.3f}" for found in x.disclosures),
            "evidence": "|".join(x.post.text[found.start : found.end] for found in x.disclosures),
            "suggested_circles": "|".join(x.suggested),
            "exposed_to": "|".join(x.exposed),
            "text": x.post.text,
        }
        for x in verdicts
    ]
    return pd.DataFrame(rows, dtype=object).astype({"time": "datetime64[s]", "priority": float})


def _explain(detector: Detector, texts: list[str]) -> NDArray[np.float64]:
    """As numbers, so that the journal holds no text: a row for each finding, or one without."""
    rows: list[tuple[float, ...]] = []
    for post, (text, result) in enumerate(zip(texts, detector.explain(texts), strict=True)):
        status = STATUSES.index(result.status)
        if not result.findings:
            rows.append((post, status, -1, 0, 0, 0))
        for finding in result.findings:
            label = detector.taxonomy.labels.index(finding.name)
            rows.append((post, status, label, *_span(text, finding.evidence), finding.probability))
    return np.array(rows, float)


def _span(text: str, evidence: str) -> tuple[int, int]:
    """Where the evidence stands. The detector may have evened out its spaces and line breaks."""
    if (start := text.find(evidence)) >= 0:
        return start, start + len(evidence)
    places = [place for word in re.finditer(r"\S+", text) for place in range(*word.span())]
    squeezed = "".join(evidence.split())
    start = "".join(text.split()).encode(errors="replace").decode().find(squeezed)
    return (places[start], places[start + len(squeezed) - 1] + 1) if start >= 0 else (0, len(text))
