"""Names for the kinds of array, and bitsets over rows."""

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Bits = NDArray[np.uint64]  # 64 rows to a word, along the last axis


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
