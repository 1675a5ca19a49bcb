"""The language bias: the rule bodies worth trying."""

from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np

from asp_norms.arrays import Bools, Floats, Ints, bitsets
from asp_norms.cells import Cells
from asp_norms.knowledge import Knowledge
from asp_norms.settings import Settings
from asp_norms.share import ASPECT, ASPECT_GROUP, Condition

MAX_BODIES = 20_000
MAX_ENTRIES = 10**7  # in one array over bodies and situations, or bodies and pairs of groups

_UNLESS_CONDITIONS, _LONGEST_UNLESS = 6, 3


@dataclass(frozen=True)
class Bodies:
    """One body for each set of situations that a body can pick out: the shortest, then widest.

    Attributes:
        extents: (bodies, situations), where each holds.
        breadth: (bodies,), the fraction of possible posts that match, if values are equally likely.
        narrowest: (bodies,). Any body's wanted situations are covered by narrowest bodies inside
            it, so these alone can reach the fewest errors.
        complete: False if there were too many to list, so that the longest or rarest are left out.
        first_unless: From this body on, a post must have none of the conditions, not all of them.
    """

    conditions: list[tuple[Condition, ...]]
    length: Ints
    extents: Bools
    breadth: Floats
    narrowest: Bools
    complete: bool
    first_unless: int


def list_bodies(known: Knowledge, cells: Cells, wanted: Bools, settings: Settings) -> Bodies:
    """Breadth first, over the bodies that hold in a `wanted` situation."""
    situations, groups = cells.about.shape
    limit = min(MAX_BODIES, MAX_ENTRIES // max(situations, groups * cells.audiences.shape[1]))
    [aims] = bitsets(wanted[None])
    holds = dict.fromkeys(known.conditions, 0)
    for situation, post in enumerate(cells.posts.tolist()):
        for condition in known.contexts[post]:
            holds[condition] |= 1 << situation
    tests = [
        (condition, where, _breadth(known, condition, settings))
        for condition, where in holds.items()
        if where & aims and (settings.only_rules or not _is_derived(known, condition))
    ]
    complete = len(tests) <= limit
    if not complete:
        tests = sorted(tests, key=lambda test: -(test[1] & aims).bit_count())[:limit]

    found: dict[int, tuple[tuple[Condition, ...], float]] = {}
    divisible: set[int] = set()
    level = {-1: (tuple[Condition, ...](), 1.0)}  # The empty body, which is no rule, holds always.
    length = 0
    while level and length != settings.max_conditions:
        longer: dict[int, tuple[tuple[Condition, ...], float]] = {}
        divided = set()
        for extent, (body, breadth) in level.items():
            uncovered = aim = extent & aims
            for condition, where, part in tests:
                if aim & where and (narrower := extent & where) != extent:
                    uncovered &= ~where
                    if narrower not in found and breadth * part > longer.get(narrower, (0, 0))[1]:
                        longer[narrower] = (*body, condition), breadth * part
            if not uncovered:
                divided.add(extent)
            if len(found) + len(longer) > limit:
                complete, longer, divided = False, {}, set()
                break
        found |= longer
        divisible |= divided
        level, length = longer, length + 1

    width = (situations + 7) // 8
    packed = np.frombuffer(b"".join(e.to_bytes(width, "little") for e in found), np.uint8)
    extents = np.unpackbits(packed.reshape(len(found), width), 1, situations, "little")
    return Bodies(
        [body for body, _ in found.values()],
        np.array([len(body) for body, _ in found.values()], np.int64),
        extents.view(bool),
        np.array([breadth for _, breadth in found.values()]),
        np.array([extent not in divisible for extent in found], bool),
        complete,
        len(found),
    )


def well_supported(cells: Cells, bodies: Bodies) -> Bodies:
    """Without the bodies of several conditions that hold for only a few posts.

    A detector's mistake changes every decision on a post at once. No price for each decision keeps
    a long rule from singling out that post.
    """
    fewest = max(3, 0.8 * np.sqrt(cells.repeats.sum()))  # A longer history has more coincidences.
    kept = (bodies.length == 1) | (bodies.extents @ cells.repeats >= fewest)
    return replace(
        bodies,
        conditions=list(compress(bodies.conditions, kept)),
        length=bodies.length[kept],
        extents=bodies.extents[kept],
        breadth=bodies.breadth[kept],
        narrowest=bodies.narrowest[kept],
        first_unless=int(kept.sum()),
    )


def with_unless(known: Knowledge, cells: Cells, bodies: Bodies, settings: Settings) -> Bodies:
    """Add the bodies that hold unless a post has one of a few conditions.

    A guarded user is quicker to describe by what she does share. The conditions tried are those
    under which she hides the least, compared with her other posts.
    """
    hidden, decided = cells.hidden.sum(axis=1), (cells.hidden + cells.shared).sum(axis=1)
    surplus = hidden - decided * hidden.sum() / decided.sum()
    extent = {c: known.matching([c])[cells.posts] for c in known.conditions}
    excess = {condition: surplus[where].sum() for condition, where in extent.items()}
    mildest = sorted((c for c in excess if excess[c] < 0), key=excess.__getitem__)
    lengths = range(1, 1 + min(_LONGEST_UNLESS, settings.max_conditions or _LONGEST_UNLESS))
    added = [body for n in lengths for body in combinations(mildest[:_UNLESS_CONDITIONS], n)]
    if not added:
        return bodies
    extents = [~np.any([extent[condition] for condition in body], axis=0) for body in added]
    return replace(
        bodies,
        conditions=bodies.conditions + added,
        length=np.append(bodies.length, list(map(len, added))),
        extents=np.vstack([bodies.extents, *extents]),
        breadth=np.append(bodies.breadth, np.zeros(len(added))),  # In a tie, "when" wins.
        narrowest=np.append(bodies.narrowest, np.ones(len(added), bool)),
    )


def _breadth(known: Knowledge, condition: Condition, settings: Settings) -> float:
    """Beyond the paper's problem, what a post reveals wins a tie with its time or place.

    An aspect also wins against its group, so a rule names the group only where that explains more.
    """
    if settings.only_rules and condition.attribute in (ASPECT, ASPECT_GROUP):
        return 1 if condition.attribute == ASPECT else 0.75
    return 1 / known.value_counts[condition.attribute]


def _is_derived(known: Knowledge, condition: Condition) -> bool:
    return condition.attribute == ASPECT_GROUP and condition.value in known.taxonomy
