"""The share history, with its decisions as one matrix."""

from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from asp_norms.arrays import Ints
from asp_norms.errors import NormsError
from asp_norms.share import Share

MAX_GROUPS = 200
MAX_PAIRS = 10**8  # posts x people

HIDDEN, SHARED = 1, -1


@dataclass(frozen=True)
class History:
    """A user's posts, and her decision on each person for each of them.

    Attributes:
        posts: Each post, oldest first. Its lists of recipients may have been left empty, because
            millions of names are slow to load and the matrix has the same facts.
        people: Everyone for whom there is a decision.
        decisions: (posts, people), HIDDEN, SHARED, or 0 where there is nothing to learn from.
        share: From a post's position to the post with its recipients.
    """

    posts: list[Share]
    people: list[str]
    decisions: NDArray[np.int8]
    share: Callable[[int], Share]

    @classmethod
    def of(cls, shares: Iterable[Share]) -> Self:
        posts = list(shares)
        lists = [part for share in posts for part in (share.hidden_from, share.shared_with)]
        index = Numbering()
        people = index.number(lists)
        check_limits(posts=len(posts), people=len(index))
        decisions = np.zeros((len(posts), len(index)), np.int8)
        lists_of = owners(lists)
        decisions[lists_of // 2, people] = np.where(lists_of % 2, np.int8(SHARED), np.int8(HIDDEN))
        for post, share in enumerate(posts):
            if share.exceptions:
                decisions[post, [index[name] for name in share.exceptions if name in index]] = 0
        return cls(posts, list(index), decisions, posts.__getitem__)

    def since(self, first: int) -> "History":
        """The posts from this position on."""
        return History(
            self.posts[first:],
            self.people,
            self.decisions[first:],
            lambda post: self.share(first + post),
        )


def check_limits(*, groups: int = 0, posts: int = 0, people: int = 0) -> None:
    """Raise `NormsError` if norms cannot be learned over so many groups, posts and people."""
    if groups > MAX_GROUPS:
        raise NormsError(f"{groups:,} groups are past the limit of {MAX_GROUPS}")
    if posts * people > MAX_PAIRS:
        amount = f"{posts:,} posts times {people:,} people"
        raise NormsError(f"{amount} is past the limit of {MAX_PAIRS:,}")


class Numbering(dict[str, int]):
    """Gives each new name the next number."""

    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]

    def number(self, lists: Iterable[Iterable[str]]) -> Ints:
        """The numbers of the names in these lists, laid end to end."""
        return np.fromiter(map(self.__getitem__, chain.from_iterable(lists)), np.int64)


def owners(lists: Iterable[Sized]) -> Ints:
    """For each item of the lists laid end to end, the number of its list."""
    sizes = list(map(len, lists))
    return np.repeat(np.arange(len(sizes)), sizes)
