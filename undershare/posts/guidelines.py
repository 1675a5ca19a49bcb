"""A user's own guidelines: a row for each aspect, or for each survey answer about one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from token_mtl import CIRCLES, Guidelines
from undershare.errors import InputError, did_you_mean
from undershare.tables import NO, YES, CellReader, Table, key, read_table, texts, words

_AS_SHARE = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")


def read_shares(path: Path, known: Sequence[str]) -> dict[str, tuple[float, ...]]:
    """For each aspect in the file, the mean of its rows' yes/no answers or shares."""
    table, cells = read_table(path, ["aspect"]), CellReader()
    answers = {"aspect": read_aspects(table, known)}
    votes = {}
    for circle in CIRCLES:
        column = table.require(circle)
        codes, spelled = words(table, column)
        shares = tuple(_AS_SHARE.get(spelled[code], spelled[code]) for code in codes)
        votes[circle] = cells.numbers(replace(table, columns={column: shares}), column)
        if (outside := (votes[circle] < 0) | (votes[circle] > 1)).any():
            raise table.error(int(np.argmax(outside)), column, "expected yes, no or 0 to 1")
    try:
        return Guidelines.from_answers(pd.DataFrame(answers | votes)).shares
    except ValueError as error:
        raise InputError(path, str(error)) from error


def read_aspects(table: Table, known: Sequence[str]) -> list[str]:
    """The column `aspect`. A mistyped name would otherwise change nothing, unnoticed."""
    column, spelled = table.require("aspect"), {key(name): name for name in known}
    names = texts(table, column)
    for row, name in enumerate(names):
        if key(name) not in spelled:
            raise table.error(row, column, f"{name!r} is no aspect{did_you_mean(name, known)}")
    return [spelled[key(name)] for name in names]
