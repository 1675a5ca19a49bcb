"""Norms, posts and decisions in words."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter

from asp_norms import ME, Decision, Norms, Party, Share, by_group, describe_parties
from undershare.norms.views import Entry, Learning, Recorded, RuleEntry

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


def title(share: Share) -> str:
    about = some("you" if name == ME else name for name in share.subjects or [ME])
    return f"{share.id} ({'; '.join([f'about {about}', *map(str, sorted(share.conditions))])})"


def entry(share: Share, groups: Mapping[str, Collection[str]]) -> Entry:
    lists = (share.shared_with, share.hidden_from, share.exceptions)
    shared, hidden, exceptions = (by_group(people, groups) for people in lists)
    day = f"{share.date:%Y-%m-%d}" if share.date else None
    about = ["me" if name == ME else name for name in share.subjects]
    return Entry(
        str(share.id),
        day,
        share.note,
        title(share),
        about,
        share.attributes,
        shared,
        hidden,
        exceptions,
    )


def rule_entries(norms: Norms) -> list[RuleEntry]:
    numbers = {rule: number for number, rule in enumerate(norms.own_rules, 1)}
    return [RuleEntry(str(r), numbers.get(r), norms.support_counts(r)) for r in norms.rules]


def entry_lines(post: Entry, in_full: bool = False) -> Iterator[str]:
    yield f"{post.date or 'no date':<10}  {post.title}"
    if post.note:
        yield f"    note: {post.note}"
    yield from _audience_lines(post, in_full)


def recorded_lines(verb: str, recorded: Recorded) -> Iterator[str]:
    yield f"{verb} {recorded.entry.title}."
    yield from learning_lines(recorded.learning)


def learning_lines(learning: Learning) -> Iterator[str]:
    yield from change_lines(learning)
    yield learning.summary


def change_lines(learning: Learning) -> Iterator[str]:
    yield from learning.warnings
    yield from (f"New rule: {rule}" for rule in learning.added)
    yield from (f"Dropped: {rule}" for rule in learning.dropped)


def rule_lines(norms: Norms, in_full: bool = False) -> Iterator[str]:
    """Each rule with the decisions that support it. The user's own come first, numbered."""
    for rule, listed in zip(norms.rules, rule_entries(norms), strict=True):
        yield f"{rule} (your rule {listed.number})" if listed.number else str(rule)
        if in_full:
            yield from (f"    {line}" for line in decision_lines(norms.support(rule)))
        elif listed.support:
            decisions = count(sum(listed.support.values()), "decision")
            yield f"    {decisions}, in {some(listed.support)}"
    yield summary(norms)


def decision_lines(decisions: Iterable[Decision]) -> Iterator[str]:
    for _, of_post in groupby(decisions, attrgetter("post")):
        ordered = sorted(of_post, key=attrgetter("hidden", "person"))
        for hidden, alike in groupby(ordered, attrgetter("hidden")):
            people = ", ".join(decision.person for decision in alike)
            role = "hidden from" if hidden else "shared with"
            yield f"{title(ordered[0].share)}: {role} {people}"


def named(parties: Iterable[Party]) -> str:
    """Everyone in the parties, by name."""
    return ", ".join(sorted({person for party in parties for person in party.people}))


def _audience_lines(post: Entry, in_full: bool) -> Iterator[str]:
    for role, parties in (
        ("shared with", post.shared_with),
        ("hidden from", post.hidden_from),
        ("exceptions", post.exceptions),
    ):
        if parties:
            yield f"    {role}: {named(parties) if in_full else describe_parties(parties)}"
