"""Decisions merged into cells, within which no rule can tell one from another.

A situation is a post's conditions with its subjects' groups. An audience is everyone with the
same groups. A cell is a situation with an audience, and a rule is a body with two groups.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from asp_norms.knowledge import HIDDEN, SHARED, Bools, Floats, Ints, Knowledge
from asp_norms.rule import Rule


@dataclass(frozen=True)
class Cells:
    """Only decisions that a further rule could change are counted.

    posts: (situations,), a post of each.
    about: (situations, groups) and audiences: (audiences, groups), as 0 and 1.
    hidden, shared: (situations, audiences), numbers of decisions.
    """

    posts: Ints
    about: Floats
    audiences: Floats
    hidden: Floats
    shared: Floats

    @classmethod
    def of(cls, known: Knowledge, given: Sequence[Rule] = ()) -> Self:
        decisions = np.where(known.blocked(given), 0, known.decisions) if given else known.decisions
        posts = np.flatnonzero(known.about.any(axis=1))
        people = np.flatnonzero(known.member.any(axis=1))
        contexts = (known.history[post].conditions for post in posts.tolist())
        situation, first_post = _classes(zip(contexts, _rows(known.about[posts]), strict=True))
        audience, first_person = _classes(_rows(known.member[people]))
        shape = len(first_post), len(first_person)
        cell = situation[:, None] * shape[1] + audience
        decisions = decisions[posts][:, people]
        hidden, shared = (
            np.bincount(cell[decisions == kind], minlength=shape[0] * shape[1]).reshape(shape)
            for kind in (HIDDEN, SHARED)
        )
        posts, people = posts[first_post], people[first_person]
        arrays = known.about[posts], known.member[people], hidden, shared
        return cls(posts, *(array.astype(float) for array in arrays))

    def totals(self, extents: NDArray[Any], weights: NDArray[Any]) -> Floats:
        """(bodies, groups, groups): for every rule, the sum of the weights of its cells.

        extents: (bodies, situations), where each body holds.
        """
        by_group = weights @ self.audiences
        totals = np.zeros((len(extents), *2 * self.about.shape[1:]))
        for group, situations in enumerate(self.about.T > 0):
            totals[:, group] = extents[:, situations] @ by_group[situations]
        return totals

    def barred(self, extents: NDArray[Any], rules: Bools) -> Floats:
        """(situations, groups): how many of the rules bar each group."""
        barred = np.zeros_like(self.about)
        for group, situations in enumerate(self.about.T > 0):
            barred[situations] += extents[:, situations].T @ rules[:, group].astype(float)
        return barred

    def coverage(self, extents: Bools, rules: Ints, cells: Bools) -> Bools:
        """(rules, chosen cells): which rule blocks which. rules: (rules, 3), body and groups."""
        body, about, barred = rules.T
        situation, audience = np.nonzero(cells)
        covers: Bools = extents[:, situation][body]
        covers &= (self.about[situation].T > 0)[about]
        covers &= (self.audiences[audience].T > 0)[barred]
        return covers


def bitsets(matrix: Bools) -> list[int]:
    """Each row as an integer, whose bit i is column i."""
    return [int.from_bytes(row, "little") for row in _rows(matrix)]


def _rows(matrix: Bools) -> list[bytes]:
    packed = np.packbits(matrix, axis=1, bitorder="little")
    content, width = packed.tobytes(), packed.shape[1]
    return [content[row * width : (row + 1) * width] for row in range(len(packed))]


def _classes(keys: Iterable[Hashable]) -> tuple[Ints, Ints]:
    """The class of each key, and the first key of each class."""
    seen: dict[Hashable, int] = {}
    first = np.array([seen.setdefault(key, index) for index, key in enumerate(keys)], np.int64)
    firsts = np.array(list(seen.values()), np.int64)
    return np.searchsorted(firsts, first), firsts
