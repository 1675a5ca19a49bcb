"""From minimised forms back to a file's own columns and cells."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from minexp import Minimized, NoneOf, spelled_range
from undershare.forms.claims import CLAIMS, listed_claims
from undershare.tables import Table, arrow_text

_PLAIN_DATE = r"^\d{4}-\d\d-\d\d"
_PLAIN_NUMBER = r"^-?\d+(?:\.\d+)?$"
_DECIMAL_OR_THOUSANDS = r"^(-?[1-9]\d{0,2}\.\d{3})$"


def written_forms(
    table: Table, columns: Mapping[str, str], result: Minimized, ranges: bool, as_text: bool
) -> pd.DataFrame:
    """The table's cells where the forms show them, nothing elsewhere, and a column of claims.

    Args:
        columns: Each field's column in the table.
        ranges: Whether the forms were widened. Their numbers and dates are then text.
        as_text: Whether the file to be written has no types, so that numbers are read again.
    """
    rules, forms = result.rules, result.forms
    shown = dict(zip(forms.columns, forms.notna().to_numpy().T, strict=True))
    fields = {column: field for field, column in columns.items()}
    nowhere, required = np.zeros(len(table), bool), set(rules.required)
    written: dict[str, Any] = {}
    for column, cells in table.columns.items():
        field = fields.get(column, "")
        kept, kind = shown.get(field, nowhere), rules.fields.get(field)
        if isinstance(cells, pd.arrays.ArrowExtensionArray):
            own = _arrow(_masked(pa.array(cells), kept))
        else:
            own = pd.Series(cells, dtype=object).where(kept, None)
        if ranges and kind in ("number", "date", "text") and field not in required:
            own = _arrow(_spelled(forms[field]))
        elif kind in ("number", "date") and (as_text or own.dtype.kind in "UO") and kept.any():
            own = _made_plain(own, forms[field], as_text)
        written[column] = own
    return pd.DataFrame(written | {CLAIMS: listed_claims(result.labels)}, copy=False)


def range_in_words(cell: object) -> str | None:
    """A range or a set for a lay reader. None for a cell that holds a single value."""
    if isinstance(cell, NoneOf):
        return f"anything but {' or '.join(sorted(cell.values))}"
    if isinstance(cell, frozenset):
        return f"one of {', '.join(sorted(cell))}"
    if not isinstance(cell, pd.Interval) or cell.left == cell.right:
        return None
    spelled, is_date = spelled_range(cell), isinstance(cell.left, datetime)
    low, high = (_spelled_cell(x if is_date else float(x)) for x in (cell.left, cell.right))
    lower = f"from {low}" if cell.closed_left else f"over {low}"
    one_sided = {
        ">=": f"{low} or {'later' if is_date else 'over'}",
        ">": f"over {low}",
        "<=": f"{high} or {'earlier' if is_date else 'under'}",
        "<": f"under {high}",
        "any": "filled in, but not what it is",
    }
    between = f"{lower} to {high}" if cell.closed_right else f"{lower} to under {high}"
    return one_sided.get(spelled.split()[0], between)


def _masked(cells: pa.Array, kept: np.ndarray) -> pa.Array:
    """Null where not `kept`. Text gets a new validity bitmap, which copies none of it."""
    is_text = isinstance(cells, pa.LargeStringArray) and not (cells.offset or cells.null_count)
    if not is_text:
        return cells.take(pa.array(np.arange(len(kept)), mask=~kept))
    validity = pa.py_buffer(np.packbits(kept, bitorder="little"))
    return pa.Array.from_buffers(cells.type, len(cells), [validity, *cells.buffers()[1:]])


def _made_plain(cells: Any, values: "pd.Series[Any]", as_text: bool) -> Any:
    """Respell `12,500` and `1/2/2024`: the cells that showed how to read them may be withheld."""
    text, is_plain = arrow_text(cells), np.zeros(len(cells), bool)
    if values.dtype.kind == "M":
        is_plain = np.asarray(pc.match_substring_regex(text, _PLAIN_DATE))
    elif values.dtype.kind == "f":
        bare = pc.if_else(pc.match_substring_regex(text, _PLAIN_NUMBER), text, None)
        is_plain = np.asarray(bare.cast(pa.float64())) == values.to_numpy()
        is_plain &= ~np.asarray(pc.match_substring_regex(text, _DECIMAL_OR_THOUSANDS))
    if cells.dtype == object and not as_text:
        is_plain |= np.array([not isinstance(cell, str) for cell in cells], bool)
    other = values.notna().to_numpy() & ~is_plain
    if not other.any():
        return cells
    spelled = _spelled(values.where(other))
    if cells.dtype == object and not as_text:
        return cells.mask(other, spelled.to_numpy(zero_copy_only=False))
    respelled = pc.if_else(other, spelled, pc.if_else(values.notna().to_numpy(), text, None))
    return _arrow(respelled if as_text else respelled.cast(pa.array(cells).type))


def _spelled(values: "pd.Series[Any]") -> pa.Array:
    codes, distinct = pd.factorize(values)
    text = pa.array([_spelled_cell(cell) for cell in distinct], pa.large_string())
    if values.dtype.kind == "f" or any(isinstance(x, pd.Interval | float) for x in distinct):
        text = pc.replace_substring_regex(text, _DECIMAL_OR_THOUSANDS, r"\10")
    return text.take(pa.array(codes, mask=codes < 0))


def _spelled_cell(cell: object) -> str:
    if isinstance(cell, datetime):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, float):
        return format(Decimal(str(cell)), "f").removesuffix(".0") if cell else "0"
    return format(cell, "f") if isinstance(cell, Decimal) else spelled_range(cell)


def _arrow(cells: pa.Array) -> Any:
    return pd.arrays.ArrowExtensionArray(cells)
