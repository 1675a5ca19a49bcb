"""How much each post is worth deleting, from its findings and its real audience."""

from dataclasses import dataclass
from functools import lru_cache

from token_mtl import CIRCLES, SEVERITIES, Finding, Guidelines, Result
from undershare.posts.exports import REACH, Post

# Every post is in one of these, by its gravest confident finding if it has one.
CATEGORIES = (*reversed(SEVERITIES), "possible", "unchecked", "nothing_found")


@dataclass(frozen=True, slots=True)
class AuditedPost:
    """A post, what was found in it, and what follows from that.

    Attributes:
        category: One of `CATEGORIES`.
        suggested: The circles that the guidelines would show the post to.
        exposed: The other circles that can see it. An unknown audience counts as public.
        priority: The higher, the more it is worth deleting. None if the post could not be checked
            and has no identifier in it.
    """

    post: Post
    result: Result
    category: str
    suggested: tuple[str, ...]
    exposed: tuple[str, ...]
    priority: float | None


class Ranker:
    """Holds what was found in a post against the guidelines and its real audience."""

    def __init__(self, guidelines: Guidelines) -> None:
        self._suggest = lru_cache(2**16)(guidelines.suggest)
        self._gap = lru_cache(2**16)(guidelines.gap)

    def __call__(self, post: Post, result: Result) -> AuditedPost:
        if not result.checked and not result.findings:
            return AuditedPost(post, result, "unchecked", (), (), None)
        reached = REACH[post.audience or "public"]
        aspects = tuple(sorted(finding.name for finding in result.findings))
        suggested = self._suggest(aspects if result.checked else None).circles
        priority = max((self._priority(finding, reached) for finding in result.findings), default=0)
        exposed = self._gap(aspects, reached)
        return AuditedPost(post, result, _category(result), suggested, exposed, round(priority, 3))

    def _priority(self, finding: Finding, reached: tuple[str, ...]) -> float:
        """The whole part is the severity, so that no number of mild findings passes a grave one."""
        exposure = len(self._gap((finding.name,), reached)) / len(CIRCLES)
        if not exposure:
            return 0
        level = SEVERITIES.index(finding.severity) + 1
        if finding.confident:
            return level + finding.probability * exposure
        return level / len(SEVERITIES) * finding.probability * exposure


def _category(result: Result) -> str:
    if confident := result.confident:
        return max((finding.severity for finding in confident), key=SEVERITIES.index)
    return "possible" if result.findings else "nothing_found"
