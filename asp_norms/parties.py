"""Naming a set of people by their groups, so that advice stays short."""

import heapq
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from asp_norms.rule import in_words

_NAMED = 3  # Up to so many people are named one by one.
_PARTIES = 8  # A longer list is of no use in a sentence.


@dataclass(frozen=True)
class Party:
    """Some people, and a short name for them.

    Attributes:
        label: As in "Work", "Family (except Sam)", "Climbing (26 of 31)" or "Sam".
        group: The group that they are all in; None for one person, or for people in no group.
        whole: Whether they are all of that group.
    """

    label: str
    people: tuple[str, ...]
    group: str | None = None
    whole: bool = False


def by_group(people: Iterable[str], groups: Mapping[str, Collection[str]]) -> list[Party]:
    """Cover the people with whole groups, then with parts of groups, and name those who are left.

    Someone in two of the groups is in both parties.
    """
    chosen = dict.fromkeys(people)
    left = set(chosen)
    present = {name: left.intersection(members) for name, members in groups.items()}
    whole = [name for name in groups if 0 < len(present[name]) == len(groups[name])]
    parties = []
    for candidates, fewest in ((whole, 1), (list(groups), _NAMED + 1)):
        # A group's number of unnamed people only falls, so it is recounted only at the top.
        queue = [(-len(present[name] & left), name) for name in candidates]
        heapq.heapify(queue)
        while queue and -queue[0][0] >= fewest:
            counted, name = heapq.heappop(queue)
            if (unnamed := len(present[name] & left)) < -counted:
                heapq.heappush(queue, (-unnamed, name))
            else:
                parties.append(_of_group(name, groups[name], present[name]))
                left -= present[name]
    loners = left.difference(*present.values())
    if len(loners) <= _NAMED or not groups:
        loners = set()
    parties += [Party(name, (name,)) for name in chosen if name in left and name not in loners]
    if loners:
        parties.append(Party(f"{len(loners):,} people in no group", tuple(sorted(loners))))
    return parties


def describe_parties(parties: Sequence[Party]) -> str:
    """As in "Work (45) and Sam". Past eight parties, the rest are only counted."""
    labels = [
        f"{party.label} ({len(party.people):,})" if party.whole else party.label
        for party in parties[:_PARTIES]
    ]
    rest = _everyone_in(parties[_PARTIES:]) - _everyone_in(parties[:_PARTIES])
    return in_words([*labels, f"{len(rest):,} more"] if rest else labels)


def audience_sentence(remove: Sequence[Party], keep: Sequence[Party]) -> str:
    """As in "Remove Work (45) and Sam. Post to Family, Climbing." """
    if not remove:
        return "Nobody to remove."
    if not keep:
        return f"Remove {describe_parties(remove)}. Nobody is left to post to."
    audience = ", ".join(party.label for party in keep)
    if len(keep) > _PARTIES and len(remove) <= _PARTIES:
        audience = f"everyone else ({len(_everyone_in(keep)):,})"
    return f"Remove {describe_parties(remove)}. Post to {audience}."


def _of_group(name: str, members: Collection[str], present: set[str]) -> Party:
    absent = [member for member in members if member not in present]
    people = tuple(member for member in members if member in present)
    if not absent:
        # A group of one says less than the person's name.
        return Party(name, people, name, whole=True) if people[1:] else Party(people[0], people)
    if len(absent) <= _NAMED:
        return Party(f"{name} (except {in_words(absent)})", people, name)
    return Party(f"{name} ({len(people):,} of {len(members):,})", people, name)


def _everyone_in(parties: Iterable[Party]) -> set[str]:
    return {person for party in parties for person in party.people}
