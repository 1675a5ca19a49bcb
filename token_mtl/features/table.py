"""Features that come ready-made, as the numeric and nominal columns of a table."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from token_mtl.design import Design, is_dense_column
from token_mtl.devices import Device
from token_mtl.errors import TokenError
from token_mtl.features.posts import SPARSE_FEATURES

Matrix: TypeAlias = NDArray[np.float64] | sparse.csr_array

_CELLS_AT_ONCE = 2**20


class TableFeatures:
    """Gives a nominal value a column of its own, and brings numbers to the scale of 0/1 columns.

    A missing number counts as its column's mean. For very many features, the column "sparse
    features" may hold a dict for each row, with the values of its features that are not zero.
    """

    numeric: list[str]
    nominal: dict[str, list[str]]
    packed: list[str] | None  # the names in `SPARSE_FEATURES`
    # One of each of these for every column of the design, before the dense ones are moved first.
    _means: NDArray[np.float64]
    _scales: NDArray[np.float64]
    _dense: NDArray[np.bool_]

    def fit_design(self, table: pd.DataFrame) -> Design:
        kinds = {str(name): kind for name, kind in table.dtypes.items()}
        self.nominal = {
            name: list(kind.categories)
            for name, kind in kinds.items()
            if isinstance(kind, pd.CategoricalDtype)
        }
        self.numeric = [
            name for name in kinds if name not in self.nominal and name != SPARSE_FEATURES
        ]
        self.packed = (
            sorted(set().union(*table[SPARSE_FEATURES])) if SPARSE_FEATURES in kinds else None
        )
        if not (self.numeric or self.nominal or self.packed):
            raise TokenError("every feature is zero")
        self._fit_scales(table)
        return self.design(table)

    def design(self, table: pd.DataFrame) -> Design:
        dense, means, scales = self._dense, self._means, self._scales
        centred, rest = np.empty((len(table), dense.sum()), np.float32), []
        for rows, part in self._parts(table):
            values = _filled(part, means)
            centred[rows] = (_to_array(values[:, dense]) - means[dense]) / scales[dense]
            rare = sparse.csr_array(values[:, ~dense])
            rare.data /= scales[~dense][rare.indices]
            rest.append(rare.astype(np.float32))
        return Design(torch.from_numpy(centred), sparse.vstack(rest, format="csr"))

    def prepare(self, table: Any) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
        """The columns that the model reads, and which rows have a value in any."""
        columns = [
            *self.numeric,
            *self.nominal,
            *([] if self.packed is None else [SPARSE_FEATURES]),
        ]
        if not isinstance(table, pd.DataFrame):
            raise TypeError("this model was trained on a table of features, not on text")
        if missing := [name for name in columns if name not in table]:
            raise TokenError(f"the model needs the feature {missing[0]!r}, which is not there")
        readable = table[columns].notna().any(axis=1).to_numpy()
        if self.packed:  # A row of features that the model never saw is not a row of zeros.
            known = set(self.packed)
            alien = [bool(row) and known.isdisjoint(row) for row in table[SPARSE_FEATURES]]
            readable = readable & ~np.array(alien, bool)
        return table[columns], readable

    def tensors(self) -> dict[str, Tensor]:
        return {}

    def to_json(self) -> dict[str, Any]:
        return {
            "numeric": self.numeric,
            "nominal": self.nominal,
            "packed": self.packed,
            "means": self._means.tolist(),
            "scales": self._scales.tolist(),
            "dense": self._dense.tolist(),
        }

    @classmethod
    def from_json(cls, state: dict[str, Any], tensors: dict[str, Tensor], device: Device) -> Self:
        features = cls()
        features.numeric, features.nominal = state["numeric"], state["nominal"]
        features.packed = state["packed"]
        features._means, features._scales = np.array(state["means"]), np.array(state["scales"])
        features._dense = np.array(state["dense"], bool)
        return features

    def _fit_scales(self, table: pd.DataFrame) -> None:
        totals: Any = 0
        largest: Any = 0
        for _, values in self._parts(table):
            missing = (values != values).sum(0)  # np.isnan takes no sparse matrix.
            known = _filled(values, np.zeros(values.shape[1]))
            totals += np.array([known.sum(0), missing, (known != 0).sum(0), (known == 1).sum(0)])
            largest = np.maximum(largest, _to_array(abs(known).max(0)))
        sums, missing, nonzeros, ones = totals
        self._means = means = sums / (len(table) - missing).clip(1)
        self._dense = dense = is_dense_column(nonzeros + missing * (means != 0), len(table))
        squares = sum(
            np.square(_to_array(_filled(values, means)[:, dense]) - means[dense]).sum(0)
            for _, values in self._parts(table)
        )
        # A rare column has a small deviation; dividing by it would let noise outweigh the rest.
        spread = largest
        spread[dense] = 2 * np.sqrt(squares / len(table))
        is_binary, is_constant = nonzeros == ones, spread <= 1e-12 * np.abs(means)
        self._scales = np.where(is_binary | is_constant, 1, spread)

    def _parts(self, table: pd.DataFrame) -> Iterator[tuple[slice, Matrix]]:
        """A few rows at a time, so that no step copies the whole table."""
        width = len(self.numeric) + sum(map(len, self.nominal.values()))
        step = max(1, _CELLS_AT_ONCE // max(1, width))
        table = table.rename(columns=str)
        for start in range(0, max(1, len(table)), step):
            rows = slice(start, start + step)
            yield rows, self._values(table.iloc[rows])

    def _values(self, table: pd.DataFrame) -> Matrix:
        """Dense, unless there are packed features."""
        try:
            blocks: list[Any] = [table[self.numeric].to_numpy(float, na_value=np.nan)]
        except (TypeError, ValueError) as error:
            raise TokenError("a feature must be a number, or have the type `category`") from error
        for name, levels in self.nominal.items():
            codes = pd.Index(levels).get_indexer(pd.Index(table[name], dtype=object))
            if ((codes < 0) & table[name].notna()).any():
                raise TokenError(f"the feature {name!r} has a value that the model does not know")
            blocks.append(codes[:, None] == np.arange(len(levels)))
        values: Any = np.hstack(blocks, dtype=float)
        if self.packed:
            packed = _from_dicts(list(table[SPARSE_FEATURES]), self.packed)
            values = sparse.hstack([sparse.csr_array(values), packed], format="csr")
        if np.isinf(values.data if self.packed else values).any():
            raise TokenError("a feature is infinite")
        return values


def _filled(values: Matrix, fill: NDArray[np.float64]) -> Matrix:
    """In place, with each NaN replaced by its column's entry in `fill`."""
    if isinstance(values, np.ndarray):
        np.copyto(values, fill, where=np.isnan(values))
    else:
        np.copyto(values.data, fill[values.indices], where=np.isnan(values.data))
    return values


def _to_array(values: Matrix) -> NDArray[np.float64]:
    return values if isinstance(values, np.ndarray) else np.asarray(values.toarray())


def _from_dicts(rows: list[dict[str, float]], names: list[str]) -> sparse.csr_array:
    columns = pd.Index(names, dtype=object).get_indexer(pd.Index([*chain(*rows)], dtype=object))
    owners = np.arange(len(rows)).repeat(list(map(len, rows)))
    values, known = np.fromiter(chain(*map(dict.values, rows)), float), columns >= 0
    return sparse.csr_array(
        (values[known], (owners[known], columns[known])), (len(rows), len(names))
    )
