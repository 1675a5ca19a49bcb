"""Blanking cells so that nothing of them is left, and without retyping the others."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from minexp.arrays import Mask

_NULLABLE: dict[str, Any] = {
    "b": pd.arrays.BooleanArray,
    "i": pd.arrays.IntegerArray,
    "u": pd.arrays.IntegerArray,
}


def withhold(table: pd.DataFrame, disclosed: Mask) -> pd.DataFrame:
    """The table with only the cells in `disclosed` (columns, rows).

    Whole numbers and booleans become pandas' nullable ones: a float would round a long number.
    """
    alike: dict[Any, list[int]] = {}
    for position, dtype in enumerate(table.dtypes):
        alike.setdefault(dtype, []).append(position)
    parts = [_withheld(table.iloc[:, own], dtype, disclosed[own]) for dtype, own in alike.items()]
    if len(parts) == 1:
        (forms,) = parts
    else:
        forms = pd.concat([pd.DataFrame(index=range(len(table))), *parts], axis=1)
        forms = forms.iloc[:, np.argsort(list(chain(*alike.values())))]
    forms.index, forms.columns = table.index, table.columns
    return forms


def _withheld(part: pd.DataFrame, dtype: Any, shown: Mask) -> pd.DataFrame:
    """For columns of one type."""
    plain, columns = getattr(dtype, "numpy_dtype", dtype), list[Any]()
    if dtype.kind not in "biuf" or isinstance(dtype, pd.ArrowDtype | pd.SparseDtype):
        columns += (
            _blanked(cells, own) for (_, cells), own in zip(part.items(), shown, strict=True)
        )
    elif dtype.kind == "f":
        return pd.DataFrame(np.where(shown.T, part.to_numpy(plain, na_value=np.nan), np.nan))
    else:
        shown = shown & part.notna().to_numpy().T
        cells = part.to_numpy(plain, na_value=plain.type(0)).T * shown
        columns += map(_NULLABLE[dtype.kind], np.ascontiguousarray(cells), ~shown)
    return pd.DataFrame(dict(enumerate(columns)), copy=False)


def _blanked(column: "pd.Series[Any]", shown: Mask) -> "pd.Series[Any]":
    taken = column.array.take(np.where(shown, np.arange(len(shown)), -1), allow_fill=True)
    if isinstance(taken, pd.Categorical):  # Its categories would name the withheld values.
        taken = taken.remove_unused_categories()
    return pd.Series(taken, dtype=object if column.dtype == object else None, copy=False)
