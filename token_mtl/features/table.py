"""Features that come ready-made, as the numeric and nominal columns of a table."""

from itertools import chain
from typing import Any, Self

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
        values = self._values(table)
        (n_rows, width), columns, known = values.shape, values.indices, ~np.isnan(values.data)
        if not width:
            raise TokenError("every feature is zero")

        def count(entries: NDArray[np.bool_]) -> NDArray[np.intp]:
            return np.bincount(columns[entries], minlength=width)

        sums = np.bincount(columns[known], values.data[known], width)
        self._means = sums / (n_rows - count(~known)).clip(1)
        binary = count(known & (values.data != 0) & (values.data != 1)) == 0
        self._fill(values)
        self._dense = is_dense_column(count(values.data != 0), n_rows)
        # A rare column has a small deviation; dividing by it would let noise outweigh the rest.
        spread = abs(values).max(0).toarray()
        spread[self._dense] = 2 * values[:, self._dense].toarray().std(0)
        self._scales = np.where(binary | (spread <= 1e-12 * np.abs(self._means)), 1, spread)
        return self._scaled(values)

    def design(self, table: pd.DataFrame) -> Design:
        return self._scaled(self._fill(self._values(table)))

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

    def _values(self, table: pd.DataFrame) -> sparse.csr_array:
        blocks: list[Any] = [table[self.numeric].to_numpy(float, na_value=np.nan)]
        for name, levels in self.nominal.items():
            codes = pd.Index(levels).get_indexer(pd.Index(table[name], dtype=object))
            if ((codes < 0) & table[name].notna()).any():
                raise TokenError(f"the feature {name!r} has a value that the model does not know")
            blocks.append(codes[:, None] == np.arange(len(levels)))
        if self.packed:
            blocks.append(_from_dicts(list(table[SPARSE_FEATURES]), self.packed))
        values = sparse.hstack(list(map(sparse.csr_array, blocks)), format="csr", dtype=float)
        if np.isinf(values.data).any():
            raise TokenError("a feature is infinite")
        return values

    def _fill(self, values: sparse.csr_array) -> sparse.csr_array:
        missing = np.isnan(values.data)
        values.data[missing] = self._means[values.indices[missing]]
        return values

    def _scaled(self, values: sparse.csr_array) -> Design:
        dense, rest = self._dense, values[:, ~self._dense]
        centred = (values[:, dense].toarray() - self._means[dense]) / self._scales[dense]
        rest.data /= self._scales[~dense][rest.indices]
        return Design(torch.from_numpy(centred).float(), rest.astype(np.float32))


def _from_dicts(rows: list[dict[str, float]], names: list[str]) -> sparse.csr_array:
    columns = pd.Index(names, dtype=object).get_indexer(pd.Index([*chain(*rows)], dtype=object))
    owners = np.arange(len(rows)).repeat(list(map(len, rows)))
    values, known = np.fromiter(chain(*map(dict.values, rows)), float), columns >= 0
    return sparse.csr_array(
        (values[known], (owners[known], columns[known])), (len(rows), len(names))
    )
