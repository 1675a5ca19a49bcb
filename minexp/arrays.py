"""Names for the kinds of array, and bitsets over rows."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Bits = NDArray[np.uint64]  # 64 rows to a word, along the last axis

_LONG_ROW = 48  # From here on, a loop over whole rows beats `reduceat`, which goes by columns.


def pack(mask: Mask) -> Bits:
    octets = np.packbits(mask, axis=-1, bitorder="little")
    words = np.zeros((*mask.shape[:-1], -(-mask.shape[-1] // 64)), np.uint64)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(bits: Bits, rows: int) -> Mask:
    return np.unpackbits(bits.view(np.uint8), axis=-1, count=rows, bitorder="little").view(bool)


def total(groups: Ints, values: Floats | Mask, size: int) -> Floats:
    """The sum of the values in each of `size` groups."""
    return np.bincount(groups, values, size).astype(float, copy=False)


def run_starts(*keys: Ints) -> Mask:
    """True where any of the keys differs from its predecessor."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def marked(positions: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[positions] = True
    return mask


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The ranges of these starts and lengths, one after the other."""
    shifts = starts - (np.cumsum(lengths) - lengths)
    return np.asarray(np.arange(lengths.sum()) + np.repeat(shifts, lengths))


def bits_at(bits: Bits, rows: Ints) -> Mask:
    """Only these rows, unpacked."""
    octets = bits.view(np.uint8).take(rows >> 3, axis=-1)
    return np.asarray(octets & (1 << (rows & 7)).astype(np.uint8), bool)


def bit(bits: Bits, which: Ints, rows: Ints) -> Mask:
    """For each pair: that bitset's bit for that row."""
    octets = bits.view(np.uint8)[which, rows >> 3]
    return np.asarray(octets & (1 << (rows & 7)).astype(np.uint8), bool)


class Groups:
    """Groups of an array's rows, each of which is reduced to one row."""

    def __init__(self, members: Iterable[Sequence[int]]) -> None:
        self.members = list(members)
        self._sizes = np.fromiter(map(len, self.members), np.intp)
        self._flat = np.fromiter(chain.from_iterable(self.members), np.intp)
        self._starts = np.cumsum(self._sizes) - self._sizes

    def any(self, bits: Bits) -> Bits:
        return self.reduce(np.bitwise_or, bits, 0)

    def all(self, bits: Bits) -> Bits:
        return self.reduce(np.bitwise_and, bits, ~np.uint64(0))

    def several(self, bits: Bits) -> Bits:
        """Where at least two members are set."""
        once, twice = np.zeros((2, len(self.members), bits.shape[1]), np.uint64)
        for members in self._by_rank:
            own, groups = bits[members], slice(len(members))
            twice[groups] |= once[groups] & own
            once[groups] |= own
        return np.asarray(twice[self._place])

    def reduce(self, function: np.ufunc, values: NDArray[Any], empty: Any) -> NDArray[Any]:
        result = np.full((len(self.members), values.shape[1]), empty, values.dtype)
        if values.shape[1] < _LONG_ROW:
            filled = self._sizes > 0
            result[filled] = function.reduceat(values[self._flat], self._starts[filled])
            return result
        for members in self._by_rank:
            groups = result[: len(members)]
            function(groups, values[members], out=groups)
        return result[self._place]

    @cached_property
    def _largest_first(self) -> Ints:
        return np.argsort(-self._sizes, kind="stable")

    @cached_property
    def _place(self) -> Ints:
        return np.argsort(self._largest_first)

    @cached_property
    def _by_rank(self) -> list[Ints]:
        """Every group's first member, then every second one, and so on."""
        starts, sizes = self._starts[self._largest_first], self._sizes[self._largest_first]
        return [self._flat[starts[sizes > rank] + rank] for rank in range(sizes.max(initial=0))]
