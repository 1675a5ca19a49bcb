"""A trained model with its features: posts in, aspects out."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from torch import nn

from token_mtl import model_file
from token_mtl.calibration import Calibration
from token_mtl.devices import Device
from token_mtl.features.posts import Posts
from token_mtl.features.table import TableFeatures
from token_mtl.features.text import TextFeatures
from token_mtl.head import TokenHead
from token_mtl.taxonomy import Taxonomy

Features = TextFeatures | TableFeatures

_KINDS: dict[str, type[Features]] = {"text": TextFeatures, "table": TableFeatures}
_ROWS_PER_PART = 16_384


@dataclass(eq=False, repr=False)
class Detector:
    """Tells which labels of a taxonomy each post reveals.

    Attributes:
        taxonomy: The labels that it was trained on, and so can find.
        training: How it was trained, as plain JSON values.
    """

    taxonomy: Taxonomy
    features: Features
    head: TokenHead
    calibration: Calibration
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._network().cpu().double()

    @property
    def thresholds(self) -> "pd.Series[float]":
        """For each label, the probability above which it is predicted."""
        return pd.Series(self.calibration.thresholds.numpy(), self.taxonomy.labels)

    @torch.inference_mode()
    def predict_proba(self, texts: Posts) -> pd.DataFrame:
        """A column for each label; NaN for a text that could not be checked, as it is empty."""
        frame, readable = self.features.prepare(texts)
        probabilities = np.full((len(frame), len(self.taxonomy.labels)), np.nan)
        positions = np.flatnonzero(readable)
        for start in range(0, len(positions), _ROWS_PER_PART):
            part = positions[start : start + _ROWS_PER_PART]
            scores = self.head(self.features.design(frame.iloc[part]))
            probabilities[part] = self.calibration(scores).sigmoid()
        return pd.DataFrame(probabilities, frame.index, list(self.taxonomy.labels))

    def predict(self, texts: Posts) -> list[list[str] | None]:
        """For each text its labels, likeliest first; None if it could not be checked."""
        return self.decide(self.predict_proba(texts))

    def decide(self, probabilities: pd.DataFrame) -> list[list[str] | None]:
        """`predict`, from the result of `predict_proba`."""
        values = probabilities[list(self.taxonomy.labels)].to_numpy()
        order = np.argsort(-values, kind="stable")
        found = np.take_along_axis(values > self.thresholds.to_numpy(), order, axis=1)
        ranked = np.array(self.taxonomy.labels, object)[order]
        return [
            None if unchecked else labels[chosen].tolist()
            for labels, chosen, unchecked in zip(ranked, found, np.isnan(values[:, 0]), strict=True)
        ]

    def save(self, folder: str | PathLike[str]) -> None:
        """Write `model.safetensors` in the folder."""
        kind = next(name for name, kind in _KINDS.items() if isinstance(self.features, kind))
        description = {
            "taxonomy": self.taxonomy.to_dict(),
            "kind": kind,
            "features": self.features.to_json(),
            "training": self.training,
        }
        tensors = {f"features.{name}": value for name, value in self.features.tensors().items()}
        model_file.write(Path(folder), description, self._network().state_dict() | tensors)

    @classmethod
    def load(cls, folder: str | PathLike[str], device: Device = None) -> Self:
        """Open a saved model. `device` is for the encoder; None picks a card if there is one."""
        with model_file.read(Path(folder)) as (description, tensors):
            taxonomy = Taxonomy(description["taxonomy"])
            n_features, n_latent = tensors["head.L"].shape
            own = [name for name in tensors if name.startswith("features.")]
            tuned = {name.removeprefix("features."): tensors.pop(name) for name in own}
            detector = cls(
                taxonomy,
                _KINDS[description["kind"]].from_json(description["features"], tuned, device),
                TokenHead(n_features, taxonomy.groups, n_latent),
                Calibration(len(taxonomy.labels)),
                description["training"],
            )
            for name, values in detector._network().state_dict().items():
                values.copy_(tensors[name])
        return detector

    def _network(self) -> nn.Module:
        return nn.ModuleDict({"head": self.head, "calibration": self.calibration})
