"""Blanking cells so that nothing of them is left, and without retyping the others."""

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
    columns: dict[int, Any] = {}
    for dtype, positions in alike.items():
        shown = disclosed[positions]
        plain = getattr(dtype, "numpy_dtype", dtype)
        if dtype.kind not in "biuf" or isinstance(dtype, pd.ArrowDtype | pd.SparseDtype):
            blanked = [_blanked(table.iloc[:, i], disclosed[i]) for i in positions]
        elif dtype.kind == "f":
            cells = table.iloc[:, positions].to_numpy(plain, na_value=np.nan).T
            blanked = list(np.where(shown, cells, np.nan))
        else:
            part = table.iloc[:, positions]
            if plain is not dtype:
                shown = shown & part.notna().to_numpy().T
            cells = part.to_numpy(plain, na_value=plain.type(0)).T * shown
            blanked = list(map(_NULLABLE[dtype.kind], np.ascontiguousarray(cells), ~shown))
        columns.update(zip(positions, blanked, strict=True))
    forms = pd.DataFrame(dict(sorted(columns.items())), pd.RangeIndex(len(table)), copy=False)
    forms.index, forms.columns = table.index, table.columns
    return forms


def _blanked(column: "pd.Series[Any]", shown: Mask) -> "pd.Series[Any]":
    taken = column.array.take(np.where(shown, np.arange(len(shown)), -1), allow_fill=True)
    if isinstance(taken, pd.Categorical):  # Its categories would name the withheld values.
        taken = taken.remove_unused_categories()
    return pd.Series(taken, dtype=object if column.dtype == object else None, copy=False)
