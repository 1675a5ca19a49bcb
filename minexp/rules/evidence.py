"""What some forms show, reduced to what the circuit asks of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from minexp.arrays import Bits, Floats, Ints, bits_at, pack


@dataclass(frozen=True)
class Evidence:
    """Attributes:
    tests: (tests, words) The rows on which each test of a single field is true.
    low, high: (computed fields, rows) The cells that arithmetic needs.
    """

    tests: Bits
    low: Floats
    high: Floats

    def __len__(self) -> int:
        return int(self.low.shape[1])

    def take(self, rows: Ints) -> Self:
        tests = pack(bits_at(self.tests, rows))
        return replace(self, tests=tests, low=self.low[:, rows], high=self.high[:, rows])

    def blocks(self, words: int) -> Iterator[tuple[slice, Self]]:
        """Runs of rows, each with the words that it takes up in a bitset."""
        for start in range(0, max(1, self.tests.shape[1]), words):
            own, rows = slice(start, start + words), slice(64 * start, 64 * (start + words))
            low, high = self.low[:, rows], self.high[:, rows]
            yield own, replace(self, tests=self.tests[:, own], low=low, high=high)
