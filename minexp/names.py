"""Finding fields by name."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
import pandas as pd

from minexp.arrays import Ints
from minexp.errors import MinExpError


def near_match(name: object, choices: Iterable[str]) -> str:
    spelled = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(str(name).casefold(), list(spelled), n=1)
    return f" (did you mean {spelled[near[0]]!r}?)" if near else ""


def listed(names: Iterable[str]) -> tuple[str, ...]:
    """Each name once. A lone name is not its letters."""
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(map(str, names)))


def column_names(table: pd.DataFrame) -> list[str]:
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"expected a pandas DataFrame, not {type(table).__name__}")
    names = [str(name) for name in table.columns.tolist()]
    if len(set(names)) < len(names):
        raise MinExpError(f"several columns are named {max(names, key=names.count)!r}")
    return names


def positions(table: pd.DataFrame, fields: Iterable[str]) -> Ints:
    """Where each field stands among the table's columns."""
    place = {name: position for position, name in enumerate(column_names(table))}
    try:
        return np.array([place[field] for field in fields], np.intp)
    except KeyError as error:
        (field,) = error.args
        raise MinExpError(f"there is no column {field!r}{near_match(field, place)}") from None
