"""Array types, and small helpers that turn rows into keys."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def packed_rows(matrix: Bools) -> list[bytes]:
    """Each row as bytes, which can be compared and hashed."""
    packed = np.packbits(matrix, axis=1, bitorder="little")
    content, width = packed.tobytes(), packed.shape[1]
    return [content[row * width : (row + 1) * width] for row in range(len(packed))]


def bitsets(matrix: Bools) -> list[int]:
    """Each row as an integer, whose bit i is column i."""
    return [int.from_bytes(row, "little") for row in packed_rows(matrix)]


def classes(keys: Iterable[Hashable]) -> tuple[Ints, Ints]:
    """Number the distinct keys. Returns each key's number, and where each number first occurs."""
    seen: dict[Hashable, int] = {}
    first = np.array([seen.setdefault(key, index) for index, key in enumerate(keys)], np.int64)
    firsts = np.array(list(seen.values()), np.int64)
    return np.searchsorted(firsts, first), firsts
