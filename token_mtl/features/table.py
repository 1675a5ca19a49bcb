"""Features that come ready-made, as the numeric and nominal columns of a table."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

from token_mtl.design import Design, is_dense_column, split_columns
from token_mtl.devices import Device


class TableFeatures:
    """Gives a nominal value a column of its own, and brings numbers to the scale of 0/1 columns.

    A missing number counts as its column's mean.
    """

    numeric: list[str]
    nominal: dict[str, list[str]]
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
        self.numeric = [name for name in kinds if name not in self.nominal]
        values = self._values(table)
        known = ~np.isnan(values)
        self._means = np.where(known, values, 0).sum(0) / known.sum(0).clip(1)
        values = np.where(known, values, self._means)
        self._dense = is_dense_column(np.count_nonzero(values, axis=0), len(values))
        binary = ((values == 0) | (values == 1) | ~known).all(0)
        # A rare column has a small deviation; dividing by it would let noise outweigh the rest.
        spread = np.where(self._dense, 2 * values.std(0), np.abs(values).max(0))
        self._scales = np.where(binary | (spread <= 1e-12 * np.abs(self._means)), 1, spread)
        return self._scaled(values)

    def design(self, table: pd.DataFrame) -> Design:
        values = self._values(table)
        return self._scaled(np.where(np.isnan(values), self._means, values))

    def prepare(self, table: Any) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
        """The columns that the model reads, and which rows have a value in any."""
        columns = [*self.numeric, *self.nominal]
        if not isinstance(table, pd.DataFrame):
            raise TypeError("this model was trained on a table of features, not on text")
        if missing := [name for name in columns if name not in table]:
            raise ValueError(f"the model needs the feature {missing[0]!r}, which is not there")
        return table[columns], table[columns].notna().any(axis=1).to_numpy()

    def tensors(self) -> dict[str, Tensor]:
        return {}

    def to_json(self) -> dict[str, Any]:
        return {
            "numeric": self.numeric,
            "nominal": self.nominal,
            "means": self._means.tolist(),
            "scales": self._scales.tolist(),
            "dense": self._dense.tolist(),
        }

    @classmethod
    def from_json(cls, state: dict[str, Any], tensors: dict[str, Tensor], device: Device) -> Self:
        features = cls()
        features.numeric, features.nominal = state["numeric"], state["nominal"]
        features._means, features._scales = np.array(state["means"]), np.array(state["scales"])
        features._dense = np.array(state["dense"], bool)
        return features

    def _values(self, table: pd.DataFrame) -> NDArray[np.float64]:
        blocks: list[Any] = [table[self.numeric].to_numpy(float, na_value=np.nan)]
        for name, levels in self.nominal.items():
            codes = pd.Index(levels).get_indexer(pd.Index(table[name], dtype=object))
            if ((codes < 0) & table[name].notna()).any():
                raise ValueError(f"the feature {name!r} has a value that the model does not know")
            blocks.append(codes[:, None] == np.arange(len(levels)))
        values = np.hstack(blocks, dtype=float)
        if np.isinf(values).any():
            raise ValueError("a feature is infinite")
        return values

    def _scaled(self, values: NDArray[np.float64]) -> Design:
        scaled = (values - self._means * self._dense) / self._scales
        return split_columns(sparse.csr_array(scaled.astype(np.float32)), self._dense)
