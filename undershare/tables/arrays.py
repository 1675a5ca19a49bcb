"""A column, from whichever format, as the arrays that `cells` works on."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from minexp import MISSING_WORDS
from undershare.tables.header import as_text

_TEXT = pa.large_string()
_MISSING = pa.array(MISSING_WORDS, _TEXT)

Floats = NDArray[np.float64]


def distinct(cells: pa.Array) -> tuple[NDArray[np.intp], pa.Array, NDArray[np.bool_]]:
    """A code for each row, the distinct texts trimmed, and which of those say "missing"."""
    encoded = cells.dictionary_encode()
    values = pc.utf8_trim_whitespace(encoded.dictionary)
    missing = pc.is_in(pc.ascii_lower(values), _MISSING)
    return encoded.indices.to_numpy(), values, np.asarray(missing)


def own_numbers(cells: Any) -> tuple[Floats, pa.Array | None]:
    """The numbers that the file holds as such, which no convention touches, and the other cells."""
    if not isinstance(cells, pd.arrays.ArrowExtensionArray):
        own = [isinstance(x, float) or (type(x) is int and abs(x) < 2**63) for x in cells]
        numbers = np.array(
            [x if is_own else np.nan for x, is_own in zip(cells, own, strict=True)], float
        )
        rest = [None if is_own else x for x, is_own in zip(cells, own, strict=True)]
        return numbers, None if all(own) else arrow_text(rest)
    if cells.dtype.kind in "iuf":
        return cells.to_numpy(float, na_value=np.nan), None
    if pa.types.is_decimal(pa.array(cells).type):
        return np.asarray(pa.array(cells).cast(pa.string()).cast(pa.float64())), None
    return np.full(len(cells), np.nan), arrow_text(cells)


def arrow_text(cells: Any) -> pa.Array:
    if isinstance(cells, pd.arrays.ArrowExtensionArray) and cells.dtype.kind in "UbiuM":
        own = pa.array(cells)
        own = own.combine_chunks() if isinstance(own, pa.ChunkedArray) else own
        own = own if own.type == _TEXT else own.cast(_TEXT)
        return own.fill_null("") if own.null_count else own
    if isinstance(cells, np.ndarray):
        codes, values = pd.factorize(cells, use_na_sentinel=False)
        return arrow_text(list(values)).take(codes)
    return pa.array([whole_characters(as_text(cell)) for cell in cells], pa.large_string())


def whole_characters(text: str) -> str:
    """JSON may hold half an emoji, which is not Unicode."""
    return text if text.isascii() else text.encode(errors="replace").decode()
