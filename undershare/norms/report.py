"""Norms as lines for a person to read."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from asp_norms import ME, Decision, Norms, Share

_NAMED = 8


def count(number: int, noun: str) -> str:
    plural = "people" if noun == "person" else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def some(names: Iterable[str]) -> str:
    listed = list(names)
    rest = f" and {len(listed) - _NAMED:,} more" if len(listed) > _NAMED else ""
    return ", ".join(listed[:_NAMED]) + rest


def summary(norms: Norms) -> str:
    proof = "proved optimal"
    if not norms.optimal:
        proof = f"not proved optimal (cost {norms.cost:,}; none is below {norms.bound[0]:,})"
    learned = f"{count(len(norms.learned), 'rule')} with {count(norms.size, 'condition')}"
    return f"Learned {learned}, {proof}; {count(norms.errors, 'decision')} unexplained."


def rule_lines(norms: Norms, in_full: bool = False) -> Iterator[str]:
    """Each rule with the decisions that support it. The user's own come first, numbered."""
    for number, rule in enumerate(norms.rules, 1):
        yield f"{rule} (your rule {number})" if number <= len(norms.own_rules) else str(rule)
        support = norms.support(rule)
        if in_full:
            yield from (f"    {line}" for line in decision_lines(support))
        elif support:
            posts = dict.fromkeys(str(decision.share.id) for decision in support)
            yield f"    {count(len(support), 'decision')}, in {some(posts)}"
    yield summary(norms)


def decision_lines(decisions: Iterable[Decision]) -> Iterator[str]:
    for _, of_post in groupby(decisions, attrgetter("post")):
        ordered = sorted(of_post, key=attrgetter("hidden", "person"))
        for hidden, alike in groupby(ordered, attrgetter("hidden")):
            people = ", ".join(decision.person for decision in alike)
            yield f"{post(ordered[0].share)}: {'hidden from' if hidden else 'shared with'} {people}"


def post(share: Share) -> str:
    about = some("you" if name == ME else name for name in share.subjects or [ME])
    return f"{share.id} ({'; '.join([f'about {about}', *map(str, sorted(share.conditions))])})"
